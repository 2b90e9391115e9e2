package checkout

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// Confirm takes the order's goods and then charges the payment. Repeating it answers with how the
// first one went, and sends nothing: retrying is the due loop's job alone.
func (s *Service) Confirm(ctx context.Context, orderID string, c lifecycle.Confirmation) (*lifecycle.Order, error) {
	buyerWaits, stop := context.WithTimeout(ctx, s.config.AnswerWithin) // for the lock and Toss together
	defer stop()
	order, err := s.attend(buyerWaits, orderID, func(ctx context.Context, t *turn) error {
		started, err := t.intend(ctx, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
			return lifecycle.Confirm(o, c, now)
		}, func(tx database.Querier, _ *lifecycle.Change) error {
			return idempotency.Record(ctx, tx, orderID)
		})
		if started {
			t.try(ctx)
		}
		return err
	})
	if problem.CodeOf(err) == problem.OrderBusy {
		// The holder may be this same payment, from a double click, and Toss merely slow.
		if stored, readErr := orderdb.Get(ctx, s.deps.DB, orderID); readErr == nil && stored.Knows(c.PaymentKey) {
			order, err = stored, c.Check(stored)
		}
	}
	if err != nil {
		return nil, err
	}
	return order, order.ConfirmOutcome(c.PaymentKey)
}

// ReportFailure records what Toss's failUrl said about an order.
func (s *Service) ReportFailure(ctx context.Context, orderID, code, message string) error {
	_, err := s.decide(ctx, orderID, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
		return lifecycle.ReportFailure(o, code, message, now), nil
	})
	return err
}

// Fulfill marks a paid order as shipped or used.
func (s *Service) Fulfill(ctx context.Context, orderID string) (*lifecycle.Order, error) {
	return s.decide(ctx, orderID, lifecycle.Fulfill)
}

// decide commits a transition that needs no call to payment.
func (s *Service) decide(ctx context.Context, orderID string, decide transition) (*lifecycle.Order, error) {
	return s.attend(ctx, orderID, func(ctx context.Context, t *turn) error {
		_, err := t.intend(ctx, decide, nil)
		return err
	})
}
