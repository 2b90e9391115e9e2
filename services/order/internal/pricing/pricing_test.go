package pricing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

func goods(id string, price, quantity int64) pricing.Line {
	return pricing.Line{Kind: pricing.Goods, ProductID: id, UnitPrice: price, Quantity: quantity}
}

func taxFree(line pricing.Line) pricing.Line {
	line.TaxFree = true
	return line
}

func balanceOf(t *testing.T, terms pricing.Terms, lines ...pricing.Line) *pricing.Balance {
	t.Helper()
	bill, err := pricing.Price(lines, terms)
	require.NoError(t, err)
	return bill.Balance()
}

func refundUnit(t *testing.T, balance *pricing.Balance, line int, fee int64) pricing.Portion {
	t.Helper()
	portion, err := balance.ByLines([]pricing.Pick{{LineID: pricing.LineID(line), Quantity: 1}}, fee)
	require.NoError(t, err)
	portion = balance.Settle(portion)
	balance.Deduct(portion)
	return portion
}

func refundAmount(t *testing.T, balance *pricing.Balance, cash int64) pricing.Portion {
	t.Helper()
	portion, err := balance.ByAmount(cash, nil)
	require.NoError(t, err)
	portion = balance.Settle(portion)
	balance.Deduct(portion)
	return portion
}

func TestUnitsOfOneLineShareTheOddWon(t *testing.T) {
	balance := balanceOf(t, pricing.Terms{Discount: 1_000}, goods("mug", 10_000, 3))
	for _, want := range []int64{9_667, 9_667, 9_666} {
		require.Equal(t, want, refundUnit(t, balance, 0, 0).Cash)
	}
	require.True(t, balance.Empty())
}

func TestLinesRefundTheSameInEitherOrder(t *testing.T) {
	want := []int64{12_000, 4_800}
	for _, order := range [][]int{{0, 1}, {1, 0}} {
		balance := balanceOf(t, pricing.Terms{Coupon: &pricing.Offer{AmountOff: 4_200}}, goods("a", 15_000, 1), goods("b", 6_000, 1))
		for _, line := range order {
			require.Equal(t, want[line], refundUnit(t, balance, line, 0).Cash)
		}
	}
}

func TestTaxFreeParts(t *testing.T) {
	mixed := func() *pricing.Balance {
		return balanceOf(t, pricing.Terms{}, goods("wine", 11_000, 1), taxFree(goods("rice", 10_000, 1)))
	}
	rice := refundUnit(t, mixed(), 1, 0)
	require.Equal(t, [2]int64{10_000, 10_000}, [2]int64{rice.Cash, rice.TaxFree})
	require.Equal(t, int64(1_000), refundAmount(t, mixed(), 12_000).TaxFree, "the taxable balance goes first")

	_, err := mixed().ByAmount(12_000, new(int64(0)))
	require.Equal(t, problem.InvalidArgument, problem.CodeOf(err), "only 11,000 won is taxable")
}

func TestCoupons(t *testing.T) {
	lines := []pricing.Line{goods("a", 30_000, 1), goods("b", 9_999, 1)}
	for name, test := range map[string]struct {
		offer    pricing.Offer
		discount int64
	}{
		"percent rounds down":         {pricing.Offer{PercentOff: 10}, 3_999},
		"cap":                         {pricing.Offer{PercentOff: 50, MaxDiscount: 5_000}, 5_000},
		"listed products only":        {pricing.Offer{AmountOff: 20_000, ProductIDs: []string{"b"}}, 9_999},
		"never shipping":              {pricing.Offer{PercentOff: 100}, 39_999},
		"minimum leaves out shipping": {pricing.Offer{AmountOff: 1, MinAmount: 40_000}, 0},
		"applies to nothing":          {pricing.Offer{AmountOff: 1, ProductIDs: []string{"c"}}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			bill, err := pricing.Price(lines, pricing.Terms{Coupon: &test.offer, ShippingFee: 3_000})
			require.Equal(t, test.discount, bill.Discount)
			require.Equal(t, test.discount == 0, problem.CodeOf(err) == problem.CouponUnavailable)
		})
	}
}

func TestBillsThatCannotBeCharged(t *testing.T) {
	for field, test := range map[string]struct {
		line  pricing.Line
		terms pricing.Terms
	}{
		"lines":          {goods("a", 1<<62, 1_000_000), pricing.Terms{}},
		"discountAmount": {goods("a", 1_000, 1), pricing.Terms{Discount: 1_001, ShippingFee: 3_000}},
		"points":         {goods("a", 1_000, 1), pricing.Terms{Points: 1_001}},
		"amount":         {goods("a", 1_000, 1), pricing.Terms{Points: 901}},
	} {
		_, err := pricing.Price([]pricing.Line{test.line}, test.terms)
		require.Equal(t, field, problem.From(err).Facts["field"])
	}
}

func TestShippingRule(t *testing.T) {
	rule := pricing.ShippingRule{Fee: 3_000, FreeFrom: 50_000}
	course := pricing.Line{Kind: pricing.Access, UnitPrice: 90_000, Quantity: 1}
	require.Equal(t, int64(3_000), rule.FeeFor([]pricing.Line{goods("a", 49_999, 1), course}))
	require.Zero(t, rule.FeeFor([]pricing.Line{goods("a", 25_000, 2)}))
	require.Zero(t, rule.FeeFor([]pricing.Line{course}))
}

func TestWhatEmptyingTheBalanceGivesBack(t *testing.T) {
	lines := []pricing.Line{goods("a", 15_000, 1), goods("b", 6_000, 1)}

	t.Run("an amount takes every unit and point with it", func(t *testing.T) {
		balance := balanceOf(t, pricing.Terms{Points: 2_100}, lines...)
		require.Empty(t, refundAmount(t, balance, 10_000).Units)
		require.Equal(t, int64(2_100), refundAmount(t, balance, 8_900).Points)
		require.True(t, balance.Empty())
	})
	t.Run("a line is capped at the balance", func(t *testing.T) {
		balance := balanceOf(t, pricing.Terms{}, lines...)
		refundAmount(t, balance, 10_000)
		require.Equal(t, int64(11_000), refundUnit(t, balance, 0, 0).Cash)
		require.True(t, balance.Empty(), "all the money is back, whichever refund came first")
	})
	t.Run("a unit that cost no cash is kept", func(t *testing.T) {
		balance := balanceOf(t, pricing.Terms{Coupon: &pricing.Offer{PercentOff: 100, ProductIDs: []string{"b"}}}, lines...)
		refundUnit(t, balance, 0, 0)
		require.Equal(t, [2]int64{0, 1}, [2]int64{balance.Cash, balance.Kept(1)})
	})
	t.Run("a fee stays on the balance", func(t *testing.T) {
		balance := balanceOf(t, pricing.Terms{}, lines[0])
		require.Equal(t, int64(12_000), refundUnit(t, balance, 0, 3_000).Cash)
		require.Equal(t, int64(3_000), balance.Cash)
	})
}

func TestEarningsFollowTheCashKept(t *testing.T) {
	earning := goods("a", 10_000, 2)
	earning.EarnRateBps = 100
	balance := balanceOf(t, pricing.Terms{}, earning, goods("b", 10_000, 1))
	require.Equal(t, int64(200), balance.Earned())
	refundUnit(t, balance, 0, 0)
	require.Equal(t, int64(100), balance.Earned())
	refundAmount(t, balance, 10_000)
	require.Equal(t, int64(33), balance.Earned())
}

func TestRefundedCashEarnsNoPoints(t *testing.T) {
	t.Parallel()
	earning := goods("a", 10_000, 1)
	earning.EarnRateBps = 1000
	balance := balanceOf(t, pricing.Terms{}, earning, goods("b", 90_000, 1))
	refundUnit(t, balance, 1, 0)
	require.Equal(t, int64(1000), balance.Earned())
	refundAmount(t, balance, 9_900)
	require.Equal(t, int64(10), balance.Earned())
}
