// Package database gives each service one SQL dialect on PostgreSQL and SQLite.
// It links no SQLite driver: devkit/embedded opens those databases.
package database

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
)

// DB is one service's storage: a PostgreSQL schema or an SQLite file.
type DB struct {
	*sql.DB

	// Pool is the pool under DB. It is nil on SQLite.
	Pool *pgxpool.Pool

	schema  string
	asFound bool
	queue   riverdriver.Driver[*sql.Tx]
}

// Querier runs statements, inside a transaction or outside one. It is sqlc's DBTX.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// FromSQLite adopts an open SQLite database and River's driver for it.
func FromSQLite(db *sql.DB, queue riverdriver.Driver[*sql.Tx]) *DB {
	return &DB{DB: db, queue: queue}
}

// AsFound returns the same database with migrations turned off, for a tool that must change nothing.
func (db *DB) AsFound() *DB {
	found := *db
	found.asFound = true
	return &found
}

// QueueDriver returns River's driver for this database.
func (db *DB) QueueDriver() riverdriver.Driver[*sql.Tx] { return db.queue }

// Transact runs work in a transaction and commits if it returns nil. Its error
// is returned as it is. Inside work, use only tx: SQLite has one connection.
func (db *DB) Transact(ctx context.Context, work func(tx Querier) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after a commit.

	if err := work(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	return nil
}

// Close closes every connection.
func (db *DB) Close() error {
	err := db.DB.Close()
	if db.Pool != nil {
		db.Pool.Close()
	}
	return err
}
