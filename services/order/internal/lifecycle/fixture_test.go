package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	. "github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle" //nolint:revive // The tests read as the life cycle's own words.
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

var (
	start = time.Date(2027, 3, 1, 3, 0, 0, 0, time.UTC)
	dueAt = start.Add(24 * time.Hour)

	mugStock    = Claim{Resource: Stock, ID: "mug"}
	mugPurchase = Claim{Resource: Purchase, ID: "mug"}
	couponUse   = Claim{Resource: CouponUse, ID: "HELLO"}
	earnings    = Claim{Resource: PointsEarned}
)

// story plays the database and the payment service for one order of two mugs at 5,000 won.
type story struct {
	*testing.T
	now      time.Time
	order    *Order
	snapshot Snapshot
	held     map[Claim]int64 // the sum of every move so far
	open     map[Cause]CaseKind
}

func newStory(t *testing.T, edits ...func(*Terms)) *story {
	t.Helper()
	mugs := pricing.Line{
		Kind: pricing.Goods, ProductID: "mug", Name: "머그", UnitPrice: 5_000, Quantity: 2, Stocked: true, EarnRateBps: 100, CancelWindow: time.Hour,
	}
	bill, err := pricing.Price([]pricing.Line{mugs}, pricing.Terms{})
	require.NoError(t, err)
	terms := Terms{CustomerID: "kim", Coupon: "HELLO"}
	for _, edit := range edits {
		edit(&terms)
	}
	s := &story{T: t, now: start, held: map[Claim]int64{}, open: map[Cause]CaseKind{}}
	s.commit(Create("ord_1", bill, terms, start))
	return s
}

// commit stores a change as checkout would, through JSON, and returns the types of its events.
func (s *story) commit(change *Change, err error) (events []EventType) {
	s.Helper()
	require.NoError(s, err)
	for _, move := range change.Moves() {
		require.Equal(s, s.held[move.Claim], move.From, "%v", move)
		if s.held[move.Claim] = move.To; move.To == 0 {
			delete(s.held, move.Claim)
		}
	}
	for _, opened := range change.Opened {
		require.NotEmpty(s, opened.Kind.Action())
		s.open[opened.Cause] = opened.Kind
	}
	for _, cause := range change.Mooted {
		delete(s.open, cause)
	}
	for _, event := range change.Events {
		events = append(events, event.Type)
	}
	body, err := json.Marshal(change.Order)
	require.NoError(s, err)
	s.order = new(Order)
	require.NoError(s, json.Unmarshal(body, s.order))
	return events
}

// apply applies the snapshot at a new version, and checks that doing so again changes nothing.
func (s *story) apply() []EventType {
	s.Helper()
	s.snapshot.Version++
	events := s.commit(Apply(s.order, &s.snapshot, s.now), nil)
	require.True(s, Apply(s.order, &s.snapshot, s.now).Empty(), "a second apply changed the order")
	s.snapshot.LookedUpAt = time.Time{}
	return events
}

func (s *story) lookUp(at time.Time) []EventType {
	s.Helper()
	s.now, s.snapshot.LookedUpAt = at, at
	return s.apply()
}

func (s *story) attempt(key string) *Attempt {
	i := slices.IndexFunc(s.snapshot.Attempts, func(a Attempt) bool { return a.PaymentKey == key })
	if i < 0 {
		i, s.snapshot.Attempts = len(s.snapshot.Attempts), append(s.snapshot.Attempts, Attempt{PaymentKey: key})
	}
	return &s.snapshot.Attempts[i]
}

func (s *story) tryConfirm(key string) (*Change, error) {
	return Confirm(s.order, Confirmation{PaymentKey: key, Amount: s.order.Amount}, s.now)
}

func (s *story) confirm(key string) *story {
	s.Helper()
	s.commit(s.tryConfirm(key))
	return s
}

func (s *story) approve(key string) *story {
	*s.attempt(key) = Attempt{PaymentKey: key, Payment: &Payment{State: MoneyArrived, Method: "CARD", PartialRefundable: true}}
	return s
}

func (s *story) decline(key string) *story {
	s.attempt(key).Refusal = &Refusal{Kind: Declined, Code: "REJECT_CARD_PAYMENT"}
	return s
}

func (s *story) account(key string, state PaymentState) *story {
	s.attempt(key).Payment = &Payment{State: state, Method: "VIRTUAL_ACCOUNT", PartialRefundable: true, Account: &VirtualAccount{
		DueAt: dueAt, RefundAccount: &BankAccount{Bank: "88", MaskedNumber: "****1234"},
	}}
	return s
}

func (s *story) cancelAtToss(key, refundID string, cash int64) *story {
	attempt := s.attempt(key)
	attempt.Cancels = append(attempt.Cancels, Cancel{TransactionKey: fmt.Sprint("tx_", key, len(attempt.Cancels)), RefundID: refundID, Cash: cash})
	return s
}

func (s *story) intent(intent Intent) *story {
	s.snapshot.Intents = []Intent{intent}
	return s
}

func (s *story) requestRefund(request RefundRequest) string {
	s.Helper()
	s.commit(RequestRefund(s.order, request, s.now))
	return s.order.Refunds[len(s.order.Refunds)-1].ID
}

func (s *story) expect(status Status, got []EventType, want ...EventType) {
	s.Helper()
	require.Equal(s, want, got)
	require.Equal(s, status, s.order.Status)
}

func (s *story) expectCases(want ...CaseKind) {
	s.Helper()
	var open []CaseKind
	for _, kind := range s.open {
		open = append(open, kind)
	}
	require.ElementsMatch(s, want, open)
}

func (s *story) due() time.Time { return s.order.DueAt(s.now, 0, 0) }

func paid(t *testing.T) *story {
	t.Helper()
	s := newStory(t).confirm("a").approve("a")
	s.expect(Paid, s.apply(), OrderPaid)
	return s
}

func awaiting(t *testing.T, edits ...func(*Terms)) *story {
	t.Helper()
	s := newStory(t, edits...).confirm("a").account("a", AccountOpen)
	s.expect(AwaitingDeposit, s.apply(), OrderAwaitingDeposit)
	return s
}

func codeOf[T any](_ T, err error) problem.Code { return problem.CodeOf(err) }
