package checkout_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func (suite) TwentyConfirmsAreOneCharge(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 30})
	o := s.Create(Of(Item(mug, 1)))
	calls := o.Confirmation(o.Authenticate(Card)).Times(20)
	for i := range calls {
		calls[i] = calls[i].By(s.Orders[i%len(s.Orders)].REST())
	}

	require.Equal(t, map[string]int{"PAID": 20}, Tally(Race(t, calls...)))
	require.Equal(t, 1, o.Books().Calls.Confirm)
	require.Equal(t, 1, o.Books().Charges)
	require.Equal(t, 29, s.Stock(mug))
	require.Equal(t, paidOnce, o.Events())
}

func (suite) TwoKeysAreOneCharge(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 10})
	for range 5 {
		o := s.Create(Of(Item(mug, 1)))
		replies := Race(t, o.Confirmation(o.Authenticate(Card)), o.Confirmation(o.Authenticate(Card)))
		require.Equal(t, map[string]int{"PAID": 1, "409 ORDER_CLOSED": 1}, Tally(replies))
		require.Equal(t, 1, o.Books().Calls.Confirm)
		require.Equal(t, 1, o.Books().Charges)
		require.Equal(t, paidOnce, o.Events())
	}
	require.Equal(t, 5, s.Stock(mug))
}

func (suite) AHundredBuyersShareTenUnits(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 10})
	orders := make([]*Order, 100)
	for i := range orders {
		orders[i] = s.Create(Of(Item(mug, 1)))
	}
	Contest(t, orders, 10, "409 OUT_OF_STOCK")
	require.Zero(t, s.Stock(mug))
	Expect(t, "409 OUT_OF_STOCK", s.Try(Of(Item(mug, 1))))
}

func (suite) TwoLinesOfOneProductCountTogether(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 4})
	require.Equal(t, mug, Fact(Expect(t, "409 OUT_OF_STOCK", s.Try(Of(Item(mug, 3), Item(mug, 2)))), "productId"))

	o := s.Create(Of(Item(mug, 2), Item(mug, 2)))
	s.Create(Of(Item(mug, 1))).Pay()
	Expect(t, "409 OUT_OF_STOCK", o.Attempt(Card))
	require.Equal(t, 3, s.Stock(mug))
	require.Zero(t, o.Books().Calls.API())

	// The refused paymentKey was never sent, so it still works.
	Expect(t, "OK", s.Post("/v1/products/"+mug+":adjustStock", JSON{"delta": 1, "reason": "입고"}))
	Expect(t, "PAID", o.Confirm(o.PaymentKey))
	require.Zero(t, s.Stock(mug))
}

func (suite) GoodsAreTakenAllOrNone(t *testing.T, s *Shop) {
	// Whichever product is taken first, one of the two rounds has to put it back.
	products := []string{s.Product(JSON{"stock": 1}), s.Product(JSON{"stock": 1})}
	o := s.Create(Of(Item(products[0], 1), Item(products[1], 1)))
	for i, scarce := range products {
		rival := s.Create(Of(Item(scarce, 1))).Pay()
		Expect(t, "409 OUT_OF_STOCK", o.Attempt(Card))
		require.Equal(t, 1, s.Stock(products[1-i]))
		rival.RefundAll()
	}
}

func (suite) OppositeLineOrdersDoNotDeadlock(t *testing.T, s *Shop) {
	mug, jar := s.Product(JSON{"stock": 40}), s.Product(JSON{"stock": 40})
	var orders []*Order
	for range 20 {
		orders = append(orders, s.Create(Of(Item(mug, 1), Item(jar, 1))), s.Create(Of(Item(jar, 1), Item(mug, 1))))
	}
	Contest(t, orders, 40, "")
	require.Zero(t, s.Stock(mug))
	require.Zero(t, s.Stock(jar))
}

func (suite) ConfirmAndCancelHaveOneWinner(t *testing.T, s *Shop) {
	mug, sold := s.Product(JSON{"stock": 10}), 0
	for range 10 {
		o := s.Create(Of(Item(mug, 1)))
		replies := Race(t, o.Confirmation(o.Authenticate(Card)), Call{Client: s.REST, Path: o.Path + ":cancel"})
		if Outcome(replies[0]) == "PAID" {
			Expect(t, "409 ALREADY_PAID", replies[1])
			require.Equal(t, paidOnce, o.Events())
			sold++
			continue
		}
		require.Equal(t, map[string]int{"409 ORDER_CLOSED": 1, "CANCELED": 1}, Tally(replies))
		require.Zero(t, o.Books().Calls.API())
	}
	require.Equal(t, 10-sold, s.Stock(mug))
}
