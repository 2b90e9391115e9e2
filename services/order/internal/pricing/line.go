// Package pricing does the arithmetic of an order: what it costs, how discounts and points fall on
// its units, and what a refund returns. It is pure. All money is whole won.
package pricing

import (
	"strconv"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

// Kind says what a line sells.
type Kind string

// The kinds of line. The first three come from the catalog.
const (
	Goods    Kind = "GOODS"
	Access   Kind = "ACCESS"
	Stay     Kind = "STAY"
	Custom   Kind = "CUSTOM"
	Shipping Kind = "SHIPPING"
)

// Line is one line of an order, with the product's terms as they stood when it was created.
type Line struct {
	Kind      Kind   `json:"kind"`
	ProductID string `json:"productId,omitempty"`
	Name      string `json:"name"`
	SKU       string `json:"sku,omitempty"`
	UnitPrice int64  `json:"unitPrice"`
	Quantity  int64  `json:"quantity"`
	TaxFree   bool   `json:"taxFree,omitempty"`
	CheckIn   string `json:"checkIn,omitempty"`
	CheckOut  string `json:"checkOut,omitempty"`

	Stocked      bool          `json:"stocked,omitempty"` // its units come out of a counted stock
	Limit        int64         `json:"limit,omitempty"`   // units that one customer may hold
	EarnRateBps  int64         `json:"earnRateBps,omitempty"`
	CancelWindow time.Duration `json:"cancelWindow,omitempty"`

	// The line's shares of the order, which add up to its price.
	Cash     int64 `json:"cash"`
	Discount int64 `json:"discount,omitempty"`
	Points   int64 `json:"points,omitempty"`
}

// LineID names the line at an index.
func LineID(index int) string { return "line_" + strconv.Itoa(index+1) }

// Nights lists the dates that a stay occupies.
func (l *Line) Nights() []string {
	if l.Kind != Stay {
		return nil
	}
	var dates []string
	for night := l.Arrival(); kst.Date(night) < l.CheckOut; night = night.Add(kst.Day) {
		dates = append(dates, kst.Date(night))
	}
	return dates
}

// Arrival is the start of a stay's first day, and zero for any other line.
func (l *Line) Arrival() time.Time {
	if l.Kind != Stay {
		return time.Time{}
	}
	arrival, _ := kst.ParseDate(l.CheckIn) // checked when the line was made
	return arrival
}

// cashOf is the cash paid for the first n units. The odd won go to the first units.
func (l *Line) cashOf(n int64) int64 {
	return l.Cash/l.Quantity*n + min(n, l.Cash%l.Quantity)
}

// pointsOf is the points paid for the first n units. The odd points go to the last units, so that
// no unit's cash and points come to more than its price.
func (l *Line) pointsOf(n int64) int64 {
	return l.Points/l.Quantity*n + max(0, n-(l.Quantity-l.Points%l.Quantity))
}
