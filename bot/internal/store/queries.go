package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// ErrNotFound is returned for a row that does not exist.
var ErrNotFound = sql.ErrNoRows

// Queries holds every query, for use in a transaction or outside one.
type Queries struct {
	db interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	}
	// remote is set for PostgreSQL, which runs outside this process.
	remote bool
}

func (q Queries) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.db.ExecContext(ctx, query, args...)
	return err
}

// affects runs a statement and reports whether it touched a row.
func (q Queries) affects(ctx context.Context, query string, args ...any) (bool, error) {
	result, err := q.db.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// list returns a query's rows. columns names where each column of a row goes.
func list[T any](
	ctx context.Context, q Queries, columns func(*T) []any, query string, args ...any,
) (items []T, err error) {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// jsonColumn reads or writes a value as the JSON in a text column.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

// Value implements driver.Valuer.
func (c jsonColumn[T]) Value() (driver.Value, error) {
	data, err := json.Marshal(c.value)
	return string(data), err
}

// Scan implements sql.Scanner. A driver may give the text as a string or as bytes.
func (c jsonColumn[T]) Scan(text any) error {
	return json.Unmarshal(fmt.Appendf(nil, "%s", text), c.value)
}
