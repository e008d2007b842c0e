package store

import (
	"context"
	"time"
)

// Work is something that is wanted for a subject, such as a review of a merge request's head.
// A lane has at most one for each subject.
type Work struct {
	Lane, Subject, Repository string
	Spec                      []byte
	// Priority is 0 for what a person waits for. Higher numbers wait longer.
	Priority int

	// Version counts how often the work was wanted, and Attempts how often it was claimed since.
	Version, Attempts int
	Owner             string
}

// Schedule asks for work, in place of what was wanted for the subject before. That ends the wait
// after a failure, but not a lease, and never makes the work less urgent. It reports whether the work is free to be
// claimed.
func (q Queries) Schedule(ctx context.Context, w Work) (claimable bool, err error) {
	now, err := q.now(ctx)
	if err != nil {
		return false, err
	}
	var heldUntil int64
	err = q.db.QueryRowContext(ctx, `
		INSERT INTO work (lane, subject, repository, spec, version, priority, wanted_at)
		VALUES ($1, $2, $3, $4, 1, $5, $6)
		ON CONFLICT (lane, subject) DO UPDATE
		SET spec = excluded.spec, version = work.version + 1,
			priority = CASE WHEN work.priority < excluded.priority THEN work.priority ELSE excluded.priority END,
			attempts = 0, held_until = CASE WHEN work.owner = '' THEN 0 ELSE work.held_until END
		RETURNING held_until`,
		w.Lane, w.Subject, w.Repository, string(w.Spec), w.Priority, now).Scan(&heldUntil)
	return heldUntil <= now, err
}

// Unschedule drops work. Its owner finds out at the next heartbeat.
func (q Queries) Unschedule(ctx context.Context, lane, subject string) error {
	return q.exec(ctx, `DELETE FROM work WHERE lane = $1 AND subject = $2`, lane, subject)
}

// Claim leases the next work of a lane, or fails with ErrNotFound. Repositories take turns:
// first the one with the least work running, then the one that was served longest ago.
func (q Queries) Claim(ctx context.Context, lane, owner string, lease time.Duration) (Work, error) {
	w := Work{Lane: lane, Owner: owner}
	now, err := q.now(ctx)
	if err != nil {
		return w, err
	}
	// The outer test of held_until is what PostgreSQL repeats when two replicas pick the same row.
	err = q.db.QueryRowContext(ctx, `
		UPDATE work SET owner = $2, held_until = $4, attempts = attempts + 1
		WHERE lane = $1 AND held_until <= $3 AND subject = (
			SELECT w.subject FROM work w
			LEFT JOIN turns t ON t.lane = w.lane AND t.repository = w.repository
			LEFT JOIN (SELECT repository, COUNT(*) AS n FROM work
				WHERE lane = $1 AND owner <> '' AND held_until > $3 GROUP BY repository) running
				ON running.repository = w.repository
			WHERE w.lane = $1 AND w.held_until <= $3
			ORDER BY w.priority, COALESCE(running.n, 0), COALESCE(t.served_at, 0), w.wanted_at LIMIT 1)
		RETURNING subject, repository, spec, priority, version, attempts`,
		lane, owner, now, now+lease.Microseconds()).
		Scan(&w.Subject, &w.Repository, &w.Spec, &w.Priority, &w.Version, &w.Attempts)
	if err != nil {
		return w, err
	}
	return w, q.exec(ctx, `
		INSERT INTO turns (lane, repository, served_at) VALUES ($1, $2, $3)
		ON CONFLICT (lane, repository) DO UPDATE SET served_at = excluded.served_at`,
		lane, w.Repository, now)
}

// Renew extends a lease and returns the version that is wanted now. It fails with
// ErrNotFound when the work was unscheduled or went to another owner.
func (q Queries) Renew(ctx context.Context, w Work, lease time.Duration) (version int, err error) {
	now, err := q.now(ctx)
	if err != nil {
		return 0, err
	}
	err = q.db.QueryRowContext(ctx,
		`UPDATE work SET held_until = $4 WHERE lane = $1 AND subject = $2 AND owner = $3 RETURNING version`,
		w.Lane, w.Subject, w.Owner, now+lease.Microseconds()).Scan(&version)
	return version, err
}

// CheckLease fails with ErrNotFound unless the work is still its owner's. In a transaction it stays so until the end.
func (q Queries) CheckLease(ctx context.Context, w Work) error {
	return q.db.QueryRowContext(ctx,
		`UPDATE work SET owner = owner WHERE lane = $1 AND subject = $2 AND owner = $3 RETURNING owner`,
		w.Lane, w.Subject, w.Owner).Scan(&w.Owner)
}

// Finish removes claimed work, and reports false if it was wanted again meanwhile.
func (q Queries) Finish(ctx context.Context, w Work) (bool, error) {
	return q.affects(ctx, `DELETE FROM work WHERE lane = $1 AND subject = $2 AND owner = $3 AND version = $4`,
		w.Lane, w.Subject, w.Owner, w.Version)
}

// Release gives claimed work back, to be claimed again after the wait, with w.Attempts on its count. If it was
// wanted again meanwhile, that version has not failed yet, and starts at once.
func (q Queries) Release(ctx context.Context, w Work, wait time.Duration) error {
	now, err := q.now(ctx)
	if err != nil {
		return err
	}
	return q.exec(ctx, `
		UPDATE work SET owner = '',
			held_until = CASE WHEN version = $6 THEN CAST($4 AS BIGINT) ELSE 0 END,
			attempts = CASE WHEN version = $6 THEN CAST($5 AS BIGINT) ELSE 0 END
		WHERE lane = $1 AND subject = $2 AND owner = $3`,
		w.Lane, w.Subject, w.Owner, now+wait.Microseconds(), w.Attempts, w.Version)
}

// Backlog describes the work of one lane.
type Backlog struct {
	Lane string
	// Total counts running work too. Claimable is what waits only for a worker.
	Total, Claimable int
	// Age is the time since the oldest work was first wanted.
	Age time.Duration
}

// Backlogs describes each lane that has work.
func (q Queries) Backlogs(ctx context.Context) ([]Backlog, error) {
	now, err := q.now(ctx)
	if err != nil {
		return nil, err
	}
	return list(ctx, q, func(b *Backlog) []any { return []any{&b.Lane, &b.Total, &b.Claimable, &b.Age} },
		`SELECT lane, COUNT(*), COUNT(*) FILTER (WHERE held_until <= $1), ($1 - MIN(wanted_at)) * 1000
		FROM work GROUP BY lane`, now)
}
