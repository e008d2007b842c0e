package analysis

import (
	"github.com/leadline-bot/leadline/analysis/internal/judge"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Acceptance lets a finding through, as far as it reached and as grave as it was when a person accepted it.
type Acceptance = judge.Acceptance

// Judgement is the verdict on a report, after what people have accepted.
type Judgement = judge.Judgement

// Accept records a finding of a report as it is now.
func Accept(r *report.Report, f report.Finding) Acceptance { return judge.Accept(r, f) }

// Decide gives the verdict on a report. With no acceptances it is the report's own.
func Decide(r *report.Report, acceptances []Acceptance) Judgement {
	return judge.Decide(r, acceptances)
}
