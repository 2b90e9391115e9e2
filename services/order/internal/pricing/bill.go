package pricing

import (
	"slices"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const (
	// MaxAmount bounds an order's subtotal: ten billion won.
	MaxAmount = 10_000_000_000
	// MinAmount is the least that Toss charges, by card.
	MinAmount = 100
)

// Bill is what an order costs. Subtotal = Discount + Points + Amount.
type Bill struct {
	Lines    []Line `json:"lines"`
	Subtotal int64  `json:"subtotal"`
	Discount int64  `json:"discount,omitempty"`
	Points   int64  `json:"points,omitempty"`
	Amount   int64  `json:"amount"`
	TaxFree  int64  `json:"taxFree,omitempty"`
}

// Offer is what a coupon takes off.
type Offer struct {
	AmountOff   int64
	PercentOff  int64
	MaxDiscount int64    // 0 is no cap
	MinAmount   int64    // of the lines that it applies to
	ProductIDs  []string // empty is every line but shipping
}

// Terms are what stands between an order's lines and its amount.
type Terms struct {
	Coupon      *Offer
	Discount    int64
	Points      int64
	ShippingFee int64
}

// ShippingRule sets the shipping fee of the orders that buyers create.
type ShippingRule struct {
	Fee      int64
	FreeFrom int64 // the price of goods, before discounts, from which shipping is free; 0 is never
}

// FeeFor returns the fee for shipping the goods among lines.
func (r ShippingRule) FeeFor(lines []Line) int64 {
	var goods int64
	ships := false
	for i := range lines {
		if line := &lines[i]; line.Kind == Goods {
			ships = true
			goods += line.UnitPrice * line.Quantity
		}
	}
	if !ships || (r.FreeFrom > 0 && goods >= r.FreeFrom) {
		return 0
	}
	return r.Fee
}

// Price applies the coupon, then the merchant's discount, then points, and shares each over the lines.
func Price(lines []Line, terms Terms) (Bill, error) {
	bill := Bill{Lines: slices.Clone(lines)}
	if terms.ShippingFee > 0 {
		bill.Lines = append(bill.Lines, Line{Kind: Shipping, Name: "배송비", UnitPrice: terms.ShippingFee, Quantity: 1})
	}
	for i := range bill.Lines {
		line := &bill.Lines[i]
		if line.UnitPrice > (MaxAmount-bill.Subtotal)/line.Quantity {
			return Bill{}, problem.Invalid("lines", "they come to more than %d won", int64(MaxAmount))
		}
		line.Cash = line.UnitPrice * line.Quantity
		bill.Subtotal += line.Cash
	}
	bill.Amount = bill.Subtotal

	if err := bill.applyCoupon(terms.Coupon); err != nil {
		return Bill{}, err
	}
	discountable := bill.cashWhere(func(l *Line) bool { return l.Kind != Shipping })
	if most := sum(discountable); terms.Discount > most {
		return Bill{}, problem.Invalid("discountAmount", "%d is more than the %d won that the lines come to", terms.Discount, most)
	}
	bill.discount(terms.Discount, discountable)
	if err := bill.spend(terms.Points); err != nil {
		return Bill{}, err
	}

	if bill.Amount > 0 && bill.Amount < MinAmount {
		return Bill{}, problem.Invalid("amount", "%d won is left to pay, and Toss charges no less than %d won: "+
			"use fewer points or a smaller discount, or cover the whole order", bill.Amount, MinAmount)
	}
	bill.TaxFree = sum(bill.cashWhere(func(l *Line) bool { return l.TaxFree }))
	return bill, nil
}

func (b *Bill) applyCoupon(offer *Offer) error {
	if offer == nil {
		return nil
	}
	listed := make(map[string]bool, len(offer.ProductIDs))
	for _, id := range offer.ProductIDs {
		listed[id] = true
	}
	eligible := b.cashWhere(func(l *Line) bool { return l.Kind != Shipping && (len(listed) == 0 || listed[l.ProductID]) })
	base := sum(eligible)
	switch {
	case base == 0:
		return problem.New(problem.CouponUnavailable, "the coupon applies to nothing in this order")
	case base < offer.MinAmount:
		return problem.New(problem.CouponUnavailable, "the coupon needs %d won or more, and applies to %d won here", offer.MinAmount, base)
	}
	off := min(base, offer.AmountOff+base*offer.PercentOff/100)
	if offer.MaxDiscount > 0 {
		off = min(off, offer.MaxDiscount)
	}
	b.discount(off, eligible)
	return nil
}

func (b *Bill) discount(total int64, weights []int64) {
	for i, part := range share(total, weights) {
		b.Lines[i].Discount += part
		b.Lines[i].Cash -= part
	}
	b.Discount += total
	b.Amount -= total
}

func (b *Bill) spend(points int64) error {
	if points > b.Amount {
		return problem.Invalid("points", "%d is more than the %d won left to pay", points, b.Amount)
	}
	for i, part := range share(points, b.cashWhere(func(*Line) bool { return true })) {
		b.Lines[i].Points = part
		b.Lines[i].Cash -= part
	}
	b.Points = points
	b.Amount -= points
	return nil
}

// cashWhere returns each line's cash, or 0 for the lines that do not match.
func (b *Bill) cashWhere(match func(*Line) bool) []int64 {
	cash := make([]int64, len(b.Lines))
	for i := range b.Lines {
		if line := &b.Lines[i]; match(line) {
			cash[i] = line.Cash
		}
	}
	return cash
}
