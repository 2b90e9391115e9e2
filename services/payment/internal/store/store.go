// Package store keeps the payment service's tables.
package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store/sqlgen"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store reads and writes one database.
type Store struct {
	db      *database.DB
	queries *sqlgen.Queries
}

// Open applies the migrations that db lacks.
func Open(ctx context.Context, db *database.DB) (*Store, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx, files); err != nil {
		return nil, fmt.Errorf("payment: %w", err)
	}
	return &Store{db: db, queries: sqlgen.New(db)}, nil
}

// selectIn runs a query for each batch of keys, with their placeholders in place of its %s.
// sqlc has no way to write a list that both databases read.
func (s *Store) selectIn(ctx context.Context, query string, keys []string, scan func(*sql.Rows) error) error {
	const batchSize = 250
	marks := make([]string, batchSize)
	for i := range marks {
		marks[i] = "$" + strconv.Itoa(i+1)
	}
	statement := fmt.Sprintf(query, strings.Join(marks, ","))

	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), batchSize) {
		args := make([]any, batchSize) // Padded with NULL, so that there is one statement to prepare.
		for i, key := range batch {
			args[i] = key
		}
		if err := s.eachRow(ctx, statement, args, scan); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) eachRow(ctx context.Context, statement string, args []any, scan func(*sql.Rows) error) error {
	rows, err := s.db.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// micros stores the zero time as NULL.
func micros(t time.Time) sql.NullInt64 {
	if t.IsZero() {
		return sql.NullInt64{}
	}
	return sql.NullInt64{Int64: t.UnixMicro(), Valid: true}
}

// timeAt reads 0 as the zero time.
func timeAt(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
