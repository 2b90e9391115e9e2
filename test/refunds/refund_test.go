package refunds_test

import (
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

const day = 24 * time.Hour

func eachMethodIsRefunded(s *shop) {
	for method, rules := range map[tosssim.Method]struct {
		deadline  time.Duration
		takesDays bool // for a partial refund to reach the buyer
	}{
		tosssim.MethodCard:           {takesDays: true},
		tosssim.MethodEasyPay:        {takesDays: true},
		tosssim.MethodTransfer:       {deadline: 180 * day},
		tosssim.MethodVirtualAccount: {deadline: 365 * day, takesDays: true},
		tosssim.MethodMobilePhone:    {},
	} {
		s.parallel(string(method), func(s *shop) {
			checkout := tosssim.Checkout{Method: method}
			if method == tosssim.MethodVirtualAccount {
				checkout = virtualAccount()
			}
			sale := s.begin(checkout).pay()

			payment := sale.read().Get("payment")
			approved, until := payment.Get("approveTime").Time().In(kst.Zone), payment.Get("refundableUntil").Time()
			require.Equal(s.t, "PAYMENT_METHOD_"+string(method), payment.Get("method").String())
			require.True(s.t, payment.Get("partialRefundable").Bool())
			switch {
			case method == tosssim.MethodMobilePhone:
				require.WithinDuration(s.t, time.Date(approved.Year(), approved.Month()+1, 1, 0, 0, 0, 0, kst.Zone), until, time.Second)
			case rules.deadline > 0:
				require.WithinDuration(s.t, approved.Add(rules.deadline), until, day)
			default:
				require.Zero(s.t, until)
			}

			refund := sale.refund(object{"amount": 3000, "reason": "파손"})
			require.NotZero(s.t, refund.Get("expectedTime").Time())
			require.Equal(s.t, rules.takesDays, time.Until(refund.Get("expectedTime").Time()) > day, refund.String())
			sale.requirePurchase("ACTIVE")
			require.Equal(s.t, stock-1, sale.stockLeft(), "an amount gives no goods back")

			sale.refundEverything()
			sale.requireRefunded(3000, 7000)
			sale.requirePurchase("REFUNDED")
			require.Equal(s.t, stock, sale.stockLeft())
		})
	}
}

func somePaymentsAreRefundedOnlyInFull(s *shop) {
	sale := s.begin(tosssim.Checkout{NoPartialCancel: true}).pay()
	require.False(s.t, sale.read().Get("payment.partialRefundable").Bool())

	s.requireRefused(sale.tryRefund(object{"amount": 3000}), http.StatusPaymentRequired, "REFUND_REJECTED")
	require.Zero(s.t, sale.books().Calls.Cancel)
	sale.refund(object{"amount": price})
	sale.requireRefunded(price)
}

func aPhonePaymentIsRefundedOnlyInItsMonth(s *shop) {
	advance := func(by time.Duration) {
		_, err := s.Toss.Advance(s.t.Context(), by)
		require.NoError(s.t, err)
	}
	advance(-32 * day)
	sale := s.begin(tosssim.Checkout{Method: tosssim.MethodMobilePhone}).pay()
	advance(32 * day)

	refusal := sale.tryRefund(object{"amount": price})
	s.requireRefused(refusal, http.StatusPaymentRequired, "REFUND_REJECTED")
	require.Contains(s.t, refusal.Text("message"), "manual")
	sale.refund(object{"amount": price, "manual": true})
	require.Zero(s.t, sale.books().Calls.Cancel)
}

func linesAreRefundedWithTheirShares(s *shop) {
	customer, product, coupon := unique("customer"), unique("book"), unique("coupon")
	s.REST.OK(s.t, http.MethodPut, "/v1/products/"+product, object{"name": "책", "price": price, "stock": stock, "taxFree": true})
	s.REST.OK(s.t, http.MethodPut, "/v1/coupons/"+coupon, object{"amountOff": 3000})
	s.REST.OK(s.t, http.MethodPost, "/v1/customers/"+customer+"/points:adjust", object{"delta": 600, "reason": "가입 선물"})
	sale := s.order(customer, product, card(), object{
		"lines": []object{{"productId": product, "quantity": 3}}, "couponCode": coupon, "points": 600, "shippingFee": 2500,
	}).pay()
	held := func() []int64 {
		return []int64{int64(sale.stockLeft()), s.get("/v1/coupons/" + coupon).Get("used").Int(), s.get("/v1/customers/" + customer + "/points").Get("balance").Int()}
	}
	oneUnit := []object{{"lineId": sale.read().Text("lines.0.lineId"), "quantity": 1}}

	preview := s.REST.OK(s.t, http.MethodPost, sale.path("/refunds"), object{"lines": oneUnit, "fee": 500, "validateOnly": true})
	sale.requireRefunded()
	require.Equal(s.t, []int64{stock - 3, 1, 0}, held())

	first := sale.refund(object{"lines": oneUnit, "fee": 500})
	for _, field := range []string{"amount", "points", "taxFreeAmount", "fee"} {
		require.Equal(s.t, preview.Text(field), first.Text(field), field)
	}
	cash, points := first.Get("amount").Int(), first.Get("points").Int()
	require.EqualValues(s.t, price-1000-500, cash+points, "a unit less its third of the coupon, less the fee")
	require.Equal(s.t, first.Get("taxFreeAmount").Int(), sale.atToss().Cancels[0].TaxFreeAmount)
	require.Equal(s.t, []int64{stock - 2, 1, points}, held())

	second := sale.refund(object{"lines": oneUnit, "restock": false}).Get("amount").Int()
	require.Equal(s.t, stock-2, sale.stockLeft())

	sale.refundEverything()
	sale.requireRefunded(cash, second, sale.Amount-cash-second)
	require.Equal(s.t, []int64{stock - 1, 0, 600}, held())
}

func manualRefundsSkipToss(s *shop) {
	sale := s.begin(card()).pay()
	require.True(s.t, sale.refund(object{"amount": 4000, "manual": true}).Get("manual").Bool())
	require.Zero(s.t, sale.books().Calls.Cancel)

	s.requireRefused(sale.tryRefund(object{"amount": 6001}), http.StatusBadRequest, "REFUND_EXCEEDS_BALANCE")
	sale.refundEverything()
	require.EqualValues(s.t, 6000, sale.books().Refunded)
	require.EqualValues(s.t, price, sale.read().Get("refundedAmount").Int())
}

func aRefusedRefundChangesNothingUntilRetried(s *shop) {
	sale := s.begin(card()).pay()
	sale.inject(tosssim.Fault{Operation: tosssim.OpCancel, Code: "NOT_CANCELABLE_PAYMENT", Times: 1})

	refusal := sale.tryRefund(object{"amount": price})
	s.requireRefused(refusal, http.StatusPaymentRequired, "REFUND_REJECTED")
	require.Equal(s.t, "NOT_CANCELABLE_PAYMENT", refusal.Text("details.0.metadata.providerCode"))
	sale.requireStatus("PAID")
	sale.requireRefunded()
	sale.requirePurchase("ACTIVE")
	require.Equal(s.t, stock-1, sale.stockLeft())

	for range 2 {
		retried := s.REST.OK(s.t, http.MethodPost, sale.path("/refunds/"+refusal.Text("details.0.metadata.refundId")+":retry"), object{})
		require.Equal(s.t, "REFUND_STATUS_SUCCEEDED", retried.Text("status"))
	}
	sale.requireRefunded(price)
	require.Equal(s.t, 2, sale.books().Calls.Cancel)
}

func buyingAgainRevivesThePurchase(s *shop) {
	customer, course := unique("customer"), unique("course")
	s.REST.OK(s.t, http.MethodPut, "/v1/products/"+course, object{"name": "강의", "price": price, "kind": "PRODUCT_KIND_ACCESS"})
	first := s.order(customer, course, card()).pay()
	id := first.purchases().Get("0.purchaseId").String()
	first.refundEverything()
	first.requirePurchase("REFUNDED")

	second := s.order(customer, course, card()).pay()
	second.requirePurchase("ACTIVE")
	require.JSONEq(s.t, `["`+id+`","`+second.OrderID+`"]`, second.purchases().Get("0.[purchaseId,orderId]").Raw)
}

func aVagueRefundIsRefused(s *shop) {
	sale := s.begin(card()).pay()
	line := `{"lineId":"` + sale.read().Text("lines.0.lineId") + `"`
	for _, body := range []string{
		``, `{}`, `{"reason":"변심"}`, `{"amount":0}`, `{"amount":null}`, `{"amount":""}`, `{"amount":-3000}`, `{"amount":3000.5}`,
		`{"lines":[]}`, `{"lines":[{}]}`, `{"lines":[` + line + `}]}`, `{"amout":3000}`, `{"cancelAmount":3000}`,
		`{"amount":3000,"validateOnyl":true}`, `{"amount":3000,"lines":[` + line + `,"quantity":1}]}`, `{"fee":500}`, `{"manual":true}`,
	} {
		reply := sale.tryRefund(body)
		require.Equal(s.t, "INVALID_ARGUMENT", reply.Text("code"), "%s: %s", body, reply)
	}
	withoutKey := s.REST.Call(s.t, http.MethodPost, sale.path("/refunds"), object{"amount": 3000})
	s.requireRefused(withoutKey, http.StatusBadRequest, "INVALID_ARGUMENT")
	s.requireRefused(s.REST.Call(s.t, http.MethodPost, sale.path(":cancel"), object{}), http.StatusConflict, "ALREADY_PAID")

	require.Zero(s.t, sale.books().Calls.Cancel)
	require.Empty(s.t, sale.read().Get("refunds").Array())
}
