package orderdb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb/sqlgen"
)

// Case is a stored case.
type Case struct {
	lifecycle.Case
	ID        string
	OrderID   string
	CreatedAt time.Time
	Resolution
}

// Resolution is how a case ended; it is zero while the case is open.
type Resolution struct {
	ResolvedAt time.Time
	ResolvedBy string
	Note       string
}

// CaseFilter selects cases.
type CaseFilter struct {
	Open, Resolved bool
	OrderID        string
	Before         string // a case's id
}

// OpenCase stores a case, and reports false if its order has one with the same cause.
func OpenCase(ctx context.Context, tx database.Querier, c Case) (bool, error) {
	opened, err := sqlgen.New(tx).OpenCase(ctx, sqlgen.OpenCaseParams{
		ID: c.ID, OrderID: c.OrderID, Cause: string(c.Cause), Kind: string(c.Kind), RefundID: c.RefundID, Summary: c.Summary,
		CreatedAt: c.CreatedAt.UnixMicro(),
	})
	return opened == 1, err
}

// ResolveCase ends a case, unless it has ended already.
func ResolveCase(ctx context.Context, tx database.Querier, orderID string, cause lifecycle.Cause, r Resolution) error {
	return sqlgen.New(tx).ResolveCase(ctx, sqlgen.ResolveCaseParams{
		OrderID: orderID, Cause: string(cause), ResolvedAt: r.ResolvedAt.UnixMicro(), ResolvedBy: r.ResolvedBy, Note: r.Note,
	})
}

// GetCase returns a case, or NOT_FOUND.
func GetCase(ctx context.Context, q database.Querier, id string) (Case, error) {
	row, err := sqlgen.New(q).GetCase(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return Case{}, problem.New(problem.NotFound, "there is no such case")
	}
	return storedCase(row), err
}

// ListCases returns the cases that match, newest first.
func ListCases(ctx context.Context, q database.Querier, f CaseFilter, size int) ([]Case, error) {
	var (
		rows []sqlgen.Case
		err  error
	)
	queries, before, limit := sqlgen.New(q), cmp.Or(f.Before, aboveEveryID), int32(size)
	switch {
	case f.OrderID != "":
		rows, err = queries.ListCasesOfOrder(ctx, sqlgen.ListCasesOfOrderParams{
			OrderID: f.OrderID, Open: f.Open, Resolved: f.Resolved, Before: before, Size: limit,
		})
	case f.Resolved:
		rows, err = queries.ListCases(ctx, sqlgen.ListCasesParams{Open: f.Open, Before: before, Size: limit})
	default:
		rows, err = queries.ListOpenCases(ctx, sqlgen.ListOpenCasesParams{Before: before, Size: limit})
	}
	if err != nil {
		return nil, fmt.Errorf("list cases: %w", err)
	}
	cases := make([]Case, len(rows))
	for i, row := range rows {
		cases[i] = storedCase(row)
	}
	return cases, nil
}

// CountOpenCases returns how many cases wait for a person.
func CountOpenCases(ctx context.Context, q database.Querier) (int64, error) {
	return sqlgen.New(q).CountOpenCases(ctx)
}

func storedCase(row sqlgen.Case) Case {
	c := Case{
		Kind: lifecycle.CaseKind(row.Kind), Cause: lifecycle.Cause(row.Cause), RefundID: row.RefundID, Summary: row.Summary,
		ID: row.ID, OrderID: row.OrderID, CreatedAt: time.UnixMicro(row.CreatedAt),
	}
	if row.ResolvedAt != nil {
		c.Resolution = Resolution{ResolvedAt: time.UnixMicro(*row.ResolvedAt), ResolvedBy: row.ResolvedBy, Note: row.Note}
	}
	return c
}
