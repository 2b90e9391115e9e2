package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// CheckStock refuses units that are not there now. It holds nothing.
func (p *Product) CheckStock(units int64) error {
	if p.Stock != nil && *p.Stock < units {
		return outOfStock(p.ID)
	}
	return nil
}

// TakeStock takes units out of a counted stock, or puts them back if units is negative.
func TakeStock(ctx context.Context, tx database.Querier, productID string, units int64) error {
	inStock := database.Unless(tx, func() error { return outOfStock(productID) })
	return sqlgen.New(inStock).TakeStock(ctx, sqlgen.TakeStockParams{ID: productID, Units: units})
}

// Adjustment is a change of stock that is not a sale.
type Adjustment struct {
	ID        string
	ProductID string
	Delta     int64
	Reason    string
	At        time.Time
}

// Adjust changes a product's stock, or a stay's rooms, and records why.
func Adjust(ctx context.Context, tx database.Querier, a Adjustment) error {
	p, err := lock(ctx, tx, a.ProductID)
	if err != nil {
		return err
	}
	if p.Stock == nil {
		return problem.Invalid("productId", "product %q was created without stock, so it is unlimited", p.ID)
	}
	queries := sqlgen.New(tx)
	if p.Kind == pricing.Stay {
		booked, err := queries.MostBooked(ctx, sqlgen.MostBookedParams{ProductID: p.ID, First: kst.Date(a.At)})
		if err != nil {
			return fmt.Errorf("count bookings of %s: %w", p.ID, err)
		}
		if *p.Stock+a.Delta < booked {
			return problem.New(problem.DatesTaken, "%d rooms of %q are booked on one coming night", booked, p.ID)
		}
	}
	if err := TakeStock(ctx, tx, p.ID, -a.Delta); err != nil {
		return err
	}
	return queries.RecordAdjustment(ctx, sqlgen.RecordAdjustmentParams{
		ProductID: p.ID, ID: a.ID, Delta: a.Delta, Reason: a.Reason, CreatedAt: a.At.UnixMicro(),
	})
}

func outOfStock(productID string) error {
	return problem.New(problem.OutOfStock, "not enough of %q is in stock", productID).With("productId", productID)
}
