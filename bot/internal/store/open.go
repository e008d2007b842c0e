// Package store keeps the bot's state in SQLite or PostgreSQL, with the same SQL for both.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/leadline-bot/leadline/bot/internal/store/migrations"
)

const (
	postgresConnections = 16
	// migrationLock is the advisory lock under which one replica at a time migrates.
	migrationLock = 0x6c6561646c696e65
)

// DB is the database. Its Queries run outside any transaction.
type DB struct {
	Queries
	Pool *sql.DB
	// River is the queue's driver for Pool.
	River riverdriver.Driver[*sql.Tx]
}

// Open opens PostgreSQL if databaseURL is set, and else SQLite in dataDir, and migrates it.
func Open(ctx context.Context, databaseURL, dataDir string) (*DB, error) {
	if databaseURL != "" {
		return openPostgres(ctx, databaseURL)
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	file := url.URL{
		Scheme: "file", Path: filepath.Join(dataDir, "leadline.db"),
		RawQuery: "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_txlock=immediate",
	}
	pool, err := sql.Open("sqlite", file.String())
	if err != nil {
		return nil, err
	}
	// SQLite has one writer, and waiting for a connection is fairer than retrying on a lock.
	pool.SetMaxOpenConns(1)
	db := &DB{Queries: Queries{db: pool}, Pool: pool, River: riversqlite.New(pool)}
	if err := db.migrate(ctx, goose.DialectSQLite3); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file.Path, err), pool.Close())
	}
	return db, nil
}

func openPostgres(ctx context.Context, databaseURL string) (*DB, error) {
	settings, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	// A named statement stays in the session, which a pooler in transaction mode hands to another client.
	if settings.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		settings.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	pool := stdlib.OpenDB(*settings)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	db := &DB{Queries: Queries{db: pool, remote: true}, Pool: pool, River: riverdatabasesql.New(pool)}
	err = db.Tx(ctx, func(tx Tx) error {
		if err := tx.exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
		return db.migrate(ctx, goose.DialectPostgres)
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("PostgreSQL: %w", err), pool.Close())
	}
	return db, nil
}

func (db *DB) migrate(ctx context.Context, dialect goose.Dialect) error {
	ours, err := goose.NewProvider(dialect, db.Pool, migrations.Scripts)
	if err != nil {
		return err
	}
	current, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d and this program knows only %d: run a newer leadline",
			current, known)
	}
	riverMigrator, err := rivermigrate.New(db.River, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := riverMigrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrate the queue: %w", err)
	}
	_, err = ours.Up(ctx)
	return err
}

// Close closes the database.
func (db *DB) Close() error { return db.Pool.Close() }

// Tx is a transaction. While one is open, SQLite runs nothing else.
type Tx struct {
	Queries
	committed *[]func()
}

// AfterCommit has do called once the transaction's writes can be seen.
func (tx Tx) AfterCommit(do func()) { *tx.committed = append(*tx.committed, do) }

// Tx runs do in a transaction, and commits if it succeeds.
func (db *DB) Tx(ctx context.Context, do func(Tx) error) error {
	tx, err := db.Pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	var committed []func()
	if err := do(Tx{Queries: Queries{db: tx, remote: db.remote}, committed: &committed}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, follow := range committed {
		follow()
	}
	return nil
}
