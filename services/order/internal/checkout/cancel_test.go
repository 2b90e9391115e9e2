package checkout_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// slowAccount is a virtual account whose cancels never settle.
type slowAccount struct {
	paymentv1.PaymentServiceClient
	state   paymentv1.PaymentState
	refunds int
	closing func() // runs inside the call that closes the account
	kept    bool   // the saved account, at the last erasure
}

func (p *slowAccount) Refresh(context.Context, *paymentv1.RefreshRequest, ...grpc.CallOption) (*paymentv1.Step, error) {
	account := &paymentv1.VirtualAccount{DueTime: timestamppb.New(time.Now().Add(time.Hour)), SavedRefundAccount: &paymentv1.BankAccount{BankCode: "88"}}
	return &paymentv1.Step{LookupTime: timestamppb.Now(), Snapshot: &paymentv1.Snapshot{Version: 1, Attempts: []*paymentv1.Attempt{{
		PaymentKey: "card", State: paymentv1.AttemptState_ATTEMPT_STATE_APPROVED, Payment: &paymentv1.Payment{State: p.state, VirtualAccount: account},
	}}}}, nil
}

func (p *slowAccount) Confirm(ctx context.Context, _ *paymentv1.ConfirmRequest, _ ...grpc.CallOption) (*paymentv1.Step, error) {
	return p.Refresh(ctx, nil)
}

func (p *slowAccount) Cancel(ctx context.Context, r *paymentv1.CancelRequest, _ ...grpc.CallOption) (*paymentv1.Step, error) {
	if !r.GetCloseAccount() {
		p.refunds++
	} else if p.closing != nil {
		p.closing()
	}
	return p.Refresh(ctx, nil)
}

func (p *slowAccount) EraseAccounts(ctx context.Context, r *paymentv1.EraseAccountsRequest, _ ...grpc.CallOption) (*paymentv1.Step, error) {
	p.kept = r.GetKeepSaved()
	return p.Refresh(ctx, nil)
}

func TestACancelThatWasAnsweredClosingRefundsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		payments := &slowAccount{state: paymentv1.PaymentState_PAYMENT_STATE_AWAITING_DEPOSIT}
		payments.closing = func() {
			time.Sleep(2 * time.Second) // on the test's own clock
			payments.state = paymentv1.PaymentState_PAYMENT_STATE_PAID
		}
		s, _, order := confirmed(t, payments, time.Second, time.Now)
		order, err := s.Cancel(t.Context(), order.ID, checkout.Cancellation{RefundIfPaid: true})
		require.NoError(t, err)
		require.NotNil(t, order.Closing)

		order, err = s.Refresh(t.Context(), order.ID) // It waits for the cancel's turn to end.
		require.NoError(t, err)
		require.Equal(t, lifecycle.Paid, order.Status)
		require.Zero(t, payments.refunds)
	})
}

func TestErasingKeepsTheAccountOfAPendingRefund(t *testing.T) {
	payments := &slowAccount{state: paymentv1.PaymentState_PAYMENT_STATE_PAID}
	s, _, order := confirmed(t, payments, time.Minute, time.Now)
	_, err := s.Refund(t.Context(), order.ID, merchantsRefund, nil)
	require.NoError(t, err)
	_, err = s.EraseBuyer(t.Context(), order.ID)
	require.NoError(t, err)
	require.True(t, payments.kept)
}

func TestARepeatedCancelDoesNotRefundTheDepositThatBeatIt(t *testing.T) {
	ctx, payments := t.Context(), &slowAccount{state: paymentv1.PaymentState_PAYMENT_STATE_AWAITING_DEPOSIT}
	s, db, order := confirmed(t, payments, time.Minute, time.Now)
	cancel := func(key string) error {
		_, err := idempotency.Run(ctx, db, idempotency.Request{Key: key, Digest: []byte("cancel")}, func(ctx context.Context) (any, error) {
			return s.Cancel(ctx, order.ID, checkout.Cancellation{RefundIfPaid: true})
		})
		return err
	}
	require.NoError(t, cancel("first"))
	require.NoError(t, cancel("first"))

	payments.state = paymentv1.PaymentState_PAYMENT_STATE_PAID
	order, err := s.Refresh(ctx, order.ID)
	require.NoError(t, err)
	require.Equal(t, lifecycle.Paid, order.Status)
	require.Equal(t, problem.AlreadyPaid, problem.CodeOf(cancel("first")))
	require.Zero(t, payments.refunds)

	require.NoError(t, cancel("second"))
	require.Equal(t, 1, payments.refunds)
}
