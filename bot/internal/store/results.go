package store

import (
	"context"
	"time"
)

// Result is a review of a subject.
type Result struct {
	Subject string
	Data    []byte
}

// SaveResult stores a review's result under an unguessable token.
func (q Queries) SaveResult(ctx context.Context, token string, r Result, expires time.Time) error {
	return q.exec(ctx, `INSERT INTO results (token, subject, expires_at, result) VALUES ($1, $2, $3, $4)`,
		token, r.Subject, expires.UnixMicro(), r.Data)
}

// Result returns a result that has not expired, or ErrNotFound.
func (q Queries) Result(ctx context.Context, token string) (r Result, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT subject, result FROM results WHERE token = $1 AND expires_at > $2`,
		token, time.Now().UnixMicro()).Scan(&r.Subject, &r.Data)
	return r, err
}
