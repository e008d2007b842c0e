package judge

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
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
	a := Acceptance{Rule: f.Rule, Fingerprint: f.Fingerprint, Members: f.Members,
		Severities: map[string]model.Severity{}}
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

// Judgement is the verdict on a report, after what people have accepted.
type Judgement struct {
	Verdict report.Verdict
	// Open lists the findings that are not accepted in full, and Blocking those of them that stop the merge.
	Open, Blocking []report.Finding
	// Skipped counts the units that stop it under failOnSkipped, and Errors the units and failures
	// that keep the review from being whole.
	Skipped, Errors int
}

// Decide gives the verdict. It goes by the problems, so no way of showing them can change it.
func Decide(r *report.Report, acceptances []Acceptance) Judgement {
	type member struct{ rule, name string }
	accepted := map[member]int{}
	for _, a := range acceptances {
		for _, name := range a.Members {
			key := member{a.Rule, name}
			accepted[key] = max(accepted[key], cmp.Or(a.Severities[name], model.Error).Rank())
		}
	}
	open, blocking := map[member]bool{}, map[member]bool{}
	for _, p := range r.Problems {
		if key := (member{p.Rule, p.Member}); accepted[key] < p.Severity.Rank() {
			if open[key] = true; p.Blocking {
				blocking[key] = true
			}
		}
	}
	j := Judgement{Verdict: report.Pass, Errors: len(r.Failures)}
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
		case u.Status == unit.StatusError && !u.Unreached:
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
