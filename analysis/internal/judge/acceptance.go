package judge

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Acceptance lets a finding through, as far as it reached and as grave as it was when a person accepted it.
type Acceptance struct {
	Rule, Fingerprint string
	Members           []string
	// Severities holds the severity of each member. One that it lacks is accepted at any.
	Severities map[string]model.Severity `json:",omitempty"`
}

// Accept records a finding of a report as it is now.
func Accept(r *report.Report, f report.Finding) Acceptance {
	a := Acceptance{
		Rule: f.Rule, Fingerprint: f.Fingerprint, Members: f.Members, Severities: map[string]model.Severity{},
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

// Touches reports whether the acceptance is of this finding, or of a part of it.
func (a Acceptance) Touches(f report.Finding) bool {
	if a.Rule != f.Rule {
		return false
	}
	members := setOf(a.Members)
	return a.Fingerprint == f.Fingerprint || slices.ContainsFunc(f.Members, func(m string) bool { return members[m] })
}
