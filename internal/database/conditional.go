package database

import (
	"context"
	"database/sql"
	"errors"
)

// ErrUnchanged means that a conditional write matched no row.
var ErrUnchanged = errors.New("the statement changed no row")

// Conditional returns q for writes that must change a row. When one fails, with ErrUnchanged or an error
// of the database, explain says what that means. The statement must have no RETURNING clause.
func Conditional(q Querier, explain func(error) error) Querier { return conditional{q, explain} }

// Unless is Conditional for a write whose only special outcome is to change nothing.
func Unless(q Querier, refusal func() error) Querier {
	return Conditional(q, func(err error) error {
		if errors.Is(err, ErrUnchanged) {
			return refusal()
		}
		return err
	})
}

type conditional struct {
	Querier
	explain func(error) error
}

func (c conditional) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if p, ok := c.Querier.(*pipeline); ok {
		// The commit is already on its way, so the server itself has to fail the transaction. Dividing
		// by the count of rows does that with plain SQL; its log shows "division by zero".
		return p.hold(ctx, "WITH changed AS ("+query+" RETURNING 1) SELECT 1 / count(*) FROM changed", args, c.explain)
	}
	result, err := c.Querier.ExecContext(ctx, query, args...)
	if err != nil {
		return nil, c.explain(err)
	}
	rows, err := result.RowsAffected()
	if err == nil && rows == 0 {
		err = c.explain(ErrUnchanged)
	}
	return result, err
}
