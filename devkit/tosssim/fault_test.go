package tosssim_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

func TestFaultReplies(t *testing.T) {
	for name, test := range map[string]struct {
		fault         tosssim.Fault
		first, resent string
	}{
		"lost request":        {tosssim.Fault{Reply: tosssim.ReplyLost}, "lost", "200 DONE"},
		"lost reply":          {tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}, "lost", "200 DONE"},
		"502":                 {tosssim.Fault{Reply: tosssim.ReplyBadGateway}, "502 <nil>", "200 DONE"},
		"cut off":             {tosssim.Fault{Reply: tosssim.ReplyCutOff, AfterCharge: true}, "200 <nil>", "200 DONE"},
		"error":               {tosssim.Fault{Code: "COMMON_ERROR"}, "500 COMMON_ERROR", "500 COMMON_ERROR"},
		"error, charged":      {tosssim.Fault{Code: "NEW", Status: 418, AfterCharge: true}, "418 NEW", "418 NEW"},
		"error, not replayed": {tosssim.Fault{Code: "NEW", AfterCharge: true, NotReplayed: true}, "400 NEW", "200 DONE"},
		"429":                 {tosssim.Fault{Reply: tosssim.ReplyThrottled}, "429 TOO_MANY_REQUESTS", "429 TOO_MANY_REQUESTS"},
		"429, not replayed":   {tosssim.Fault{Reply: tosssim.ReplyThrottled, NotReplayed: true}, "429 TOO_MANY_REQUESTS", "200 DONE"},
		"delay":               {tosssim.Fault{Delay: time.Millisecond}, "200 DONE", "200 DONE"},
	} {
		t.Run(name, func(t *testing.T) {
			s := setup(t, tosssim.Config{})
			payment := s.card()
			test.fault.Times = 1
			s.inject(test.fault)

			first := s.confirm(payment, "a")
			require.Equal(t, test.first, first.outcome())
			require.Equal(t, test.fault.Reply == "" || test.fault.Reply == tosssim.ReplyThrottled, json.Valid([]byte(first.body)))
			require.Equal(t, test.fault.AfterCharge || test.fault.Delay > 0, s.Books(orderID).Charges == 1)
			require.Equal(t, test.resent, s.confirm(payment, "a").outcome())
		})
	}
}

func TestFaultsMatchByOperationAndOrder(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.card()
	s.inject(tosssim.Fault{OrderID: "order-2", Code: "OTHER_ORDER"})
	s.inject(tosssim.Fault{Operation: tosssim.OpCancel, Code: "OTHER_OPERATION"})
	outage := s.inject(tosssim.Outage())
	s.inject(tosssim.Fault{OrderID: orderID, Operation: tosssim.OpLookup, Times: 2, Code: "MINE"})
	for _, want := range []string{"400 MINE", "400 MINE", "lost", "lost"} {
		require.Equal(t, want, s.lookUp(payment).outcome())
	}
	s.Clear(outage)
	require.Equal(t, "200 IN_PROGRESS", s.lookUp(payment).outcome())
}

func TestHeldCallOutlivesItsCaller(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.card()
	hold := s.inject(tosssim.Fault{Operation: tosssim.OpConfirm, Hold: true, Times: 1})
	ctx, giveUp := context.WithCancel(t.Context())
	replies := make(chan response)
	go func() {
		replies <- s.send(ctx, http.MethodPost, "/v1/payments/confirm", confirmBody(payment), "Idempotency-Key", "a")
	}()
	require.NoError(t, s.AwaitHeld(t.Context(), hold, 1))
	giveUp()
	require.ErrorIs(t, (<-replies).err, context.Canceled)

	require.Equal(t, "409 IDEMPOTENT_REQUEST_PROCESSING", s.confirm(payment, "a").outcome())
	require.Equal(t, "400 ALREADY_PROCESSING_REQUEST", s.confirm(payment, "b").outcome())
	require.Zero(t, s.Books(orderID).Charges)
	s.Release(hold)
	require.Equal(t, 1, s.Books(orderID).Charges)
	require.Equal(t, "200 DONE", s.confirm(payment, "a").outcome())
}

func TestReleaseRunsCallsOldestFirst(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.confirmed(tosssim.MethodCard, tosssim.Options{})
	hold := s.inject(tosssim.Fault{Hold: true, HangUp: true})
	for _, amount := range []string{"1", "2", "3", "4"} {
		s.cancel(payment, `,"cancelAmount":`+amount)
	}
	s.Clear(hold)
	var amounts []int64
	for _, cancel := range s.must(s.Payment(payment.PaymentKey)).Cancels {
		amounts = append(amounts, cancel.Amount)
	}
	require.Equal(t, []int64{1, 2, 3, 4}, amounts)
}

func TestLateRequestLandsWhenTheClockPasses(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.confirmed(tosssim.MethodCard, tosssim.Options{})
	s.inject(tosssim.Fault{Delay: time.Minute, InTransit: true, HangUp: true, Times: 1})
	require.ErrorIs(t, s.cancel(payment, `,"cancelAmount":3000`).err, tosssim.ErrReplyLost)
	s.cancel(payment, `,"cancelAmount":3000`)
	require.EqualValues(t, 3000, s.Books(orderID).Refunded)
	s.Advance(time.Minute)
	require.EqualValues(t, 6000, s.Books(orderID).Refunded, "with no idempotency key, both go through")
}

func TestThrottling(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.card()
	s.inject(tosssim.Fault{Reply: tosssim.ReplyThrottled, Times: 1})
	s.inject(tosssim.Fault{Reply: tosssim.ReplyThrottled, Times: 1, RetryAfter: 3})
	s.inject(tosssim.Fault{Reply: tosssim.ReplyThrottled, Times: 1, RetryAfter: 3, RetryAfterAsDate: true})
	for _, want := range []string{"", "3", "Tue, 30 Mar 2027 14:50:03 GMT"} {
		require.Equal(t, want, s.lookUp(payment).header.Get("Retry-After"))
	}

	s.configure(func(s *tosssim.Settings) { s.RateLimit = 2 })
	for _, want := range []int{200, 200, 429} {
		require.Equal(t, want, s.lookUp(payment).status)
	}
	s.Advance(time.Second / 2)
	require.Equal(t, 200, s.lookUp(payment).status)
	require.Equal(t, 1, s.Totals().Throttled)
}
