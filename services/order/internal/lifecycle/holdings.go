package lifecycle

import (
	"cmp"
	"slices"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// Resource is a kind of thing that an order can hold. Every transaction touches them in this order,
// so none can deadlock; stock is last because its rows are the most wanted, and are locked until commit.
type Resource int

// The resources. Their numbers are stored.
const (
	PurchaseCount Resource = iota + 1
	PointsSpent
	PointsEarned
	Purchase
	CouponUse
	Night
	Stock
)

// The amounts of a Purchase.
const (
	PurchaseActive    = 1
	PurchaseSuspended = 2
)

// Claim names one thing that an order can hold.
type Claim struct {
	Resource Resource `json:"resource"`
	ID       string   `json:"id,omitempty"` // the product or coupon
	Date     string   `json:"date,omitempty"`
}

// Holding is how much of something an order holds.
type Holding struct {
	Claim
	Amount int64 `json:"amount"`
}

// Move is a change in a holding.
type Move struct {
	Claim
	From, To int64
}

// Delta is positive when the order takes, and negative when it gives back.
func (m Move) Delta() int64 { return m.To - m.From }

// Holdings derives what the order holds from its state alone. A change takes or gives back the
// difference, so nothing can be given back twice, or without having been taken.
func (o *Order) Holdings() []Holding {
	var holdings []Holding
	for _, move := range movesBetween(nil, o) {
		holdings = append(holdings, Holding{move.Claim, move.To})
	}
	return holdings
}

// Needs is what the order would hold while it is confirmed.
func (o *Order) Needs() []Holding {
	confirming := *o
	confirming.Status = Confirming
	return confirming.Holdings()
}

// Moves lists what the change takes and gives back, in the order in which to do it.
func (c *Change) Moves() []Move { return movesBetween(c.Before, c.Order) }

func movesBetween(before, after *Order) []Move {
	from, to := before.held(), after.held()
	var moves []Move
	for claim, amount := range to {
		if amount != from[claim] {
			moves = append(moves, Move{claim, from[claim], amount})
		}
	}
	for claim, amount := range from {
		if _, kept := to[claim]; !kept && amount != 0 {
			moves = append(moves, Move{claim, amount, 0})
		}
	}
	slices.SortFunc(moves, func(a, b Move) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Date, b.Date))
	})
	return moves
}

func (o *Order) held() map[Claim]int64 {
	switch {
	case o == nil:
		return nil
	case o.Stranded != nil:
		return byClaim(o.Stranded)
	case !o.Status.Live() && o.Status != Refunded:
		return byClaim(o.Gone)
	}

	held := map[Claim]int64{}
	balance, restocked := o.Balance(), o.restocked()
	for i := range o.Lines {
		line := &o.Lines[i]
		for _, claim := range goodsOf(line) {
			held[claim] += line.Quantity - restocked[i]
		}
		if o.CustomerID == "" || line.ProductID == "" || balance.Kept(i) == 0 {
			continue
		}
		held[Claim{Resource: PurchaseCount, ID: line.ProductID}] += balance.Kept(i)
		if o.Status.IsPaid() {
			held[Claim{Resource: Purchase, ID: line.ProductID}] = PurchaseActive
		} else if !o.PaidAt.IsZero() {
			held[Claim{Resource: Purchase, ID: line.ProductID}] = PurchaseSuspended
		}
	}
	if o.Coupon != "" && o.Status != Refunded {
		held[Claim{Resource: CouponUse, ID: o.Coupon}] = 1
	}
	held[Claim{Resource: PointsSpent}] = balance.Points
	if o.CustomerID != "" && o.Status.IsPaid() {
		held[Claim{Resource: PointsEarned}] = balance.Earned()
	}
	return held
}

func byClaim(holdings []Holding) map[Claim]int64 {
	held := make(map[Claim]int64, len(holdings))
	for _, holding := range holdings {
		held[holding.Claim] += holding.Amount
	}
	return held
}

// goodsOf lists what each unit of a line takes one of: a room on each night, or a counted stock.
func goodsOf(line *pricing.Line) (claims []Claim) {
	for _, date := range line.Nights() {
		claims = append(claims, Claim{Night, line.ProductID, date})
	}
	if line.Stocked && line.Kind != pricing.Stay {
		claims = append(claims, Claim{Resource: Stock, ID: line.ProductID})
	}
	return claims
}

// gone lists the goods that cannot be sold again: those refunded without restocking, and those shipped.
func (o *Order) gone() (gone []Holding) {
	balance, restocked := o.Balance(), o.restocked()
	for i := range o.Lines {
		units := o.Lines[i].Quantity - restocked[i]
		if o.FulfilledAt.IsZero() {
			units -= balance.Kept(i)
		}
		if units == 0 {
			continue
		}
		for _, claim := range goodsOf(&o.Lines[i]) {
			gone = append(gone, Holding{claim, units})
		}
	}
	return gone
}

// restocked counts, by line, the refunded units that can be sold again.
func (o *Order) restocked() []int64 {
	restocked := make([]int64, len(o.Lines))
	for i := range o.Refunds {
		if refund := &o.Refunds[i]; o.counts(refund) && refund.Restock {
			for _, units := range refund.Units {
				restocked[units.Line] += units.Quantity
			}
		}
	}
	return restocked
}
