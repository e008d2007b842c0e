package kustomize

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Check validates one kustomization of the tree under review without building it: it must parse, and the paths
// that it names must exist. Unlike a build, it does not end at the first fault.
func Check(files tree.FS, dir string) []*unit.Stop {
	at := location{&mounted{files: files}, dir}
	k, err := readKustomization(at, true)
	if err != nil {
		return []*unit.Stop{unit.StopFor(err)}
	}
	var faults []*unit.Stop
	need := func(list string, i int, reference string) {
		if _, remote := parseRemote(reference); reference == "" || remote || isInline(reference) {
			return
		}
		target, sort := at.join(reference), "file"
		switch {
		case object.HasPlaceholder(reference), !fs.ValidPath(target.path):
		case target.stat() == tree.Missing:
			if path.Ext(reference) == "" {
				sort = "folder"
			}
			faults = append(faults, k.fault(item{list, i}, target.missing(sort)))
		case target.stat() == tree.Dir && FileIn(files, target.path) == "":
			faults = append(faults, k.fault(item{list, i}, target.lacksKustomization()))
		}
	}
	for list, references := range k.references() {
		for i, names := range references {
			for _, name := range names {
				need(list, i, name)
			}
		}
	}
	for i, generator := range k.Generators {
		for _, name := range encryptedFiles(at.join(generator)) {
			need("generators", i, name)
		}
	}
	slices.SortFunc(faults, func(a, b *unit.Stop) int {
		return cmp.Or(a.Line-b.Line, cmp.Compare(a.Reason, b.Reason))
	})
	return faults
}

// encryptedFiles lists the files that a ksops generator decrypts, as seen from its kustomization.
func encryptedFiles(generator location) (names []string) {
	// A generator that is missing or broken is reported as that.
	content, _ := generator.files.ReadFile(generator.path)
	documents, _ := object.Documents(content)
	for _, document := range documents {
		if root := object.WrapJSON(document.JSON); root.Get("kind").Str() == "ksops" {
			names = append(names, root.Get("files").Strings()...)
		}
	}
	return names
}

// references gives, for each item of each list, the paths that it names.
func (k *kustomization) references() map[string][][]string {
	itself := func(name string) []string { return []string{name} }
	patch := func(p types.Patch) []string { return []string{p.Path} }
	generated := func(args types.GeneratorArgs) []string {
		names := slices.Clone(args.EnvSources)
		for _, source := range args.FileSources {
			names = append(names, source[strings.Index(source, "=")+1:])
		}
		return names
	}
	return map[string][][]string{
		"resources":       named(k.Resources, itself),
		"components":      named(k.Components, itself),
		"configurations":  named(k.Configurations, itself),
		"crds":            named(k.Crds, itself),
		"generators":      named(k.Generators, itself),
		"transformers":    named(k.Transformers, itself),
		"validators":      named(k.Validators, itself),
		"patches":         named(k.Patches, patch),
		"patchesJson6902": named(k.PatchesJson6902, patch),
		"patchesStrategicMerge": named(k.PatchesStrategicMerge, func(p types.PatchStrategicMerge) []string {
			return itself(string(p))
		}),
		"replacements": named(k.Replacements, func(r types.ReplacementField) []string { return itself(r.Path) }),
		"configMapGenerator": named(k.ConfigMapGenerator, func(args types.ConfigMapArgs) []string {
			return generated(args.GeneratorArgs)
		}),
		"secretGenerator": named(k.SecretGenerator, func(args types.SecretArgs) []string {
			return generated(args.GeneratorArgs)
		}),
		"helmCharts": named(k.HelmCharts, func(chart types.HelmChart) []string {
			return append(itself(chart.ValuesFile), chart.AdditionalValuesFiles...)
		}),
	}
}

func named[T any](items []T, names func(T) []string) [][]string {
	all := make([][]string, len(items))
	for i, one := range items {
		all[i] = names(one)
	}
	return all
}
