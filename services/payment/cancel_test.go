package payment_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
)

func cancelFault(fault tosssim.Fault) tosssim.Fault {
	fault.Operation, fault.Times = tosssim.OpCancel, 1
	return fault
}

func (s *shop) ignoreRefundableAmount() {
	s.configure(func(settings *tosssim.Settings) { settings.IgnoreRefundableAmount = true })
}

func TestRefundNamesItsAmountsAndItself(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidCard().refund(3000)
		r.request.Reason = strings.Repeat("가", 300)
		step := r.cancel()
		require.Equal(t, succeeded, r.intentIn(step).GetState())
		require.Contains(t, r.intentIn(step).GetReply(), `"balanceAmount":7000`)
		require.Equal(t, r.request.GetIntentId(), r.in(step).GetPayment().GetCancels()[0].GetIntentId())

		sent := s.toss.Requests(r.orderID, tosssim.OpCancel)[0]
		var body map[string]any
		require.NoError(t, json.Unmarshal([]byte(sent.Body), &body))
		require.Equal(t, "cancel:"+r.request.GetIntentId()+":1", sent.IdempotencyKey)
		require.Subset(t, body, map[string]any{"cancelAmount": 3000.0, "taxFreeAmount": 0.0, "refundableAmount": 10000.0})
		require.True(t, strings.HasSuffix(r.books().Payments[0].Cancels[0].Reason, "["+r.request.GetIntentId()+"]"))

		r.cancel()
		r.request.Round++
		require.EqualValues(t, 2, r.intentIn(r.cancel()).GetRound())
		require.Equal(t, tosssim.Calls{Confirm: 1, Cancel: 1}, r.books().Calls)
		require.Equal(t, succeeded, r.refund(3000).cancelFor(0).GetState(), "a second, intended refund")
		require.EqualValues(t, 4000, r.books().Balance)
	})
}

func TestAnUnknownRefundMovesMoneyOnce(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.ignoreRefundableAmount()
		for name, fault := range map[string]tosssim.Fault{
			"lost after":       {Reply: tosssim.ReplyLost, AfterCharge: true},
			"lost before":      {Reply: tosssim.ReplyLost},
			"cut off":          {Reply: tosssim.ReplyCutOff, AfterCharge: true},
			"502 before":       {Reply: tosssim.ReplyBadGateway},
			"500 after":        {Code: "FAILED_REFUND_PROCESS", AfterCharge: true},
			"429":              {Reply: tosssim.ReplyThrottled},
			"429 after":        {Reply: tosssim.ReplyThrottled, AfterCharge: true},
			"too repetitive":   {Code: "FORBIDDEN_CONSECUTIVE_REQUEST"},
			"bank closed":      {Code: "NOT_AVAILABLE_BANK"},
			"already canceled": {Code: "ALREADY_CANCELED_PAYMENT", AfterCharge: true},
			"slow":             {Delay: 20 * time.Second, HangUp: true},
			"slow on the way":  {Delay: 20 * time.Second, HangUp: true, InTransit: true},
		} {
			r := s.paidCard().refund(3000)
			r.fault(cancelFault(fault))
			require.Equal(t, succeeded, r.cancelFor(2*time.Minute).GetState(), name)
			s.toss.Advance(time.Minute)
			s.toss.Advance(-time.Minute)
			require.EqualValues(t, 7000, r.books().Balance, name)
		}

		r := s.paidCard().refund(3000)
		s.crash(func() { r.cancel() })
		s.replica = s.start()
		require.Equal(t, succeeded, r.cancelFor(15*time.Second).GetState())
		require.Equal(t, tosssim.Calls{Confirm: 1, Cancel: 1, Lookup: 1}, r.books().Calls, "it looks before it resends")
	})
}

func TestTimeNeverFailsARefundAndOnlyAPersonChangesItsKey(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidCard().refund(3000)
		r.fault(cancelFault(tosssim.Fault{Code: "FAILED_REFUND_PROCESS"})) // Replayed from now on.
		require.False(t, r.cancelFor(14*time.Minute).GetStalled())
		require.True(t, r.cancelFor(time.Minute).GetStalled())
		intent := r.cancelFor(2 * time.Hour)
		require.Equal(t, unfinished, intent.GetState())
		require.Contains(t, intent.GetReply(), "FAILED_REFUND_PROCESS")
		require.NotContains(t, r.keyNumbers(tosssim.OpCancel), "2")
		require.Less(t, r.books().Calls.Cancel, 80)

		// Toss forgets a key after 15 days.
		s.pass(15 * 24 * time.Hour)
		before := r.books().Calls
		require.Equal(t, unfinished, r.cancelFor(time.Hour).GetState())
		require.Equal(t, before.Cancel, r.books().Calls.Cancel)

		before = r.books().Calls
		r.request.Round++
		intent = r.cancelFor(0)
		require.Equal(t, succeeded, intent.GetState())
		require.False(t, intent.GetStalled())
		require.Equal(t, before.Lookup+1, r.books().Calls.Lookup)
		require.True(t, strings.HasSuffix(r.keyNumbers(tosssim.OpCancel), "1 2"))
		require.EqualValues(t, 7000, r.books().Balance)
	})
}

func TestAPersonsRetryWaitsForARequestThatIsStillOut(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.ignoreRefundableAmount()
		r := s.paidCard().refund(3000)
		held := r.fault(cancelFault(tosssim.Fault{Hold: true, HangUp: true}))
		r.cancel()
		r.request.Round++
		require.Equal(t, unfinished, r.cancelFor(time.Minute).GetState())
		s.toss.Release(held)
		require.Equal(t, succeeded, r.cancelFor(time.Minute).GetState())
		require.EqualValues(t, 7000, r.books().Balance)
	})
}

func TestARefusedRefund(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidCard().refund(3000)
		r.fault(cancelFault(tosssim.Fault{Code: "REFUND_REJECTED"}))
		require.Equal(t, "REFUND_REJECTED", r.cancelFor(0).GetRefusal().GetCode())
		require.Equal(t, failed, r.cancelFor(0).GetState())
		require.Equal(t, tosssim.Calls{Confirm: 1, Cancel: 1}, r.books().Calls)

		r.request.Round++
		require.Equal(t, succeeded, r.cancelFor(0).GetState())
		r.request.Round-- // A late call from the round before.
		require.EqualValues(t, 2, r.cancelFor(0).GetRound())
		require.Equal(t, "1 2", r.keyNumbers(tosssim.OpCancel))

		// The refusal of a resend says nothing about the first request.
		r = s.paidCard().refund(3000)
		held := r.fault(cancelFault(tosssim.Fault{Hold: true, HangUp: true, InTransit: true}))
		r.fault(tosssim.Fault{Operation: tosssim.OpCancel, Code: "REFUND_REJECTED", NotReplayed: true})
		require.Equal(t, unfinished, r.cancelFor(time.Minute).GetState())
		s.toss.Release(held)
		require.Equal(t, succeeded, r.cancelFor(time.Minute).GetState())

		require.Equal(t, "PAYMENT_NOT_APPROVED", s.card().refund(3000).cancelFor(0).GetRefusal().GetCode())
		require.Equal(t, "EXCEEDS_BALANCE", r.refund(8000).cancelFor(0).GetRefusal().GetCode())
	})
}

func TestOneRefundIsInFlight(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		first := s.paidCard().refund(3000)
		held := first.fault(cancelFault(tosssim.Fault{Hold: true, HangUp: true}))
		first.cancel()
		second := first.refund(3000)
		require.Equal(t, unfinished, second.cancelFor(time.Minute).GetState())
		require.Equal(t, 1, first.books().Calls.Cancel)

		s.toss.Release(held)
		require.Equal(t, succeeded, second.cancelFor(time.Minute).GetState())
		require.Equal(t, succeeded, first.cancelFor(0).GetState())
		require.EqualValues(t, 4000, first.books().Balance)
	})
}

func TestAnOutsideCancelUnderAPendingRefund(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for name, c := range map[string]struct {
			fault   *tosssim.Fault
			outside int64
			state   paymentv1.IntentState
			balance int64
		}{
			"before the first send": {nil, 3000, succeeded, 4000},
			"leaving too little":    {nil, 8000, failed, 2000},
			"leaving nothing":       {nil, price, failed, 0},
			"ours never arrived":    {&tosssim.Fault{Reply: tosssim.ReplyLost}, 3000, succeeded, 4000},
			"ours went through":     {&tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}, 3000, succeeded, 4000},
			"ours no longer can":    {&tosssim.Fault{Reply: tosssim.ReplyLost}, 8000, failed, 2000},
		} {
			r := s.paidCard().refund(3000)
			if c.fault != nil {
				r.fault(cancelFault(*c.fault))
				r.cancel()
			}
			r.refundInDashboard(c.outside)
			require.Equal(t, c.state, r.cancelFor(time.Minute).GetState(), name)
			require.Equal(t, c.balance, r.books().Balance, name)
			require.Len(t, r.mark().GetAttempts()[0].GetPayment().GetCancels(), r.books().Refunds, name)
		}

		// It took all that was taxable.
		r := s.authenticate(tosssim.Checkout{TaxFreeAmount: 4000}).mustApprove().refund(3000)
		r.refundInDashboard(6000)
		require.Equal(t, succeeded, r.cancelFor(time.Minute).GetState())
		require.EqualValues(t, 4000, r.in(r.refresh()).GetPayment().GetTaxFreeAmount())
	})
}

func TestACopiedReasonIsSomebodyElsesCancel(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidCard().refund(3000)
		r.cancel()
		_, err := s.toss.Refund(tosssim.DashboardRefund{PaymentKey: r.key, Amount: 3000, Reason: r.books().Payments[0].Cancels[0].Reason})
		require.NoError(t, err)
		cancels := r.in(r.refresh()).GetPayment().GetCancels()
		require.Equal(t, "반품", cancels[0].GetReason())
		require.Empty(t, cancels[1].GetIntentId())
	})
}

func TestAReplayedRefundIsNotTakenForTheCurrentState(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidCard().refund(3000)
		held := r.fault(cancelFault(tosssim.Fault{Hold: true, HangUp: true, InTransit: true}))
		r.cancel()
		s.beforeCall(http.MethodPost, func() {
			s.toss.Release(held)
			r.refundInDashboard(1000)
		})
		require.Len(t, r.in(r.cancel()).GetPayment().GetCancels(), 2)
	})
}

func TestAForeignWalletCompletesItsRefundLater(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidCard().refund(3000)
		s.rewrite(`"cancelStatus":"DONE"`, `"cancelStatus":"IN_PROGRESS"`)
		require.Equal(t, unfinished, r.cancelFor(time.Minute).GetState())
		require.Empty(t, r.in(r.refresh()).GetPayment().GetCancels())
		require.Equal(t, 1, r.books().Calls.Cancel)

		event := &paymentv1.VerifyEventRequest{EventType: "CANCEL_STATUS_CHANGED", TransactionKey: r.books().Payments[0].LastTransactionKey, Status: "DONE"}
		verdict, err := s.VerifyEvent(t.Context(), event)
		require.NoError(t, err)
		require.Equal(t, unvouched, verdict.GetVerdict())
		require.Equal(t, r.orderID, verdict.GetOrderId())

		s.intercept(nil)
		require.Equal(t, succeeded, r.intentIn(r.refresh()).GetState())
		require.Equal(t, nothingNew, s.verify(event))

		r = s.paidCard().refund(3000)
		s.rewrite(`"cancelStatus":"DONE"`, `"cancelStatus":"ABORTED"`)
		require.Equal(t, "CANCEL_ABORTED", r.cancelFor(time.Minute).GetRefusal().GetCode())
	})
}
