package discover

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// chartValues is worked out only for the charts that turn out to be installed by nothing.
type chartValues struct {
	mu sync.Mutex
	// byKeys holds, by a chart's folder, the files that only their keys show to be its values.
	byKeys map[string][]string
	roots  map[*root][]*root
}

// withValues lists the roots that a candidate stands for: a chart once for each of its values, and any other itself.
func (w *workspace) withValues(candidate *root) []*root {
	if candidate.Kind != unit.KindHelm || candidate.configured != nil || candidate.found != nil {
		return []*root{candidate}
	}
	known := w.known.charts
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.roots == nil {
		known.roots, known.byKeys = map[*root][]*root{}, w.valuesByKeys()
	}
	if known.roots[candidate] == nil {
		known.roots[candidate] = w.chartWithValues(candidate, known.byKeys[candidate.Dir])
	}
	return slices.Clone(known.roots[candidate])
}

func (w *workspace) chartWithValues(candidate *root, byKeys []string) []*root {
	files := ownValues(candidate)
	if candidate.source.Local() && candidate.archive == "" {
		files = append(files, byKeys...)
	}
	roots, seen := []*root{candidate}, map[string]bool{}
	for _, file := range files {
		// A link to another values file is the same installation.
		resolved, _ := candidate.files.Resolve(file)
		if w.options.Config.Ignores(file) || seen[resolved] || candidate.isLayerOfFleets(file) {
			continue
		}
		r := *candidate
		if r.values, seen[resolved] = file, true; !naming.IsTestValues(strings.TrimPrefix(file, r.Dir+"/")) {
			r.environment = naming.EnvironmentOfValues(file, r.Dir)
		}
		roots = append(roots, &r)
	}
	if candidate.canHoldOwners {
		return w.environments(roots)
	}
	for _, r := range roots[1:] {
		if naming.IsShared(r.environment) {
			r.environment = ""
		}
	}
	return roots
}

// ownValues lists the files in a chart's folder that are named as its values.
func ownValues(chart *root) (found []string) {
	if chart.files == nil {
		return nil
	}
	for _, dir := range []string{".", "ci"} {
		// Most charts have no ci folder.
		entries, _ := chart.files.ReadDir(path.Join(chart.Dir, dir))
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name); entry.Kind == tree.File && naming.IsOwnValues(name) {
				found = append(found, path.Join(chart.Dir, name))
			}
		}
	}
	return found
}

// localChart is a chart of the tree, with the keys that it takes.
type localChart struct {
	dir  string
	keys func() scan.Keys
}

// valuesByKeys gives each loose YAML file to the chart whose keys it has, if there is one.
func (w *workspace) valuesByKeys() map[string][]string {
	charts, inUse := map[string]localChart{}, map[string]bool{}
	var all []localChart
	for _, file := range w.files.Paths() {
		if dir := path.Dir(file); path.Base(file) == "Chart.yaml" {
			charts[dir] = localChart{dir, sync.OnceValue(func() scan.Keys { return w.scanner.ChartKeys(dir) })}
			all = append(all, charts[dir])
		}
	}
	var kustomizations []*scan.Closure
	for _, r := range w.candidates {
		if r.Kind == unit.KindKustomize && r.source.Local() {
			kustomizations = append(kustomizations, w.scanner.Closure(unit.Input{Path: r.Dir}))
		}
	}
	scan.Visit(kustomizations, map[*scan.Closure]bool{}, func(c *scan.Closure) bool {
		for _, file := range c.Files() {
			inUse[file] = true
		}
		return true
	})
	byChart := map[string][]string{}
	for _, file := range w.files.Paths() {
		if inUse[file] || !naming.IsSettings(file) || !w.mayBeLooseValues(file) {
			continue
		}
		if dir := w.chartTaking(file, charts, all); dir != "" && !snapshot.Is(w.files.Content(file)) {
			byChart[dir] = append(byChart[dir], file)
		}
	}
	return byChart
}

func (w *workspace) mayBeLooseValues(file string) bool {
	return !naming.IsHousekeeping(file) && !naming.IsHelmfile(file) && !naming.IsSetAside(w.files, file)
}

// chartTaking returns the folder of the chart whose values a file holds, or "". What the file held at base counts
// too, so that a change cannot take it out of sight by getting its keys wrong.
func (w *workspace) chartTaking(file string, charts map[string]localChart, all []localChart) string {
	around := chartAround(file, charts)
	if around != nil && !mayBeValuesIn(around.dir, file) {
		return ""
	}
	for _, files := range []*tree.Tree{w.known.baseFiles, w.files} {
		if files == nil {
			continue
		}
		keys := w.scanner.ValuesKeys(files, file)
		if len(keys) == 0 {
			continue
		}
		// A chart at the top of the repository has all other files in its folder, by no choice of theirs.
		if around != nil && fits(around.keys(), keys, file, around.dir != ".") {
			return around.dir
		}
		if around == nil {
			if dir := bestChart(file, keys, all); dir != "" {
				return dir
			}
		}
	}
	return ""
}

func chartAround(file string, charts map[string]localChart) *localChart {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		if chart, found := charts[dir]; found {
			return &chart
		}
	}
	return nil
}

// mayBeValuesIn leaves out the files that Helm gives another meaning, and those that their names make values.
func mayBeValuesIn(chart, file string) bool {
	inChart := strings.TrimPrefix(file, chart+"/")
	first, _, _ := strings.Cut(inChart, "/")
	own := strings.Fields(`values.yaml values.yml Chart.yaml requirements.yaml templates crds charts files`)
	return !slices.Contains(own, first) && !naming.IsOwnValues(inChart)
}

// fits reports whether a file's keys are a chart's. The less its path says, the more of them must be.
// tied is set when the file lies in the chart's folder, or its path names the chart.
func fits(chart, keys scan.Keys, file string, tied bool) bool {
	known, all := chart.Known(keys)
	if naming.InOtherToolsFolder(file) && !naming.IsValues(file) {
		return false
	}
	placed := naming.IsValues(file) || naming.MayNameEnvironment(file) != "" || naming.InValuesFolder(file)
	switch {
	case tied && placed:
		return known > 0 && 2*known >= all
	case tied || placed:
		return known > 0 && 4*known >= 3*all && (placed || known > 1)
	}
	return known > 3 && known == all
}

// bestChart chooses among the charts that a file's path names, or else among all. Of several that fit, the one that
// lies nearest wins, then the one that knows most keys. A tie is no evidence.
func bestChart(file string, keys scan.Keys, all []localChart) string {
	named := slices.DeleteFunc(slices.Clone(all), func(chart localChart) bool {
		return !naming.NamesChart(file, chart.dir)
	})
	if len(named) > 0 {
		all = named
	}
	best, bestScore, tie := "", []int(nil), false
	for _, chart := range all {
		if !fits(chart.keys(), keys, file, len(named) > 0) {
			continue
		}
		known, total := chart.keys().Known(keys)
		score := []int{sharedFolders(file, chart.dir), known - total}
		if order := slices.Compare(score, bestScore); order >= 0 {
			best, bestScore, tie = chart.dir, score, order == 0
		}
	}
	if tie {
		return ""
	}
	return best
}

func sharedFolders(a, b string) (count int) {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(first), len(second)) && first[count] == second[count] {
		count++
	}
	return count
}
