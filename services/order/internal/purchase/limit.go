package purchase

import (
	"context"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/purchase/sqlgen"
)

// CheckLimit refuses units of a line's product that would put the customer over its limit. It holds nothing.
func CheckLimit(ctx context.Context, q database.Querier, customerID string, line *pricing.Line, units int64) error {
	if line.Limit == 0 {
		return nil
	}
	held, err := sqlgen.New(q).GetCount(ctx, sqlgen.GetCountParams{CustomerID: customerID, ProductID: line.ProductID})
	if err != nil {
		return fmt.Errorf("count purchases: %w", err)
	}
	if held+units > line.Limit {
		return overLimit(line, held > 0)
	}
	return nil
}

// Count adds units to what the customer holds, or takes them off if negative. Products without a limit
// are counted too, so that a limit set later sees earlier purchases. The caller rolls back on a refusal.
func Count(ctx context.Context, tx database.Querier, customerID string, line *pricing.Line, units int64) error {
	if units < 0 {
		return sqlgen.New(tx).TakeFromCount(ctx, sqlgen.TakeFromCountParams{CustomerID: customerID, ProductID: line.ProductID, Units: -units})
	}
	withinLimit := database.Unless(tx, func() error { return overLimit(line, true) })
	return sqlgen.New(withinLimit).AddToCount(ctx, sqlgen.AddToCountParams{CustomerID: customerID, ProductID: line.ProductID, Units: units, Most: line.Limit})
}

func overLimit(line *pricing.Line, holdsSome bool) error {
	if line.Kind == pricing.Access && holdsSome {
		return problem.New(problem.AlreadyOwned, "the customer already has %q, or is paying for it", line.ProductID).With("productId", line.ProductID)
	}
	return problem.New(problem.PurchaseLimitExceeded, "a customer may buy %d of %q", line.Limit, line.ProductID).With("productId", line.ProductID)
}
