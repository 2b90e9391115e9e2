package payment_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

func TestAFrozenStepCannotUndoNewerWrites(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		// Its reply says "waiting", and the deposit has been booked since.
		v := s.account()
		var secret string
		s.beforeReply(http.MethodPost, func() {
			secret = v.atToss(s.toss.Deposit).Secret
			v.refresh()
		})
		require.Equal(t, paid, v.in(v.confirm()).GetPayment().GetState())
		require.Equal(t, wrongSecret, v.depositNotice("DONE", secret+"x"), "the secret was saved all the same")

		// Its lookup says "paid", and the reversal has been booked since.
		v = s.paidAccount()
		s.beforeReply(http.MethodGet, func() {
			v.atToss(s.toss.ReverseDeposit)
			v.refresh()
		})
		s.pass(time.Second)
		v.atToss(s.toss.ReverseDeposit)
		v.atToss(s.toss.Deposit)
		require.Equal(t, awaitingDeposit, v.in(v.refresh()).GetPayment().GetState())

		// Its refusal comes after somebody else has resent, and been approved.
		v = s.card()
		v.fault(confirmFault(tosssim.Fault{Code: "REJECT_CARD_PAYMENT", NotReplayed: true}))
		v.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}))
		s.beforeReply(http.MethodPost, func() {
			s.pass(5 * time.Second)
			v.confirm()
		})
		require.Equal(t, approved, v.in(v.confirm()).GetState())

		// Its approval comes after lookups that found nothing have made us give up.
		v = s.card()
		s.beforeReply(http.MethodPost, func() {
			v.fault(tosssim.Fault{Code: "NOT_FOUND_PAYMENT", NotReplayed: true})
			require.Equal(t, declined, v.confirmFor(time.Hour).GetState())
		})
		require.Equal(t, approved, v.in(v.confirm()).GetState())
		require.NotNil(t, v.mark())
	})
}

func TestALateErrorDoesNotSpendAKeyThatIsStillOut(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.card()
		v.fault(confirmFault(tosssim.Fault{Code: "PROVIDER_ERROR", NotReplayed: true}))
		v.fault(confirmFault(tosssim.Fault{Reply: tosssim.ReplyLost}))
		s.beforeReply(http.MethodPost, func() {
			s.pass(5 * time.Second)
			v.confirm()
		})
		require.Equal(t, approved, v.confirmFor(time.Minute).GetState())
		require.Equal(t, "1 1 1", v.keyNumbers(tosssim.OpConfirm))
	})
}

func TestALateReplyToARefund(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		// It says "paid", and the reversal has been booked since.
		r := s.paidAccount().refund(3000)
		s.beforeReply(http.MethodPost, func() {
			r.atToss(s.toss.ReverseDeposit)
			r.refresh()
		})
		require.Equal(t, awaitingDeposit, r.in(r.cancel()).GetPayment().GetState())

		// It refuses the round before.
		r = s.paidCard().refund(3000)
		r.fault(cancelFault(tosssim.Fault{Code: "REFUND_REJECTED"}))
		s.beforeReply(http.MethodPost, func() {
			r.request.Round++
			r.cancel()
		})
		require.Equal(t, succeeded, r.cancelFor(5*time.Minute).GetState())
	})
}

func TestARequestIsNotMadeLongAfterItWasCounted(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v, awake := s.card(), s.replica
		s.replica = s.start(func(_ *payment.Config, deps *payment.Deps) {
			deps.Now = func() time.Time {
				s.pass(30 * time.Second)
				return s.now()
			}
		})
		require.Equal(t, pending, v.in(v.confirm()).GetState())
		require.Zero(t, v.books().Calls.API())
		s.replica = awake
		v.mustApprove()
	})
}
