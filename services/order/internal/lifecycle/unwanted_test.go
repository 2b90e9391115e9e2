package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	. "github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle" //nolint:revive // As in the fixture.
)

func declined(t *testing.T) *story {
	t.Helper()
	s := newStory(t).confirm("a").decline("a")
	s.apply()
	return s
}

func TestLateApprovalIsRefunded(t *testing.T) {
	s := declined(t)
	s.expect(Failed, s.approve("a").apply(), OrderFailed, UnwantedPaymentReceived, RefundRequested)
	require.Empty(t, s.held, "the decline has given everything back already")
	require.Equal(t, problem.OrderFailed, problem.CodeOf(s.order.ConfirmOutcome("a")))

	id := s.order.PendingRefund().ID
	s.expect(Failed, s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{}, Reply: "no"}).apply(), RefundRefused, CaseOpened)
	require.Equal(t, Failure{
		PaymentKey: "a", Type: LateApproval, Message: "Toss approved the payment when the order was already pending.", CreatedAt: start,
		Received: true, CancelStatus: RefundFailed, CancelReply: "no", RefundID: id,
	}, s.order.Failures[0])

	s.commit(RetryRefund(s.order, id, nil, start))
	s.expect(Failed, s.cancelAtToss("a", id, 10_000).apply(), UnwantedPaymentRefunded)
	require.Equal(t, RefundSucceeded, s.order.Failures[0].CancelStatus)
	s.expectCases()
	require.Zero(t, s.due())
}

func TestLateAccountIsClosedOrItsDepositRefunded(t *testing.T) {
	s := declined(t)
	s.expect(Failed, s.account("a", AccountOpen).apply(), OrderFailed)
	require.Equal(t, CloseAccount, s.order.Task(start))

	s.expect(Failed, s.account("a", MoneyArrived).apply(), UnwantedPaymentReceived, RefundRequested)
	require.Equal(t, SendRefund, s.order.Task(start))

	s.expect(Failed, s.account("a", AccountOpen).apply(), UnwantedPaymentReversed)
}

func TestDepositAfterExpiryIsRefunded(t *testing.T) {
	s := awaiting(t)
	s.lookUp(dueAt.Add(time.Minute))
	s.expect(Failed, s.account("a", MoneyArrived).apply(), OrderFailed, UnwantedPaymentReceived, RefundRequested)
	require.Empty(t, s.held)
}

func TestSecondApprovalIsRefundedAndTheOrderStands(t *testing.T) {
	s := declined(t).confirm("b")
	s.expect(Confirming, s.approve("a").apply())
	s.expect(Paid, s.approve("b").apply(), OrderPaid, CaseOpened, UnwantedPaymentReceived, RefundRequested)

	refund := s.order.PendingRefund()
	require.Equal(t, "a", refund.PaymentKey)
	s.expect(Paid, s.cancelAtToss("a", refund.ID, 10_000).apply(), UnwantedPaymentRefunded)
	require.Equal(t, [2]int64{0, 2}, [2]int64{s.order.RefundedAmount(), s.held[mugStock]})
	s.expectCases(ApprovedTwice)
}

func TestLastingFault(t *testing.T) {
	s := newStory(t).confirm("a").approve("a")
	for range 4 {
		require.False(t, s.order.FaultLasts())
		s.expect(Confirming, s.commit(NoteFault(s.order, "no", start), nil))
	}
	require.True(t, s.order.FaultLasts())

	require.NotEmpty(t, Fail(s.order, &s.snapshot, "no", false, start).Moves())
	stranded := Fail(s.order, &s.snapshot, "no", true, start)
	require.Empty(t, stranded.Moves())
	s.expect(Failed, s.commit(stranded, nil), OrderFailed, CaseOpened, UnwantedPaymentReceived, RefundRequested)

	s.commit(ReleaseStranded(s.order, start))
	require.Empty(t, s.held)
}

func TestStuckOrderHasACaseUntilItMovesOn(t *testing.T) {
	s := paid(t).cancelAtToss("a", "", 1_000)
	for range 7 {
		s.commit(NoteFault(s.order, "no", start), nil)
	}
	s.expectCases(OrderStuck)
	require.NotZero(t, s.due())
	s.apply()
	s.expectCases()
}

func TestALateAccountThatHasLapsedStaysSettled(t *testing.T) {
	s := declined(t)
	s.account("a", AccountOpen).apply()
	s.lookUp(s.order.Payment.Account.DueAt.Add(time.Minute))
	require.Equal(t, RefundSucceeded, s.order.Failure("a").CancelStatus)

	s.apply()
	require.Equal(t, RefundSucceeded, s.order.Failure("a").CancelStatus)
}

func TestALateDepositThatIsReversedAfterARefundOpensACase(t *testing.T) {
	s := declined(t)
	s.account("a", MoneyArrived).cancelAtToss("a", "", 1000).apply()
	s.expectCases()
	s.account("a", AccountOpen).apply()
	s.expectCases(DepositReversed)
}

func TestTheAccountThatAnOrderExpiredWithIsNoSecondApproval(t *testing.T) {
	s := awaiting(t)
	account := s.order.PaymentKey
	s.lookUp(s.order.Payment.Account.DueAt.Add(time.Minute))
	s.approve("late").apply()
	s.apply()

	require.Equal(t, Failed, s.order.Status)
	require.Nil(t, s.order.Failure(account))
	s.expectCases()
}
