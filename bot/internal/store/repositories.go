package store

import (
	"context"

	"github.com/leadline-bot/leadline/bot/internal/review"
)

// SaveRepository stores the latest address of a repository, and reports whether that was not on the list.
func (q Queries) SaveRepository(ctx context.Context, r review.Repository) (isNew bool, err error) {
	isNew, err = q.affects(ctx,
		`INSERT INTO repositories (repository, forge, address) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		r.Key(), r.Forge, asJSON(&r))
	if isNew || err != nil {
		return isNew, err
	}
	return false, q.exec(ctx,
		`UPDATE repositories SET address = $2 WHERE repository = $1 AND address <> $2`, r.Key(), asJSON(&r))
}

// DeleteRepository takes a repository off the list, until it is saved again.
func (q Queries) DeleteRepository(ctx context.Context, repository string) error {
	return q.exec(ctx, `DELETE FROM repositories WHERE repository = $1`, repository)
}

// Repository returns a repository's stored address, or ErrNotFound.
func (q Queries) Repository(ctx context.Context, repository string) (r review.Repository, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT address FROM repositories WHERE repository = $1`, repository).
		Scan(asJSON(&r))
	return r, err
}

// Repositories lists the known repositories.
func (q Queries) Repositories(ctx context.Context) ([]review.Repository, error) {
	return list(ctx, q, func(r *review.Repository) []any { return []any{asJSON(r)} },
		`SELECT address FROM repositories`)
}

// BranchTip returns the commit up to which a branch's changes were looked at. If none is stored, it stores tip.
func (q Queries) BranchTip(ctx context.Context, repository, branch, tip string) (stored string, err error) {
	err = q.db.QueryRowContext(ctx, `
		INSERT INTO branches (repository, branch, tip) VALUES ($1, $2, $3)
		ON CONFLICT (repository, branch) DO UPDATE SET tip = branches.tip RETURNING tip`,
		repository, branch, tip).Scan(&stored)
	return stored, err
}

// MoveBranch records that a branch's changes were looked at up to tip.
func (q Queries) MoveBranch(ctx context.Context, repository, branch, tip string) error {
	return q.exec(ctx, `UPDATE branches SET tip = $3 WHERE repository = $1 AND branch = $2`,
		repository, branch, tip)
}

// DeleteBranch drops what BranchTip stored.
func (q Queries) DeleteBranch(ctx context.Context, repository, branch string) error {
	return q.exec(ctx, `DELETE FROM branches WHERE repository = $1 AND branch = $2`, repository, branch)
}
