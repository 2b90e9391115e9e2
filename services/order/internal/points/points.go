// Package points keeps each customer's ledger of points, one point being one won. Earnings carry the
// time from which they can be spent, so nothing has to run when they mature. Its functions run in the
// caller's transaction.
package points

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/points/sqlgen"
)

// Entry is one line of the ledger.
type Entry struct {
	CustomerID  string
	Number      int64
	Delta       int64
	Reason      string
	OrderID     string
	CreatedAt   time.Time
	SpendableAt time.Time // set on earnings and on taking them back
}

// Balance is what a customer has.
type Balance struct {
	Spendable int64
	Pending   int64
}

// Get returns a customer's balance.
func Get(ctx context.Context, q database.Querier, customerID string, now time.Time) (Balance, error) {
	row, err := sqlgen.New(q).GetBalance(ctx, sqlgen.GetBalanceParams{CustomerID: customerID, Now: now.UnixMicro()})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Balance{}, fmt.Errorf("read points: %w", err)
	}
	return Balance{Spendable: row.Total - row.Pending, Pending: row.Pending}, nil
}

// Check refuses to spend more than the customer has now. It holds nothing.
func Check(ctx context.Context, q database.Querier, customerID string, points int64, now time.Time) error {
	balance, err := Get(ctx, q, customerID, now)
	if err == nil && balance.Spendable < points {
		return problem.New(problem.InsufficientPoints, "the customer is %d points short", points-balance.Spendable)
	}
	return err
}

// Post adds an entry. Only taking back earnings may leave the balance below zero; the caller rolls
// back on a refusal.
func Post(ctx context.Context, tx database.Querier, e Entry) error {
	queries := sqlgen.New(tx)
	// This locks the customer's row, so the check below sees every other entry.
	number, err := queries.AddToTotal(ctx, sqlgen.AddToTotalParams{CustomerID: e.CustomerID, Delta: e.Delta})
	if err != nil {
		return fmt.Errorf("add points: %w", err)
	}
	entry := sqlgen.AddEntryParams{
		CustomerID: e.CustomerID, Number: number, Delta: e.Delta, Reason: e.Reason, OrderID: e.OrderID, CreatedAt: e.CreatedAt.UnixMicro(),
	}
	if !e.SpendableAt.IsZero() {
		entry.SpendableAt = new(e.SpendableAt.UnixMicro())
	}
	if err := queries.AddEntry(ctx, entry); err != nil {
		return fmt.Errorf("record points: %w", err)
	}
	if e.Delta < 0 && e.SpendableAt.IsZero() {
		return Check(ctx, tx, e.CustomerID, 0, e.CreatedAt)
	}
	return nil
}

// List returns a customer's entries below a number, newest first.
func List(ctx context.Context, q database.Querier, customerID string, before int64, size int) ([]Entry, error) {
	rows, err := sqlgen.New(q).ListEntries(ctx, sqlgen.ListEntriesParams{CustomerID: customerID, Before: before, Size: int32(size)})
	if err != nil {
		return nil, fmt.Errorf("list points: %w", err)
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry{
			CustomerID: customerID, Number: row.Number, Delta: row.Delta, Reason: row.Reason, OrderID: row.OrderID,
			CreatedAt: time.UnixMicro(row.CreatedAt),
		}
		if row.SpendableAt != nil {
			entries[i].SpendableAt = time.UnixMicro(*row.SpendableAt)
		}
	}
	return entries, nil
}
