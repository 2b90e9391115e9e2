package payment_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

func TestChangesAreMarkedUntilTheirVersionIsAcknowledged(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.account().mustApprove()
		step := v.refresh()
		require.Equal(t, s.now().UTC(), step.GetLookupTime().AsTime())
		require.EqualValues(t, 2, step.GetSnapshot().GetVersion(), "no news, no write")
		require.Nil(t, v.mark())

		v.atToss(s.toss.Deposit)
		deposited := v.refresh().GetSnapshot().GetVersion()
		require.Equal(t, deposited, v.mark().GetVersion())
		v.atToss(s.toss.ReverseDeposit)
		reversed := v.refresh()
		require.Nil(t, v.in(reversed).GetPayment().GetApproveTime())

		v.acknowledge(deposited)
		require.Equal(t, awaitingDeposit, v.mark().GetAttempts()[0].GetPayment().GetState())
		v.acknowledge(reversed.GetSnapshot().GetVersion())
		require.Nil(t, v.mark())

		v.fault(tosssim.Fault{Operation: tosssim.OpLookup, Reply: tosssim.ReplyBadGateway})
		require.Nil(t, v.refresh().GetLookupTime())
	})
}

func TestALaggingLookupTakesNothingBack(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.paidCard()
		v.refund(3000).cancel()
		for _, lag := range [][]string{{`"PARTIAL_CANCELED"`, `"ABORTED"`}, {`"PARTIAL_CANCELED"`, `"DONE"`, `"cancels"`, `"other"`}} {
			s.rewrite(lag...)
			step := v.refresh()
			require.Len(t, v.in(step).GetPayment().GetCancels(), 1)
			require.Nil(t, step.GetLookupTime())
		}
	})
}

func TestClosingAnAccountIsNotARefund(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		requireClosed := func(v *sale, cancels int) {
			t.Helper()
			details := v.in(v.refresh()).GetPayment()
			require.Equal(t, closed, details.GetState())
			require.Len(t, details.GetCancels(), cancels)
		}
		r := s.account().mustApprove().closing()
		r.fault(cancelFault(tosssim.Fault{Reply: tosssim.ReplyLost, AfterCharge: true}))
		require.Equal(t, succeeded, r.cancelFor(time.Minute).GetState())
		requireClosed(r.sale, 0)

		v := s.paidAccount()
		v.atToss(s.toss.ReverseDeposit)
		v.refundInDashboard(price)
		requireClosed(v, 0)

		v = s.paidAccount()
		require.Equal(t, succeeded, v.refund(3000).cancelFor(0).GetState())
		v.atToss(s.toss.ReverseDeposit)
		require.Equal(t, succeeded, v.closing().cancelFor(0).GetState())
		requireClosed(v, 1)

		// Toss may leave the approval time of a reversed deposit in place.
		v = s.account().mustApprove()
		s.rewrite(`"approvedAt":null`, `"approvedAt":"2027-03-04T10:00:00+09:00"`)
		require.Equal(t, succeeded, v.closing().cancelFor(0).GetState())
		requireClosed(v, 0)
		s.intercept(nil)

		// A deposit and its refund that we saw neither of are not a closing.
		v = s.account().mustApprove()
		v.atToss(s.toss.Deposit)
		v.refundInDashboard(price)
		require.Equal(t, paid, v.in(v.refresh()).GetPayment().GetState())
	})
}

func TestADepositBeatsTheClosing(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for _, atLastMoment := range []bool{false, true} {
			r := s.account().mustApprove().closing()
			if deposit := func() { r.atToss(s.toss.Deposit) }; atLastMoment {
				s.beforeCall(http.MethodPost, deposit)
			} else {
				deposit()
			}
			step := r.cancel()
			require.Equal(t, "DEPOSIT_ARRIVED", r.intentIn(step).GetRefusal().GetCode())
			require.Equal(t, paid, r.in(step).GetPayment().GetState())
			require.EqualValues(t, price, r.books().Balance)
		}
	})
}

func TestARefundOfAReversedDepositIsNeverSent(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidAccount().refund(price)
		r.atToss(s.toss.ReverseDeposit)
		require.Equal(t, "NO_DEPOSIT", r.cancelFor(0).GetRefusal().GetCode())
		require.Zero(t, r.books().Calls.Cancel)

		r = s.paidAccount().refund(3000)
		r.fault(cancelFault(tosssim.Fault{Reply: tosssim.ReplyLost}))
		r.cancel()
		r.atToss(s.toss.ReverseDeposit)
		require.True(t, r.cancelFor(20*time.Minute).GetStalled(), "the first request may yet land")
		r.request.Round++
		require.Equal(t, "NO_DEPOSIT", r.cancelFor(0).GetRefusal().GetCode())
		require.Equal(t, 1, r.books().Calls.Cancel)
	})
}

func TestRefundAccounts(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.paidAccount()
		s.pass(time.Hour) // Toss no longer shows the account.
		r := v.refund(3000)
		account := r.in(r.cancel()).GetPayment().GetVirtualAccount()
		require.Equal(t, &buyersAccount, r.books().Payments[0].Cancels[0].RefundAccount)
		require.Equal(t, "*********8999", account.GetSavedRefundAccount().GetAccountNumber())
		require.Equal(t, paymentv1.BankRefundState_BANK_REFUND_STATE_PENDING, account.GetRefundState())

		v.acknowledge(v.mark().GetVersion())
		v.atToss(s.toss.BounceRefund)
		v.refresh()
		require.Equal(t, paymentv1.BankRefundState_BANK_REFUND_STATE_BOUNCED, v.mark().GetAttempts()[0].GetPayment().GetVirtualAccount().GetRefundState())

		v = s.authenticate(tosssim.Checkout{Method: tosssim.MethodVirtualAccount}).mustApprove()
		v.atToss(s.toss.Deposit)
		r = v.refund(3000)
		require.Equal(t, paymentv1.RefusalKind_REFUSAL_KIND_ACCOUNT_NEEDED, r.cancelFor(0).GetRefusal().GetKind())
		require.Zero(t, r.books().Calls.Cancel)

		r.request.Round, r.request.RefundAccount = 2, &paymentv1.BankAccount{BankCode: "00", AccountNumber: "3333010000001", HolderName: "이수취"}
		require.Equal(t, paymentv1.RefusalKind_REFUSAL_KIND_ACCOUNT_NEEDED, r.cancelFor(0).GetRefusal().GetKind())
		require.NotContains(t, v.stored(), "3333010000001")
		r.request.Round, r.request.RefundAccount.BankCode = 3, "90"
		require.Equal(t, succeeded, r.cancelFor(0).GetState())
	})
}

func (v *sale) stored() (body string) {
	require.NoError(v.t, v.db.QueryRowContext(v.t.Context(), "SELECT body FROM records WHERE order_id = $1", v.orderID).Scan(&body))
	return body
}

func TestSecretsAreSealedAndMoveToANewKey(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.paidAccount()
		secret := v.books().Payments[0].Secret
		for _, private := range []string{secret, buyersAccount.AccountNumber, buyersAccount.HolderName} {
			require.NotContains(t, v.stored(), private)
		}
		withKeys := func(current byte, old ...byte) {
			s.replica = s.start(func(_ *payment.Config, deps *payment.Deps) { deps.Keyring = keyring(t, current, old...) })
		}

		withKeys(2)
		r := v.refund(3000)
		_, err := s.Cancel(t.Context(), r.request)
		require.Error(t, err, "without the key, the refund waits")
		require.Zero(t, v.books().Calls.Cancel)

		withKeys(2, 1)
		done, err := s.service.RunOnce(t.Context())
		require.NoError(t, err)
		require.Equal(t, 1, done)

		withKeys(2)
		require.Equal(t, succeeded, r.cancelFor(0).GetState())
		require.Equal(t, vouched, v.depositNotice("WAITING_FOR_DEPOSIT", secret))
	})
}

// Order expires an account, and webhook clears its inbox, only on a refresh that has a lookup time.
func TestARefusedKeyThatCannotBeLookedUpHoldsNothingUp(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		const code = "NOT_SUPPORTED_MONTHLY_INSTALLMENT_PLAN_BELOW_AMOUNT"
		refused := s.card()
		refused.fault(tosssim.Fault{Operation: tosssim.OpConfirm, Code: "REJECT_CARD_PAYMENT", Times: 1})
		require.Equal(t, declined, refused.in(refused.confirm()).GetState())
		v := s.authenticate(tosssim.Checkout{OrderID: refused.orderID, Method: tosssim.MethodVirtualAccount}).mustApprove()

		// The refused key is looked up first.
		v.fault(tosssim.Fault{Operation: tosssim.OpLookup, Code: code, Times: 1})
		require.NotNil(t, v.refresh().GetLookupTime())

		v.fault(tosssim.Fault{Operation: tosssim.OpLookup, Reply: tosssim.ReplyBadGateway, Times: 1})
		require.Nil(t, v.refresh().GetLookupTime(), "an outage passes, and may hide a late approval")
		v.fault(tosssim.Fault{Operation: tosssim.OpLookup, Code: code})
		require.Nil(t, v.refresh().GetLookupTime(), "the account itself needs an answer")
	})
}

func TestARefundOfAReversedDepositEndsWhenTheAccountLapses(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		r := s.paidAccount().refund(3000)
		r.fault(cancelFault(tosssim.Fault{Reply: tosssim.ReplyLost}))
		r.cancel()
		due := r.atToss(s.toss.ReverseDeposit).VirtualAccount.DueDate

		s.pass(due.Sub(s.now()))
		require.True(t, r.cancelFor(0).GetStalled(), "a deposit may still come, and the first request land after it")
		s.pass(time.Hour)
		require.Equal(t, "NO_DEPOSIT", r.cancelFor(0).GetRefusal().GetCode())
		require.Equal(t, 1, r.books().Calls.Cancel)
	})
}
