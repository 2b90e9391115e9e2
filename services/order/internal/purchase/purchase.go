// Package purchase keeps what each customer has bought, and counts it against purchase limits. Its
// functions run in the caller's transaction.
package purchase

import (
	"context"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/purchase/sqlgen"
)

// Status says whether a customer may use what they bought.
type Status string

// The states of a purchase.
const (
	Active    Status = "ACTIVE"
	Suspended Status = "SUSPENDED"
	Refunded  Status = "REFUNDED"
)

// Purchase is one product that a customer bought with one order.
type Purchase struct {
	CustomerID   string
	ProductID    string
	OrderID      string
	FirstOrderID string // differs from OrderID once a later order has revived it
	Status       Status
}

// Grant makes a purchase active, reviving a refunded one if there is one. If another order is
// reviving that one at the same moment, it fails with database.ErrUnchanged, and can be tried again.
func Grant(ctx context.Context, tx database.Querier, p Purchase) error {
	queries := sqlgen.New(database.Unless(tx, func() error { return database.ErrUnchanged }))
	return queries.Grant(ctx, sqlgen.GrantParams{CustomerID: p.CustomerID, ProductID: p.ProductID, OrderID: p.OrderID})
}

// Update sets the status of a purchase that its order has granted.
func Update(ctx context.Context, tx database.Querier, p Purchase) error {
	return sqlgen.New(tx).SetStatus(ctx, sqlgen.SetStatusParams{
		CustomerID: p.CustomerID, ProductID: p.ProductID, OrderID: p.OrderID, Status: string(p.Status),
	})
}

// List returns the customer's purchases that follow one, by product.
func List(ctx context.Context, q database.Querier, after Purchase, size int) ([]Purchase, error) {
	rows, err := sqlgen.New(q).List(ctx, sqlgen.ListParams{
		CustomerID: after.CustomerID, AfterProduct: after.ProductID, AfterOrder: after.FirstOrderID, Size: int32(size),
	})
	if err != nil {
		return nil, fmt.Errorf("list purchases: %w", err)
	}
	purchases := make([]Purchase, len(rows))
	for i, row := range rows {
		purchases[i] = Purchase{row.CustomerID, row.ProductID, row.OrderID, row.FirstOrderID, Status(row.Status)}
	}
	return purchases, nil
}
