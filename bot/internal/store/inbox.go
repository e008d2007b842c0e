package store

import (
	"context"

	"github.com/leadline-bot/leadline/bot/internal/request"
)

// InboxRow is a message in a subject's inbox.
type InboxRow struct {
	Delivery string
	Message  request.Message
}

// AddMessage puts a message in a subject's inbox, and reports false for a delivery seen before.
func (q Queries) AddMessage(ctx context.Context, subject string, row InboxRow) (bool, error) {
	now, err := q.now(ctx)
	if err != nil {
		return false, err
	}
	return q.affects(ctx, `
		INSERT INTO inbox (subject, delivery, received_at, message) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		subject, row.Delivery, now, asJSON(&row.Message))
}

// Inbox lists the messages that are not yet handled, oldest first.
func (q Queries) Inbox(ctx context.Context, subject string) ([]InboxRow, error) {
	return list(ctx, q, func(row *InboxRow) []any { return []any{&row.Delivery, asJSON(&row.Message)} },
		`SELECT delivery, message FROM inbox WHERE subject = $1 AND message IS NOT NULL ORDER BY received_at`, subject)
}

// MarkHandled takes a message out of the inbox. Its row stays, so that a redelivery is known.
func (q Queries) MarkHandled(ctx context.Context, subject, delivery string) error {
	return q.exec(ctx, `UPDATE inbox SET message = NULL WHERE subject = $1 AND delivery = $2`, subject, delivery)
}
