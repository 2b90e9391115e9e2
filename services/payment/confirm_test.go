package payment_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

var errRefused = &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}

func confirmFault(fault tosssim.Fault) tosssim.Fault {
	fault.Operation, fault.Times = tosssim.OpConfirm, 1
	return fault
}

func TestConfirmChargesOnceInTwoWrites(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.authenticate(tosssim.Checkout{TaxFreeAmount: 1000})
		for range 3 {
			step := v.confirm()
			require.EqualValues(t, 2, step.GetSnapshot().GetVersion())
			require.Nil(t, step.GetRetryAfter())
			details := v.in(step).GetPayment()
			require.Equal(t, paid, details.GetState())
			require.Equal(t, paymentv1.Method_METHOD_CARD, details.GetMethod())
			require.EqualValues(t, 1000, details.GetTaxFreeAmount())
			require.Equal(t, v.books().Payments[0].LastTransactionKey, details.GetTransactionKey())
		}
		require.Equal(t, tosssim.Calls{Confirm: 1}, v.books().Calls)
		require.Equal(t, "confirm:"+v.orderID+":"+v.key+":1", s.toss.Requests(v.orderID, tosssim.OpConfirm)[0].IdempotencyKey)
		require.Nil(t, v.mark())
	})
}

func TestAnUnknownOutcomeEndsApprovedAndChargedOnce(t *testing.T) {
	faults := map[string]tosssim.Fault{
		"lost":              {Reply: tosssim.ReplyLost},
		"cut off":           {Reply: tosssim.ReplyCutOff},
		"HTML 502":          {Reply: tosssim.ReplyBadGateway},
		"429":               {Reply: tosssim.ReplyThrottled},
		"500":               {Code: "FAILED_INTERNAL_SYSTEM_PROCESSING"},
		"provider error":    {Code: "PROVIDER_ERROR"},
		"already processed": {Code: "ALREADY_PROCESSED_PAYMENT"},
		"never seen":        {Code: "A_NEW_CODE", Status: 400},
		"decline on a 500":  {Code: "REJECT_CARD_PAYMENT", Status: 500},
		"409":               {Code: "IDEMPOTENT_REQUEST_PROCESSING", NotReplayed: true},
		"late":              {Delay: 5 * time.Second, HangUp: true},
	}
	eachShop(t, func(t *testing.T, s *shop) {
		for _, hide := range []bool{false, true} {
			s.configure(func(settings *tosssim.Settings) { settings.HideUnapproved = hide })
			for name, fault := range faults {
				for _, fault.AfterCharge = range []bool{false, true} {
					v := s.card()
					v.fault(confirmFault(fault))
					require.Equal(t, approved, v.confirmFor(time.Minute).GetState(), "%s, charged %t", name, fault.AfterCharge)
					require.Equal(t, 1, v.books().Charges, name)
					require.Nil(t, v.mark(), "order is waiting for this change")
				}
			}
		}
	})
}

func TestKeys(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for name, c := range map[string]struct {
			fault tosssim.Fault
			keys  string
			looks int
		}{
			"no reply is resent under the same key":        {tosssim.Fault{Reply: tosssim.ReplyLost}, "1 1", 1},
			"and so is a 409":                              {tosssim.Fault{Code: "IDEMPOTENT_REQUEST_PROCESSING", NotReplayed: true}, "1 1", 1},
			"an unknown error is looked up, then moves on": {tosssim.Fault{Code: "PROVIDER_ERROR"}, "1 2", 1},
			"a 429 to a sole send moves on at once":        {tosssim.Fault{Reply: tosssim.ReplyThrottled}, "1 2", 0},
		} {
			v := s.card()
			v.fault(confirmFault(c.fault))
			require.Equal(t, pending, v.in(v.confirm()).GetState(), name)
			require.Equal(t, 1, v.books().Calls.Confirm, "a step sends once")
			require.Equal(t, approved, v.confirmFor(time.Minute).GetState(), name)
			require.Equal(t, c.keys, v.keyNumbers(tosssim.OpConfirm), name)
			require.Equal(t, c.looks, v.books().Calls.Lookup, name)
		}

		stuck := s.card()
		stuck.fault(confirmFault(tosssim.Fault{Code: "IDEMPOTENT_REQUEST_PROCESSING"}))
		require.Equal(t, pending, stuck.confirmFor(time.Minute).GetState())
		require.Equal(t, approved, stuck.confirmFor(2*time.Minute).GetState())
	})
}

func TestRefusalOfASoleSendIsFinal(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
		v.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyThrottled})) // It did nothing, so it does not count.
		refusal := v.confirmFor(time.Minute).GetRefusal()
		require.Equal(t, paymentv1.RefusalKind_REFUSAL_KIND_DECLINED, refusal.GetKind())
		require.Equal(t, "REJECT_CARD_PAYMENT", refusal.GetCode())

		require.Equal(t, declined, v.in(v.confirm()).GetState())
		require.Equal(t, tosssim.Calls{Confirm: 2}, v.books().Calls)
		v.anotherCard().mustApprove()
	})
}

func TestRefusalAfterAnEarlierSendIsNotFinal(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for _, code := range []string{"REJECT_CARD_PAYMENT", "NOT_FOUND_PAYMENT_SESSION", "UNAUTHORIZED_KEY"} {
			v := s.card()
			v.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}))
			v.fault(confirmFault(tosssim.Fault{Code: code, NotReplayed: true}))
			require.Equal(t, approved, v.confirmFor(time.Minute).GetState(), code)
		}
	})
}

// crash runs a step that dies when Toss has acted on its request.
func (s *shop) crash(step func()) {
	s.beforeReply(http.MethodPost, func() { panic("killed") })
	require.PanicsWithValue(s.t, "killed", step)
}

func TestASendIsCountedBeforeItIsMade(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.card()
		s.crash(func() { v.confirm() })
		v.fault(confirmFault(tosssim.Fault{Code: "REJECT_CARD_PAYMENT", NotReplayed: true}))
		require.Equal(t, approved, v.confirmFor(15*time.Second).GetState())
		require.Equal(t, 1, v.books().Charges)
	})
}

func TestABadKeyNeverDeclinesAnUnknownAttempt(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v, good := s.card(), s.replica
		v.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}))
		v.confirm()

		s.replica = s.start(func(config *payment.Config, _ *payment.Deps) { config.TossSecretKey = "test_sk_wrong" })
		require.Equal(t, pending, v.confirmFor(30*time.Minute).GetState())
		require.Equal(t, paymentv1.RefusalKind_REFUSAL_KIND_MISCONFIGURED, s.card().confirmFor(0).GetRefusal().GetKind())
		keys, err := s.CheckKeys(t.Context(), &paymentv1.CheckKeysRequest{})
		require.NoError(t, err)
		require.False(t, keys.GetAccepted())
		require.Contains(t, keys.GetDetail(), "UNAUTHORIZED_KEY")

		s.replica = good
		require.Equal(t, approved, v.confirmFor(0).GetState())
		keys, err = s.CheckKeys(t.Context(), &paymentv1.CheckKeysRequest{})
		require.NoError(t, err)
		require.True(t, keys.GetAccepted())
	})
}

func TestAnUnknownAttemptIsDeclinedOnlyByALookup(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.card()
		outage := v.fault(tosssim.Outage())
		require.Equal(t, pending, v.confirmFor(time.Hour).GetState())
		s.toss.Clear(outage)
		require.Equal(t, "EXPIRED_PAYMENT", v.confirmFor(0).GetRefusal().GetCode())

		// A lookup that finds nothing decides nothing until well after the window.
		s.configure(func(settings *tosssim.Settings) { settings.HideUnapproved = true })
		v = s.card()
		v.fault(tosssim.Fault{Operation: tosssim.OpConfirm, Reply: tosssim.ReplyLost})
		require.Equal(t, pending, v.confirmFor(14*time.Minute).GetState())
		require.Equal(t, "PAYMENT_NOT_APPROVED", v.confirmFor(2*time.Minute).GetRefusal().GetCode())
	})
}

func TestResendsSlowDownAndStop(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for _, code := range []string{"IDEMPOTENT_REQUEST_PROCESSING", "PROVIDER_ERROR"} {
			v := s.card()
			v.fault(tosssim.Fault{Operation: tosssim.OpConfirm, Code: code})
			for range 50 { // A caller that does not wait gets no more sends for it.
				v.confirm()
			}
			require.Equal(t, 5, v.books().Calls.Confirm)
			require.Equal(t, declined, v.confirmFor(20*time.Minute).GetState())
			require.Less(t, v.books().Calls.Confirm, 40)
		}
	})
}

func TestAnAttemptThatWasNeverSentIsDeclinedAtTheDeadline(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.intercept(func(*http.Request) (*http.Response, error) { return nil, errRefused })
		v := s.card()
		require.Equal(t, pending, v.confirmFor(14*time.Minute).GetState())
		require.Equal(t, paymentv1.RefusalKind_REFUSAL_KIND_UNAVAILABLE, v.confirmFor(time.Minute).GetRefusal().GetKind())
	})
}

func TestAReplayIsNotTakenForTheCurrentState(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.account()
		v.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}))
		v.confirm()
		secret := v.atToss(s.toss.Deposit).Secret

		require.Equal(t, paid, v.confirmFor(time.Minute).GetPayment().GetState())
		v.atToss(s.toss.ReverseDeposit)
		require.Equal(t, vouched, v.depositNotice("WAITING_FOR_DEPOSIT", secret), "only the replay carried the secret")
	})
}

func TestOnlyOurOwnPaymentIsAccepted(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		theirs := s.paidCard()
		forged := &sale{shop: s, orderID: s.card().orderID, key: theirs.key}
		s.intercept(func(*http.Request) (*http.Response, error) {
			s.intercept(nil)
			return nil, io.ErrUnexpectedEOF
		})
		require.Equal(t, "PAYMENT_MISMATCH", forged.confirmFor(time.Minute).GetRefusal().GetCode())

		for _, change := range [][2]string{{`"totalAmount":10000`, `"totalAmount":100`}, {`"orderId":"ord_`, `"orderId":"x`}, {`"paymentKey":"`, `"paymentKey":"x`}, {`"KRW"`, `"USD"`}} {
			s.rewrite(change[0], change[1])
			require.Equal(t, "PAYMENT_MISMATCH", s.card().confirmFor(time.Minute).GetRefusal().GetCode(), change[1])
		}
	})
}

// rewrite edits every reply from Toss, given pairs of old and new text.
func (s *shop) rewrite(pairs ...string) {
	s.intercept(func(request *http.Request) (*http.Response, error) {
		response, err := s.toss.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(strings.NewReader(strings.NewReplacer(pairs...).Replace(string(body))))
		return response, err
	})
}

func TestASecondKeyIsNotSentBesideTheFirst(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.configure(func(settings *tosssim.Settings) { settings.AllowSecondApproval = true })
		first := s.card()
		first.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}))
		first.confirm()
		require.Equal(t, "ANOTHER_ATTEMPT", first.anotherCard().confirmFor(0).GetRefusal().GetCode())
		require.Equal(t, approved, first.confirmFor(time.Minute).GetState())
		require.Equal(t, "ANOTHER_ATTEMPT", first.anotherCard().confirmFor(0).GetRefusal().GetCode())
		require.Equal(t, 1, first.books().Charges)
	})
}

func TestALateApprovalOverridesADecline(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		lateOne := func() *sale {
			v := s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_COMPANY"})
			require.Equal(t, declined, v.confirmFor(0).GetState())
			v.atToss(s.toss.Approve)
			return v
		}
		v := lateOne()
		require.Equal(t, approved, v.in(v.refresh()).GetState())
		require.NotNil(t, v.mark())

		// Toss's refusal of the next key gives it away too.
		v = lateOne()
		next := v.anotherCard()
		step := next.confirm()
		require.Equal(t, approved, v.in(step).GetState())
		require.Equal(t, "DUPLICATED_ORDER_ID", next.in(step).GetRefusal().GetCode())
		require.NotNil(t, v.mark())
		require.Equal(t, 1, v.books().Charges)
	})
}

func TestACallOutlivesItsCaller(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.card()
		ctx, hangUp := context.WithCancel(t.Context())
		s.beforeCall(http.MethodPost, hangUp)
		_, _ = s.Confirm(ctx, v.confirmRequest())
		require.Equal(t, approved, v.confirmFor(0).GetState())
		require.Equal(t, tosssim.Calls{Confirm: 1}, v.books().Calls)
	})
}

func TestAbandonedAttemptsAreSettledAndMarked(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		charged, unsent := s.card(), s.card()
		s.crash(func() { charged.confirm() })
		s.intercept(func(*http.Request) (*http.Response, error) { return nil, errRefused })
		unsent.confirm()
		s.intercept(nil)

		s.pass(21 * time.Minute)
		done, err := s.service.RunOnce(t.Context())
		require.NoError(t, err)
		require.Equal(t, 2, done)
		require.Equal(t, approved, charged.mark().GetAttempts()[0].GetState())
		require.Equal(t, declined, unsent.mark().GetAttempts()[0].GetState())
	})
}

func TestBadRequests(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.card()
		_, err := s.Confirm(t.Context(), &paymentv1.ConfirmRequest{OrderId: v.orderID, PaymentKey: v.key})
		require.Equal(t, problem.InvalidArgument, problem.CodeOf(err))

		for _, v.key = range []string{"a\r\nX-Header: 1", "a\x00", strings.Repeat("k", 201)} {
			require.Equal(t, "INVALID_PAYMENT_KEY", v.confirmFor(0).GetRefusal().GetCode())
		}
		require.Zero(t, s.toss.Totals().Calls.API())
	})
}
