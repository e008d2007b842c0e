package store

import "context"

// SaveAccount remembers an account that the bot has posted as.
func (q Queries) SaveAccount(ctx context.Context, forge string, id int64) error {
	return q.exec(ctx, `INSERT INTO accounts (forge, account) VALUES ($1, $2) ON CONFLICT DO NOTHING`, forge, id)
}

// HasAccount reports whether SaveAccount has stored an account.
func (q Queries) HasAccount(ctx context.Context, forge string, id int64) (has bool, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE forge = $1 AND account = $2)`,
		forge, id).Scan(&has)
	return has, err
}
