package values

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "latent-render-failure",
	Severity: model.Warning,
	Summary:  "Changed template lines break the chart once a value that nobody sets yet is switched on.",
	Why: "Lines behind a condition that no known values reach are never rendered, so the fault waits for the first person " +
		"who uses the feature. The chart is rendered with the conditions above the changed lines met, and those in the helpers " +
		"that they include. A chart that stops on purpose, with `fail` or `required`, is not at fault.",
	Remedy: "Render the chart with the values that the finding names and mend the template. A file in `ci/` that sets them keeps the branch checked.",
	Example: exampleChart + `
+  {{- with .Values.extra }}
+    {{- toYaml . | nindent 4 }}
+  {{- end }}
`,
	Transition: true,
	Requires:   []rules.Requirement{whatif.Charts, whatif.Values},
	Check:      checkLatentFailures,
})

// maxBranches is how many branches of one chart are tried.
const maxBranches = 40

// trial is a branch, with the release that is nearest to it.
type trial struct {
	usage.Branch
	whatif.Pair
	scenario *scenario
}

func checkLatentFailures(pass *rules.Pass) {
	for _, chart := range localCharts(pass, whatif.New(pass)) {
		if len(chart.lines) == 0 {
			continue
		}
		trials := chart.unreached()
		if len(trials) > maxBranches {
			pass.Note(fmt.Sprintf("The changed templates of chart %s have %d branches that no known values reach; the first %d were rendered.",
				chartName(chart.pairs[0].After), len(trials), maxBranches))
			trials = trials[:maxBranches]
		}
		var failed []trial
		seen := map[string]bool{}
		for _, t := range trials {
			if slices.ContainsFunc(failed, t.liesIn) {
				continue
			}
			if found := t.run(); found != nil {
				if failed = append(failed, t); !seen[found.identity] && !t.failedAtBase(found) {
					seen[found.identity] = true
					pass.Report(t.problem(found))
				}
			}
		}
	}
}

// unreached lists the branches of the changed lines that no release takes, those that need least first.
func (c *editedChart) unreached() []trial {
	described := c.pairs[0].After.DescribeLines(c.lines)
	if described == nil {
		return nil
	}
	var trials []trial
	for _, branch := range described.Branches {
		nearest := trial{Branch: branch}
		for _, pair := range c.pairs {
			s := scenarioFor(pair.After, branch.Needs, likeDefault)
			if s != nil && (nearest.scenario == nil || s.size() < nearest.scenario.size()) {
				nearest.Pair, nearest.scenario = pair, s
			}
		}
		if nearest.scenario != nil && nearest.scenario.size() > 0 {
			nearest.Before = cmp.Or(nearest.Before, c.anyAtBase())
			trials = append(trials, nearest)
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(len(a.Needs), len(b.Needs)) })
	return trials
}

// anyAtBase stands in for the base of a release that is new, so that the chart's old faults are known as old.
func (c *editedChart) anyAtBase() *whatif.Release {
	if i := slices.IndexFunc(c.pairs, func(pair whatif.Pair) bool { return pair.Before != nil }); i >= 0 {
		return c.pairs[i].Before
	}
	return nil
}

func (s *scenario) size() int { return len(s.settings) + len(s.apis) }

func (t trial) liesIn(outer trial) bool {
	return len(outer.Needs) <= len(t.Needs) && fmt.Sprint(outer.Needs) == fmt.Sprint(t.Needs[:len(outer.Needs)])
}

// run returns the branch's fault, unless it goes away once the empty values are filled or the samples have another shape.
func (t trial) run() *fault {
	found, verdict := judge(t.After, t.scenario)
	if verdict == sound || verdict == misfit {
		return nil
	}
	for _, form := range append([]shape{likeDefault}, otherShapes...) {
		s := scenarioFor(t.After, t.Needs, form)
		if s == nil {
			continue
		}
		s.fillBlanks(s.values, s.root)
		again, verdict := judge(t.After, s)
		if form == likeDefault {
			found = cmp.Or(found, again)
		}
		if found == nil || verdict == sound || verdict == untried || verdict == misfit && (s.guessed || form == likeDefault) {
			return nil
		}
	}
	return found
}

// failedAtBase reports whether the same values broke the chart in the same way before the change.
func (t trial) failedAtBase(now *fault) bool {
	if t.Before == nil || t.Before.Unit.Stop != nil || t.Before.Describe() == nil {
		return false
	}
	// Values that the change brings in have no place at base, and an old fault does without them.
	var needs []usage.Need
	for _, need := range t.Needs {
		if more := append(slices.Clone(needs), need); scenarioFor(t.Before, more, likeDefault) != nil {
			needs = more
		}
	}
	for _, filled := range []bool{false, true} {
		s := scenarioFor(t.Before, needs, likeDefault)
		if filled {
			s.fillBlanks(s.values, s.root)
		}
		faults, verdict := faultsOf(t.Before, s)
		if verdict == untried || slices.ContainsFunc(faults, func(old *fault) bool { return old.kind == now.kind }) {
			return true
		}
		if verdict != refused {
			break
		}
	}
	return false
}

func (t trial) problem(found *fault) model.Problem {
	at := t.Places[0]
	for _, place := range t.Places {
		if place.File == found.file && (at.File != found.file || place.Line <= found.line && place.Line > at.Line) {
			at = place
		}
	}
	return model.Problem{
		At:      model.Line(t.After.Unit.ID, at.File, at.Line),
		Key:     t.scenario.String(),
		Message: fmt.Sprintf("With %s, which no known values have, chart %s %s.", t.scenario, chartName(t.After), found.text),
	}
}

// String says what to set.
func (s *scenario) String() string {
	var parts []string
	for _, setting := range s.settings {
		if value := object.Wrap(setting.Value); isScalar(value) && !strings.Contains(value.Str(), sampleText) {
			parts = append(parts, fmt.Sprintf("`%s: %s`", setting.Key, value.JSON()))
		} else if isBlank(value) {
			parts = append(parts, quoted(setting.Key)+" empty")
		} else {
			parts = append(parts, quoted(setting.Key)+" set")
		}
	}
	for _, api := range s.apis {
		parts = append(parts, "the API `"+api+"` served")
	}
	return strings.Join(parts, " and ")
}
