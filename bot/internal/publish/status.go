package publish

import (
	"context"
	"errors"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/vcs"
)

// Placed is what came of setting a status.
type Placed struct {
	// Passed is set once the forge has a pass, as far as it takes one.
	Passed bool
	vcs.Hindrance
}

// status returns the check's status for a standing. summary is for the forges that show one with it.
func (p Publisher) status(s gate.Standing, summary string) vcs.Status {
	status := s.Status()
	if p.siblingStatus != nil {
		status = *p.siblingStatus
	}
	status.Commit, status.Number, status.Summary, status.URL = p.Request.Head, p.Request.Number, summary, s.ReportURL
	status.AwaitCI, status.NeedsCI = p.AwaitCI, p.NeedsCI
	return status
}

// setStatus sets the check on the request's head.
func (p Publisher) setStatus(ctx context.Context, s gate.Standing) (placed Placed, err error) {
	summary := ""
	if state, _ := s.StateAndReason(); state != vcs.StatePending {
		summary = p.Summary(s, nil, "")
	}
	status := p.status(s, summary)
	err = p.Forge.Statuses.SetStatus(ctx, p.Request.Repo, status)
	if hindrance, ok := errors.AsType[*vcs.Hindrance](err); ok {
		placed.Hindrance, err = *hindrance, nil
	}
	placed.Passed = err == nil && status.State == vcs.StateSuccess && !placed.Withheld
	return placed, err
}

// recheck sets the status alone, unless what the summary says of it no longer holds.
func (p Publisher) recheck(ctx context.Context, s gate.Standing, notice string) (Placed, error) {
	placed, err := p.setStatus(ctx, s)
	if state, _ := s.StateAndReason(); state == vcs.StatePending {
		placed.Notice = notice
	}
	if err != nil || placed.Notice == notice {
		return placed, err
	}
	return p.Publish(ctx, s, placed.Notice)
}
