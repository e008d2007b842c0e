package alone

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// Guess is what a file that no unit reads seems to be.
type Guess struct {
	// Reason says why it was not rendered, and how to mend that. It is empty for a file that nothing deploys.
	Reason string
	// Values is set for Helm values, and Orphan for a file that a kustomization could list and none does.
	Values, Orphan bool
}

const (
	orIgnore     = " If nothing deploys it, list it under `ignore`."
	nameItsChart = "Name it with its chart under `units` in `.leadline.yaml`."
	unusedChart  = "No rendered chart takes it. Name a chart that uses it under `units` in `.leadline.yaml`."
	unlisted     = "No unit that rendered reads it. List it in a kustomization, " +
		"or give it a name that its owner takes." + orIgnore
	namePlugin = string(unit.AddPlugin)
)

// GuessAt goes by a file's place, its name and its keys.
func GuessAt(files *tree.Tree, file string) Guess {
	chart := above(files, file, "Chart.yaml")
	mayBeValues := manifests.HasExtension(file) && (naming.IsValues(file) || path.Dir(file) == chart)
	switch {
	case IsChartTemplate(files, file) && !naming.IsHidden(file) && !naming.IsArchived(files, file):
		return Guess{Reason: unusedChart}
	case naming.IsHousekeeping(file), naming.IsSetAside(files, file):
		return Guess{}
	case naming.IsHelmfile(file), naming.IsSettings(file) && liesWithHelmfile(files, file):
		return Guess{Reason: "It lies among the files of helmfile, and no release reads it in any environment." +
			orIgnore}
	case slices.Contains([]string{".jsonnet", ".libsonnet", ".cue", ".k"}, path.Ext(file)):
		return Guess{Reason: "It looks like the source of a tool that leadline does not run. " + namePlugin + orIgnore}
	case chart != "" && !mayBeValues && readsFiles(files, chart):
		return Guess{Reason: fmt.Sprintf("The chart `%s` can read it, and does not with any known values. "+
			"Name the values that it is installed with under `units` in `.leadline.yaml`.", chart)}
	case !naming.IsSettings(file):
		return Guess{}
	}
	return guessAtYAML(files, file, chart)
}

func guessAtYAML(files *tree.Tree, file, chart string) Guess {
	content, name := tree.Text(files.Content(file)), path.Base(file)
	kustomization := kustomize.FileIn(files, path.Dir(file))
	component := componentAbove(files, file)
	besideChart := chart == path.Dir(file) && chart != "." && path.Ext(file) != ".json"
	switch {
	case component != "":
		return Guess{Reason: fmt.Sprintf("No kustomization of this repository uses it with the component `%s`. "+
			"Add one that does.", component)}
	case scan.IsManifest(content) && manifests.LooksTemplated(content) && len(objectsIn(content, file)) == 0:
		return Guess{Reason: "It is a manifest with another tool's template markup. " + namePlugin + orIgnore}
	case len(objectsIn(content, file)) > 0:
		return Guess{Orphan: true, Reason: unlisted}
	case scan.IsManifest(content) && len(yamlFaults(file, content)) == 0:
		// It is shaped like an object, and is for a tool.
		return Guess{}
	case name == "Chart.yaml", name == "values.schema.json" && chart != "":
		return Guess{Reason: unusedChart}
	case naming.IsValues(file), besideChart, hasValuesKeys(content):
		return Guess{Values: true, Reason: "It looks like Helm values, and no unit is rendered with it. " +
			nameItsChart + orIgnore}
	case path.Ext(file) == ".json":
		return Guess{}
	case kustomization != "" && path.Dir(file) != ".", scan.IsManifest(content):
		return Guess{Orphan: true, Reason: unlisted}
	case naming.InDeployFolder(file) && !naming.InOtherToolsFolder(file):
		return Guess{Reason: "It lies among deployed files, and no unit reads it. If it holds Helm values, " +
			"name it with its chart under `units` in `.leadline.yaml`." + orIgnore}
	}
	return Guess{}
}

// above returns the nearest folder above a file that holds one of the names, or "".
func above(files *tree.Tree, file string, names ...string) string {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		exists := func(name string) bool { return files.Stat(path.Join(dir, name)) == tree.File }
		if slices.ContainsFunc(names, exists) {
			return dir
		}
	}
	return ""
}

// liesWithHelmfile takes a helmfile at the top of the repository to leave other tools' files alone.
func liesWithHelmfile(files *tree.Tree, file string) bool {
	names := []string{"helmfile.yaml", "helmfile.yaml.gotmpl"}
	switch dir := above(files, file, names...); {
	case dir != ".":
		return dir != ""
	case naming.IsValues(file), naming.IsGoTemplate(file), naming.InDeployFolder(file):
		return true
	case path.Dir(file) != ".":
		return path.Ext(file) != ".json" && !naming.InOtherToolsFolder(file)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return bytes.Contains(files.Content(name), []byte(file))
	})
}

// IsChartTemplate reports whether a file is among the templates of a chart.
func IsChartTemplate(files *tree.Tree, file string) bool {
	chart := above(files, file, "Chart.yaml")
	return chart != "" && tree.Under(file, path.Join(chart, "templates")) && !strings.HasPrefix(path.Base(file), ".")
}

func readsFiles(files *tree.Tree, chart string) bool {
	templates := path.Join(chart, "templates")
	return slices.ContainsFunc(files.Paths(), func(file string) bool {
		return tree.Under(file, templates) && bytes.Contains(files.Content(file), []byte(".Files"))
	})
}

var componentKind = regexp.MustCompile(`(?m)^kind:\s*["']?Component\b`)

// ComponentAbove returns the kustomization file of the component that a file lies in, or "".
func ComponentAbove(files *tree.Tree, file string) string {
	if dir := componentAbove(files, file); dir != "" {
		return kustomize.FileIn(files, dir)
	}
	return ""
}

func componentAbove(files *tree.Tree, file string) string {
	dir := above(files, file, kustomize.FileNames...)
	if dir == "" || !componentKind.Match(tree.Text(files.Content(kustomize.FileIn(files, dir)))) {
		return ""
	}
	return dir
}

// valuesKeys weighs the top keys of values files. One that other tools use too is not enough by itself.
var valuesKeys = map[string]int{
	"replicaCount": 2, "nameOverride": 2, "fullnameOverride": 2, "imagePullSecrets": 2, "podAnnotations": 2,
	"nodeSelector": 2, "tolerations": 2, "affinity": 2, "serviceAccount": 2, "ingress": 2, "autoscaling": 2,
	"replicas": 2, "persistence": 1, "image": 1, "resources": 1, "service": 1, "global": 1,
}

// hasValuesKeys reports whether YAML has, at its top, keys that charts commonly take.
func hasValuesKeys(content []byte) bool {
	const enough = 2
	found := 0
	for line := range bytes.Lines(content) {
		if key, _, isField := bytes.Cut(line, []byte(":")); isField {
			found += valuesKeys[string(key)]
		}
	}
	return found >= enough
}
