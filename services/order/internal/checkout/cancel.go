package checkout

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// Cancellation is a request to call off an order.
type Cancellation struct {
	RefundIfPaid bool
	Account      *Account
	lifecycle.RefundTerms
}

// Cancel closes an unpaid order or, if asked to, refunds a paid one in full.
func (s *Service) Cancel(ctx context.Context, orderID string, c Cancellation) (order *lifecycle.Order, err error) {
	refundID, replayed := idempotency.Replayed(ctx)
	if replayed {
		order, err = orderdb.Get(ctx, s.deps.DB, orderID)
	} else {
		order, err = s.attend(ctx, orderID, func(ctx context.Context, t *turn) error {
			err := t.cancelUnpaid(ctx, c.Reason)
			// A request that has left was answered "closing", and knows of no refund.
			if problem.CodeOf(err) != problem.AlreadyPaid || !c.RefundIfPaid || !t.attended.Load() {
				return err
			}
			err = t.refund(ctx, lifecycle.RefundRequest{Everything: true, RefundTerms: c.RefundTerms}, c.Account, &refundID)
			// A double click. It is looked for afterwards, because without the lock the other click can get in at any moment.
			if t.order.Status == lifecycle.Refunded || t.order.RefundingEverything() {
				return nil
			}
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	switch {
	case !order.Status.IsPaid(), order.RefundingEverything():
	case refundID == "":
		err = problem.New(problem.AlreadyPaid, "the order is paid, and this cancel did not refund it; send refundIfPaid under a new Idempotency-Key")
	default:
		_, err = order.RefundOutcome(refundID)
	}
	return order, err
}

// cancelUnpaid returns ALREADY_PAID for a paid order, even one whose deposit only just beat the closing of its account.
func (t *turn) cancelUnpaid(ctx context.Context, reason string) error {
	cancel := func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
		return lifecycle.CancelUnpaid(o, reason, now)
	}
	started, err := t.intend(ctx, cancel, nil)
	if !started || t.order.Closing == nil {
		return err
	}
	t.try(ctx)
	switch {
	case t.order.Status.IsPaid():
		t.answer.Store(nil)
		_, err = cancel(t.order, t.now())
	case t.order.Status == lifecycle.AwaitingDeposit && t.order.Closing == nil:
		err = problem.New(problem.RefundRejected, "Toss would not close the virtual account; the order's case says why")
	}
	return err
}
