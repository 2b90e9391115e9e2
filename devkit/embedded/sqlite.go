// Package embedded provides the storage of `hanbeon dev`: SQLite files in place
// of PostgreSQL, and an in-process Redis.
package embedded

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // Registers the driver.

	"github.com/hanbeon-pay/hanbeon/internal/database"
)

const sqliteOptions = "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)" +
	"&_txlock=immediate&_time_format=sqlite&_timezone=UTC"

// OpenSQLite opens the database file at path, creating it if it is missing.
func OpenSQLite(ctx context.Context, path string) (*database.DB, error) {
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?"+sqliteOptions)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	// SQLite has one writer. Queueing for one connection is fair; its busy handler is not.
	db.SetMaxOpenConns(1)
	if err := db.PingContext(ctx); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return database.FromSQLite(db, riversqlite.New(db)), nil
}
