package desk

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"

	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// patience is how many attempts wait for what may never come: a lagging API, or a refusal's end.
// With the default backoff they take about a minute.
const patience = 7

// visit is one run for one subject.
type visit struct {
	*Desk
	state
	forge   vcs.Forge
	log     *slog.Logger
	work    store.Work
	ordered *order
}

// attend reads the request, acts on the inbox, and makes the forge show the result.
func (d *Desk) attend(ctx context.Context, work store.Work) error {
	s, err := decode[subject](work.Spec)
	if err != nil || !d.serves(s.Repository) {
		return err
	}
	v := &visit{Desk: d, forge: d.Forges[s.Repository.Forge], log: d.logger(s), work: work}
	if v.state, err = d.loadState(ctx, s); err != nil {
		return err
	}
	err = v.run(ctx)
	if refused(err) && work.Attempts >= patience {
		v.log.Error("giving up until the next event or catch-up", "delivery", v.Delivery, "error", err)
		return nil
	}
	return err
}

// refused reports whether trying again for ever is unlikely to help.
func refused(err error) bool {
	if _, passing := vcs.Retryable(err); passing {
		return false
	}
	_, answered := errors.AsType[*vcs.Error](err)
	return answered || errors.Is(err, vcs.ErrStale) || errors.Is(err, vcs.ErrUnauthorized) || errors.Is(err, queue.ErrAgain)
}

func (v *visit) run(ctx context.Context) error {
	// The inbox is read first, so that the request is at least as new as any letter.
	letters, err := v.DB.Inbox(ctx, v.Subject.key())
	if err != nil {
		return err
	}
	if err := v.refresh(ctx); err != nil {
		return err
	}
	var unfinished error
	for _, stored := range letters {
		l, err := decode[letter](stored.Message)
		if err != nil {
			return err
		}
		if unfinished = v.read(ctx, l); unfinished != nil {
			break
		}
		if err := v.save(ctx, stored.Delivery); err != nil {
			return err
		}
	}
	v.followMove()
	if err := v.save(ctx); err != nil {
		return err
	}
	if err := errors.Join(v.publish(ctx), unfinished); err != nil {
		return err
	}
	return v.awaitAnnounced(ctx)
}

// refresh reads the request from the forge. Events come late, twice and out of order, so it is
// the difference to the last reading that orders a review.
func (v *visit) refresh(ctx context.Context) error {
	if v.Subject.Queued != "" {
		return nil
	}
	now, err := v.forge.MergeRequest(ctx, v.Subject.ref())
	if errors.Is(err, vcs.ErrNotFound) && v.work.Attempts >= patience {
		v.Request.Open = false
		return errors.Join(err, v.save(ctx))
	}
	if err != nil {
		return err
	}
	before := v.Request
	v.Request = now
	if now.Head != before.Head || now.TargetBranch != before.TargetBranch {
		v.Override, v.Current = nil, false
	}
	switch {
	case !now.Open:
		v.Ticket = ""
	case now.Head == "":
		return queue.ErrAgain
	case positionOf(now) != positionOf(before), before.Draft && !now.Draft:
		v.order(v.work.Priority)
	}
	return nil
}

// awaitAnnounced asks for another run while the API may be behind the last event.
func (v *visit) awaitAnnounced(ctx context.Context) error {
	actual := positionOf(v.Request)
	if v.Announced == actual {
		return nil
	}
	if v.Announced.Head != "" && v.work.Attempts < patience {
		return queue.ErrAgain
	}
	v.Announced = actual
	return v.save(ctx)
}

func (v *visit) read(ctx context.Context, l letter) error {
	switch {
	case l.Event != nil:
		v.Delivery = l.Event.Delivery
		return v.readEvent(ctx, *l.Event, l)
	case l.Outcome != nil:
		v.readOutcome(*l.Outcome)
	case l.Moved != nil:
		v.Moved = v.Moved.Then(*l.Moved)
	case l.Republish:
		v.Unpublished = true
	case v.Failure.Passing && v.Request.Open:
		// The error status stays until this has a better one.
		v.orderQuietly(background)
	}
	return nil
}

func (v *visit) readEvent(ctx context.Context, event vcs.Event, l letter) error {
	switch event.Kind {
	case vcs.Commented, vcs.Reviewed:
		return v.hear(ctx, event, l.At)
	case vcs.Rerun:
		v.order(awaited)
	case vcs.Pipeline:
		v.Unpublished = true
	case vcs.MergeQueued:
		return v.enqueue(ctx, event)
	case vcs.MergeDequeued:
		v.Request.Open, v.Ticket, v.Pending = false, "", ""
	default:
		v.Announced = position{Head: event.Head, Target: event.Branch, Open: event.Kind != vcs.Closed}
		if event.Kind == vcs.Updated {
			v.Announced.Open = v.Request.Open
		}
	}
	return nil
}

// enqueue takes up a merge queue's commit, with what people decided on the request that it is for.
func (v *visit) enqueue(ctx context.Context, event vcs.Event) error {
	queued, err := v.loadState(ctx, subject{Repository: v.Subject.Repository, Number: v.Subject.Number})
	if err != nil {
		return err
	}
	v.Acceptances, v.Override, v.QueueBase = queued.Acceptances, queued.Override, event.Base
	v.Request = vcs.MergeRequest{
		Ref: vcs.Ref{Repo: event.Repo}, Open: true, Head: event.Head, HeadRef: event.GitRef, TargetBranch: event.Branch,
		Author: queued.Request.Author, FilesURL: queued.Request.FilesURL,
	}
	v.order(awaited)
	return nil
}

func (v *visit) readOutcome(o outcome) {
	if o.Ticket != v.Ticket {
		return
	}
	v.Failure, v.Unpublished = o.Failure, true
	if o.Token != "" {
		v.Reviewed, v.Current = o, true
	}
	if !o.Failure.Passing {
		v.Ticket = ""
	}
}

// followMove reviews again if the target has moved in a way that the last review could not see.
func (v *visit) followMove() {
	if v.Moved.Tip == "" || v.Ticket != "" {
		return
	}
	affected := v.Moved.Tip != v.Reviewed.Target && v.Moved.Affects(v.Reviewed.Clusters)
	// After a review that failed, what the change reaches with the target is not known.
	if v.Request.Open && v.Current && (affected || v.Failure.Reason != "") {
		v.orderQuietly(background)
	}
	v.Moved = review.Move{}
}

// order has the request reviewed, and holds the gate until then.
func (v *visit) order(priority int) {
	if v.Request.Open {
		v.orderQuietly(priority)
		v.Current, v.Failure, v.Unpublished = false, failure{}, true
	}
}

func (v *visit) orderQuietly(priority int) {
	v.Ticket = rand.Text()
	v.ordered = &order{Subject: v.Subject, Ticket: v.Ticket, Request: v.Request, Base: v.QueueBase, Priority: priority}
}

// save stores the state, together with the order that it waits for and the letters that led to it.
func (v *visit) save(ctx context.Context, handled ...string) error {
	key := v.Subject.key()
	return v.DB.Tx(ctx, func(tx store.Tx) error {
		// A replica that stalled past its lease must not overwrite what its successor stored.
		if err := tx.Holds(ctx, v.work); err != nil {
			return err
		}
		for _, delivery := range handled {
			if err := tx.Handled(ctx, key, delivery); err != nil {
				return err
			}
		}
		if err := saveState(ctx, tx.Queries, v.state); err != nil {
			return err
		}
		ordered := v.ordered
		v.ordered = nil
		switch {
		case !v.Request.Open:
			return tx.Withdraw(ctx, reviewLane, key)
		case ordered != nil:
			ordered.Delivery = v.Delivery
			return v.want(ctx, tx, reviewLane, key, v.Subject.Repository, ordered.Priority, ordered)
		}
		return nil
	})
}
