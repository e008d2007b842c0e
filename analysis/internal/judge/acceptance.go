package judge

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/report"
)

// Accept records a finding of a report as it is now.
func Accept(r *report.Report, f report.Finding) report.Acceptance {
	a := report.Acceptance{
		Rule: f.Rule, Fingerprint: f.Fingerprint, Members: f.Members, Severities: map[string]report.Severity{},
	}
	for _, p := range problemsOf(r, f) {
		if p.Severity.Rank() > a.Severities[p.Member].Rank() {
			a.Severities[p.Member] = p.Severity
		}
	}
	return a
}

func problemsOf(r *report.Report, f report.Finding) []report.Problem {
	members := setOf(f.Members)
	return slices.DeleteFunc(slices.Clone(r.Problems), func(p report.Problem) bool {
		return p.Rule != f.Rule || !members[p.Member]
	})
}

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
