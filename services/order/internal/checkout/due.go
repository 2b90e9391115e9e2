package checkout

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// claimLease is how soon an order comes due again if its claimant finds it locked, or dies.
const claimLease = 2 * time.Second

// dueOrders is the one retry layer: whatever a request left unfinished is stepped from here.
func (s *Service) dueOrders(ctx context.Context, start starter) error {
	for {
		// Twice the workers, so that orders which are in hand but not yet claimed cannot hide the rest.
		due, err := orderdb.ListDue(ctx, s.deps.DB, s.now(), 2*workers)
		started := false
		for _, order := range due {
			started = start(order.OrderID, func(ctx context.Context) error { return s.stepDue(ctx, order) }) || started
		}
		if len(due) < 2*workers || !started {
			return err
		}
	}
}

func (s *Service) stepDue(ctx context.Context, due orderdb.Due) error {
	claimed, err := orderdb.Claim(ctx, s.deps.DB, due, s.now().Add(claimLease))
	if !claimed {
		return err
	}
	return s.visit(ctx, due.OrderID, func(ctx context.Context, t *turn) error {
		changed, err := t.intend(ctx, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
			return lifecycle.PassDeadlines(o, now), nil
		}, nil)
		switch {
		case err != nil:
			return err
		case !changed && t.order.Task(t.now()) == lifecycle.Rest: // it was finished between the claim and the lock
			return t.reschedule(ctx, 0)
		}
		return t.step(ctx)
	})
}
