package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

const (
	// quietAttempts is how many attempts at a review fail before the status says so.
	quietAttempts = 3
	// maxAttempts also counts those that ended with the process, which a review may be the cause of.
	maxAttempts = 8
)

// order asks for a review.
type order struct {
	Subject          subject
	Ticket, Delivery string
	Request          vcs.MergeRequest
	// Base stands in for the target's tip, in a merge queue.
	Base     string
	Priority int
}

var (
	// errFetch hides git's own words from the merge request. They tell of the server, and go to its log.
	errFetch   = errors.New("the commits could not be fetched from the forge")
	errTooSlow = errors.New("it took longer than the operator's reviewTime")
)

// runReview reviews a commit, and sends the outcome to the request's inbox.
func (d *Desk) runReview(ctx context.Context, work store.Work) error {
	o, err := decode[order](work.Spec)
	if err != nil || !d.serves(o.Subject.Repository) {
		return err
	}
	if work.Attempts > maxAttempts {
		return d.reportFailure(ctx, o, failure{Reason: fmt.Sprintf("it was cut short %d times.", maxAttempts)})
	}
	start := time.Now()
	result, err := d.review(ctx, o)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		return d.reportResult(ctx, o, result, start)
	}

	d.Metrics.Reviews.WithLabelValues("failed").Inc()
	d.logger(o.Subject).Error("a review failed", "delivery", o.Delivery, "head", o.Request.Head, "attempt", work.Attempts, "error", err)
	return d.retryOrReport(ctx, o, work.Attempts, err)
}

// retryOrReport returns an error to have the review tried again.
func (d *Desk) retryOrReport(ctx context.Context, o order, attempt int, cause error) error {
	lasting := errors.Is(cause, git.ErrNoMergeBase) || errors.Is(cause, errTooSlow)
	switch {
	case attempt < quietAttempts && !lasting:
		return cause
	case !errors.Is(cause, errFetch):
		return d.reportFailure(ctx, o, failure{Reason: cause.Error()})
	}
	// In an outage the status says so, and the attempts go on. After the last, catching up takes over.
	err := d.reportFailure(ctx, o, failure{Reason: errFetch.Error() + ".", Passing: true})
	if attempt == maxAttempts {
		return err
	}
	return errors.Join(cause, err)
}

func (d *Desk) review(ctx context.Context, o order) (result *review.Result, err error) {
	r, start := o.Subject.Repository, time.Now()
	timed, cancel := context.WithTimeout(ctx, d.Settings.ReviewTime)
	defer cancel()
	mirror, _, err := d.fetch(timed, r, o.Request.HeadRef)
	defer closeMirror(mirror)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errFetch, err)
	}
	d.Metrics.Stage("fetch", start)

	result, err = d.reviewFetched(timed, o, mirror)
	switch {
	case err == nil && len(result.Report.Failures) > 0:
		// A file that could not be read is there for the next review.
		if err := mirror.Repair(ctx); err != nil {
			d.logger(o.Subject).Warn("cannot repair the mirror", "error", err)
		}
		return result, nil
	case err == nil || ctx.Err() != nil:
		return result, err
	case timed.Err() != nil:
		return nil, fmt.Errorf("%w of %s", errTooSlow, d.Settings.ReviewTime)
	}
	// A fetch does not notice damage to what it fetched earlier.
	return nil, errors.Join(err, mirror.Repair(ctx))
}

func (d *Desk) reviewFetched(ctx context.Context, o order, mirror *git.Mirror) (result *review.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			d.logger(o.Subject).Error("a review crashed", "delivery", o.Delivery, "cause", cause, "stack", string(debug.Stack()))
			err = errors.New("leadline crashed, and the server's log says where")
		}
	}()
	r, branch := o.Subject.Repository, o.Request.TargetBranch
	// The request's ref can lag behind its head.
	head, noHead := mirror.Resolve(ctx, o.Request.Head)
	target, noTarget := mirror.Resolve(ctx, cmp.Or(o.Base, "refs/heads/"+branch))
	if err := cmp.Or(noHead, noTarget); err != nil {
		return nil, fmt.Errorf("%w: %w", errFetch, err)
	}
	if o.Base == "" {
		if _, err := d.DB.BranchTip(ctx, r.key(), branch, target); err != nil {
			return nil, err
		}
	}
	reviewer := d.reviewer(r, mirror, branch)
	progress, done := d.Metrics.Follow()
	defer done()
	reviewer.Options.Author, reviewer.Options.Progress = o.Request.Author.Login, progress
	return reviewer.Review(ctx, target, head)
}

func (d *Desk) reportFailure(ctx context.Context, o order, f failure) error {
	return d.sendNow(ctx, o.Subject, letter{Outcome: &outcome{Ticket: o.Ticket, Failure: f}})
}

func (d *Desk) reportResult(ctx context.Context, o order, result *review.Result, start time.Time) error {
	packed, err := result.Encode()
	if err != nil {
		return err
	}
	r := result.Report
	done := outcome{Ticket: o.Ticket, Token: rand.Text(), Target: result.Target, Clusters: review.Clusters(r)}
	err = d.DB.Tx(ctx, func(tx store.Tx) error {
		if err := tx.SaveResult(ctx, done.Token, store.Result{Subject: o.Subject.key(), Data: packed}, time.Now().Add(d.Settings.Retention.ReportAge)); err != nil {
			return err
		}
		return d.send(ctx, tx, o.Subject, "", letter{Outcome: &done})
	})
	if err != nil {
		return err
	}

	d.Metrics.Reviews.WithLabelValues(string(r.Verdict)).Inc()
	for _, f := range r.Findings {
		d.Metrics.Findings.WithLabelValues(f.Rule, string(f.Severity)).Inc()
	}
	log := d.logger(o.Subject)
	if d.Settings.Shadow {
		// Nothing else links to it. Otherwise the address stays out of the log, since it opens the report.
		log = log.With("report", d.Settings.PublicURL+"/reviews/"+done.Token)
	}
	log.Info("reviewed", "delivery", o.Delivery, "head", r.Head, "verdict", r.Verdict,
		"findings", len(r.Findings), "changes", len(r.Changes), "took", time.Since(start).Round(time.Millisecond).String())
	return nil
}
