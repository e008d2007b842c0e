package store

import (
	"context"
	"time"
)

// now reads the database's clock, in microseconds since 1970. Leases and the order of messages go by it, since the
// clocks of replicas differ.
func (q Queries) now(ctx context.Context) (now int64, err error) {
	if !q.remote {
		return time.Now().UnixMicro(), nil
	}
	err = q.db.QueryRowContext(ctx, `SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::bigint`).Scan(&now)
	return now, err
}
