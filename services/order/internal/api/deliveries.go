package api

import (
	"context"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// CreateEndpoint implements EventService.
func (s *Server) CreateEndpoint(ctx context.Context, r *orderv1.CreateEndpointRequest) (*orderv1.Endpoint, error) {
	id, replayed := idempotency.Replayed(ctx)
	if !replayed {
		err := s.deps.DB.Transact(ctx, func(tx database.Querier) (err error) {
			if id, err = s.deps.Courier.CreateEndpoint(ctx, tx, r); err != nil {
				return err
			}
			return idempotency.Record(ctx, tx, id)
		})
		if err != nil {
			return nil, err
		}
	}
	return s.deps.Courier.Reveal(ctx, id)
}

// ListEndpoints implements EventService.
func (s *Server) ListEndpoints(ctx context.Context, _ *orderv1.ListEndpointsRequest) (*orderv1.ListEndpointsResponse, error) {
	endpoints, err := s.deps.Courier.Endpoints(ctx)
	types := each(lifecycle.EventTypes, func(t lifecycle.EventType) string { return string(t) })
	return &orderv1.ListEndpointsResponse{Endpoints: endpoints, EventTypes: types}, err
}

// DeleteEndpoint implements EventService.
func (s *Server) DeleteEndpoint(ctx context.Context, r *orderv1.DeleteEndpointRequest) (*orderv1.DeleteEndpointResponse, error) {
	return &orderv1.DeleteEndpointResponse{}, s.deps.Courier.DeleteEndpoint(ctx, r.GetEndpointId())
}

// ListDeliveries implements EventService.
func (s *Server) ListDeliveries(ctx context.Context, r *orderv1.ListDeliveriesRequest) (*orderv1.ListDeliveriesResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	deliveries, err := s.deps.Courier.Deliveries(ctx, r.GetEndpointId(), r.GetStatus(), page.cursor, page.fetch())
	deliveries, next := page.cut(deliveries, (*orderv1.Delivery).GetDeliveryId, itself)
	return &orderv1.ListDeliveriesResponse{Deliveries: deliveries, NextPageToken: next}, err
}

// ReplayDelivery implements EventService.
func (s *Server) ReplayDelivery(ctx context.Context, r *orderv1.ReplayDeliveryRequest) (*orderv1.Delivery, error) {
	if _, repeated := idempotency.Replayed(ctx); !repeated {
		record := func(tx database.Querier) error { return idempotency.Record(ctx, tx, r.GetDeliveryId()) }
		if err := s.deps.Courier.Replay(ctx, r.GetDeliveryId(), record); err != nil {
			return nil, err
		}
	}
	return s.deps.Courier.Delivery(ctx, r.GetDeliveryId())
}

func itself[Message any](m Message) Message { return m }
