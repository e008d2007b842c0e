// Package judge decides. coverage.go says how much of each changed file was looked at, policy.go rules on every
// problem by itself, and verdict.go gives the verdict. Locating and grouping change only what is shown.
package judge

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/report"
)

// Decide gives the verdict. It goes by the problems, so no way of showing them can change it.
func Decide(r *report.Report, acceptances []report.Acceptance) report.Judgement {
	type member struct{ rule, name string }
	accepted := map[member]int{}
	for _, a := range acceptances {
		for _, name := range a.Members {
			key := member{a.Rule, name}
			accepted[key] = max(accepted[key], cmp.Or(a.Severities[name], report.Error).Rank())
		}
	}
	open, blocking := map[member]bool{}, map[member]bool{}
	for _, p := range r.Problems {
		if key := (member{p.Rule, p.Member}); accepted[key] < p.Severity.Rank() {
			open[key] = true
			if p.Blocking {
				blocking[key] = true
			}
		}
	}
	j := report.Judgement{Verdict: report.Pass, Errors: len(r.Failures)}
	for _, f := range r.Findings {
		if slices.ContainsFunc(f.Members, func(name string) bool { return open[member{f.Rule, name}] }) {
			j.Open = append(j.Open, f)
		}
		if slices.ContainsFunc(f.Members, func(name string) bool { return blocking[member{f.Rule, name}] }) {
			j.Blocking = append(j.Blocking, f)
		}
	}
	for _, u := range r.Units {
		switch {
		case u.Blocking:
			j.Skipped++
		case u.Status == report.StatusError && !u.Unreached:
			j.Errors++
		}
	}
	switch {
	case len(blocking) > 0 || j.Skipped > 0:
		j.Verdict = report.Fail
	case j.Errors > 0:
		j.Verdict = report.Errored
	}
	return j
}
