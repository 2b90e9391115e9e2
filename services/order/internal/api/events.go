package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

const defaultFeedPageSize = 100

// ListEvents implements EventService.
func (s *Server) ListEvents(ctx context.Context, r *orderv1.ListEventsRequest) (*orderv1.ListEventsResponse, error) {
	after, err := s.deps.Feed.Seek(ctx, r.GetAfter())
	if err != nil {
		return nil, err
	}
	events, err := s.deps.Feed.Read(ctx, after, min(cmp.Or(int(r.GetPageSize()), defaultFeedPageSize), maxPageSize))
	if err != nil {
		return nil, err
	}
	page := &orderv1.ListEventsResponse{NextCursor: event.Cursor(after)}
	for _, stored := range events {
		m, err := eventMessage(stored)
		if err != nil {
			return nil, err
		}
		page.Events, page.NextCursor = append(page.Events, m), m.GetCursor()
	}
	return page, nil
}

// StreamEvents implements EventService.
func (s *Server) StreamEvents(r *orderv1.StreamEventsRequest, stream grpc.ServerStreamingServer[orderv1.Event]) error {
	ctx := stream.Context()
	after, err := s.deps.Feed.Seek(ctx, r.GetAfter())
	if err != nil {
		return err
	}
	// The headers tell a caller who asked for `now` that what happens from here on will reach them.
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	for {
		events, err := s.deps.Feed.Await(ctx, after)
		if err == nil {
			err = s.checkStillAllowed(ctx)
		}
		if err != nil {
			return err
		}
		for _, stored := range events {
			m, err := eventMessage(stored)
			if err == nil {
				err = stream.Send(m)
			}
			if err != nil {
				return err
			}
			after = *stored.Position
		}
	}
}

// checkStillAllowed keeps a stream from outliving its credential.
func (s *Server) checkStillAllowed(ctx context.Context) error {
	if auth.From(ctx).Name == auth.RootName {
		return nil
	}
	_, live, err := s.deps.Staff.Identify(ctx, credentialOf(ctx))
	if err == nil && !live {
		return problem.New(problem.Unauthenticated, "the credential has been revoked or has expired")
	}
	return err
}

// EventJSON returns an event as the feed shows it over REST, which is also the body of a delivery.
func EventJSON(stored event.Stored) ([]byte, error) {
	m, err := eventMessage(stored)
	if err != nil {
		return nil, err
	}
	return newStrictJSON().Marshal(m)
}

func eventMessage(e event.Stored) (*orderv1.Event, error) {
	m := &orderv1.Event{
		Id: e.ID, Type: e.Type, OrderId: e.OrderID, CreateTime: pbtime.Micros(e.CreatedAt), Cursor: event.Cursor(*e.Position),
		CaseId: e.CaseID, RefundId: e.RefundID, Amount: e.Amount, TaxFreeAmount: e.TaxFreeAmount, Code: e.Code,
	}
	if e.Body == "" {
		return m, nil
	}
	order, err := orderdb.Decode(e.Body)
	if err != nil {
		return nil, fmt.Errorf("read event %s: %w", e.ID, err)
	}
	m.Order = orderMessage(order)
	return m, nil
}

// GetTimeline implements EventService.
func (s *Server) GetTimeline(ctx context.Context, r *orderv1.GetTimelineRequest) (*orderv1.Timeline, error) {
	moments, err := s.deps.Feed.History(ctx, r.GetOrderId())
	if err != nil {
		return nil, err
	}
	if len(moments) == 0 {
		return nil, orderdb.NotFound()
	}
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	history, err := s.deps.Payments.GetHistory(ctx, &paymentv1.GetHistoryRequest{OrderId: r.GetOrderId()})
	if err != nil {
		slog.WarnContext(ctx, "payment service gave no history", "error", err)
	}
	entries := slices.Concat(
		each(moments, func(m event.Moment) *orderv1.TimelineEntry {
			return &orderv1.TimelineEntry{
				Time: pbtime.Micros(m.CreatedAt), Kind: "event", Subject: m.Type, Outcome: m.Code, Detail: cmp.Or(m.CaseID, m.RefundID), Amount: m.Amount,
			}
		}),
		each(history.GetEntries(), func(e *paymentv1.HistoryEntry) *orderv1.TimelineEntry {
			return &orderv1.TimelineEntry{Time: e.GetTime(), Kind: e.GetKind(), Subject: e.GetSubject(), Outcome: e.GetOutcome(), Detail: e.GetDetail()}
		}))
	slices.SortStableFunc(entries, func(a, b *orderv1.TimelineEntry) int { return a.GetTime().AsTime().Compare(b.GetTime().AsTime()) })
	return &orderv1.Timeline{Entries: entries, Partial: err != nil}, nil
}
