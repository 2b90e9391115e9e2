package checkout

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// Refund makes a refund, and returns it succeeded or pending. Toss is told first, and the books change only on its yes.
func (s *Service) Refund(ctx context.Context, orderID string, request lifecycle.RefundRequest, account *Account) (*lifecycle.Refund, error) {
	if refundID, ok := idempotency.Replayed(ctx); ok {
		return s.storedRefund(ctx, orderID, refundID)
	}
	var refundID string
	order, err := s.attend(ctx, orderID, func(ctx context.Context, t *turn) error {
		return t.refund(ctx, request, account, &refundID)
	})
	if err != nil {
		return nil, err
	}
	return order.RefundOutcome(refundID)
}

// refund sets refundID before its intent is committed, so a request that stops waiting after that can read it.
func (t *turn) refund(ctx context.Context, request lifecycle.RefundRequest, account *Account, refundID *string) error {
	request.Account = account.masked()
	_, err := t.intend(ctx, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
		return lifecycle.RequestRefund(o, request, now)
	}, func(tx database.Querier, change *lifecycle.Change) error {
		*refundID = change.Order.Refunds[len(change.Order.Refunds)-1].ID
		if err := idempotency.Record(ctx, tx, *refundID); err != nil {
			return err
		}
		return t.keepAccount(ctx, tx, *refundID, account)
	})
	if err == nil && t.order.PendingRefund() != nil {
		t.try(ctx)
	}
	return err
}

// PreviewRefund returns what Refund would give back, and does nothing.
func (s *Service) PreviewRefund(ctx context.Context, orderID string, request lifecycle.RefundRequest, account *Account) (*lifecycle.Refund, error) {
	order, err := orderdb.Get(ctx, s.deps.DB, orderID)
	if err != nil {
		return nil, err
	}
	request.Account = account.masked()
	return lifecycle.PreviewRefund(order, request, s.now())
}

// RetryRefund sends a failed or stalled refund again.
func (s *Service) RetryRefund(ctx context.Context, orderID, refundID string, account *Account) (*lifecycle.Refund, error) {
	if _, ok := idempotency.Replayed(ctx); ok {
		return s.storedRefund(ctx, orderID, refundID)
	}
	order, err := s.attend(ctx, orderID, func(ctx context.Context, t *turn) error {
		started, err := t.intend(ctx, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
			return lifecycle.RetryRefund(o, refundID, account.masked(), now)
		}, func(tx database.Querier, _ *lifecycle.Change) error {
			if err := idempotency.Record(ctx, tx, refundID); err != nil {
				return err
			}
			return t.keepAccount(ctx, tx, refundID, account)
		})
		if started {
			t.try(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return order.RefundOutcome(refundID)
}

func (s *Service) storedRefund(ctx context.Context, orderID, refundID string) (*lifecycle.Refund, error) {
	order, err := orderdb.Get(ctx, s.deps.DB, orderID)
	if err != nil {
		return nil, err
	}
	return order.RefundOutcome(refundID)
}
