package kyverno

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

type status int

const (
	passed status = iota
	// skipped means that a condition kept the check from applying.
	skipped
	failed
	unknown
)

// outcome is what comes of a rule, or of a part of one.
type outcome struct {
	status   status
	refusals []admission.Refusal
	// reason says what could not be evaluated. A check that fails can have one too.
	reason string
	// below is set when the condition that skips a pattern lies in a map further down. Such a key does not skip
	// the anchors beside it.
	below bool
	// scope is that of the turn of a loop that failed.
	scope *scope
}

func notRun(reason string) outcome { return outcome{status: unknown, reason: reason} }

func failure(field object.Path) outcome {
	return outcome{status: failed, refusals: []admission.Refusal{{Field: field}}}
}

func outcomeOf(verdict admission.Verdict) (result outcome) {
	if len(verdict.NotRun) > 0 {
		result = notRun(verdict.NotRun[0])
	}
	if len(verdict.Refusals) > 0 {
		result.status, result.refusals = failed, verdict.Refusals
	}
	return result
}

func (o outcome) verdict() admission.Verdict {
	verdict := admission.Verdict{Refusals: o.refusals}
	if o.reason != "" {
		verdict.NotRun = []string{o.reason}
	}
	return verdict
}

func (o outcome) applied() admission.Match {
	if o.status == unknown {
		return admission.Unknown(o.reason)
	}
	return admission.If(o.status != skipped)
}

// when runs a check under a condition. If that is unknown, only a check that does not fail has an answer.
func when(condition admission.Match, check func() outcome) outcome {
	if condition == admission.No {
		return outcome{status: skipped}
	}
	result := check()
	if condition != admission.Yes && result.status == failed {
		return outcomeOf(condition.Then(result.verdict))
	}
	return result
}

// each joins the outcomes for the items of a list. One failure is enough, and it is skipped only if all items are.
func each[T any](items []T, check func(int, T) outcome) outcome {
	var joined outcome
	skips := 0
	for i, item := range items {
		switch result := check(i, item); result.status {
		case failed:
			return result
		case unknown:
			joined = result
		case skipped:
			skips++
		}
	}
	if skips > 0 && skips == len(items) {
		joined = outcome{status: skipped, below: true}
	}
	return joined
}
