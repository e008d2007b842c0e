package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
	"github.com/leadline-bot/leadline/analysis/internal/render/plugin"
	"github.com/leadline-bot/leadline/config"
)

// root is a folder that is a unit unless an owner installs it.
type root struct {
	scan.Candidate
	// source is the tree under review, or the branch that holds the owners.
	source unit.Source
	// values is the file laid over a chart's defaults, if any.
	values     string
	configured *config.Unit
	command    []string
	// seed is set when it can hold owners.
	seed bool
}

// defaultRelease is the name that `helm template` gives a release.
const defaultRelease = "release-name"

// label tells the root from all others of its kind.
func (r *root) label() string {
	switch {
	case r.configured != nil:
		return r.Dir + ":" + path.Join(r.configured.Cluster, r.configured.Namespace, r.configured.Release, strings.Join(r.configured.Values, "+"))
	case r.values != "":
		return r.Dir + ":" + strings.TrimPrefix(r.values, r.Dir+"/")
	case !r.source.Local():
		return r.Dir + "@" + r.source.Ref
	}
	return r.Dir
}

func (r *root) id() string { return string(r.Kind) + "/" + r.label() }

// keyFiles are the files without which the root would not be there.
func (r *root) keyFiles() []string {
	if r.values != "" {
		return []string{r.values}
	}
	return r.Files
}

func (r *root) unit(kubernetesVersion string) *unit.Unit {
	u := &unit.Unit{ID: r.id(), Path: r.Dir, Plan: unit.Plan{Kind: r.Kind}}
	switch {
	case r.command != nil:
		u.Evidence, u.Spec = "a plugin's file pattern matches here", plugin.Spec{Source: r.source, Dir: r.Dir, Command: r.command}
	case r.Kind == unit.KindHelm:
		spec := r.chart(kubernetesVersion)
		u.Evidence, u.Spec, u.Namespace = "a chart that nothing installs", spec, spec.Release.Namespace
	case r.Kind == unit.KindKustomize:
		u.Evidence = "a kustomization that nothing uses"
		u.Spec = kustomize.Spec{Source: r.source, Dir: r.Dir, KubernetesVersion: kubernetesVersion}
	default:
		u.Evidence, u.Spec = "manifests that nothing installs", manifests.Spec{Source: r.source, Files: r.Files}
	}
	if r.configured != nil {
		u.Evidence = "named under units in " + config.RepoFile
	} else if folder := naming.ArchiveAbove(r.Dir); folder != "" {
		u.Spec = unit.Stopping(unit.Skipped("nothing installs it and it lies in %s, which is taken for an archive or for test data", folder))
	}
	return u
}

func (r *root) chart(kubernetesVersion string) helm.Spec {
	settings := cmp.Or(r.configured, &config.Unit{})
	spec := helm.Spec{Release: unit.Release{
		Name: cmp.Or(settings.Release, defaultRelease), Namespace: cmp.Or(settings.Namespace, "default"),
		Source: r.source, Dir: r.Dir, KubernetesVersion: kubernetesVersion,
	}}
	for _, file := range append(slices.Clone(settings.Values), r.values) {
		if file != "" {
			spec.Values = append(spec.Values, helm.Values{Source: r.source, Path: path.Clean(file)})
		}
	}
	return spec
}

// findRoots lists the roots of the tree, and the seeds of the owners' branch.
func (g *Graph) findRoots() ([]*root, error) {
	var roots []*root
	for i, configured := range g.options.Config.Units {
		dir := path.Clean(configured.Chart)
		roots = append(roots, &root{
			Candidate:  scan.Candidate{Kind: unit.KindHelm, Dir: dir, Files: []string{path.Join(dir, "Chart.yaml")}},
			configured: &g.options.Config.Units[i], seed: true,
		})
	}
	roots = slices.Concat(roots, g.pluginRoots(), g.scanRoots(g.scanner, g.files, unit.Source{}))
	branch := g.options.Config.OwnersBranch
	if branch == "" || branch == g.options.Self.TargetBranch {
		return roots, nil
	}
	source := unit.Source{Kind: unit.SelfAt, Ref: branch}
	files, err := g.options.Renderer.Open(g.ctx, g.files, source)
	if err != nil {
		return nil, fmt.Errorf("read the ownersBranch %q: %w", branch, err)
	}
	onBranch := g.scanRoots(scan.New(files, g.options.Memory), files, source)
	return append(slices.DeleteFunc(onBranch, func(r *root) bool { return !r.seed }), roots...), nil
}

func (g *Graph) scanRoots(scanner *scan.Scanner, files *tree.Tree, source unit.Source) []*root {
	var roots []*root
	var earlier *tree.Tree
	if source.Local() {
		earlier = g.options.Before
	}
	for _, candidate := range scanner.Candidates(g.options.Config.Ignores) {
		r := &root{Candidate: candidate, source: source}
		inputs := []string{r.Dir}
		if r.Kind == unit.KindManifests {
			r.Files = scanner.Manifests(r.Files, earlier)
			inputs = r.Files
		}
		r.seed = naming.ArchiveAbove(r.Dir) == "" && slices.ContainsFunc(inputs, func(input string) bool {
			return scanner.Closure(unit.Input{Path: input}).Mentions(scan.FluxOwners, scan.ArgoOwners)
		})
		if len(r.Files) > 0 {
			roots = append(roots, r)
		}
		if r.Kind != unit.KindHelm {
			continue
		}
		for _, values := range valuesFiles(files, r.Dir) {
			if variant := *r; !g.options.Config.Ignores(values) {
				variant.values = values
				roots = append(roots, &variant)
			}
		}
	}
	return roots
}

// valuesFiles lists the files that are each laid over a chart's defaults.
func valuesFiles(files *tree.Tree, chart string) []string {
	var found []string
	for _, pattern := range naming.ChartValues {
		// Most charts have no ci folder.
		entries, _ := files.ReadDir(path.Join(chart, pattern.Dir))
		for _, entry := range entries {
			if entry.Kind == tree.File && pattern.Matches(entry.Name) {
				found = append(found, path.Join(chart, pattern.Dir, entry.Name))
			}
		}
	}
	return found
}

// pluginRoots lists the outermost folders that hold a file for which the operator names a command.
func (g *Graph) pluginRoots() []*root {
	var roots []*root
	for _, p := range g.options.Plugins {
		if p.Files == "" {
			continue
		}
		for _, file := range g.files.Paths() {
			dir := path.Dir(file)
			if doublestar.MatchUnvalidated(path.Base(p.Files), path.Base(file)) && !g.options.Config.Ignores(file) &&
				!slices.ContainsFunc(roots, func(r *root) bool { return tree.Under(dir, r.Dir) }) {
				candidate := scan.Candidate{Kind: unit.KindManifests, Dir: dir, Files: []string{file}}
				roots = append(roots, &root{Candidate: candidate, command: p.Command, seed: true})
			}
		}
	}
	return roots
}

// rank orders seeds so that those that install others come first. Any order gives the same graph, in more passes.
func (g *Graph) rank(r *root) int {
	depth := strings.Count(r.Dir, "/")
	switch {
	case r.configured != nil || r.command != nil || !r.source.Local():
		return 0
	case strings.Contains("/"+r.Dir, "/.") && r.Dir != ".":
		return 500
	case g.files.Stat(path.Join(r.Dir, "gotk-sync.yaml")) == tree.File, g.files.Stat(path.Join(r.Dir, "flux-system/gotk-sync.yaml")) == tree.File:
		return 1
	case r.Kind == unit.KindHelm:
		return 400 + depth
	case naming.IsEntryPoint(r.Dir) && r.Kind == unit.KindManifests:
		return 100 + depth
	case naming.IsEntryPoint(r.Dir):
		return 200 + depth
	}
	return 300 + depth
}
