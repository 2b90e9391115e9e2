package orderdb

import (
	"context"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb/sqlgen"
)

// Due is an order that was to be stepped at some time.
type Due struct {
	OrderID string
	At      time.Time
}

// ListDue returns the orders that are due, longest overdue first.
func ListDue(ctx context.Context, q database.Querier, now time.Time, size int) ([]Due, error) {
	rows, err := sqlgen.New(q).ListDue(ctx, sqlgen.ListDueParams{Now: now.UnixMicro(), Size: int32(size)})
	if err != nil {
		return nil, fmt.Errorf("list due orders: %w", err)
	}
	due := make([]Due, len(rows))
	for i, row := range rows {
		due[i] = Due{row.ID, time.UnixMicro(row.DueAt)}
	}
	return due, nil
}

// Claim puts off a due order until a later time, unless somebody else has. It leaves the version
// alone, so it never undoes a request's work; if the claimant dies, the order just comes due again.
func Claim(ctx context.Context, q database.Querier, due Due, until time.Time) (bool, error) {
	claimed, err := sqlgen.New(q).ClaimDue(ctx, sqlgen.ClaimDueParams{ID: due.OrderID, DueAt: due.At.UnixMicro(), Until: until.UnixMicro()})
	return claimed == 1, err
}

// Reschedule sets when an order is next due, unless it has changed since it was read.
func Reschedule(ctx context.Context, q database.Querier, o *lifecycle.Order, dueAt time.Time) error {
	return sqlgen.New(q).Reschedule(ctx, sqlgen.RescheduleParams{ID: o.ID, ReadVersion: o.Version, DueAt: micros(dueAt)})
}
