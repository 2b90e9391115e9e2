package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle" //nolint:revive // As in the fixture.
)

func TestDepositReversalDeposit(t *testing.T) {
	s := awaiting(t)
	s.expect(Paid, s.account("a", MoneyArrived).apply(), OrderPaid)
	require.Equal(t, int64(PurchaseActive), s.held[mugPurchase])

	s.expect(AwaitingDeposit, s.account("a", AccountOpen).apply(), OrderDepositReversed, CaseOpened)
	require.Equal(t, [3]int64{2, PurchaseSuspended, 0}, [3]int64{s.held[mugStock], s.held[mugPurchase], s.held[earnings]})
	s.expectCases(DepositReversed)

	s.expect(Paid, s.account("a", MoneyArrived).apply(), OrderPaid)
	require.Equal(t, [2]int64{PurchaseActive, 100}, [2]int64{s.held[mugPurchase], s.held[earnings]})
}

func TestDepositStaysDueUntilALookupAfterTheReversalWindow(t *testing.T) {
	s := awaiting(t)
	s.account("a", MoneyArrived).apply()
	windowEnd := start.Add(10 * time.Minute)
	s.lookUp(windowEnd.Add(-time.Second))
	require.Equal(t, windowEnd, s.due())

	s.now = windowEnd
	s.apply()
	require.NotZero(t, s.due(), "time alone shows nothing")
	s.lookUp(windowEnd)
	require.Zero(t, s.due())
}

func TestAccountExpiresOnlyOnALookupAfterItsDueTime(t *testing.T) {
	s := awaiting(t)
	s.expect(AwaitingDeposit, s.lookUp(dueAt.Add(-time.Second)))
	require.WithinRange(t, s.due(), dueAt, dueAt.Add(30*time.Second))

	s.now = dueAt.Add(29 * time.Minute)
	s.expect(AwaitingDeposit, append(s.commit(PassDeadlines(s.order, s.now), nil), s.apply()...))
	require.Equal(t, LookUp, s.order.Task(s.now))
	s.expect(Expired, s.lookUp(s.now), OrderExpired)
	require.Empty(t, s.held)
	require.Zero(t, s.due())
}

func TestAnAccountThatCannotBeLookedUpGetsACase(t *testing.T) {
	deposited := awaiting(t)
	deposited.account("a", MoneyArrived).apply()
	for s, overdueAt := range map[*story]time.Time{awaiting(t): dueAt.Add(5 * time.Second), deposited: start.Add(10 * time.Minute)} {
		s.now = overdueAt.Add(29 * time.Minute)
		s.apply()
		s.expectCases()
		require.Equal(t, 10*time.Second, s.due().Sub(s.now))

		s.now = overdueAt.Add(30 * time.Minute)
		s.apply()
		s.expectCases(PaymentUnsettled)
		require.Equal(t, 5*time.Minute, s.due().Sub(s.now))

		s.lookUp(s.now)
		s.expectCases()
		require.Zero(t, s.due())
	}
}

func TestASecondSilenceGetsASecondCase(t *testing.T) {
	s := awaiting(t)
	s.now = dueAt.Add(time.Hour)
	s.apply()
	s.account("a", MoneyArrived).lookUp(s.now)
	s.expectCases()
	s.now = s.now.Add(time.Hour)
	s.apply()
	s.expectCases(PaymentUnsettled)
}

func TestAReversalAfterAFullRefundIsBooked(t *testing.T) {
	s := awaiting(t)
	s.account("a", MoneyArrived).apply()
	s.requestRefund(RefundRequest{Amount: 10_000, Manual: true})
	s.expect(Refunded, s.account("a", AccountOpen).apply(), UnwantedPaymentReversed, CaseOpened)
	s.expect(Refunded, s.account("a", MoneyArrived).apply(), UnwantedPaymentReceived)
}

func TestGoodsThatAreGoneDoNotReturnWithAReversedDeposit(t *testing.T) {
	for name, c := range map[string]struct {
		restock, ship bool
		gone          int64
	}{
		"one on the shelf, one put back": {restock: true},
		"one written off":                {gone: 1},
		"one shipped":                    {restock: true, ship: true, gone: 1},
		"one of each":                    {ship: true, gone: 2},
	} {
		s := awaiting(t)
		s.account("a", MoneyArrived).apply()
		s.cancelAtToss("a", s.requestRefund(oneMug(c.restock)), 5_000).apply()
		if c.ship {
			s.commit(Fulfill(s.order, s.now))
		}
		s.account("a", AccountOpen).apply()
		s.expect(Expired, s.lookUp(dueAt.Add(time.Minute)), OrderExpired)
		require.Equal(t, [2]int64{c.gone, 0}, [2]int64{s.held[mugStock], s.held[couponUse]}, name)

		s.approve("late").apply()
		require.Equal(t, c.gone, s.held[mugStock], name)
	}
}

func TestASecondDepositKeepsARefundThatMovedNoCash(t *testing.T) {
	s, allFee := awaiting(t), oneMug(true)
	allFee.Fee = 5_000
	s.account("a", MoneyArrived).apply()
	s.requestRefund(allFee)
	s.account("a", AccountOpen).apply()
	s.expect(PartiallyRefunded, s.account("a", MoneyArrived).apply(), OrderPaid)
}

func TestCashEventsFollowTossesTaxFreeAmount(t *testing.T) {
	s := newStory(t).confirm("a")
	var taxFree []int64
	for _, state := range []PaymentState{MoneyArrived, AccountOpen} {
		s.account("a", state).attempt("a").Payment.TaxFree = 3_000
		for _, event := range Apply(s.order, &s.snapshot, s.now).Events {
			if event.Cash != 0 {
				taxFree = append(taxFree, event.TaxFree)
			}
		}
		s.apply()
	}
	require.Equal(t, []int64{3_000, -3_000}, taxFree, "refunds are booked against Toss's figure, and the rows must add up")
}

func TestClosingAnAccountIsNoRefund(t *testing.T) {
	s := awaiting(t)
	s.expect(AwaitingDeposit, s.commit(CancelUnpaid(s.order, "changed my mind", start)))
	require.Equal(t, CloseAccount, s.order.Task(start))
	require.Equal(t, int64(2), s.held[mugStock], "until Toss agrees, a deposit can still come")

	s.expect(Canceled, s.account("a", AccountClosed).apply(), OrderCanceled)
	require.Empty(t, s.order.Refunds)
	require.Empty(t, s.held)
	require.Equal(t, "changed my mind", s.order.CancelReason)
}

func TestDepositBeatsTheClose(t *testing.T) {
	s := awaiting(t)
	s.commit(CancelUnpaid(s.order, "", start))
	s.intent(Intent{ID: s.order.Closing.ID, Round: 1, Refusal: &Refusal{Code: "DEPOSITED"}})
	s.expect(Paid, s.account("a", MoneyArrived).apply(), OrderPaid)
	require.Nil(t, s.order.Closing)
	s.expectCases()
}

func TestOwnDeadline(t *testing.T) {
	deadline := start.Add(time.Hour)
	overdue := func() *story {
		s := awaiting(t, func(terms *Terms) { terms.DepositDeadline = deadline })
		s.now = deadline.Add(-time.Second)
		require.Equal(t, deadline, s.due())
		s.now = deadline
		s.expect(AwaitingDeposit, s.commit(PassDeadlines(s.order, s.now), nil))
		return s
	}

	s := overdue()
	s.expect(Expired, s.account("a", AccountClosed).apply(), OrderExpired)

	s = overdue()
	s.expect(AwaitingDeposit, s.intent(Intent{ID: s.order.Closing.ID, Round: 1, Refusal: &Refusal{}}).apply(), CaseOpened)
	require.True(t, PassDeadlines(s.order, s.now).Empty(), "a refused close is not sent again and again")
	require.True(t, s.due().After(s.now))
	s.expect(Expired, s.lookUp(dueAt.Add(time.Minute)), OrderExpired)
	s.expectCases()
}

func TestBankRefundIsWatchedUntilItArrivesOrBounces(t *testing.T) {
	s := awaiting(t)
	s.account("a", MoneyArrived).apply()
	s.lookUp(start.Add(time.Hour))
	s.cancelAtToss("a", s.requestRefund(RefundRequest{Everything: true}), 10_000).attempt("a").Payment.Account.BankRefund = BankRefundPending
	s.expect(Refunded, s.apply(), OrderRefunded)
	require.NotZero(t, s.due())

	s.attempt("a").Payment.Account.BankRefund = BankRefundBounced
	s.expect(Refunded, s.apply(), CaseOpened)
	s.expectCases(RefundBounced)
	require.Zero(t, s.due())
}

func TestAStalledRefundDoesNotKeepAnAccountFromExpiring(t *testing.T) {
	t.Parallel()
	o := awaiting(t).order
	o.Refunds = []Refund{{ID: "rf_1", PaymentKey: "another", Status: RefundPending}}
	lapsed := o.Payment.Account.DueAt.Add(time.Minute)
	require.Equal(t, SendRefund, o.Task(lapsed))

	o.Refunds[0].Stalled = true
	require.Equal(t, SendRefund, o.Task(o.Payment.Account.DueAt))
	require.Equal(t, LookUp, o.Task(lapsed))
}

// The account is open again, so only the deposit on the way there says that the close is over.
func TestADepositThatCameAndWentStillDropsTheClose(t *testing.T) {
	s := awaiting(t)
	s.commit(CancelUnpaid(s.order, "", start))
	s.cancelAtToss("a", "", 4_000).apply()
	require.Equal(t, AwaitingDeposit, s.order.Status)
	require.Nil(t, s.order.Closing)
}
