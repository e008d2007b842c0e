package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/recovery"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// ErrAgain asks for another run after the usual wait, with nothing logged.
var ErrAgain = errors.New("not yet")

// ErrNotStarted marks a failure from before the work began, which does not count as one of its attempts.
var ErrNotStarted = errors.New("not started")

// After is an error that asks for another run once that time has passed, or as soon as the work is wanted again.
type After time.Duration

func (a After) Error() string { return "not for another " + time.Duration(a).String() }

var (
	errSuperseded = errors.New("newer work replaces this")
	errLeaseLost  = errors.New("the lease is lost")
)

// runNext runs the lane's next work, if there is any.
func (q *Queue) runNext(ctx context.Context, l *lane) error {
	l.busy.Add(1)
	defer l.busy.Add(-1)
	work, err := q.db.Claim(ctx, l.Name, rand.Text(), q.timing.Lease)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	running, cancel := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	beating.Go(func() { cancel(q.heartbeat(running, cancel, l, work)) })
	err = q.run(running, l, work)
	interrupted := running.Err() != nil
	cancel(nil)
	beating.Wait()

	// The outcome is recorded during a drain too, so that another replica need not wait for the lease.
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), q.timing.Lease)
	defer done()
	if err != nil && !interrupted {
		return q.postpone(ctx, work, err)
	}
	if err == nil {
		if finished, err := q.db.Finish(ctx, work); finished || err != nil {
			return err
		}
	}
	work.Attempts = 0
	if err := q.db.Release(ctx, work, 0); err != nil {
		return err
	}
	q.wakeSoon(l.Name)
	return nil
}

// run turns a panic into an error, so that the work is tried again like any that failed.
func (q *Queue) run(ctx context.Context, l *lane, work store.Work) (err error) {
	defer recovery.Recover(q.logger.With("lane", work.Lane, "subject", work.Subject), "work", &err)
	return l.Run(ctx, work)
}

// postpone has failed work tried again after a wait, which doubles with each attempt.
func (q *Queue) postpone(ctx context.Context, work store.Work, cause error) error {
	const doublings = 6
	limited, _ := vcs.Retryable(cause)
	wait := max(limited, q.timing.Backoff<<min(work.Attempts-1, doublings))
	if errors.Is(cause, ErrNotStarted) {
		work.Attempts, limited, wait = work.Attempts-1, 0, max(wait, q.timing.Backoff<<(doublings/2))
	}
	if after, ok := errors.AsType[After](cause); ok {
		wait = time.Duration(after)
	} else if !errors.Is(cause, ErrAgain) {
		q.logger.Warn("will try again", "lane", work.Lane, "subject", work.Subject,
			"attempt", work.Attempts, "wait", wait.String(), "error", cause)
	}
	if limited == 0 || vcs.PartlyLimited(cause) {
		return q.db.Release(ctx, work, wait)
	}
	// The lease is kept until a limit on all calls ends, so that a new event does not cut the wait short.
	if _, err := q.db.Renew(ctx, work, wait); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}

// heartbeat keeps the lease until the run ends. If it returns sooner, after a panic too, the run must be cancelled with
// its error. While the lease cannot be renewed, it cancels the run itself before another replica could take it over.
func (q *Queue) heartbeat(ctx context.Context, cancel context.CancelCauseFunc, l *lane, work store.Work) (err error) {
	defer recovery.Recover(q.logger, "a heartbeat", &err)
	margin := q.timing.Lease - q.timing.Beat
	expiry := time.AfterFunc(margin, func() { cancel(errLeaseLost) })
	defer expiry.Stop()
	for beat := time.Tick(q.timing.Beat); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-beat:
		}
		asked := time.Now()
		renewing, done := context.WithTimeout(context.WithoutCancel(ctx), margin)
		version, err := q.db.Renew(renewing, work, q.timing.Lease)
		done()
		switch {
		case errors.Is(err, store.ErrNotFound):
			return errLeaseLost
		case err != nil:
			q.logger.Warn("cannot renew a lease", "subject", work.Subject, "error", err)
		case l.Supersede && version != work.Version:
			return errSuperseded
		default:
			expiry.Reset(margin - time.Since(asked))
		}
	}
}
