package inbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// RepoLocator looks a repository up by its id.
type RepoLocator interface {
	Locate(ctx context.Context, repo vcs.Repo) (vcs.Repo, error)
}

// confirm gives r the path that the forge has for its id, and reports whether that is served. Work starts with it,
// because whoever sets up a webhook holds its secret, and can pair any id with any path. Only the forge's answers are
// stored, so a pair that is stored costs no call.
func (in *Inbox) confirm(ctx context.Context, work store.Work, r *review.Repository) (served bool, err error) {
	if !in.Serves(*r) {
		return false, nil
	}
	stored, err := in.DB.Repository(ctx, r.Key())
	if err == nil && stored == *r {
		return true, nil
	}
	if err == nil || errors.Is(err, store.ErrNotFound) {
		served, err = in.locate(ctx, r)
	}
	switch {
	case err == nil:
		return served, nil
	case !publish.Refused(err), errors.Is(err, vcs.ErrUnauthorized):
		// No catch-up would make up for the event of a repository that is not stored, so it waits for a new token too.
		return false, fmt.Errorf("%w: %w", queue.ErrNotStarted, err)
	case work.Attempts < maxWaitAttempts:
		return false, err
	}
	return false, nil
}

// locate is like confirm, but always asks the forge.
func (in *Inbox) locate(ctx context.Context, r *review.Repository) (served bool, err error) {
	now, err := in.Scope.Forges[r.Forge].Locate(ctx, r.Repo)
	if err != nil {
		return false, fmt.Errorf("look up the repository with the id %d: %w", r.ID, err)
	}
	if r.Repo = now; !in.Serves(*r) {
		return false, in.DB.DeleteRepository(ctx, r.Key())
	}
	return true, in.remember(ctx, *r)
}

// remember stores the address that the forge gave for a repository, and has one that is new caught up with.
func (in *Inbox) remember(ctx context.Context, r review.Repository) error {
	return in.DB.Tx(ctx, func(tx store.Tx) error {
		isNew, err := tx.SaveRepository(ctx, r)
		if err != nil || !isNew {
			return err
		}
		return in.schedule(ctx, tx, catchUpWork(r), catchUpSpec{Repository: r})
	})
}
