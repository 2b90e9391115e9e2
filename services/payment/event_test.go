package payment_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
)

const (
	foreign     = paymentv1.Verdict_VERDICT_FOREIGN
	nothingNew  = paymentv1.Verdict_VERDICT_NOTHING_NEW
	wrongSecret = paymentv1.Verdict_VERDICT_WRONG_SECRET
	vouched     = paymentv1.Verdict_VERDICT_VOUCHED
	unvouched   = paymentv1.Verdict_VERDICT_UNVOUCHED
)

func (s *shop) verify(event *paymentv1.VerifyEventRequest) paymentv1.Verdict {
	response, err := s.VerifyEvent(s.t.Context(), event)
	require.NoError(s.t, err)
	return response.GetVerdict()
}

func (v *sale) depositNotice(status, secret string) paymentv1.Verdict {
	return v.verify(&paymentv1.VerifyEventRequest{EventType: "DEPOSIT_CALLBACK", OrderId: v.orderID, Status: status, Secret: secret, SecretRequired: true})
}

func (v *sale) statusEvent(status string) paymentv1.Verdict {
	return v.verify(&paymentv1.VerifyEventRequest{
		EventType: "PAYMENT_STATUS_CHANGED", OrderId: v.orderID, PaymentKey: v.key, Status: status,
		TransactionKey: v.books().Payments[0].LastTransactionKey,
	})
}

func TestDepositNotices(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		first := s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
		first.confirm()
		v := s.authenticate(tosssim.Checkout{OrderID: first.orderID, Method: tosssim.MethodVirtualAccount}).mustApprove()
		secret := v.books().Payments[1].Secret
		require.Equal(t, wrongSecret, v.depositNotice("DONE", ""))
		require.Equal(t, wrongSecret, v.depositNotice("DONE", "ps_guess"))
		require.Equal(t, nothingNew, v.depositNotice("WAITING_FOR_DEPOSIT", secret))
		require.Equal(t, vouched, v.depositNotice("DONE", secret))
		require.Zero(t, v.books().Calls.Lookup)

		v.atToss(s.toss.Deposit)
		v.refresh()
		require.Equal(t, nothingNew, v.depositNotice("DONE", secret))
		require.Equal(t, vouched, v.depositNotice("WAITING_FOR_DEPOSIT", secret))

		// The only reply that carried the secret was an error.
		v = s.account()
		v.fault(confirmFault(tosssim.Fault{Code: "PROVIDER_ERROR", AfterCharge: true}))
		v.mustApprove()
		require.Equal(t, unvouched, v.depositNotice("DONE", "ps_anything"))
		require.Equal(t, wrongSecret, v.depositNotice("DONE", ""))
		require.Equal(t, foreign, s.account().depositNotice("DONE", "ps_anything"))
	})
}

func TestStatusEvents(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.paidCard()
		require.Equal(t, nothingNew, v.statusEvent("DONE"))
		require.Equal(t, nothingNew, v.statusEvent("ABORTED"))
		v.refund(3000).cancel()
		require.Equal(t, nothingNew, v.statusEvent("PARTIAL_CANCELED"))
		v.refundInDashboard(2000)
		require.Equal(t, unvouched, v.statusEvent("PARTIAL_CANCELED"))
		require.Equal(t, nothingNew, v.anotherCard().statusEvent("EXPIRED"), "a key that was never presented")

		v = s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
		v.confirm()
		require.Equal(t, nothingNew, v.statusEvent("ABORTED"))
		require.Equal(t, unvouched, v.statusEvent("DONE"))
		require.Equal(t, foreign, s.verify(&paymentv1.VerifyEventRequest{TransactionKey: "txrd_unknown"}))
		require.Equal(t, foreign, s.verify(&paymentv1.VerifyEventRequest{OrderId: "a\x00b"}))
	})
}

func TestHistoryIsBounded(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.paidCard()
		s.pass(time.Second)
		v.refund(3000).cancel()
		for i := range 50 {
			s.pass(time.Second)
			v.statusEvent("DONE")
			s.verify(&paymentv1.VerifyEventRequest{EventType: fmt.Sprint("FORGED_", i), OrderId: v.orderID, Status: fmt.Sprint(i)})
		}
		history, err := s.GetHistory(t.Context(), &paymentv1.GetHistoryRequest{OrderId: v.orderID})
		require.NoError(t, err)
		var lines []string
		for _, entry := range history.GetEntries() {
			lines = append(lines, entry.GetKind()+" "+entry.GetOutcome())
		}
		require.Equal(t, []string{"attempt APPROVED", "cancel SUCCEEDED", "webhook OTHER", "webhook DONE"}, lines)
		require.Equal(t, s.now().UTC(), s.status().GetLastWebhookTime().AsTime())
	})
}

func (s *shop) status() *paymentv1.GetStatusResponse {
	status, err := s.GetStatus(s.t.Context(), &paymentv1.GetStatusRequest{})
	require.NoError(s.t, err)
	return status
}
