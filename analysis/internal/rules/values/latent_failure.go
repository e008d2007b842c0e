package values

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "latent-render-failure",
	Severity: model.Warning,
	Summary:  "Changed template lines break the chart once a value that nobody sets yet is switched on.",
	Why: "Lines behind a condition that no known values reach are never rendered, so the fault waits for " +
		"the first person who uses the feature. The chart is rendered with the conditions above the " +
		"changed lines met, and those in the helpers that they include. A chart that stops on purpose, " +
		"with `fail` or `required`, is not at fault.",
	Remedy: "Render the chart with the values that the finding names and mend the template. A file in `ci/` that " +
		"sets them keeps the branch checked.",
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

// trial is a branch, with the release that needs the fewest changes to take it.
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
			pass.Note(fmt.Sprintf("The changed templates of chart %s have %d branches that no known values reach; "+
				"the first %d were rendered.", chartName(chart.pairs[0].After), len(trials), maxBranches))
			trials = trials[:maxBranches]
		}
		var failed []trial
		seen := map[string]bool{}
		for _, t := range trials {
			if slices.ContainsFunc(failed, t.liesIn) {
				continue
			}
			if found := t.run(); found != nil {
				failed = append(failed, t)
				if !seen[found.identity] && !t.failedAtBase(found) {
					seen[found.identity] = true
					pass.Report(t.problem(found))
				}
			}
		}
	}
}

// unreached lists the branches of the changed lines that no release takes. Those with the fewest needs come first.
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
			nearest.Before = cmp.Or(nearest.Before, c.anyAtBase)
			trials = append(trials, nearest)
		}
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(len(a.Needs), len(b.Needs)) })
	return trials
}

// liesIn reports whether a branch is nested in another.
func (t trial) liesIn(outer trial) bool {
	return len(outer.Needs) <= len(t.Needs) && fmt.Sprint(outer.Needs) == fmt.Sprint(t.Needs[:len(outer.Needs)])
}

// run returns the branch's fault. It returns nil if the fault goes away once the empty values are filled,
// or once the made-up values have another shape.
func (t trial) run() *fault {
	faults, result := faultsOf(t.After, t.scenario)
	if result == clean || result == misfit {
		return nil
	}
	for _, form := range allShapes {
		s := scenarioFor(t.After, t.Needs, form)
		if s == nil {
			continue
		}
		s.fillBlanks(s.values, s.root)
		again, result := faultsOf(t.After, s)
		if form == likeDefault {
			faults = append(faults, again...)
		}
		excused := result == misfit && (s.guessed || form == likeDefault)
		if len(faults) == 0 || result == clean || result == untried || excused {
			return nil
		}
	}
	return cmp.Or(faults...)
}

// failedAtBase reports whether the same values broke the chart in the same way before the change.
func (t trial) failedAtBase(now *fault) bool {
	if t.Before == nil || t.Before.Unit.Stop != nil || t.Before.Describe() == nil {
		return false
	}
	// Leave out the needs that base has no place for. An old fault does not depend on them.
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
		faults, result := faultsOf(t.Before, s)
		if result == untried || slices.ContainsFunc(faults, func(old *fault) bool { return old.kind == now.kind }) {
			return true
		}
		if result != refused {
			break
		}
	}
	return false
}

func (t trial) problem(found *fault) model.Problem {
	at := t.Places[0]
	for _, place := range t.Places {
		if place.File == found.file && (at.File != found.file || (at.Line < place.Line && place.Line <= found.line)) {
			at = place
		}
	}
	return model.Problem{
		At:  model.Line(t.After.Unit.ID, at.File, at.Line),
		Key: t.scenario.String(),
		Message: fmt.Sprintf("With %s, which no known values have, chart %s %s.",
			t.scenario, chartName(t.After), found.text),
	}
}
