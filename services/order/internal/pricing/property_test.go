package pricing_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// The same cases run every time, unless -rapid.seed asks for others.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func drawBill(t *rapid.T) pricing.Bill {
	lines := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) pricing.Line {
		return pricing.Line{
			Kind: pricing.Goods, UnitPrice: rapid.Int64Range(0, 200_000_000).Draw(t, "price"), Quantity: rapid.Int64Range(1, 7).Draw(t, "quantity"),
			TaxFree: rapid.Bool().Draw(t, "taxFree"), EarnRateBps: rapid.Int64Range(0, 10_000).Draw(t, "earn"),
		}
	}), 1, 6).Draw(t, "lines")
	terms := pricing.Terms{ShippingFee: rapid.SampledFrom([]int64{0, 3_000}).Draw(t, "shipping")}
	price := func() pricing.Bill {
		bill, err := pricing.Price(lines, terms)
		if err != nil {
			t.Skip("too little is left for Toss to charge")
		}
		return bill
	}
	if rapid.Bool().Draw(t, "coupon") {
		terms.Coupon = &pricing.Offer{PercentOff: rapid.Int64Range(1, 100).Draw(t, "percent")}
	}
	terms.Discount = rapid.Int64Range(0, price().Amount-terms.ShippingFee).Draw(t, "discount")
	terms.Points = rapid.Int64Range(0, price().Amount).Draw(t, "points")
	return price()
}

func drawRefund(t *rapid.T, balance *pricing.Balance, unitsOnly bool) (pricing.Portion, error) {
	kept := balance.Rest().Units
	if len(kept) == 0 || (!unitsOnly && balance.Cash > 0 && rapid.Bool().Draw(t, "byAmount")) {
		return balance.ByAmount(balance.Cash-rapid.Int64Range(0, balance.Cash-1).Draw(t, "left"), nil)
	}
	units := rapid.SampledFrom(kept).Draw(t, "line")
	picks := []pricing.Pick{{LineID: pricing.LineID(units.Line), Quantity: rapid.Int64Range(1, units.Quantity).Draw(t, "units")}}
	portion, err := balance.ByLines(picks, 0)
	if unitsOnly || err != nil {
		return portion, err
	}
	return balance.ByLines(picks, rapid.Int64Range(0, portion.Cash).Draw(t, "fee"))
}

func TestAnySequenceOfRefundsAddsUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bill, unitsOnly := drawBill(t), rapid.Bool().Draw(t, "unitsOnly")
		require.Equal(t, bill.Subtotal, bill.Discount+bill.Points+bill.Amount)
		for _, line := range bill.Lines {
			require.Equal(t, line.UnitPrice*line.Quantity, line.Cash+line.Discount+line.Points)
			require.GreaterOrEqual(t, min(line.Cash, line.Discount, line.Points), int64(0))
		}

		// Counted here and not by Balance, which stops at zero.
		cash, points, free := bill.Amount, bill.Points, bill.TaxFree
		for balance := bill.Balance(); !balance.Empty(); {
			portion, err := drawRefund(t, balance, unitsOnly)
			require.NoError(t, err)
			portion = balance.Settle(portion)
			if unitsOnly {
				require.Len(t, portion.Units, 1)
				line := bill.Lines[portion.Units[0].Line]
				require.LessOrEqual(t, portion.Cash+portion.Points, line.UnitPrice*portion.Units[0].Quantity)
				require.Equal(t, map[bool]int64{true: portion.Cash}[line.TaxFree], portion.TaxFree)
			}
			earned := balance.Earned()
			balance.Deduct(portion)
			cash, points, free = cash-portion.Cash, points-portion.Points, free-portion.TaxFree

			require.GreaterOrEqual(t, min(portion.Cash-portion.TaxFree, portion.TaxFree, portion.Points), int64(0))
			require.GreaterOrEqual(t, min(cash-free, free, points), int64(0))
			require.LessOrEqual(t, balance.Earned(), earned, "a refund never earns points")
		}
		require.Equal(t, [3]int64{}, [3]int64{cash, points, free})
	})
}
