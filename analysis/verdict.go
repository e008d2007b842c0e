package analysis

import (
	"github.com/leadline-bot/leadline/analysis/internal/judge"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Accept records a finding of a report as it is now.
func Accept(r *report.Report, f report.Finding) report.Acceptance { return judge.Accept(r, f) }

// Decide gives the verdict on a report. With no acceptances it is the report's own.
func Decide(r *report.Report, acceptances []report.Acceptance) report.Judgement {
	return judge.Decide(r, acceptances)
}
