package values

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/linediff"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// editedChart is a chart of the repository, with its reached releases that render at head.
type editedChart struct {
	pairs []whatif.Pair
	// lines lists, by template file, the lines that the change wrote, and those beside the ones that it removed.
	lines map[string][]int
}

// localCharts groups the reached releases by their chart, for the charts in which a file changed.
func localCharts(pass *rules.Pass, renderer *whatif.Renderer) []*editedChart {
	if !slices.ContainsFunc(pass.Files, func(name string) bool {
		return strings.Contains("/"+name, "/templates/") || path.Base(name) == "values.yaml"
	}) {
		return nil
	}
	var charts []*editedChart
	byDir := map[string]*editedChart{}
	for _, pair := range checkable(renderer) {
		release := pair.After
		if !release.Source.Local() || release.Unit.Stop != nil || release.Describe() == nil {
			continue
		}
		if byDir[release.Dir] == nil {
			chart := &editedChart{lines: map[string][]int{}}
			for _, file := range release.Describe().Templates {
				if slices.Contains(pass.Files, file) {
					chart.lines[file] = editedLines(pass, file)
				}
			}
			byDir[release.Dir], charts = chart, append(charts, chart)
		}
		byDir[release.Dir].pairs = append(byDir[release.Dir].pairs, pair)
	}
	return charts
}

// closesBlock matches a line that prints nothing itself, and whose trim marks act on its neighbours.
var closesBlock = regexp.MustCompile(`\{\{-?\s*(end|else)\b`)

func editedLines(pass *rules.Pass, file string) []int {
	after := linesOf(pass.Head.Tree(), file)
	var lines []int
	for _, hunk := range linediff.Diff(linesOf(pass.Base.Tree(), formerName(pass, file)), after) {
		first, last := hunk.After.Start+1, hunk.After.End
		if first > last || first == last && closesBlock.MatchString(after[first-1]) {
			first, last = max(first-1, 1), min(last+1, len(after))
		}
		for line := first; line <= last; line++ {
			lines = append(lines, line)
		}
	}
	return lines
}

// formerName is the name that a file had at base, as far as a move keeps its content or its last name.
func formerName(pass *rules.Pass, file string) string {
	base, head := pass.Base.Tree(), pass.Head.Tree()
	if base.Stat(file) == tree.File {
		return file
	}
	return tree.Renamed(file, head, base, pass.Files)
}

// linesOf returns no lines for a file that is missing.
func linesOf(files *tree.Tree, name string) []string {
	content := files.Content(name)
	return linediff.Split(string(tree.Text(content)))
}
