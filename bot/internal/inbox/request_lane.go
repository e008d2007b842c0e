package inbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/command"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// maxWaitAttempts is how many attempts wait for a lagging API to catch up, or for the forge to stop refusing a call.
// With the default backoff they take about a minute.
const maxWaitAttempts = 7

var errOtherRepository = errors.New("the path names a repository with another id")

// RequestReader reads a merge request.
type RequestReader interface {
	MergeRequest(ctx context.Context, ref vcs.Ref) (vcs.MergeRequest, error)
}

// Forge holds the parts of a forge that the request lane uses or hands on.
type Forge struct {
	Requests RequestReader
	Queues   QueueReader
	Roles    command.RoleReader
	History  command.History
	Publish  publish.Forge
}

// RequestLane handles the inbox of one merge request at a time.
type RequestLane struct {
	Inbox    *Inbox
	Forges   map[string]Forge
	Reviews  *review.Service
	Settings config.Server
	Metrics  *metrics.Metrics
	Logger   *slog.Logger
}

// Run reads the request, handles its inbox, and makes the forge show the result.
func (l *RequestLane) Run(ctx context.Context, work store.Work) error {
	subject, err := specOf[request.Subject](work)
	if err != nil {
		return err
	}
	if served, err := l.Inbox.confirm(ctx, work, &subject.Repository); err != nil || !served {
		return err
	}
	state, err := l.Inbox.loadState(ctx, subject)
	if err != nil {
		return err
	}
	h := handler{
		lane:   l,
		forge:  l.Forges[subject.Repository.Forge],
		state:  &state,
		writer: stateWriter{inbox: l.Inbox, work: work, state: &state},
		work:   work,
	}
	err = h.run(ctx)
	if errors.Is(err, errOtherRepository) {
		h.log().Warn("ignoring a request", "error", err)
		return nil
	}
	if work.Attempts >= maxWaitAttempts && (publish.Refused(err) || errors.Is(err, queue.ErrAgain)) {
		h.log().Error("giving up until the next event or catch-up", "error", err)
		return nil
	}
	return err
}

// handler is one run of the request lane.
type handler struct {
	lane   *RequestLane
	forge  Forge
	state  *request.State
	writer stateWriter
	work   store.Work
	// edits are the comments that the inbox says were edited.
	edits []vcs.Comment
}

func (h handler) run(ctx context.Context) error {
	// The inbox is read first, so that the request is at least as new as any message.
	rows, err := h.lane.Inbox.DB.Inbox(ctx, h.state.Subject.Key())
	if err != nil {
		return err
	}
	h.edits = editsIn(rows)
	if err := h.readRequest(ctx); vcs.PartlyLimited(err) {
		return cmp.Or(h.followMoves(ctx, rows), err)
	} else if err != nil {
		return err
	}
	// A message that cannot be handled yet holds up those after it, but not the publishing of those before it.
	var unfinished error
	for _, row := range rows {
		if unfinished = h.handleMessage(ctx, row.Message); unfinished != nil {
			break
		}
		if err := h.writer.Save(ctx, row.Delivery); err != nil {
			return err
		}
	}
	h.state.FollowMove()
	if err := h.followEntries(ctx); err != nil {
		return err
	}
	if err := h.writer.Save(ctx); err != nil {
		return err
	}
	if err := errors.Join(h.publish(ctx), unfinished); err != nil {
		return err
	}
	return h.awaitAnnounced(ctx)
}

// readRequest brings the state up to date with the forge's API.
func (h handler) readRequest(ctx context.Context) error {
	subject := h.state.Subject
	if subject.Queued != "" {
		return nil
	}
	now, err := h.forge.Requests.MergeRequest(ctx, vcs.Ref{Repo: subject.Repository.Repo, Number: subject.Number})
	if errors.Is(err, vcs.ErrNotFound) && h.work.Attempts >= maxWaitAttempts {
		h.state.Request.Open = false
		return errors.Join(err, h.writer.Save(ctx))
	}
	if err != nil {
		return err
	}
	// A stored path can be another repository's since a rename, whose comments and roles must not decide here.
	if now.Repo.ID != subject.Repository.ID {
		return errOtherRepository
	}
	if now.Open && now.Head == "" {
		return queue.ErrAgain
	}
	h.state.Observe(now, h.work.Priority)
	return nil
}

func (h handler) handleMessage(ctx context.Context, m request.Message) error {
	if m.Event != nil {
		h.state.Delivery = m.Event.Delivery
		switch m.Event.Kind {
		case vcs.Commented, vcs.Reviewed:
			return h.handleComments(ctx, *m.Event)
		case vcs.MergeQueued:
			return h.handleMergeQueued(ctx, *m.Event)
		}
	}
	switch {
	case m.Comments:
		_ = h.catchUpComments(ctx) // it is logged, and due again
	case m.Outcome != nil:
		h.handleOutcome(ctx, m)
	default:
		h.state.Apply(m)
	}
	return nil
}

func (h handler) publish(ctx context.Context) error {
	if h.lane.Settings.Shadow {
		return nil
	}
	return publish.Sync{
		State:     h.state,
		Store:     h.writer,
		Siblings:  siblings{inbox: h.lane.Inbox, state: h.state, writer: h.writer},
		Publisher: h.publisher(),
		Metrics:   h.lane.Metrics,
		Log:       h.log(),
	}.Run(ctx)
}

// awaitAnnounced asks for another run while the API may be behind the last event.
func (h handler) awaitAnnounced(ctx context.Context) error {
	actual := request.PositionOf(h.state.Request)
	if h.state.Announced == actual {
		return nil
	}
	if h.state.Announced.Head != "" && h.work.Attempts < maxWaitAttempts {
		return queue.ErrAgain
	}
	h.state.Announced = actual
	return h.writer.Save(ctx)
}

func (h handler) publisher() publish.Publisher {
	ci := h.lane.Settings.GitLabCI
	return publish.Publisher{
		AwaitCI:  max(0, time.Until(h.state.HeadSince.Add(ci.Wait))),
		NeedsCI:  ci.Requires(h.lane.Reviews.Name(h.state.Subject.Repository)),
		Forge:    h.forge.Publish,
		Request:  h.state.Request,
		Commands: h.state.Subject.Queued == "",
		CanFix:   h.lane.Settings.AllowFix && !h.state.Request.Fork,
		LastTry:  h.work.Attempts >= maxWaitAttempts,
	}
}

func (h handler) log() *slog.Logger {
	return logFor(h.lane.Logger, h.state.Subject).With("delivery", h.state.Delivery)
}
