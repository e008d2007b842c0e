package desk

import (
	"context"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs/git"
)

// target is a branch that merge requests may be for.
type target struct {
	Repository repository
	Branch     string
}

func (d *Desk) wantTarget(ctx context.Context, tx store.Tx, r repository, branch string) error {
	return d.want(ctx, tx, targetLane, r.key()+"/"+branch, r, background, target{Repository: r, Branch: branch})
}

// followTarget works out once what a branch's new commits reach, and tells the requests that are open for it.
func (d *Desk) followTarget(ctx context.Context, work store.Work) error {
	t, err := decode[target](work.Spec)
	if err != nil || !d.serves(t.Repository) {
		return err
	}
	states, err := openStates(ctx, d.DB.Queries, t.Repository)
	if err != nil {
		return err
	}
	states = slices.DeleteFunc(states, func(s state) bool { return s.Subject.Queued != "" || s.Request.TargetBranch != t.Branch })
	if len(states) == 0 {
		return d.DB.ForgetBranch(ctx, t.Repository.key(), t.Branch)
	}
	if work.Attempts > maxAttempts {
		return nil // until the next push or catch-up
	}
	move, err := d.measureMove(ctx, t)
	if err != nil || move.Tip == "" {
		return err
	}
	// Read again: a request that opened meanwhile may have been reviewed before the move.
	if states, err = openStates(ctx, d.DB.Queries, t.Repository); err != nil {
		return err
	}
	for _, s := range states {
		unsettled := !s.Current || s.Ticket != "" || s.Failure.Reason != ""
		if s.Subject.Queued == "" && s.Request.TargetBranch == t.Branch && (unsettled || move.Affects(s.Reviewed.Clusters)) {
			if err := d.sendNow(ctx, s.Subject, letter{Moved: &move}); err != nil {
				return err
			}
		}
	}
	return d.DB.MoveBranch(ctx, t.Repository.key(), t.Branch, move.Tip)
}

// measureMove returns no tip for a branch that has not moved, or is gone.
func (d *Desk) measureMove(ctx context.Context, t target) (review.Move, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Settings.ReviewTime)
	defer cancel()
	mirror, _, err := d.fetch(ctx, t.Repository)
	defer closeMirror(mirror)
	if err != nil {
		return review.Move{}, err
	}
	tip, err := mirror.Resolve(ctx, "refs/heads/"+t.Branch)
	if errors.Is(err, git.ErrUnknownRevision) {
		return review.Move{}, nil
	}
	if err != nil {
		return review.Move{}, err
	}
	// Where no review has stored a tip yet, the reach is unknown.
	last, err := d.DB.BranchTip(ctx, t.Repository.key(), t.Branch, "")
	if err != nil || last == tip {
		return review.Move{}, err
	}
	move, err := d.reviewer(t.Repository, mirror, t.Branch).Reach(ctx, last, tip)
	if err != nil {
		d.Logger.Warn("cannot tell what a push reaches, so all requests for the branch are reviewed again",
			"repository", t.Repository.Path, "branch", t.Branch, "error", err)
	}
	return move, nil
}
