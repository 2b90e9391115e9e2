package shop_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func (suite) ADiscountIsRefundedUnitByUnit(t *testing.T, s *Shop) {
	code := s.Coupon(JSON{"amountOff": 1000})
	o := s.Create(Of(Item(s.Product(nil), 3)), JSON{"couponCode": code}).Pay()
	for _, won := range []int{9667, 9667, 9666} {
		require.Equal(t, 1, s.Used(code), "the coupon returns only with the last unit")
		ExpectFields(t, o.RefundUnits(0, 1), JSON{"amount": won})
	}
	Expect(t, "REFUNDED", o.Read())
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 29000, Refunds: 3, Refunded: 29000}, o.Books().Money)
	require.Zero(t, s.Used(code))
}

func (suite) ADiscountIsSharedByPriceInEitherOrder(t *testing.T, s *Shop) {
	lines, refunds := Of(Item(s.Product(JSON{"price": 15000}), 1), Item(s.Product(JSON{"price": 6000}), 1)), []int{12000, 4800}
	for _, discount := range []JSON{{"discountAmount": 4200}, {"couponCode": s.Coupon(JSON{"percentOff": 20})}} {
		for _, sequence := range [][]int{{0, 1}, {1, 0}} {
			o := s.Create(lines, discount).Pay()
			for _, line := range sequence {
				ExpectFields(t, o.RefundUnits(line, 1), JSON{"amount": refunds[line]})
			}
			require.Equal(t, tosssim.Money{Charges: 1, Charged: 16800, Refunds: 2, Refunded: 16800}, o.Books().Money)
		}
	}
}

func (suite) ACouponKeepsToItsTerms(t *testing.T, s *Shop) {
	mug, jar, customer := s.Product(nil), s.Product(JSON{"price": 30005}), s.Customer(0)
	order := With(Of(Item(mug, 1), Item(jar, 1)), JSON{"shippingFee": 3000, "customerId": customer})
	const refused = -1
	for name, c := range map[string]struct {
		terms JSON
		off   int
	}{
		"percent rounds down and spares shipping": {JSON{"percentOff": 10}, 4000},
		"capped":                     {JSON{"percentOff": 50, "maxDiscount": 5000}, 5000},
		"listed products":            {JSON{"percentOff": 10, "productIds": []string{mug}}, 1000},
		"more than the goods":        {JSON{"amountOff": 99000}, 40005},
		"at the minimum":             {JSON{"amountOff": 1000, "minAmount": 40005}, 1000},
		"the customer's own":         {JSON{"amountOff": 1000, "customerId": customer, "expireTime": In(time.Hour)}, 1000},
		"shipping is not the basket": {JSON{"amountOff": 1000, "minAmount": 40006}, refused},
		"other products":             {JSON{"amountOff": 1000, "productIds": []string{"other"}}, refused},
		"another customer's":         {JSON{"amountOff": 1000, "customerId": "other"}, refused},
		"expired":                    {JSON{"amountOff": 1000, "expireTime": In(-time.Second)}, refused},
	} {
		t.Run(name, func(t *testing.T) {
			s := On(t, s.Deployment)
			reply := s.Try(order, JSON{"couponCode": s.Coupon(c.terms)})
			if c.off == refused {
				Expect(t, "409 COUPON_UNAVAILABLE", reply)
				return
			}
			ExpectFields(t, reply, JSON{"discountAmount": c.off, "amount": 43005 - c.off})
		})
	}
	Expect(t, "409 COUPON_UNAVAILABLE", s.Try(order, JSON{"couponCode": "NO-SUCH-COUPON"}))
	for _, terms := range []JSON{{}, {"amountOff": 1000, "percentOff": 10}} {
		ExpectInvalid(t, "amountOff", s.REST.Call(t, http.MethodPut, "/v1/coupons/"+Name("bad"), terms))
	}
}

func (suite) ACouponThatLapsesBeforeConfirmChargesNothing(t *testing.T, s *Shop) {
	code := s.Coupon(JSON{"amountOff": 1000})
	s.Create(harness.OneLine(10000), JSON{"couponCode": code}).Pay()
	o := s.Create(harness.OneLine(10000), JSON{"couponCode": code})
	ExpectFields(t, s.Put("/v1/coupons/"+code, JSON{"amountOff": 1000, "expireTime": In(-time.Second)}), JSON{"used": 1})

	Expect(t, "409 COUPON_UNAVAILABLE", o.Attempt(Card))
	require.Zero(t, o.Books().Calls.API())
	require.Equal(t, 1, s.Used(code))
}

func (suite) ADeclinedCardDoesNotUseUpTheCoupon(t *testing.T, s *Shop) {
	code, customer := s.Coupon(JSON{"amountOff": 1000, "maxUses": 1, "maxUsesPerCustomer": 1}), s.Customer(500)
	body := With(harness.OneLine(10000), JSON{"couponCode": code, "customerId": customer, "points": 500})
	Expect(t, "402 PAYMENT_DECLINED", s.Create(body).Attempt(DeclinedCard))
	require.Zero(t, s.Used(code))
	require.Equal(t, "500+0", s.Points(customer))

	s.Create(body).Pay() // and the buyer's abandoned order is not in the way
	require.Equal(t, 1, s.Used(code))
}

func (suite) AWaitingAccountHoldsTheCouponUntilItExpires(t *testing.T, s *Shop) {
	code := s.Coupon(JSON{"amountOff": 1000, "maxUses": 2})
	body := With(harness.OneLine(10000), JSON{"couponCode": code})
	s.Create(body).Pay() // a use that a second return would take away

	waiting := s.Create(body)
	Expect(t, "AWAITING_DEPOSIT", waiting.Attempt(VirtualAccount))
	require.Equal(t, 2, s.Used(code))
	Expect(t, "409 COUPON_UNAVAILABLE", s.Try(body))
	Expect(t, "CANCELED", waiting.Do("cancel", nil))
	require.Equal(t, 1, s.Used(code))

	// The deadline may pass before or after the confirm: either way the account is closed.
	lapsing := s.CreateDue(body, "depositDeadline")
	Expect(t, "AWAITING_DEPOSIT", lapsing.Attempt(VirtualAccount))
	s.AwaitStatus(t, lapsing.ID, "EXPIRED")
	for _, verb := range []string{"refresh", "cancel"} {
		Expect(t, "EXPIRED", lapsing.Do(verb, nil))
	}
	require.Equal(t, 1, s.Used(code))
	require.Equal(t, []string{"order.created", "order.confirming", "order.awaiting_deposit", "order.expired"}, lapsing.Events())
	s.Create(body).Pay()
}

func (suite) ACodeMatchesAsPeopleTypeIt(t *testing.T, s *Shop) {
	ExpectFields(t, s.Put("/v1/coupons/"+url.PathEscape("Welcome-설날10"), JSON{"amountOff": 1000}), JSON{"code": "WELCOME-설날10"})
	spellings := []string{
		"welcome-설날10", " WELCOME-설날10\n", "welcome 설날 10", "Welcome설날10", "welcome–설날10", "\u00a0WELCOME-설날10\u200b", "ＷＥＬＣＯＭＥ－설날１０",
		"WELCOME-\u1109\u1165\u11af\u1102\u1161\u11af10", // Hangul as macOS decomposes it
	}
	for _, typed := range spellings {
		o := s.Create(harness.OneLine(10000), JSON{"couponCode": typed}).Pay()
		ExpectFields(t, o.Reply, JSON{"amount": 9000, "couponCode": "WELCOME-설날10"})
	}
	require.Equal(t, len(spellings), s.Used(url.PathEscape("welcome 설날10")))
	ExpectFields(t, s.Try(harness.OneLine(10000), JSON{"couponCode": "  "}), JSON{"amount": 10000})
}
