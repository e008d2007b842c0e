package inbox

import (
	"context"

	"github.com/leadline-bot/leadline/bot/internal/command"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// Receive stores a webhook's event without calling the forge. It returns why it was not stored, or "".
func (in *Inbox) Receive(ctx context.Context, forge string, event vcs.Event) (ignored string, err error) {
	r := review.Repository{Forge: forge, Repo: event.Repo}
	// No forge sends an event again, so in doubt it is kept for its lane to decide.
	inDoubt := in.Scope.inDoubt(forge)
	switch {
	case event.Kind == vcs.Ignored:
		return event.Reason, nil
	case event.Kind == vcs.Installed && (inDoubt || in.Scope.servesUnder(forge, event.Account)):
		return "", in.scheduleListing(ctx, forge)
	case event.Kind == vcs.Installed:
		return "an account that is not served", nil
	case !inDoubt && !in.Serves(r):
		return "a repository that is not served", nil
	case event.Kind == vcs.Commented && len(command.Parse(event.Comment.Body)) == 0:
		return "a comment without a command", nil
	}
	return "", in.DB.Tx(ctx, func(tx store.Tx) error {
		if event.Kind == vcs.BranchPushed {
			target := targetSpec{Repository: r, Branch: event.Branch}
			return in.schedule(ctx, tx, target.work(), target)
		}
		subjects, err := subjectsOf(ctx, tx, r, event)
		for _, s := range subjects {
			if err := in.send(ctx, tx, s, event.Delivery, request.Message{Event: &event}); err != nil {
				return err
			}
		}
		return err
	})
}

// subjectsOf returns those that an event is about. One without a number is about all open requests at its head.
func subjectsOf(
	ctx context.Context, tx store.Tx, r review.Repository, event vcs.Event,
) (subjects []request.Subject, err error) {
	if event.Kind == vcs.MergeQueued || event.Kind == vcs.MergeDequeued {
		return []request.Subject{{Repository: r, Number: event.Number, Queued: event.Head}}, nil
	}
	if event.Number != 0 {
		return []request.Subject{{Repository: r, Number: event.Number}}, nil
	}
	states, err := tx.OpenStates(ctx, r)
	for _, s := range states {
		if s.Request.Head == event.Head {
			subjects = append(subjects, s.Subject)
		}
	}
	return subjects, err
}
