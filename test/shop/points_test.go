package shop_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func (suite) AFullRefundRestoresThePoints(t *testing.T, s *Shop) {
	customer := s.Customer(500)
	o := s.Create(Of(Item(s.Product(JSON{"price": 21500, "earnRateBps": 100}), 1)), JSON{"customerId": customer, "points": 500})
	ExpectFields(t, o.Reply, JSON{"amount": 21000, "points": 500, "earnedPoints": 210})
	require.Equal(t, "500+0", s.Points(customer))

	o.Pay()
	require.Equal(t, "0+210", s.Points(customer))
	Expect(t, "409 INSUFFICIENT_POINTS", s.Try(harness.OneLine(10000), JSON{"customerId": customer, "points": 1}))

	o.RefundAll()
	require.Equal(t, "500+0", s.Points(customer))
	require.Equal(t, int64(21000), o.Books().Refunded)
	require.ElementsMatch(t, []string{"500", "-500", "210", "500", "-210"}, Texts(s.Get("/v1/customers/"+customer+"/points/entries"), "entries.#.delta"))
}

func (suite) APartialRefundMovesPointsInProportion(t *testing.T, s *Shop) {
	customer := s.Customer(2000)
	mug := s.Product(JSON{"earnRateBps": 1000, "stock": 4})
	o := s.Create(Of(Item(mug, 4)), JSON{"customerId": customer, "points": 2000}).Pay()
	require.Equal(t, "0+3800", s.Points(customer))

	ExpectFields(t, o.RefundUnits(0, 1), JSON{"amount": 9500, "points": 500})
	require.Equal(t, "500+2850", s.Points(customer))
	o.RefundUnits(0, 1, JSON{"restock": false})
	require.Equal(t, "1000+1900", s.Points(customer))
	require.Equal(t, 1, s.Stock(mug))

	Expect(t, "SUCCEEDED", o.Refund(JSON{"amount": 9500}))
	require.Equal(t, "1000+950", s.Points(customer), "10% of the 9,500 won that the shop keeps")
}

func (suite) AnAmountReturnsCashAloneUntilItEmptiesTheBalance(t *testing.T, s *Shop) {
	customer := s.Customer(2000)
	mug := s.Product(JSON{"earnRateBps": 1000, "stock": 4})
	o := s.Create(Of(Item(mug, 4)), JSON{"customerId": customer, "points": 2000}).Pay()

	ExpectFields(t, o.Refund(JSON{"amount": 19000}), JSON{"points": 0})
	require.Equal(t, "0+1900", s.Points(customer))
	require.Zero(t, s.Stock(mug))

	ExpectFields(t, o.Refund(JSON{"amount": 19000}), JSON{"points": 2000})
	require.Equal(t, "2000+0", s.Points(customer))
	require.Equal(t, 4, s.Stock(mug))
	Expect(t, "REFUNDED", o.Read())
}

func (suite) PointsCannotBeOverdrawn(t *testing.T, s *Shop) {
	customer := s.Customer(500)
	Expect(t, "409 INSUFFICIENT_POINTS", s.Post("/v1/customers/"+customer+"/points:adjust", JSON{"delta": -501}))
	Expect(t, "409 INSUFFICIENT_POINTS", s.Try(harness.OneLine(10000), JSON{"customerId": customer, "points": 501}))
	ExpectInvalid(t, "points", s.Try(harness.OneLine(400), JSON{"customerId": customer, "points": 500}))
	require.Equal(t, "500+0", s.Points(customer))
	require.Equal(t, "0+0", s.Points("never-seen"))
}

func (suite) ARemainderBelowTossMinimumIsExplainedBeforeTheWindow(t *testing.T, s *Shop) {
	customer := s.Customer(10000)
	body := With(harness.OneLine(10000), JSON{"customerId": customer, "points": 9901})
	for _, path := range []string{"/v1/orders:quote", "/v1/orders"} {
		ExpectInvalid(t, "99 won is left to pay, and Toss charges no less than 100 won", s.Post(path, body))
	}
	require.Equal(t, int64(100), s.Create(body, JSON{"points": 9900}).Pay().Books().Charged)
}

func (suite) AnOrderOfZeroWonNeverCallsToss(t *testing.T, s *Shop) {
	mug, code, customer := s.Product(JSON{"stock": 5}), s.Coupon(JSON{"percentOff": 50}), s.Customer(10000)
	o := s.Create(Of(Item(mug, 2)), JSON{"customerId": customer, "couponCode": code, "points": 10000})
	require.Zero(t, o.Amount)
	require.Equal(t, map[string]int{"PAID": 10}, Tally(Race(t, Call{Client: s.REST, Path: o.Path + ":confirm", Body: JSON{}}.Times(10)...)))
	require.Equal(t, []string{"order.created", "order.paid"}, o.Events())
	require.Equal(t, []any{3, 1, "0+0", []string{"ACTIVE"}}, []any{s.Stock(mug), s.Used(code), s.Points(customer), s.Purchases(customer)})

	ExpectFields(t, o.RefundUnits(0, 1), JSON{"amount": 0, "points": 5000})
	o.RefundAll()
	require.Equal(t, []any{5, 0, "10000+0", []string{"REFUNDED"}}, []any{s.Stock(mug), s.Used(code), s.Points(customer), s.Purchases(customer)})
	Expect(t, "REFUNDED", o.Do("refresh", nil))
	require.Zero(t, o.Books().Calls.API())
}

func TestEarnedPointsMatureAndCanBeTakenBackOnceSpent(t *testing.T) {
	t.Parallel()
	s := On(t, harness.Start(t, harness.Options{Settings: harness.Settings{"POINTS_DELAY": "200ms"}}))
	customer := s.Customer(0)
	earning := s.Create(Of(Item(s.Product(JSON{"earnRateBps": 500}), 1)), JSON{"customerId": customer}).Pay()
	Await(t, "the points can be spent", func() bool { return s.Points(customer) == "500+0" })
	s.Create(harness.OneLine(10000), JSON{"customerId": customer, "points": 500}).Pay()

	earning.RefundAll()
	require.Equal(t, "-500+0", s.Points(customer))
	s.Create(harness.OneLine(10000), JSON{"customerId": customer}).Pay() // a debt of points stops no cash purchase
}
