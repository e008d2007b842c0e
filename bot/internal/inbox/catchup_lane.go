package inbox

import (
	"context"
	"errors"
	"log/slog"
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
	AfterStart bool
}

func catchUpWork(r review.Repository) store.Work {
	return store.Work{Lane: CatchUpLaneName, Subject: r.Key(), Repository: r.Key(), Priority: request.Background}
}

// ScheduleCatchUp has every known repository checked for events that never arrived, and new ones looked for. It also
// drops what has expired.
func (in *Inbox) ScheduleCatchUp(ctx context.Context, afterStart bool) error {
	known, err := in.DB.Repositories(ctx)
	if err != nil {
		return err
	}
	for _, r := range known {
		if err := in.scheduleNow(ctx, catchUpWork(r), catchUpSpec{Repository: r, AfterStart: afterStart}); err != nil {
			return err
		}
	}
	return errors.Join(in.scheduleListings(ctx), in.DB.Prune(ctx, time.Now()))
}

// RequestLister lists a repository's open merge requests.
type RequestLister interface {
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
	open, err := l.Forges[r.Forge].OpenMergeRequests(ctx, r.Repo)
	if publish.Refused(err) {
		l.Logger.Warn("cannot catch up", "forge", r.Forge, "repository", r.Path, "error", err)
		if errors.Is(err, vcs.ErrNotFound) {
			return l.Inbox.DB.DeleteRepository(ctx, r.Key())
		}
		return nil
	}
	if err != nil {
		return err
	}
	states, err := l.Inbox.DB.OpenStates(ctx, r)
	if err != nil {
		return err
	}

	for to, m := range l.missed(spec, states, open) {
		if err := l.Inbox.sendNow(ctx, to, m); err != nil {
			return err
		}
	}
	targets := map[targetSpec]bool{}
	for _, listed := range open {
		targets[targetSpec{Repository: r, Branch: listed.TargetBranch}] = true
	}
	for target := range targets {
		if err := l.Inbox.scheduleNow(ctx, target.work(), target); err != nil {
			return err
		}
	}
	return nil
}

// missed returns a message for each subject whose state is behind the forge's list of open requests.
func (l *CatchUpLane) missed(
	spec catchUpSpec, states []request.State, open []vcs.MergeRequest,
) map[request.Subject]request.Message {
	messages, known := map[request.Subject]request.Message{}, map[request.Subject]request.State{}
	for _, s := range states {
		known[s.Subject] = s
		if s.Subject.Queued == "" {
			messages[s.Subject] = request.Message{} // it is closed, unless it is listed
		} else if s.Verdict.State != vcs.StatePending && !s.Unpublished {
			messages[s.Subject] = request.Message{Event: &vcs.Event{Kind: vcs.MergeDequeued}}
		}
	}
	// A pipeline that started while no server ran lacks the status, and no listing shows that.
	missedPipelines := spec.AfterStart && spec.Repository.Forge == vcs.GitLab
	for _, listed := range open {
		to := request.Subject{Repository: spec.Repository, Number: listed.Number}
		switch s := known[to]; {
		case request.PositionOf(s.Request) != request.PositionOf(listed),
			s.Request.Draft != listed.Draft,
			s.Failure.WorthRetrying():
			messages[to] = request.Message{}
		case !l.Shadow && (s.Unpublished || s.WhyUngated != "" || missedPipelines):
			messages[to] = request.Message{Republish: true}
		default:
			delete(messages, to)
		}
	}
	return messages
}
