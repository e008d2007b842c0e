package store

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
)

// SaveState stores a subject's state. Once the merge request is closed, the state is kept only for a time.
func (q Queries) SaveState(ctx context.Context, s request.State) error {
	active := 0
	if s.Request.Open {
		active = 1
	}
	return q.exec(ctx, `
		INSERT INTO states (subject, repository, active, updated_at, state) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (subject) DO UPDATE
		SET active = excluded.active, updated_at = excluded.updated_at, state = excluded.state`,
		s.Subject.Key(), s.Subject.Repository.Key(), active, time.Now().UnixMicro(), asJSON(&s))
}

// State returns a subject's state, or ErrNotFound.
func (q Queries) State(ctx context.Context, subject string) (s request.State, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT state FROM states WHERE subject = $1`, subject).Scan(asJSON(&s))
	return s, err
}

// OpenStates returns the states of a repository's open subjects. Each gets r in place of the stored address, since the
// repository may have been renamed.
func (q Queries) OpenStates(ctx context.Context, r review.Repository) ([]request.State, error) {
	states, err := list(ctx, q, func(s *request.State) []any { return []any{asJSON(s)} },
		`SELECT state FROM states WHERE repository = $1 AND active = 1 ORDER BY subject`, r.Key())
	for i := range states {
		states[i].Subject.Repository = r
	}
	return states, err
}
