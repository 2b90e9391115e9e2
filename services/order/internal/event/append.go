package event

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event/sqlgen"
)

// Draft is an event that has no place in the feed yet.
type Draft struct {
	ID            string
	Type          string
	OrderID       string
	At            time.Time
	CaseID        string
	RefundID      string
	Cash, TaxFree int64
	Code          string
	Order         string // the order's document; empty if we do not have the order
}

// ID names the event that brought an order to a version, so no change can have two.
func ID(orderID string, version int64) string {
	return fmt.Sprintf("evt_%s_%08d", strings.TrimPrefix(orderID, ids.OrderPrefix), version)
}

// Append stores an event in the transaction that makes it true.
func Append(ctx context.Context, tx database.Querier, e Draft) error {
	err := sqlgen.New(tx).InsertEvent(ctx, sqlgen.InsertEventParams{
		ID: e.ID, Type: e.Type, OrderID: e.OrderID, CreatedAt: e.At.UnixMicro(), CaseID: e.CaseID, RefundID: e.RefundID,
		Amount: e.Cash, TaxFreeAmount: e.TaxFree, Code: e.Code, Body: e.Order,
	})
	if err != nil {
		return fmt.Errorf("store event %s: %w", e.Type, err)
	}
	return nil
}
