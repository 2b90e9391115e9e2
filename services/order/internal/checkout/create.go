package checkout

import (
	"context"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/points"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/purchase"
)

// Draft is an order as a caller asks for it.
type Draft struct {
	Items []Item
	lifecycle.Terms
	Buyer       Buyer
	Points      int64
	Discount    int64
	ShippingFee int64
	ByBuyer     bool // the shop's shipping rule sets the fee
}

// Create stores a pending order, with the amount that it will later be held to.
func (s *Service) Create(ctx context.Context, draft Draft) (*lifecycle.Order, error) {
	if orderID, ok := idempotency.Replayed(ctx); ok {
		return orderdb.Get(ctx, s.deps.DB, orderID)
	}
	change, err := s.plan(ctx, draft, ids.New(ids.OrderPrefix, s.now(), s.deps.Rand))
	if err != nil {
		return nil, err
	}
	o := change.Order
	err = s.commit(telemetry.WithOrderID(ctx, o.ID), change, o.ExpiresAt, func(tx database.Querier, _ *lifecycle.Change) error {
		if err := idempotency.Record(ctx, tx, o.ID); err != nil || !o.HasBuyer {
			return err
		}
		return s.keep(ctx, tx, buyerName(o.ID), draft.Buyer)
	})
	return o, err
}

// Quote returns the order that Create would store, without an id.
func (s *Service) Quote(ctx context.Context, draft Draft) (*lifecycle.Order, error) {
	change, err := s.plan(ctx, draft, "")
	if err != nil {
		return nil, err
	}
	return change.Order, nil
}

func (s *Service) plan(ctx context.Context, draft Draft, orderID string) (*lifecycle.Change, error) {
	now := s.now()
	if draft.Points > 0 && draft.CustomerID == "" {
		return nil, problem.Invalid("customerId", "a guest has no points to spend")
	}
	shelf, err := newShelf(ctx, s.deps.DB, now, draft.Items)
	if err != nil {
		return nil, err
	}
	lines, err := shelf.lines(ctx, draft.Items)
	if err != nil {
		return nil, err
	}

	terms := pricing.Terms{Discount: draft.Discount, Points: draft.Points, ShippingFee: draft.ShippingFee}
	if draft.ByBuyer {
		terms.ShippingFee = s.config.Shipping.FeeFor(lines)
	}
	if draft.Coupon != "" {
		found, err := coupon.Find(ctx, s.deps.DB, draft.Coupon, draft.CustomerID, now)
		if err != nil {
			return nil, err
		}
		draft.Coupon, terms.Coupon = found.Code, &found.Offer
	}
	bill, err := pricing.Price(lines, terms)
	if err != nil {
		return nil, err
	}

	draft.HasBuyer, draft.EarnDelay, draft.DepositWait = draft.Buyer != Buyer{}, s.config.EarnDelay, s.config.DepositWait
	change, err := lifecycle.Create(orderID, bill, draft.Terms, now)
	if err != nil {
		return nil, err
	}
	return change, s.checkAvailable(ctx, change.Order, shelf)
}

// checkAvailable spares the buyer a payment window for an order that could not be confirmed now. It holds
// nothing, so an abandoned checkout blocks nobody; confirm checks everything again as it takes it.
func (s *Service) checkAvailable(ctx context.Context, o *lifecycle.Order, shelf *shelf) error {
	lines := linesByProduct(o)
	for i := range o.Lines {
		if line := &o.Lines[i]; line.Limit > 0 && o.CustomerID == "" {
			return problem.Invalid("customerId", "a guest cannot buy %q, because it is counted by customer", line.ProductID)
		}
	}
	for _, need := range o.Needs() {
		var err error
		switch need.Resource {
		case lifecycle.PurchaseCount:
			err = purchase.CheckLimit(ctx, s.deps.DB, o.CustomerID, lines[need.ID], need.Amount)
		case lifecycle.PointsSpent:
			err = points.Check(ctx, s.deps.DB, o.CustomerID, need.Amount, o.CreatedAt)
		case lifecycle.Night:
			err = shelf.nights[need.Claim].CheckRooms(need.ID, need.Amount)
		case lifecycle.Stock:
			err = shelf.products[need.ID].CheckStock(need.Amount)
		default: // finding the coupon has checked it
		}
		if err != nil {
			return err
		}
	}
	if o.Reference != "" {
		return orderdb.CheckReference(ctx, s.deps.DB, o.Reference)
	}
	return nil
}
