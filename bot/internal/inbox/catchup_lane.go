package inbox

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// catchUpSpec names a repository to check for events that never arrived.
type catchUpSpec struct {
	Repository review.Repository
}

func catchUpWork(r review.Repository) store.Work {
	return store.Work{Lane: CatchUpLaneName, Subject: r.Key(), Repository: r.Key(), Priority: request.Background}
}

// ScheduleCatchUp has every known repository checked for events that never arrived, and new ones looked for. It also
// drops what has expired.
func (in *Inbox) ScheduleCatchUp(ctx context.Context) error {
	known, err := in.DB.Repositories(ctx)
	if err != nil {
		return err
	}
	for _, r := range known {
		if err := in.scheduleNow(ctx, catchUpWork(r), catchUpSpec{Repository: r}); err != nil {
			return err
		}
	}
	return errors.Join(in.scheduleListings(ctx), in.DB.Prune(ctx, time.Now()))
}

// RequestLister lists a repository's open merge requests, and those in a queue.
type RequestLister interface {
	QueueReader
	OpenMergeRequests(ctx context.Context, repo vcs.Repo) ([]vcs.MergeRequest, error)
}

// CatchUpLane makes up for webhooks that never arrived.
type CatchUpLane struct {
	Inbox  *Inbox
	Forges map[string]RequestLister
	Shadow bool
	Logger *slog.Logger
}

// Run compares a repository's open requests with their states. It sends a message to each that differs, and has every
// target branch checked for a move.
func (l *CatchUpLane) Run(ctx context.Context, work store.Work) error {
	spec, err := specOf[catchUpSpec](work)
	r := spec.Repository
	if err != nil || !l.Inbox.Serves(r) {
		return err
	}
	// It may have been renamed, and its path be another's by now.
	served, err := l.Inbox.locate(ctx, &r)
	var open []vcs.MergeRequest
	if err == nil && served {
		open, err = l.Forges[r.Forge].OpenMergeRequests(ctx, r.Repo)
	}
	if publish.Refused(err) {
		l.Logger.Warn("cannot catch up", "forge", r.Forge, "repository", r.Path, "error", err)
		if errors.Is(err, vcs.ErrNotFound) {
			return l.Inbox.DB.DeleteRepository(ctx, r.Key())
		}
		return nil
	}
	if err != nil || !served {
		return err
	}
	states, err := l.Inbox.DB.OpenStates(ctx, r)
	if err != nil {
		return err
	}

	if err := l.askForComments(ctx, r, states, open); err != nil {
		return err
	}
	var branches []string
	for _, listed := range open {
		branches = append(branches, listed.TargetBranch)
	}
	branches = slices.Compact(slices.Sorted(slices.Values(branches)))
	messages, unlisted := l.missedEntries(ctx, r, states, branches)
	maps.Copy(messages, l.missed(r, states, open))
	for to, m := range messages {
		if err := l.Inbox.sendNow(ctx, to, m); err != nil {
			return err
		}
	}
	for _, branch := range branches {
		target := targetSpec{Repository: r, Branch: branch}
		if err := l.Inbox.scheduleNow(ctx, target.work(), target); err != nil {
			return err
		}
	}
	return unlisted
}

// missed returns a message for each subject whose state is behind the forge's list of open requests.
func (l *CatchUpLane) missed(
	r review.Repository, states []request.State, open []vcs.MergeRequest,
) map[request.Subject]request.Message {
	messages, known := map[request.Subject]request.Message{}, map[request.Subject]request.State{}
	for _, s := range states {
		known[s.Subject] = s
		if s.Subject.Queued == "" {
			messages[s.Subject] = request.Message{} // it is closed, unless it is listed
		}
	}
	// No listing shows a pipeline that lacks the status, an approval that was reset or a thread that was resolved.
	recheck := r.Forge == vcs.GitLab && !l.Shadow
	for _, listed := range open {
		to := request.Subject{Repository: r, Number: listed.Number}
		switch s := known[to]; {
		case request.PositionOf(s.Request) != request.PositionOf(listed),
			s.Request.Draft != listed.Draft,
			s.Failure.WorthRetrying(),
			recheck,
			s.Unpublished && !l.Shadow:
			messages[to] = request.Message{Recheck: recheck}
		default:
			delete(messages, to)
		}
	}
	return messages
}
