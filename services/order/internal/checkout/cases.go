package checkout

import (
	"context"
	"log/slog"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// ResolveCase records that a person has dealt with a case. For an order that could not give back what
// it held, that is done first, and the case stays open if it fails again.
func (s *Service) ResolveCase(ctx context.Context, caseID, by, note string) (orderdb.Case, error) {
	found, err := orderdb.GetCase(ctx, s.deps.DB, caseID)
	if err == nil && found.Kind == lifecycle.GiveBackFailed {
		_, err = s.decide(ctx, found.OrderID, lifecycle.ReleaseStranded)
	}
	if err == nil {
		err = orderdb.ResolveCase(ctx, s.deps.DB, found.OrderID, found.Cause, orderdb.Resolution{ResolvedAt: s.now(), ResolvedBy: by, Note: note})
	}
	if err != nil {
		return orderdb.Case{}, err
	}
	return orderdb.GetCase(ctx, s.deps.DB, caseID)
}

func (s *Service) openCase(ctx context.Context, orderID string, found lifecycle.Case) error {
	_, err := s.decide(ctx, orderID, func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error) {
		return lifecycle.OpenCase(o, found, now), nil
	})
	return err
}

// openOrphanCase opens a case about an order that is not stored, as after restoring an older backup.
func (s *Service) openOrphanCase(ctx context.Context, orderID string, found lifecycle.Case) error {
	orphan := s.newCase(orderID, found)
	return s.deps.DB.Transact(ctx, func(tx database.Querier) error {
		if opened, err := orderdb.OpenCase(ctx, tx, orphan); !opened {
			return err
		}
		slog.WarnContext(ctx, "Toss has a payment for an order that is not stored", "caseId", orphan.ID)
		return event.Append(ctx, tx, event.Draft{
			ID: "evt_" + orphan.ID, Type: string(lifecycle.CaseOpened), OrderID: orderID, At: orphan.CreatedAt, CaseID: orphan.ID,
		})
	})
}
