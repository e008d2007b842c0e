package report

import "slices"

// Acceptance lets a finding through, as far as it reached and as grave as it was when a person accepted it.
type Acceptance struct {
	Rule, Fingerprint string
	Members           []string
	// Severities holds the severity of each member. One that it lacks is accepted at any.
	Severities map[string]Severity `json:",omitempty"`
}

// Touches reports whether the acceptance is of this finding, or of a part of it.
func (a Acceptance) Touches(f Finding) bool {
	if a.Rule != f.Rule {
		return false
	}
	members := make(map[string]bool, len(a.Members))
	for _, member := range a.Members {
		members[member] = true
	}
	return a.Fingerprint == f.Fingerprint || slices.ContainsFunc(f.Members, func(m string) bool { return members[m] })
}

// Judgement is the verdict on a report, after what people have accepted.
type Judgement struct {
	Verdict Verdict
	// Open lists the findings that are not accepted in full, and Blocking those of them that stop the merge.
	Open, Blocking []Finding
	// Skipped counts the units that stop it under failOnSkipped, and Errors the units and failures
	// that keep the review from being whole.
	Skipped, Errors int
}
