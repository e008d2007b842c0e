package store

import (
	"context"
	"errors"
	"time"
)

// Prune deletes expired results, deliveries too old to be sent again, and the state of long-closed subjects.
func (q Queries) Prune(ctx context.Context, now time.Time) error {
	return errors.Join(
		q.exec(ctx, `DELETE FROM results WHERE expires_at <= $1 AND NOT `+stillLinked, now.UnixMicro()),
		q.exec(ctx, `DELETE FROM reports WHERE NOT EXISTS (SELECT 1 FROM results WHERE token = reports.token)`),
		q.exec(ctx, `DELETE FROM inbox WHERE received_at < $1`, now.AddDate(0, 0, -7).UnixMicro()),
		q.exec(ctx, `DELETE FROM states WHERE active = 0 AND updated_at < $1`, now.AddDate(0, 0, -90).UnixMicro()),
	)
}
