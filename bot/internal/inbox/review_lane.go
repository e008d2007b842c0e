package inbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/access"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/git"
)

const (
	// quietAttempts is how many attempts fail before the merge request is told so.
	quietAttempts = 3
	// maxAttempts also counts the attempts that died with their process, since a review may be what kills it.
	maxAttempts = 8
)

// ReviewLane runs reviews.
type ReviewLane struct {
	Inbox    *Inbox
	Reviews  *review.Service
	Settings config.Server
	Metrics  *metrics.Metrics
	Logger   *slog.Logger
}

// Run reviews a commit, and sends the outcome to the request's inbox.
func (l *ReviewLane) Run(ctx context.Context, work store.Work) error {
	spec, err := specOf[request.ReviewSpec](work)
	if err != nil {
		return err
	}
	if served, err := l.Inbox.confirm(ctx, work, &spec.Subject.Repository); err != nil || !served {
		return err
	}
	if work.Attempts > maxAttempts {
		return l.sendFailure(ctx, spec, request.Failure{Reason: fmt.Sprintf("it was cut short %d times.", maxAttempts)})
	}
	start, log := time.Now(), logFor(l.Logger, spec.Subject).With("delivery", spec.Delivery)
	result, err := l.Reviews.Review(ctx, review.Change{
		Repository: spec.Subject.Repository, Request: spec.Request, Loans: spec.Loans, Log: log,
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		return l.sendResult(ctx, spec, result, start)
	}

	l.Metrics.Reviews.WithLabelValues("failed").Inc()
	log.Error("a review failed", "head", spec.Request.Head, "attempt", work.Attempts, "error", err)
	return l.retryOrFail(ctx, spec, work.Attempts, err)
}

// retryOrFail returns an error to have the review tried again.
func (l *ReviewLane) retryOrFail(ctx context.Context, spec request.ReviewSpec, attempt int, cause error) error {
	brokenConfig := errors.Is(cause, review.ErrBrokenConfig)
	lasting := brokenConfig || errors.Is(cause, git.ErrNoMergeBase) || errors.Is(cause, review.ErrTooSlow)
	switch {
	case attempt < quietAttempts && !lasting:
		return cause
	case !errors.Is(cause, review.ErrFetch):
		return l.sendFailure(ctx, spec, request.Failure{Reason: cause.Error(), BrokenConfig: brokenConfig})
	}
	// In an outage the status says so, and the attempts go on. After the last, the catch-up lane takes over.
	err := l.sendFailure(ctx, spec, request.Failure{Reason: review.ErrFetch.Error() + ".", Transient: true})
	if attempt == maxAttempts {
		return err
	}
	return errors.Join(cause, err)
}

func (l *ReviewLane) sendFailure(ctx context.Context, spec request.ReviewSpec, f request.Failure) error {
	return l.Inbox.sendNow(ctx, spec.Subject, request.Message{Outcome: &request.ReviewOutcome{ID: spec.ID, Failure: f}})
}

func (l *ReviewLane) sendResult(
	ctx context.Context, spec request.ReviewSpec, result *review.Result, start time.Time,
) error {
	packed, err := result.Encode()
	if err != nil {
		return err
	}
	r := result.Report
	done := request.ReviewOutcome{
		ID: spec.ID, Token: rand.Text(), Target: result.Target, Clusters: review.Clusters(r), Loans: result.Loans,
	}
	done.Routine = spec.Priority == request.Background && l.Inbox.mayWait(ctx, spec.Subject, r)
	err = l.Inbox.DB.Tx(ctx, func(tx store.Tx) error {
		stored := store.Result{Subject: spec.Subject.Key(), Data: packed}
		if err := tx.SaveResult(ctx, done.Token, stored, time.Now().Add(l.Settings.Retention.ReportAge)); err != nil {
			return err
		}
		return l.Inbox.send(ctx, tx, spec.Subject, "", request.Message{Outcome: &done})
	})
	if err != nil {
		return err
	}

	l.Metrics.Reviews.WithLabelValues(string(r.Verdict)).Inc()
	for _, f := range r.Findings {
		l.Metrics.Findings.WithLabelValues(f.Rule, string(f.Severity)).Inc()
	}
	log := logFor(l.Logger, spec.Subject)
	if l.Settings.Shadow {
		// Nothing else links to the report.
		log = log.With("report", l.Settings.PublicURL+access.ReportsPath+done.Token)
	}
	log.Info("reviewed", "delivery", spec.Delivery, "head", r.Head, "verdict", r.Verdict,
		"findings", len(r.Findings), "changes", len(r.Changes),
		"took", time.Since(start).Round(time.Millisecond).String())
	return nil
}
