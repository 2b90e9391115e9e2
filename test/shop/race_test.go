package shop_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

// fifty creates the orders of a race. None holds anything yet, so all are accepted.
func fifty(s *Shop, body func(i int) JSON) []*Order {
	orders := make([]*Order, 50)
	for i := range orders {
		orders[i] = s.Create(body(i))
	}
	return orders
}

func (suite) FiftyRaceForAOneUseCoupon(t *testing.T, s *Shop) {
	code := s.Coupon(JSON{"amountOff": 1000, "maxUses": 1})
	Contest(t, fifty(s, func(int) JSON {
		return With(harness.OneLine(10000), JSON{"couponCode": code, "customerId": s.Customer(0)})
	}), 1, "409 COUPON_UNAVAILABLE")
	require.Equal(t, 1, s.Used(code))
}

func (suite) FiftyRaceForOneCustomersTwoUses(t *testing.T, s *Shop) {
	code, customer := s.Coupon(JSON{"amountOff": 1000, "maxUsesPerCustomer": 2}), s.Customer(0)
	Contest(t, fifty(s, func(int) JSON {
		return With(harness.OneLine(10000), JSON{"couponCode": code, "customerId": customer})
	}), 2, "409 COUPON_UNAVAILABLE")
	require.Equal(t, 2, s.Used(code))
}

func (suite) FiftyRaceForOneBalanceOfPoints(t *testing.T, s *Shop) {
	customer := s.Customer(3500)
	Contest(t, fifty(s, func(int) JSON {
		return With(harness.OneLine(10000), JSON{"points": 1000, "customerId": customer})
	}), 3, "409 INSUFFICIENT_POINTS")
	require.Equal(t, "500+0", s.Points(customer))
}

func (suite) FiftyRaceForALimitOfTwo(t *testing.T, s *Shop) {
	ticket, customer := s.Product(JSON{"purchaseLimit": 2, "stock": 100}), s.Customer(0)
	Contest(t, fifty(s, func(int) JSON { return With(Of(Item(ticket, 1)), JSON{"customerId": customer}) }), 2, "409 PURCHASE_LIMIT_EXCEEDED")
	require.Equal(t, 98, s.Stock(ticket))
	require.Equal(t, []string{"ACTIVE", "ACTIVE"}, s.Purchases(customer))
}

func (suite) FiftyRaceForOneCourse(t *testing.T, s *Shop) {
	course, customer := s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS"}), s.Customer(0)
	Contest(t, fifty(s, func(int) JSON { return With(Of(Item(course, 1)), JSON{"customerId": customer}) }), 1, "409 ALREADY_OWNED")
	require.Equal(t, []string{"ACTIVE"}, s.Purchases(customer))
}

func (suite) FiftyRaceForOneReference(t *testing.T, s *Shop) {
	body := With(harness.OneLine(10000), JSON{"reference": Name("basket")})
	paid := Contest(t, fifty(s, func(int) JSON { return body }), 1, "409 REFERENCE_IN_USE")
	Expect(t, "409 REFERENCE_IN_USE", s.Try(body))

	paid[0].RefundAll()
	s.Create(body).Pay()
}

func (suite) FiftyRaceForOverlappingNights(t *testing.T, s *Shop) {
	room := rooms(s, 2, nil)
	// Every stay has night 12, and they differ in which others they have.
	paid := Contest(t, fifty(s, func(i int) JSON { return Of(stay(room, 10+i%3, 13+i%2)) }), 2, "409 DATES_TAKEN")

	want := []int{2, 2, 2, 2}
	for _, o := range paid {
		for i := range want {
			if night := day(10 + i); o.Text("lines.0.checkIn") <= night && night < o.Text("lines.0.checkOut") {
				want[i]--
			}
		}
	}
	require.Equal(t, want, available(s, room, 10, 13), "a loser keeps none of its nights")
}

func (suite) BackToBackStaysAllSucceed(t *testing.T, s *Shop) {
	room := rooms(s, 1, nil)
	Contest(t, []*Order{s.Create(Of(stay(room, 10, 12))), s.Create(Of(stay(room, 12, 13))), s.Create(Of(stay(room, 13, 15)))}, 3, "")
	require.Equal(t, []int{1, 0, 0, 0, 0, 0, 1}, available(s, room, 9, 15))
}

// Giving back and taking meet on the rows of a coupon, points, a limit, nights and stock.
func (suite) RefundsAndConfirmsDoNotDeadlock(t *testing.T, s *Shop) {
	mug, room := s.Product(JSON{"stock": 20, "purchaseLimit": 20, "earnRateBps": 100}), rooms(s, 20, nil)
	code, customer := s.Coupon(JSON{"amountOff": 1000}), s.Customer(2000)
	terms := JSON{"couponCode": code, "customerId": customer, "points": 100}
	var calls []Call
	for range 10 {
		paid, next := s.Create(Of(Item(mug, 1), stay(room, 10, 12)), terms).Pay(), s.Create(Of(stay(room, 10, 12), Item(mug, 1)), terms)
		calls = append(calls, Call{Client: s.REST, Path: paid.Path + ":cancel", Body: JSON{"refundIfPaid": true}}, next.Confirmation(next.Authenticate(Card)))
	}
	before := s.Points(customer)

	require.Equal(t, map[string]int{"REFUNDED": 10, "PAID": 10}, Tally(Race(t, calls...)))
	require.Equal(t, 10, s.Stock(mug))
	require.Equal(t, 10, s.Used(code))
	require.Equal(t, []int{10, 10}, available(s, room, 10, 11))
	require.Equal(t, before, s.Points(customer))
}
