package checkout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// try takes a step for a request. Its failure is not the request's: the intent is committed and the
// order is due, so the truthful answer is "still going".
func (t *turn) try(ctx context.Context) {
	if err := t.step(ctx); err != nil {
		slog.WarnContext(ctx, "step failed; the order stays due", "error", err)
	}
}

// step does the order's one task through the payment service, and applies what comes back.
func (t *turn) step(ctx context.Context) error {
	task := t.order.Task(t.now())
	if task == lifecycle.Rest {
		return nil
	}
	reply, err := t.call(ctx, task)
	if err != nil {
		return errors.Join(fmt.Errorf("call payment: %w", err), t.reschedule(ctx, 0))
	}
	retryAfter := reply.GetRetryAfter().AsDuration()
	snapshot := snapshotOf(reply.GetSnapshot(), reply.GetLookupTime())
	snapshot.Attended = task == lifecycle.SendRefund && snapshot.Refuses(t.order.PendingRefund()) && t.attended.Swap(false)
	changed, err := t.apply(ctx, snapshot, retryAfter)
	if snapshot.Attended {
		t.doubt = err
	}
	if err != nil || changed {
		return err
	}
	return t.reschedule(ctx, retryAfter)
}

func (t *turn) call(ctx context.Context, task lifecycle.Task) (*paymentv1.Step, error) {
	o, payments := t.order, t.deps.Payments
	switch task {
	case lifecycle.ConfirmPayment:
		return payments.Confirm(ctx, &paymentv1.ConfirmRequest{OrderId: o.ID, PaymentKey: o.PaymentKey, Amount: o.Amount})
	case lifecycle.CloseAccount:
		return payments.Cancel(ctx, &paymentv1.CancelRequest{
			OrderId: o.ID, PaymentKey: o.Closing.PaymentKey, IntentId: o.Closing.ID, Round: 1, CloseAccount: true,
			Amount: o.Amount, TaxFreeAmount: o.TaxFree, Reason: o.Closing.Reason,
		})
	case lifecycle.SendRefund:
		refund := o.PendingRefund()
		account, err := t.refundAccount(ctx, refund)
		if err != nil {
			return nil, err
		}
		return payments.Cancel(ctx, &paymentv1.CancelRequest{
			OrderId: o.ID, PaymentKey: refund.PaymentKey, IntentId: refund.ID, Round: refund.Round,
			Amount: refund.Cash, TaxFreeAmount: refund.TaxFree, Reason: refund.Reason, RefundAccount: account,
		})
	default:
		return payments.Refresh(ctx, &paymentv1.RefreshRequest{OrderId: o.ID, Background: task == lifecycle.Poll})
	}
}

func (t *turn) reschedule(ctx context.Context, retryAfter time.Duration) error {
	return orderdb.Reschedule(ctx, t.deps.DB, t.order, t.order.DueAt(t.now(), retryAfter, t.jitter()))
}

// apply commits what a snapshot means for the order. A passing fault of the database is returned, to
// be retried forward; a statement that the database refuses is counted against the order.
func (t *turn) apply(ctx context.Context, snapshot *lifecycle.Snapshot, retryAfter time.Duration) (bool, error) {
	changed, err := t.change(ctx, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
		return lifecycle.Apply(o, snapshot, now), nil
	}, retryAfter, nil)
	if database.IsStatementError(err) {
		err = errors.Join(err, t.refused(ctx, snapshot, err))
	}
	return changed, err
}

// refused counts a refusal, or fails an order whose paid transaction can never commit. FAILED is
// committed against the version, and the refund follows from it, so money goes back only for an
// order that is certainly not paid.
func (t *turn) refused(ctx context.Context, snapshot *lifecycle.Snapshot, fault error) (err error) {
	for _, strand := range []bool{false, true} {
		_, err = t.change(ctx, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
			switch wanted := lifecycle.Apply(o, snapshot, now); {
			case wanted.Empty(): // another writer has managed it
				return wanted, nil
			case wanted.Has(lifecycle.OrderPaid) && (database.IsConstraint(fault) || o.FaultLasts()):
				return lifecycle.Fail(o, snapshot, fault.Error(), strand, now), nil
			}
			return lifecycle.NoteFault(o, fault.Error(), now), nil
		}, 0, nil)
		if !database.IsStatementError(err) {
			break
		}
	}
	return err
}

// Refresh asks Toss about an order now.
func (s *Service) Refresh(ctx context.Context, orderID string) (*lifecycle.Order, error) {
	return s.attend(ctx, orderID, func(ctx context.Context, t *turn) error {
		reply, err := t.call(ctx, lifecycle.LookUp)
		if err != nil {
			return fmt.Errorf("call payment: %w", err)
		}
		if _, err := t.apply(ctx, snapshotOf(reply.GetSnapshot(), reply.GetLookupTime()), 0); err != nil {
			return err
		}
		if reply.GetLookupTime() == nil && len(reply.GetSnapshot().GetAttempts()) > 0 {
			unasked := problem.New(problem.Unavailable, "Toss could not be asked just now; try again")
			unasked.RetryAfter = reply.GetRetryAfter().AsDuration()
			return unasked
		}
		return nil
	})
}
