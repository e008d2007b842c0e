package inbox

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
)

// targetSpec names a branch that was pushed to, and that merge requests may be for.
type targetSpec struct {
	Repository review.Repository
	Branch     string
}

func (t targetSpec) work() store.Work {
	return store.Work{
		Lane: TargetLaneName, Subject: t.Repository.Key() + "/" + t.Branch, Repository: t.Repository.Key(),
		Priority: request.Background,
	}
}

// TargetLane follows the branches that merge requests are for.
type TargetLane struct {
	Inbox   *Inbox
	Reviews *review.Service
}

// Run works out once what a branch's new commits reach, and tells the requests that are open for it.
func (l *TargetLane) Run(ctx context.Context, work store.Work) error {
	target, err := specOf[targetSpec](work)
	if err != nil {
		return err
	}
	if served, err := l.Inbox.confirm(ctx, work, &target.Repository); err != nil || !served {
		return err
	}
	states, err := l.requestsFor(ctx, target)
	if err != nil {
		return err
	}
	if len(states) == 0 {
		return l.Inbox.DB.DeleteBranch(ctx, target.Repository.Key(), target.Branch)
	}
	if work.Attempts > maxAttempts {
		return nil // until the next push or catch-up
	}
	move, err := l.Reviews.MeasureMove(ctx, target.Repository, target.Branch)
	if err != nil || move.Tip == "" {
		return err
	}
	// A request that was opened meanwhile may have been reviewed before the move.
	if states, err = l.requestsFor(ctx, target); err != nil {
		return err
	}
	for _, s := range states {
		unsettled := !s.Current || s.AwaitedReview != "" || s.Failure.Reason != ""
		if unsettled || s.LastReview.AffectedBy(move) {
			if err := l.Inbox.sendNow(ctx, s.Subject, request.Message{Moved: &move}); err != nil {
				return err
			}
		}
	}
	return l.Inbox.DB.MoveBranch(ctx, target.Repository.Key(), target.Branch, move.Tip)
}

func (l *TargetLane) requestsFor(ctx context.Context, target targetSpec) ([]request.State, error) {
	states, err := l.Inbox.DB.OpenStates(ctx, target.Repository)
	return slices.DeleteFunc(states, func(s request.State) bool {
		return s.Subject.Queued != "" || s.Request.TargetBranch != target.Branch
	}), err
}
