package event

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"

	"github.com/hanbeon-pay/hanbeon/internal/database"
)

// PostgreSQL keeps the plans that it made while events was small. When a new shop's first rush
// comes, every pass would read the whole table until the next ANALYZE. Each of these prevents that.

// planByKeys is for a batch's transaction, whose every statement reaches a few rows by key.
const planByKeys = `SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
	SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off`

// replanned is for reads outside it: each is planned afresh, in the same round trip.
type replanned struct{ *database.DB }

func (r replanned) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return r.DB.QueryContext(ctx, query, r.unprepared(args)...)
}

func (r replanned) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return r.DB.QueryRowContext(ctx, query, r.unprepared(args)...)
}

func (r replanned) unprepared(args []any) []any {
	if r.Pool == nil {
		return args
	}
	return append([]any{pgx.QueryExecModeCacheDescribe}, args...)
}
