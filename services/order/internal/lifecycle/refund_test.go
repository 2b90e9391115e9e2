package lifecycle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	. "github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle" //nolint:revive // As in the fixture.
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

func oneMug(restock bool) RefundRequest {
	return RefundRequest{Lines: []pricing.Pick{{LineID: "line_1", Quantity: 1}}, Restock: restock}
}

func TestBooksChangeOnlyOnTossesYes(t *testing.T) {
	s := paid(t)
	first := s.requestRefund(oneMug(true))
	require.Equal(t, [2]int64{0, 2}, [2]int64{s.order.RefundedAmount(), s.held[mugStock]})
	require.Equal(t, problem.RefundInProgress, codeOf(RequestRefund(s.order, oneMug(true), start)))

	s.expect(PartiallyRefunded, s.cancelAtToss("a", first, 5_000).apply(), OrderPartiallyRefunded)
	require.Equal(t, [3]int64{1, 1, 50}, [3]int64{s.held[mugStock], s.held[couponUse], s.held[earnings]})

	s.expect(Refunded, s.cancelAtToss("a", s.requestRefund(oneMug(false)), 5_000).apply(), OrderRefunded)
	require.Equal(t, map[Claim]int64{mugStock: 1}, s.held, "the coupon is back, and the damaged mug is not")
}

func TestFullRefundGivesBackOnlyWhatIsStillHeld(t *testing.T) {
	s := paid(t)
	s.cancelAtToss("a", s.requestRefund(oneMug(true)), 5_000).apply()
	s.expect(Refunded, s.cancelAtToss("a", "", 5_000).apply(), OrderRefunded)
	require.Empty(t, s.held)
	require.Equal(t, []pricing.Units{{Line: 0, Quantity: 1}}, s.order.Refunds[1].Units)
	require.Equal(t, External, s.order.Refunds[1].Origin)
}

func TestOutsideCancelOfTheSameAmountIsNotOurs(t *testing.T) {
	s := paid(t)
	ours := s.requestRefund(RefundRequest{Amount: 3_000})
	s.cancelAtToss("a", "", 3_000).apply()
	require.Equal(t, ours, s.order.PendingRefund().ID)
	s.cancelAtToss("a", ours, 3_000).apply()
	require.Equal(t, [2]int64{6_000, 2}, [2]int64{s.order.RefundedAmount(), s.held[mugStock]})
}

func TestRefusedRefund(t *testing.T) {
	s := paid(t)
	id := s.requestRefund(oneMug(true))
	s.expect(Paid, s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: Declined}}).apply(), RefundRefused, CaseOpened)
	require.Equal(t, problem.RefundRejected, codeOf(s.order.RefundOutcome(id)))
	require.Zero(t, s.order.RefundedAmount())

	s.expect(Paid, s.commit(RetryRefund(s.order, id, nil, start)), RefundRequested)
	s.expect(Paid, s.apply()) // the snapshot still tells of round 1
	s.expectCases()

	s.snapshot.Attended = true
	s.expect(Paid, s.intent(Intent{ID: id, Round: 2, Refusal: &Refusal{}}).apply(), RefundRefused, CaseOpened)
	s.expectCases(RefundRejected) // the retry ended the first case, and the buyer is still owed

	s.cancelAtToss("a", "", 7_000).apply()
	require.Equal(t, problem.RefundExceedsBalance, codeOf(RetryRefund(s.order, id, nil, start)))
}

func TestARefusalNeedsNoCaseIfItsCallerCanActOnIt(t *testing.T) {
	for _, c := range []struct {
		origin  Origin
		refusal RefusalKind
		cases   []CaseKind
	}{
		{ByMerchant, Misconfigured, nil},
		{ByBuyer, AccountNeeded, nil},
		{ByBuyer, Misconfigured, []CaseKind{RefundRejected}},
		{ByBuyer, Declined, []CaseKind{RefundRejected}},
	} {
		s := paid(t)
		s.snapshot.Attended = true
		id := s.requestRefund(RefundRequest{Everything: true, Origin: c.origin})
		s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: c.refusal, Message: "wrong key"}}).apply()
		s.expectCases(c.cases...)

		_, err := s.order.RefundOutcome(id)
		require.Equal(t, c.origin == ByBuyer && c.refusal == Misconfigured, problem.From(err).Message != "wrong key", "%v: %v", c, err)
	}
}

func TestAFailedRefundIsNotRetriedOnceAnotherMayHaveReplacedIt(t *testing.T) {
	refuse := func(s *story) string {
		id := s.requestRefund(RefundRequest{Amount: 3_000})
		s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: Declined}}).apply()
		s.now = s.now.Add(time.Minute)
		return id
	}
	for name, replace := range map[string]func(s *story, older string){
		"by hand": func(s *story, _ string) {
			s.requestRefund(RefundRequest{Amount: 3_000, Manual: true})
		},
		"by a new refund": func(s *story, _ string) {
			s.cancelAtToss("a", s.requestRefund(RefundRequest{Amount: 1_500}), 1_500).apply()
		},
		"in Toss's dashboard": func(s *story, _ string) { s.cancelAtToss("a", "", 3_000).apply() },
		"by an older one's retry": func(s *story, older string) {
			s.commit(RetryRefund(s.order, older, nil, s.now))
			s.cancelAtToss("a", older, 3_000).apply()
		},
	} {
		s := paid(t)
		s.cancelAtToss("a", "", 1_000).apply() // what came before it is no replacement
		older, id := refuse(s), refuse(s)
		require.Empty(t, codeOf(RetryRefund(s.order, id, nil, s.now)), name)
		replace(s, older)
		require.Equal(t, problem.RefundRejected, codeOf(RetryRefund(s.order, id, nil, s.now)), name)
	}
}

func TestAFailedRefundIsNotRetriedOnceTheOrderHasShipped(t *testing.T) {
	s := paid(t)
	id := s.requestRefund(RefundRequest{Everything: true, Origin: ByBuyer})
	s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: Declined}}).apply()
	s.commit(Fulfill(s.order, start.Add(time.Minute)))
	require.Equal(t, problem.RefundRejected, codeOf(RetryRefund(s.order, id, nil, start.Add(time.Hour))))
}

func TestShippedGoodsReturnToStockOnlyWhenARefundSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		request *RefundRequest
		gone    int64
	}{
		"a cancel":         {&RefundRequest{Everything: true, Restock: true}, 2},
		"Toss's dashboard": {nil, 2},
		"with restock":     {&RefundRequest{Amount: 10_000, Restock: true}, 0},
	} {
		s, id := paid(t), ""
		s.commit(Fulfill(s.order, start))
		if c.request != nil {
			id = s.requestRefund(*c.request)
		}
		s.expect(Refunded, s.cancelAtToss("a", id, 10_000).apply(), OrderRefunded)
		require.Equal(t, c.gone, s.held[mugStock], name)
	}
}

func TestARefundCanRequireTheBalanceThatItsCallerSaw(t *testing.T) {
	s, request := paid(t), RefundRequest{Amount: 3_000, ExpectedBalance: new(int64(10_000))}
	s.cancelAtToss("a", s.requestRefund(request), 3_000).apply()
	require.Equal(t, problem.RefundRejected, codeOf(PreviewRefund(s.order, request, start)))
	require.Equal(t, problem.RefundRejected, codeOf(RequestRefund(s.order, request, start)))
}

func TestEarningsWaitForTheBuyersWindow(t *testing.T) {
	for delay, want := range map[time.Duration]time.Duration{time.Minute: time.Hour, 2 * time.Hour: 2 * time.Hour} {
		s := newStory(t, func(terms *Terms) { terms.EarnDelay = delay }).confirm("a").approve("a")
		s.apply()
		s.commit(Fulfill(s.order, start)) // The date must not move, since taking earnings back shares it.
		require.Equal(t, start.Add(want), s.order.EarningsSpendableAt())
	}
}

func TestAnErasedAccountHasToBeGivenAgain(t *testing.T) {
	s := awaiting(t)
	s.account("a", MoneyArrived).attempt("a").Payment.Account.RefundAccount = nil
	s.apply()
	id := s.requestRefund(RefundRequest{Amount: 3_000, Account: &BankAccount{Bank: "88"}})
	s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: Declined}}).apply()
	s.commit(ForgetBuyer(s.order, start))
	require.Equal(t, problem.RefundAccountRequired, codeOf(RetryRefund(s.order, id, nil, start)))
}

func TestBuyerCannotTakeBackAFee(t *testing.T) {
	s, withFee := paid(t), oneMug(true)
	withFee.Fee = 3_000
	s.cancelAtToss("a", s.requestRefund(withFee), 2_000).apply()
	require.Zero(t, s.order.BuyerCancelUntil())
	require.Equal(t, problem.PermissionDenied, codeOf(RequestRefund(s.order, RefundRequest{Everything: true, Origin: ByBuyer}, start)))
}

func TestTimeNeverFailsARefund(t *testing.T) {
	s := paid(t)
	id := s.requestRefund(RefundRequest{Amount: 3_000})
	require.Empty(t, s.commit(RetryRefund(s.order, id, nil, start)), "only a stalled refund gets a new key")

	s.now = start.Add(30 * 24 * time.Hour)
	s.expect(Paid, s.intent(Intent{ID: id, Round: 1, Stalled: true}).apply(), CaseOpened)
	require.Equal(t, SendRefund, s.order.Task(s.now))

	s.expect(PartiallyRefunded, s.cancelAtToss("a", id, 3_000).apply(), OrderPartiallyRefunded)
	s.expectCases()
}

func TestManualRefundThatTossThenRepeats(t *testing.T) {
	s := paid(t)
	s.expect(PartiallyRefunded, s.commit(RequestRefund(s.order, RefundRequest{Amount: 4_000, Manual: true}, start)), OrderPartiallyRefunded)
	require.Zero(t, s.due())
	s.expect(Refunded, s.cancelAtToss("a", "", 10_000).apply(), OrderRefunded, CaseOpened)
	s.expectCases(OverRefunded)
}

func TestBuyerCancelWindow(t *testing.T) {
	s, byBuyer := paid(t), RefundRequest{Everything: true, Origin: ByBuyer}
	require.Empty(t, codeOf(RequestRefund(s.order, byBuyer, start.Add(59*time.Minute))))
	require.Equal(t, problem.PermissionDenied, codeOf(RequestRefund(s.order, byBuyer, start.Add(time.Hour))))
	s.expect(Paid, s.commit(Fulfill(s.order, start)), OrderFulfilled)
	require.Equal(t, problem.PermissionDenied, codeOf(RequestRefund(s.order, byBuyer, start)))
}

func TestMerchantRetriesABuyersRefundAfterTheWindow(t *testing.T) {
	s := paid(t)
	id := s.requestRefund(RefundRequest{Everything: true, Origin: ByBuyer})
	s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: Declined}}).apply()
	s.expectCases(RefundRejected)

	s.expect(Paid, s.commit(RetryRefund(s.order, id, nil, start.Add(2*time.Hour))), RefundRequested)
	require.Equal(t, ByBuyer, s.order.Refund(id).Origin)
}

func TestFailedRefundThatTossShowsLaterHasSucceeded(t *testing.T) {
	s := paid(t)
	id := s.requestRefund(RefundRequest{Amount: 3_000})
	s.intent(Intent{ID: id, Round: 1, Refusal: &Refusal{Kind: Declined}}).apply()

	s.expect(PartiallyRefunded, s.intent(Intent{ID: id, Round: 1}).cancelAtToss("a", id, 3_000).apply(), OrderPartiallyRefunded)
	require.Empty(t, s.commit(RetryRefund(s.order, id, nil, start)), "payment would never send or fail it again")
	require.Len(t, s.order.Refunds, 1)
	require.EqualValues(t, 3_000, s.order.RefundedAmount())
	s.expectCases()
}

func TestRefundedOrderAsksNobodyToPayTheBuyerAgain(t *testing.T) {
	refusal := &Refusal{Kind: Declined}

	s := paid(t)
	s.intent(Intent{ID: s.requestRefund(RefundRequest{Amount: 3_000}), Round: 1, Refusal: refusal}).apply()
	s.expectCases(RefundRejected)
	s.expect(Refunded, s.cancelAtToss("a", "", 10_000).apply(), OrderRefunded)
	s.expectCases()

	s = paid(t)
	s.intent(Intent{ID: s.requestRefund(RefundRequest{Amount: 3_000}), Round: 1, Refusal: refusal})
	s.expect(Refunded, s.cancelAtToss("a", "", 10_000).apply(), OrderRefunded, RefundRefused)
	s.expectCases()
}

func TestBuyerCannotPileUpRefusedRefunds(t *testing.T) {
	s, byBuyer := paid(t), RefundRequest{Everything: true, Origin: ByBuyer}
	for range 10 {
		s.intent(Intent{ID: s.requestRefund(byBuyer), Round: 1, Refusal: &Refusal{Kind: AccountNeeded}}).apply()
	}
	require.Equal(t, problem.PermissionDenied, codeOf(RequestRefund(s.order, byBuyer, start)))
	require.Empty(t, codeOf(RequestRefund(s.order, RefundRequest{Everything: true}, start)), "the shop still can")
}
