package checkout

import (
	"context"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/cart"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/points"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/purchase"
)

// move takes and gives back what a change calls for. One refusal rolls all of it back.
func move(ctx context.Context, tx database.Querier, change *lifecycle.Change, moves []lifecycle.Move) error {
	o := change.Order
	if o.HasCart && !o.PaidAt.IsZero() && change.Before.PaidAt.IsZero() {
		if err := cart.RemoveBought(ctx, tx, o.CustomerID, o.Lines); err != nil {
			return err
		}
	}
	lines := linesByProduct(o)
	for len(moves) > 0 {
		run := 1 // the nights of one product go together
		for run < len(moves) && moves[run].Resource == moves[0].Resource && moves[run].ID == moves[0].ID {
			run++
		}
		if err := moveOne(ctx, tx, o, lines[moves[0].ID], moves[:run]); err != nil {
			return err
		}
		moves = moves[run:]
	}
	return nil
}

func moveOne(ctx context.Context, tx database.Querier, o *lifecycle.Order, line *pricing.Line, run []lifecycle.Move) error {
	m := run[0]
	switch m.Resource {
	case lifecycle.PurchaseCount:
		return purchase.Count(ctx, tx, o.CustomerID, line, m.Delta())
	case lifecycle.PointsSpent, lifecycle.PointsEarned:
		return points.Post(ctx, tx, pointEntry(o, m))
	case lifecycle.Purchase:
		return movePurchase(ctx, tx, o, m)
	case lifecycle.CouponUse:
		if m.Delta() < 0 {
			return coupon.Return(ctx, tx, m.ID, o.CustomerID)
		}
		return coupon.Use(ctx, tx, m.ID, o.CustomerID, o.UpdatedAt)
	case lifecycle.Night:
		bookings := make([]catalog.Booking, len(run))
		for i, night := range run {
			bookings[i] = catalog.Booking{Date: night.Date, Rooms: night.Delta()}
		}
		return catalog.Book(ctx, tx, m.ID, bookings)
	case lifecycle.Stock:
		return catalog.TakeStock(ctx, tx, m.ID, m.Delta())
	}
	return fmt.Errorf("unknown resource %d", m.Resource)
}

func pointEntry(o *lifecycle.Order, m lifecycle.Move) points.Entry {
	entry := points.Entry{CustomerID: o.CustomerID, OrderID: o.ID, CreatedAt: o.UpdatedAt, Delta: -m.Delta()}
	gained, lost := "returned", "spent"
	if m.Resource == lifecycle.PointsEarned {
		// Taking earnings back shares their date, so it comes out of the pending points while they are pending.
		entry.Delta, entry.SpendableAt = m.Delta(), o.EarningsSpendableAt()
		gained, lost = "earned", "taken back"
	}
	if entry.Reason = gained; entry.Delta < 0 {
		entry.Reason = lost
	}
	return entry
}

func movePurchase(ctx context.Context, tx database.Querier, o *lifecycle.Order, m lifecycle.Move) error {
	p := purchase.Purchase{CustomerID: o.CustomerID, ProductID: m.ID, OrderID: o.ID, Status: purchase.Refunded}
	if m.From == 0 { // a walk through deposit and reversal grants it and then suspends it
		if err := purchase.Grant(ctx, tx, p); err != nil || m.To == lifecycle.PurchaseActive {
			return err
		}
	}
	switch m.To {
	case lifecycle.PurchaseActive:
		p.Status = purchase.Active
	case lifecycle.PurchaseSuspended:
		p.Status = purchase.Suspended
	}
	return purchase.Update(ctx, tx, p)
}

func linesByProduct(o *lifecycle.Order) map[string]*pricing.Line {
	lines := make(map[string]*pricing.Line, len(o.Lines))
	for i := range o.Lines {
		lines[o.Lines[i].ProductID] = &o.Lines[i]
	}
	return lines
}
