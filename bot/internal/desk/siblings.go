package desk

import (
	"context"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/vcs"
)

// A status belongs to a commit, so open requests with one head share it, as when one branch is
// proposed to staging and to production. Each sets the gravest of their verdicts.

// verdict is a request's own verdict on its head.
type verdict struct {
	Commit, Description string
	State               vcs.State
	Overridden, Partial bool
}

func verdictOf(s gate.Standing, commit string) verdict {
	status := s.Status()
	return verdict{
		Commit: commit, Description: status.Description, State: status.State,
		Overridden: s.Override != nil, Partial: status.Partial,
	}
}

// weight orders verdicts. An override is of the commit, and so outweighs all.
func (v verdict) weight() int {
	states := []vcs.State{vcs.StateSuccess, vcs.StatePending, vcs.StateError, vcs.StateFailure}
	switch {
	case v.Overridden:
		return 2 * len(states)
	case v.Partial:
		return 1
	}
	return 2 * slices.Index(states, v.State)
}

// siblings returns the other open requests that have a verdict on one of these commits.
func (v *visit) siblings(ctx context.Context, commits ...string) ([]state, error) {
	states, err := openStates(ctx, v.DB.Queries, v.Subject.Repository)
	return slices.DeleteFunc(states, func(s state) bool {
		return s.Subject == v.Subject || s.Verdict.Commit == "" || !slices.Contains(commits, s.Verdict.Commit)
	}), err
}

// share records the request's verdict, and has those that it bears on set their status again.
// Whichever of them writes last has then seen it.
func (v *visit) share(ctx context.Context, now verdict) error {
	if now != v.Verdict {
		v.Unshared, v.Verdict = append(v.Unshared, v.Verdict.Commit, now.Commit), now
	}
	if len(v.Unshared) == 0 {
		return nil
	}
	if err := v.save(ctx); err != nil {
		return err
	}
	siblings, err := v.siblings(ctx, v.Unshared...)
	if err != nil {
		return err
	}
	for _, sibling := range siblings {
		if err := v.sendNow(ctx, sibling.Subject, letter{Republish: true}); err != nil {
			return err
		}
	}
	v.Unshared = nil
	return v.save(ctx)
}

// outweighing returns the status that a sibling's verdict puts in place of this request's, or nil.
func (v *visit) outweighing(ctx context.Context) (status *vcs.Status, err error) {
	siblings, err := v.siblings(ctx, v.Verdict.Commit)
	heaviest := v.Verdict.weight()
	for _, s := range siblings {
		if weight := s.Verdict.weight(); weight > heaviest {
			heaviest, status = weight, &vcs.Status{
				State: s.Verdict.State, Partial: s.Verdict.Partial,
				Description: fmt.Sprintf("Request %d has the same commit: %s", s.Subject.Number,
					s.Verdict.Description),
			}
		}
	}
	return status, err
}
