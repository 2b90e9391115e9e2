package checkout_test

import (
	"context"
	"crypto/rand"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// refusingPayments approves one card and refuses its refund: at once, or else at the next lookup.
type refusingPayments struct {
	paymentv1.PaymentServiceClient
	atOnce bool
	intent *paymentv1.CancelIntent
}

func (p *refusingPayments) step() (*paymentv1.Step, error) {
	snapshot := &paymentv1.Snapshot{Version: 1, Attempts: []*paymentv1.Attempt{{
		PaymentKey: "card", State: paymentv1.AttemptState_ATTEMPT_STATE_APPROVED,
		Payment: &paymentv1.Payment{State: paymentv1.PaymentState_PAYMENT_STATE_PAID},
	}}}
	if p.intent != nil {
		snapshot.Intents = []*paymentv1.CancelIntent{p.intent}
	}
	return &paymentv1.Step{Snapshot: snapshot, LookupTime: timestamppb.Now()}, nil
}

func (p *refusingPayments) Confirm(context.Context, *paymentv1.ConfirmRequest, ...grpc.CallOption) (*paymentv1.Step, error) {
	return p.step()
}

func (p *refusingPayments) Cancel(ctx context.Context, r *paymentv1.CancelRequest, _ ...grpc.CallOption) (*paymentv1.Step, error) {
	p.intent = &paymentv1.CancelIntent{Id: r.GetIntentId(), Round: r.GetRound(), State: paymentv1.IntentState_INTENT_STATE_PENDING}
	if p.atOnce {
		return p.Refresh(ctx, nil)
	}
	return p.step()
}

func (p *refusingPayments) Refresh(context.Context, *paymentv1.RefreshRequest, ...grpc.CallOption) (*paymentv1.Step, error) {
	p.intent.State, p.intent.Refusal = paymentv1.IntentState_INTENT_STATE_FAILED, &paymentv1.Refusal{Code: "REFUND_REJECTED"}
	return p.step()
}

var merchantsRefund = lifecycle.RefundRequest{Amount: 5_000, Origin: lifecycle.ByMerchant}

// confirmed returns a service, its database, and an order of 5,000 won that has been confirmed with the key "card".
func confirmed(t *testing.T, payments paymentv1.PaymentServiceClient, answerWithin time.Duration, now func() time.Time) (*checkout.Service, *database.DB, *lifecycle.Order) {
	t.Helper()
	ctx, db := t.Context(), testenv.SQLite(t)
	require.NoError(t, db.Migrate(ctx, migrations.Files))
	s := checkout.New(checkout.Config{AnswerWithin: answerWithin}, checkout.Deps{
		DB: db, Locks: orderlock.New(nil), Payments: payments, Now: now, Rand: rand.Reader,
	})
	mug := &pricing.Line{Kind: pricing.Custom, Name: "머그", UnitPrice: 5_000, Quantity: 1}
	order, err := s.Create(ctx, checkout.Draft{Items: []checkout.Item{{Custom: mug}}})
	require.NoError(t, err)
	order, err = s.Confirm(ctx, order.ID, lifecycle.Confirmation{PaymentKey: "card", Amount: 5_000})
	require.NoError(t, err)
	return s, db, order
}

func TestARefusedRefundIsToldToItsCallerOrOpensACase(t *testing.T) {
	for name, want := range map[string]struct {
		atOnce bool
		answer problem.Code
		cases  int64
	}{
		"in the request":        {atOnce: true, answer: problem.RefundRejected},
		"in somebody's refresh": {cases: 1},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			s, db, order := confirmed(t, &refusingPayments{atOnce: want.atOnce}, time.Minute, time.Now)

			_, err := s.Refund(ctx, order.ID, merchantsRefund, nil)
			require.Equal(t, want.answer, problem.CodeOf(err))
			order, err = s.Refresh(ctx, order.ID)
			require.NoError(t, err)
			require.Equal(t, lifecycle.RefundFailed, order.Refunds[0].Status)
			open, err := orderdb.CountOpenCases(ctx, db)
			require.NoError(t, err)
			require.Equal(t, want.cases, open)
		})
	}
}

func TestARefusalThatCommitsAsTheWaitEndsIsStillTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		payments := &refusingPayments{atOnce: true}
		s, _, order := confirmed(t, payments, time.Second, func() time.Time {
			if payments.intent != nil { // The clock is read on the way to the commit, and is the test's own.
				time.Sleep(2 * time.Second)
			}
			return time.Now()
		})
		_, err := s.Refund(t.Context(), order.ID, merchantsRefund, nil)
		require.Equal(t, problem.RefundRejected, problem.CodeOf(err), "no case is opened for it, so nobody else would know")
	})
}

func TestARefusalWhoseCommitFailsIsNotAnsweredAsPending(t *testing.T) {
	s, db, order := confirmed(t, &refusingPayments{atOnce: true}, time.Minute, time.Now)
	_, err := db.ExecContext(t.Context(), "CREATE UNIQUE INDEX refusal ON events (order_id) WHERE type IN ('order.created', 'refund.failed')")
	require.NoError(t, err)
	_, err = s.Refund(t.Context(), order.ID, merchantsRefund, nil)
	require.ErrorContains(t, err, "refund.failed", "had it gone through, it would have opened no case")
}
