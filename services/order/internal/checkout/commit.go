package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// commit writes a change and all its effects in one transaction.
func (s *Service) commit(ctx context.Context, change *lifecycle.Change, dueAt time.Time, also alongside) error {
	body, err := orderdb.Encode(change.Order)
	if err != nil {
		return err
	}
	cases, events, err := s.records(change, body)
	if err != nil {
		return err
	}
	moves := change.Moves()

	err = s.deps.DB.Pipeline(ctx, func(tx database.Querier) error {
		// The order's row comes first, so that a stale writer fails before it has touched anything else.
		if err := orderdb.Save(ctx, tx, change, body, dueAt); err != nil {
			return err
		}
		if also != nil {
			if err := also(tx, change); err != nil {
				return err
			}
		}
		if err := writeCases(ctx, tx, change, cases); err != nil {
			return err
		}
		for _, draft := range events {
			if err := event.Append(ctx, tx, draft); err != nil {
				return err
			}
		}
		// Shared rows come last, so that they are locked for the shortest time.
		return move(ctx, tx, change, moves)
	})
	if err == nil {
		s.metrics.report(ctx, change)
	}
	return err
}

// records returns a change's cases and events as they are stored. body is the changed order, encoded.
func (s *Service) records(change *lifecycle.Change, body string) (cases []orderdb.Case, events []event.Draft, err error) {
	o := change.Order
	caseIDs := map[lifecycle.Cause]string{}
	for _, opened := range change.Opened {
		stored := s.newCase(o.ID, opened)
		cases, caseIDs[opened.Cause] = append(cases, stored), stored.ID
	}
	for _, e := range change.Events {
		draft := event.Draft{
			ID: event.ID(o.ID, e.Order.Version), Type: string(e.Type), OrderID: o.ID, At: o.UpdatedAt, CaseID: caseIDs[e.Cause],
			RefundID: e.RefundID, Cash: e.Cash, TaxFree: e.TaxFree, Code: e.Code, Order: body,
		}
		if e.Order.Version != o.Version {
			if draft.Order, err = orderdb.Encode(e.Order); err != nil {
				return nil, nil, err
			}
		}
		events = append(events, draft)
	}
	return cases, events, nil
}

func (s *Service) newCase(orderID string, found lifecycle.Case) orderdb.Case {
	now := s.now()
	return orderdb.Case{Case: found, ID: ids.New("case_", now, s.deps.Rand), OrderID: orderID, CreatedAt: now}
}

func writeCases(ctx context.Context, tx database.Querier, change *lifecycle.Change, opened []orderdb.Case) error {
	for _, c := range opened {
		if _, err := orderdb.OpenCase(ctx, tx, c); err != nil {
			return fmt.Errorf("open case: %w", err)
		}
	}
	for _, cause := range change.Mooted {
		resolution := orderdb.Resolution{ResolvedAt: change.Order.UpdatedAt, ResolvedBy: "hanbeon", Note: "The order has moved on, and this needs nobody now."}
		if err := orderdb.ResolveCase(ctx, tx, change.Order.ID, cause, resolution); err != nil {
			return fmt.Errorf("resolve case: %w", err)
		}
	}
	return nil
}
