package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	. "github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle" //nolint:revive // As in the fixture.
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

func TestGoodsAreTakenAtConfirmAndGrantedAtApproval(t *testing.T) {
	s := newStory(t)
	require.Empty(t, s.held)
	require.Equal(t, start.Add(time.Hour), s.due())

	s.confirm("a")
	require.Equal(t, map[Claim]int64{mugStock: 2, couponUse: 1, {Resource: PurchaseCount, ID: "mug"}: 2}, s.held)

	s.expect(Paid, s.approve("a").apply(), OrderPaid)
	require.Equal(t, [3]int64{2, PurchaseActive, 100}, [3]int64{s.held[mugStock], s.held[mugPurchase], s.held[earnings]})
	require.Zero(t, s.due())
}

func TestConfirmRefusals(t *testing.T) {
	s := newStory(t)
	require.Equal(t, problem.AmountMismatch, codeOf(Confirm(s.order, Confirmation{PaymentKey: "a", Amount: 100}, start)))
	require.Equal(t, problem.OrderClosed, codeOf(Confirm(s.order, Confirmation{PaymentKey: "a", Amount: 10_000}, s.order.ExpiresAt)))

	s.confirm("a")
	require.Equal(t, problem.OrderBusy, codeOf(s.tryConfirm("b")))
	require.Equal(t, problem.OrderBusy, codeOf(CancelUnpaid(s.order, "", start)))
	require.Equal(t, problem.OrderBusy, codeOf(RequestRefund(s.order, RefundRequest{Everything: true}, start)))
	require.Empty(t, s.commit(s.tryConfirm("a")))

	s.approve("a").apply()
	require.Equal(t, problem.OrderClosed, codeOf(s.tryConfirm("b")))
	require.Empty(t, s.commit(s.tryConfirm("a")))
}

func TestConfirmingNeverExpires(t *testing.T) {
	s := newStory(t).confirm("a")
	s.now = start.Add(48 * time.Hour)
	s.expect(Confirming, s.commit(PassDeadlines(s.order, s.now), nil))
	s.expect(Confirming, s.apply(), CaseOpened)
	s.expectCases(PaymentUnsettled)
	require.Equal(t, s.now.Add(10*time.Second), s.due())
	require.Equal(t, s.now.Add(time.Minute), s.order.DueAt(s.now, time.Minute, 0.5), "payment's time is kept to exactly")

	s.expect(Paid, s.approve("a").apply(), OrderPaid)
	s.expectCases()
}

func TestDeclineGivesBackAndAllowsAnotherCard(t *testing.T) {
	s := newStory(t).confirm("a")
	s.expect(Pending, s.decline("a").apply(), OrderPaymentDeclined)
	require.Empty(t, s.held)
	require.Empty(t, s.commit(s.tryConfirm("a")), "a declined key takes nothing again")
	require.Equal(t, problem.PaymentDeclined, problem.CodeOf(s.order.ConfirmOutcome("a")))

	s.confirm("b")
	s.expect(Confirming, s.apply()) // the decline of a says nothing about b
	s.expect(Paid, s.approve("b").apply(), OrderPaid)
}

func TestDeclineAtAVersionAlreadySeen(t *testing.T) {
	s := newStory(t)
	s.decline("a").apply()
	s.confirm("a")
	s.expect(Pending, s.commit(Apply(s.order, &s.snapshot, s.now), nil), OrderPaymentDeclined)
}

func TestOlderSnapshotIsIgnored(t *testing.T) {
	s := awaiting(t)
	s.account("a", MoneyArrived).apply()
	s.account("a", AccountOpen).snapshot.Version--
	require.True(t, Apply(s.order, &s.snapshot, s.now).Empty())
}

func TestTenthDeclineClosesTheOrder(t *testing.T) {
	s := newStory(t)
	for i := range 9 {
		s.expect(Pending, s.confirm(fmt.Sprint(i)).decline(fmt.Sprint(i)).apply(), OrderPaymentDeclined)
	}
	s.expect(Canceled, s.confirm("last").decline("last").apply(), OrderPaymentDeclined, OrderCanceled)
}

func TestSkippedStatesAreWalkedThrough(t *testing.T) {
	s := newStory(t).confirm("a").account("a", MoneyArrived).cancelAtToss("a", "", 4_000).cancelAtToss("a", "", 6_000)
	change := Apply(s.order, &s.snapshot, s.now)
	s.expect(Refunded, s.apply(), OrderAwaitingDeposit, OrderPaid, OrderPartiallyRefunded, OrderRefunded)
	require.Empty(t, s.held)

	var cash int64
	for i, event := range change.Events {
		require.Equal(t, change.Before.Version+int64(i)+1, event.Order.Version)
		cash += event.Cash
	}
	require.Zero(t, cash)
	require.Equal(t, int64(4_000), change.Events[2].Order.RefundedAmount(), "each event has the order of its moment")
}

func TestReportedFailureChangesOnlyTheReason(t *testing.T) {
	s := newStory(t)
	s.expect(Pending, s.commit(ReportFailure(s.order, "PAY_PROCESS_CANCELED", "", start), nil))
	require.Equal(t, Reported, s.order.LastFailure.Kind)
	require.True(t, ReportFailure(s.confirm("a").order, "FORGED", "", start).Empty())
}

func TestTaxMismatchOpensACaseAndRefundsFollowToss(t *testing.T) {
	s := newStory(t).confirm("a").approve("a")
	s.attempt("a").Payment.TaxFree = 3_000
	s.expect(Paid, s.apply(), OrderPaid, CaseOpened)
	s.expectCases(TaxMismatch)
	require.Equal(t, int64(3_000), s.order.Refund(s.requestRefund(RefundRequest{Everything: true})).TaxFree)
}

func TestOrderNameFitsToss(t *testing.T) {
	for _, name := range []string{strings.Repeat("가", 300), strings.Repeat("🍎", 60)} {
		lines := []pricing.Line{{Name: name}, {Name: "b"}, {Kind: pricing.Shipping}}
		change, err := Create("ord_1", pricing.Bill{Lines: lines}, Terms{}, start)
		require.NoError(t, err)
		require.LessOrEqual(t, len(utf16.Encode([]rune(change.Order.Name))), 100)
		require.True(t, strings.HasSuffix(change.Order.Name, "… 외 1건"), change.Order.Name)
	}
}

func TestDepositDeadlineOfAStay(t *testing.T) {
	deadline := func(checkIn string) time.Time {
		lines := []pricing.Line{{Kind: pricing.Stay, CheckIn: checkIn, CheckOut: "2027-03-09"}}
		change, err := Create("ord_1", pricing.Bill{Lines: lines}, Terms{DepositDeadline: start.Add(7 * kst.Day)}, start)
		require.NoError(t, err)
		return change.Order.DepositDeadline
	}
	require.Equal(t, time.Date(2027, 3, 3, 0, 0, 0, 0, kst.Zone).UTC(), deadline("2027-03-03"))
	require.Equal(t, start.Add(time.Hour), deadline("2027-03-01"), "a booking for tonight")
}

func TestDefaultDepositDeadline(t *testing.T) {
	stay := func(checkIn string) pricing.Line {
		return pricing.Line{Kind: pricing.Stay, CheckIn: checkIn, CheckOut: "2027-12-31"}
	}
	lateEvening := time.Date(2027, 3, 1, 23, 50, 0, 0, kst.Zone).UTC()
	for name, c := range map[string]struct {
		line pricing.Line
		wait time.Duration
		want time.Duration
	}{
		"goods":                     {pricing.Line{Kind: pricing.Goods}, 0, time.Hour + 7*kst.Day},
		"the shop's own wait":       {pricing.Line{Kind: pricing.Goods}, kst.Day, time.Hour + kst.Day},
		"a stay in half a year":     {stay("2027-09-01"), 0, time.Hour + 7*kst.Day},
		"a stay from next midnight": {stay("2027-03-02"), 0, time.Hour},
	} {
		change, err := Create("ord_1", pricing.Bill{Lines: []pricing.Line{c.line}}, Terms{DepositWait: c.wait}, lateEvening)
		require.NoError(t, err)
		require.Equal(t, c.want, change.Order.DepositDeadline.Sub(lateEvening), name)
	}
}

func TestWrongAmountNeverCallsAChargedKeyUncharged(t *testing.T) {
	for _, s := range []*story{newStory(t).confirm("a"), paid(t)} {
		require.Equal(t, problem.InvalidArgument, codeOf(Confirm(s.order, Confirmation{PaymentKey: "a", Amount: 100}, start)))
		require.Equal(t, problem.AmountMismatch, codeOf(Confirm(s.order, Confirmation{PaymentKey: "b", Amount: 100}, start)))
	}
}
