package pricing

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// Units is some of one line's units.
type Units struct {
	Line     int   `json:"line"`
	Quantity int64 `json:"quantity"`
}

// Pick is Units as a caller names them.
type Pick struct {
	LineID   string
	Quantity int64
}

// Portion is what one refund returns.
type Portion struct {
	Cash    int64   `json:"cash"`
	TaxFree int64   `json:"taxFree,omitempty"`
	Points  int64   `json:"points,omitempty"`
	Fee     int64   `json:"fee,omitempty"`
	Units   []Units `json:"units,omitempty"`
}

// Balance is what is left of a bill after some refunds.
type Balance struct {
	Cash    int64
	TaxFree int64
	Points  int64

	lines    []Line
	returned []int64 // units, by line
	paid     int64
	byAmount int64 // cash refunded without naming units
}

// Balance returns the bill's balance before any refund.
func (b *Bill) Balance() *Balance {
	return &Balance{Cash: b.Amount, TaxFree: b.TaxFree, Points: b.Points, lines: b.Lines, returned: make([]int64, len(b.Lines)), paid: b.Amount}
}

// Deduct takes a refund off the balance. Cash stops at zero, because a refund made elsewhere can
// overlap one that was paid by hand.
func (b *Balance) Deduct(p Portion) {
	b.Cash = max(0, b.Cash-p.Cash)
	b.TaxFree = min(b.Cash, max(0, b.TaxFree-p.TaxFree))
	b.Points -= p.Points
	if len(p.Units) == 0 {
		b.byAmount = min(b.paid, b.byAmount+p.Cash)
	}
	for _, u := range p.Units {
		b.returned[u.Line] += u.Quantity
	}
}

// Kept is how many of a line's units have not been refunded.
func (b *Balance) Kept(line int) int64 { return b.lines[line].Quantity - b.returned[line] }

// Empty reports whether everything has been refunded.
func (b *Balance) Empty() bool { return b.Cash == 0 && len(b.Rest().Units) == 0 }

// Rest is the portion that makes the refund full.
func (b *Balance) Rest() Portion {
	rest := Portion{Cash: b.Cash, TaxFree: b.TaxFree, Points: b.Points}
	for line := range b.lines {
		if kept := b.Kept(line); kept > 0 {
			rest.Units = append(rest.Units, Units{line, kept})
		}
	}
	return rest
}

// ByAmount is a refund of cash alone. Without a tax-free part it comes out of the taxable balance first.
func (b *Balance) ByAmount(cash int64, taxFree *int64) (Portion, error) {
	if cash > b.Cash {
		return Portion{}, problem.New(problem.RefundExceedsBalance, "%d won was asked for and %d is left", cash, b.Cash)
	}
	least, most := b.taxFreeRange(cash)
	if taxFree == nil {
		return Portion{Cash: cash, TaxFree: least}, nil
	}
	if *taxFree < least || *taxFree > most {
		return Portion{}, problem.Invalid("taxFreeAmount", "for a refund of %d won it must be from %d to %d", cash, least, most)
	}
	return Portion{Cash: cash, TaxFree: *taxFree}, nil
}

// ByLines is a refund of what was paid for some units, less a fee, and capped at the balance.
func (b *Balance) ByLines(picks []Pick, fee int64) (Portion, error) {
	wanted := make([]int64, len(b.lines))
	for i, pick := range picks {
		number, _ := strconv.Atoi(strings.TrimPrefix(pick.LineID, "line_"))
		if number < 1 || number > len(b.lines) || LineID(number-1) != pick.LineID {
			return Portion{}, problem.Invalid(fmt.Sprintf("lines[%d].lineId", i), "the order has no line %q", pick.LineID)
		}
		wanted[number-1] += pick.Quantity
	}

	portion := Portion{Fee: fee}
	for i, quantity := range wanted {
		if quantity == 0 {
			continue
		}
		if quantity > b.Kept(i) {
			return Portion{}, problem.New(problem.RefundExceedsBalance, "%d of %s were asked for and %d are left", quantity, LineID(i), b.Kept(i))
		}
		line, from := &b.lines[i], b.returned[i]
		cash := line.cashOf(from+quantity) - line.cashOf(from)
		portion.Cash += cash
		if line.TaxFree {
			portion.TaxFree += cash
		}
		portion.Points += line.pointsOf(from+quantity) - line.pointsOf(from)
		portion.Units = append(portion.Units, Units{i, quantity})
	}

	portion.Cash = min(portion.Cash, b.Cash)
	if fee > portion.Cash {
		return Portion{}, problem.Invalid("fee", "%d is more than the %d won that these lines refund", fee, portion.Cash)
	}
	portion.Cash -= fee
	least, most := b.taxFreeRange(portion.Cash)
	portion.TaxFree = min(most, max(least, portion.TaxFree))
	return portion, nil
}

// Settle returns what a refund that has moved p's cash finally gives back. Emptying the balance makes
// it a full refund, unless it named lines and the units that remain were not paid for in cash.
func (b *Balance) Settle(p Portion) Portion {
	if p.Cash == 0 || p.Cash < b.Cash {
		return p
	}
	cashOfKept := b.keptCash()
	for _, u := range p.Units {
		line, from := &b.lines[u.Line], b.returned[u.Line]
		cashOfKept -= line.cashOf(from+u.Quantity) - line.cashOf(from)
	}
	if len(p.Units) == 0 || cashOfKept != 0 {
		rest := b.Rest()
		p.Units, p.Points = rest.Units, rest.Points
	}
	return p
}

// Earned is the points that the kept units earn, less the order's average on what was refunded by amount.
func (b *Balance) Earned() int64 {
	var whole, kept, topRate int64 // in basis points
	for i := range b.lines {
		line := &b.lines[i]
		whole += line.Cash * line.EarnRateBps
		topRate = max(topRate, line.EarnRateBps)
		kept += (line.Cash - line.cashOf(b.returned[i])) * line.EarnRateBps
	}
	if b.byAmount > 0 {
		takenBack, _ := mulDiv(whole, b.byAmount, b.paid)
		kept = max(0, kept-takenBack)
	}
	// The average is too low once lines that earn nothing have gone back, and would leave points on cash that is not kept.
	return min(kept, b.Cash*topRate) / 10_000
}

// keptCash is what was paid for the units that have not been refunded.
func (b *Balance) keptCash() (cash int64) {
	for i := range b.lines {
		cash += b.lines[i].Cash - b.lines[i].cashOf(b.returned[i])
	}
	return cash
}

// taxFreeRange bounds the tax-free part of a refund so that neither part of the balance goes below zero.
func (b *Balance) taxFreeRange(cash int64) (least, most int64) {
	return max(0, cash-(b.Cash-b.TaxFree)), min(cash, b.TaxFree)
}
