package inbox

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// Verdict tells a CI job that waits for it whether a commit may merge: success, failure, or pending for all else.
// The job's pipeline is 0 for an outside CI.
func (in *Inbox) Verdict(ctx context.Context, r review.Repository, commit string, pipeline int) (vcs.State, error) {
	states, err := in.DB.OpenStates(ctx, r)
	states = slices.DeleteFunc(states, func(s request.State) bool { return s.Request.Head != commit })
	seen := func(s request.State) bool { return s.LastPipeline == 0 || pipeline <= s.LastPipeline }
	gravest, cleared := gate.CommitVerdict{State: vcs.StateSuccess}, slices.ContainsFunc(states, seen)
	for _, s := range states {
		cleared = cleared && s.Cleared == commit
		if s.Verdict.Commit == commit && s.Verdict.Weight() > gravest.Weight() {
			gravest = s.Verdict
		}
	}
	switch {
	case gravest.State == vcs.StateFailure, gravest.State == vcs.StateError:
		return vcs.StateFailure, err
	case gravest.State == vcs.StateSuccess && cleared:
		return vcs.StateSuccess, err
	}
	return vcs.StatePending, err
}
