package inbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/command"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// askForComments has the comments read of each open request that can have new ones.
func (l *CatchUpLane) askForComments(
	ctx context.Context, r review.Repository, states []request.State, open []vcs.MergeRequest,
) error {
	if l.Shadow {
		return nil
	}
	read := map[request.Subject]request.Reading{}
	for _, s := range states {
		read[s.Subject] = s.Read
	}
	for _, listed := range open {
		if to := (request.Subject{Repository: r, Number: listed.Number}); read[to].Due(listed.Updated) {
			if err := l.Inbox.sendNow(ctx, to, request.Message{Comments: true}); err != nil {
				return err
			}
		}
	}
	return nil
}

// editsIn returns the comments that events say were edited.
func editsIn(rows []store.InboxRow) (edits []vcs.Comment) {
	for _, row := range rows {
		if event := row.Message.Event; event != nil && event.Comment.Touched {
			edits = append(edits, event.Comment)
		}
	}
	return edits
}

// handleComments takes an event only as a reason to look. Whoever sets up a webhook holds its secret, and can make
// one up.
func (h handler) handleComments(ctx context.Context, event vcs.Event) error {
	if !h.takesCommands() {
		h.markShadowed(ctx)
		return nil
	}
	comments, err := h.readComments(ctx)
	listed := func(c vcs.Comment) bool { return c.ID == event.Comment.ID }
	switch {
	case errors.Is(err, command.ErrAwaitsReview):
		return nil
	case publish.Refused(err), err != nil && h.work.Attempts >= maxWaitAttempts && ctx.Err() == nil:
		h.log().Warn("cannot read the comments until the next catch-up", "error", err)
		return nil
	case err == nil && event.Comment.ID != 0 && !slices.ContainsFunc(comments, listed) &&
		h.work.Attempts < quietAttempts:
		// The API can lag behind its webhook.
		return queue.ErrAgain
	}
	return err
}

// markShadowed keeps the commands so far from passing the request once shadow mode ends.
func (h handler) markShadowed(ctx context.Context) {
	h.state.Read.Shadowed = time.Now()
	// The forge's own date is exact, where its clock differs from ours.
	comments, err := h.forge.Publish.Conversation.AllComments(ctx, h.state.Request.Ref)
	if err == nil && len(comments) > 0 {
		h.state.Read.Shadowed = comments[len(comments)-1].Created.Add(time.Nanosecond)
	}
}

// handleOutcome runs any commands that were missed before a review replaces the one that their writers saw.
func (h handler) handleOutcome(ctx context.Context, m request.Message) {
	if m.Outcome.ID != h.state.AwaitedReview || !h.takesCommands() {
		h.state.Apply(m)
		return
	}
	err := h.catchUpComments(ctx)
	h.state.Apply(m)
	switch {
	case err == nil:
		h.state.Read.Review = h.state.LastReview.Token
	case errors.Is(err, command.ErrAwaitsReview):
		_ = h.catchUpComments(ctx) // it is logged, and due again
	}
}

// catchUpComments reads the comments if there can be new ones. After a failure they stay due, so it holds up nothing.
func (h handler) catchUpComments(ctx context.Context) error {
	if !h.takesCommands() || !h.state.Read.Due(h.state.Request.Updated) {
		return nil
	}
	_, err := h.readComments(ctx)
	if err != nil && !errors.Is(err, command.ErrAwaitsReview) {
		h.log().Warn("cannot read the comments until the next catch-up", "error", err)
	}
	return err
}

func (h handler) takesCommands() bool { return !h.lane.Settings.Shadow && h.state.Subject.Queued == "" }

// readComments runs the commands that are new, in the order that they were written.
func (h handler) readComments(ctx context.Context) ([]vcs.Comment, error) {
	start := time.Now()
	h.state.Read.Settled = false
	comments, err := h.forge.Publish.Conversation.AllComments(ctx, h.state.Request.Ref)
	if err != nil {
		return nil, err
	}
	err = command.Runner{
		State:        h.state,
		LastStanding: h.writer.LastStanding,
		Roles:        h.forge.Roles,
		History:      h.forge.History,
		Publisher:    h.publisher(),
		Reviews:      h.lane.Reviews,
		AllowFix:     h.lane.Settings.AllowFix,
		CanRetry:     h.work.Attempts < quietAttempts,
		Metrics:      h.lane.Metrics,
		Log:          h.log(),
	}.RunNew(ctx, comments, h.edits)
	if err == nil {
		h.state.MarkRead(start)
	}
	return comments, err
}
