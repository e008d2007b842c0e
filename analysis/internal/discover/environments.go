package discover

import (
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// environment is a chart with one values file, and what that file holds.
type environment struct {
	root   *root
	values object.Node
}

// environments decides how a chart of owners is installed. roots holds it on its defaults, and then with each of its
// values files. Such a chart is installed once for each environment, and its bare defaults are mostly none.
func (w *workspace) environments(roots []*root) (installed []*root) {
	var named []environment
	for _, r := range roots {
		if r.environment != "" {
			named = append(named, environment{r, valuesIn(r.files, r.values)})
		}
	}
	bare, key := roots[0], environmentKey(named)
	var under []string
	named = slices.DeleteFunc(named, func(e environment) bool {
		isShared := naming.IsShared(e.root.environment) && e.values.At(key).Str() != e.root.environment
		if isShared {
			under = append(under, e.root.values)
		}
		return isShared
	})
	if len(named) == 0 {
		if passed := w.passedFromOutside(bare); len(passed) > 0 {
			return passed
		}
		return roots
	}
	if name, standsAlone := defaultEnvironment(defaultsOf(bare), named, key); standsAlone {
		defaults := *bare
		defaults.environment, defaults.under = name, under
		installed = append(installed, &defaults)
	}
	for _, e := range named {
		e.root.under = under
		installed = append(installed, e.root)
	}
	return installed
}

// environmentKey returns the key under which half the values files or more give their environment's name, or nil.
func environmentKey(named []environment) (key object.Path) {
	counts := map[string]int{}
	for _, e := range named {
		e.values.Walk(func(value object.Node) bool {
			if text := value.Str(); text != "" && sameEnvironment(text, e.root.environment) {
				name := value.Path().String()
				if counts[name]++; 2*counts[name] >= len(named) && counts[name] > counts[key.String()] {
					key = value.Path()
				}
			}
			return value.IsMap()
		})
	}
	return key
}

func sameEnvironment(a, b string) bool { return naming.Abbreviates(a, b) || naming.Abbreviates(b, a) }

// defaultEnvironment reports whether a chart's defaults are an environment, which they are when they can stand for
// production and the values files for the others. It also returns the name that the defaults give it, if any.
func defaultEnvironment(defaults object.Node, named []environment, key object.Path) (string, bool) {
	if slices.ContainsFunc(named, func(e environment) bool { return naming.IsProduction(e.root.environment) }) {
		return "", false
	}
	if key != nil {
		name := defaults.At(key).Str()
		return name, naming.IsProduction(name)
	}
	// A blank that every environment fills in shows that the defaults are not enough.
	incomplete := false
	named[0].values.Walk(func(set object.Node) bool {
		leavesBlank := func(e environment) bool { return isBlank(e.values.At(set.Path())) }
		if set.Str() != "" && isBlank(defaults.At(set.Path())) && !slices.ContainsFunc(named, leavesBlank) {
			incomplete = true
		}
		return set.IsMap()
	})
	return "", !incomplete
}

func isBlank(value object.Node) bool { return value.Value == nil || value.Value == "" }

func defaultsOf(chart *root) object.Node {
	return valuesIn(chart.files, path.Join(chart.Dir, "values.yaml"))
}

// valuesIn reads a values file. One that does not parse is empty here, and is the render's to report.
func valuesIn(files *tree.Tree, file string) object.Node {
	documents, _ := object.Documents(files.Content(file))
	if len(documents) == 0 {
		return object.Node{}
	}
	return object.WrapJSON(documents[0].JSON)
}
