package publish

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/vcs"
)

// StateStore saves a request's state, loads its last review, and has its status set again later.
type StateStore interface {
	Save(ctx context.Context, handled ...string) error
	LastStanding(ctx context.Context) (gate.Standing, error)
	Remind(ctx context.Context, wait time.Duration) error
}

// Siblings are the other open requests that share a commit, and so a status, with this one.
type Siblings interface {
	At(ctx context.Context, commits ...string) ([]request.State, error)
	Share(ctx context.Context, verdict gate.CommitVerdict) error
}

// Sync makes the forge show a request's state, for the server.
type Sync struct {
	State     *request.State
	Store     StateStore
	Siblings  Siblings
	Publisher Publisher
	Metrics   *metrics.Metrics
	Log       *slog.Logger
}

// Run publishes what the forge does not show yet. Each step is saved when it is done, and is harmless to repeat.
func (s Sync) Run(ctx context.Context) error {
	// Answers come last, so that whoever reads one finds the status as it says. They are posted even if that failed.
	return errors.Join(s.cancelPending(ctx), s.publishStanding(ctx), s.postAnswers(ctx))
}

// cancelPending ends the pending status of a commit that is no longer to be reviewed.
func (s Sync) cancelPending(ctx context.Context) error {
	commit, mr := s.State.PendingCommit, s.State.Request
	if commit == "" || (commit == mr.Head && mr.Open) {
		return nil
	}
	status := vcs.Status{
		Commit: commit, Number: mr.Number,
		State: vcs.StateCancelled, Description: "Not reviewed: a newer commit replaced this one",
	}
	if !mr.Open {
		status.Description = "Not reviewed: the request was closed"
	}
	siblings, err := s.Siblings.At(ctx, commit)
	if err != nil {
		return err
	}
	if len(siblings) == 0 {
		err := s.Publisher.Forge.Statuses.SetStatus(ctx, mr.Repo, status)
		if _, transient := vcs.Retryable(err); transient {
			return err
		}
	}
	s.State.PendingCommit = ""
	return s.Store.Save(ctx)
}

func (s Sync) publishStanding(ctx context.Context) error {
	if !s.State.Request.Open {
		return s.Siblings.Share(ctx, gate.CommitVerdict{})
	}
	if !s.State.Unpublished && !s.State.Recheck {
		return nil
	}
	standing, err := s.currentStanding(ctx)
	if err != nil {
		return err
	}
	own := standing.VerdictOn(s.State.Request.Head)
	if own.State == vcs.StatePending {
		s.State.PendingCommit = own.Commit
	}
	if err := s.Siblings.Share(ctx, own); err != nil {
		return err
	}
	start, p := time.Now(), s.Publisher
	if p.siblingStatus, err = s.graverStatus(ctx); err != nil {
		return err
	}
	if err := s.place(ctx, p, standing); err != nil {
		return errors.Join(err, s.Store.Save(ctx))
	}
	if own.State != vcs.StatePending && s.State.Unpublished {
		s.Metrics.Stage("publish", start)
		s.Log.Info("published", "head", own.Commit, "status", own.State)
		if s.State.PendingCommit == own.Commit {
			s.State.PendingCommit = ""
		}
	}
	s.State.Unpublished, s.State.Recheck = false, false
	return s.Store.Save(ctx)
}

// place writes the standing to the forge, and records in the state what came of its status.
func (s Sync) place(ctx context.Context, p Publisher, standing gate.Standing) (err error) {
	var placed Placed
	switch {
	case s.State.Subject.Queued != "":
		placed, err = p.PublishQueued(ctx, standing, s.State.Subject.Number, len(s.State.Entries)-1)
	case s.State.Unpublished:
		placed, err = p.Publish(ctx, standing, s.State.GateNotice)
	default:
		placed, err = p.recheck(ctx, standing, s.State.GateNotice)
	}
	s.State.Cleared, s.State.LastPipeline = "", placed.LastPipeline
	if placed.Passed {
		s.State.Cleared = p.Request.Head
	}
	if err != nil {
		return err
	}
	s.State.GateNotice = placed.Notice
	if placed.Recheck > 0 {
		return s.Store.Remind(ctx, placed.Recheck)
	}
	return nil
}

// currentStanding holds the review of the request as it is now, if there is one.
func (s Sync) currentStanding(ctx context.Context) (gate.Standing, error) {
	standing, err := s.Store.LastStanding(ctx)
	if err == nil && s.State.Current && standing.Result == nil {
		// The stored result has expired.
		s.State.StartReview(request.Interactive)
		standing.Failure = ""
	}
	if !s.State.Current {
		standing.Result, standing.ReportURL = nil, ""
	}
	if state, _ := standing.StateAndReason(); s.State.AwaitsAhead && state != vcs.StateSuccess {
		return gate.Standing{}, err
	}
	return standing, err
}

// graverStatus returns the status that a sibling's verdict puts in place of this request's, or nil.
func (s Sync) graverStatus(ctx context.Context) (status *vcs.Status, err error) {
	gravest := s.State.Verdict
	siblings, err := s.Siblings.At(ctx, gravest.Commit)
	for _, sibling := range siblings {
		if v := sibling.Verdict; v.Weight() > gravest.Weight() {
			gravest = v
			status = &vcs.Status{
				State: v.State, Partial: v.Partial, Override: v.Overridden,
				Description: fmt.Sprintf("Request %d has the same commit: %s", sibling.Subject.Number, v.Description),
			}
		}
	}
	return status, err
}

func (s Sync) postAnswers(ctx context.Context) error {
	for len(s.State.Answers) > 0 {
		answer := s.State.Answers[0]
		if err := s.Publisher.postAnswer(ctx, answer); Refused(err) {
			s.Log.Warn("cannot answer a command", "error", err)
		} else if err != nil {
			return err
		} else {
			s.react(ctx, answer)
		}
		s.State.Answers = s.State.Answers[1:]
		if err := s.Store.Save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// react marks a comment as answered. The reply has said all, so a failure holds up nothing.
func (s Sync) react(ctx context.Context, answer request.Answer) {
	err := s.Publisher.Forge.Replies.React(ctx, s.State.Request.Ref, answer.To, answer.Reaction)
	if err != nil && !errors.Is(err, vcs.ErrNotFound) {
		s.Log.Warn("cannot react to a command", "error", err)
	}
}
