package console

import (
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

func (s *server) deliveries(r *http.Request) (templ.Component, error) {
	ctx := r.Context()
	endpoints, err := s.events.ListEndpoints(ctx, &orderv1.ListEndpointsRequest{})
	if err != nil {
		return nil, err
	}
	deliveries, err := s.events.ListDeliveries(ctx, &orderv1.ListDeliveriesRequest{
		PageSize:   pageSize,
		PageToken:  param(ctx, "page"),
		EndpointId: param(ctx, "endpoint"),
		Status:     enumValue[orderv1.DeliveryStatus](orderv1.DeliveryStatus_value, "DELIVERY_STATUS_", param(ctx, "status")),
	})
	return eventsPage(endpoints, deliveries), err
}

func (s *server) createEndpoint(r *http.Request) (flash, error) {
	endpoint, err := s.events.CreateEndpoint(r.Context(), &orderv1.CreateEndpointRequest{
		Url: typed(r, "url"), Description: typed(r, "description"), EventTypes: r.PostForm["eventType"],
	})
	return done(r.Context(), "엔드포인트를 추가했어요. 아래는 서명 비밀 키예요.", "The endpoint is added. This is its signing secret.").revealing(endpoint.GetSecret()), err
}

func (s *server) deleteEndpoint(r *http.Request) (flash, error) {
	_, err := s.events.DeleteEndpoint(r.Context(), &orderv1.DeleteEndpointRequest{EndpointId: r.PathValue("endpointId")})
	return done(r.Context(), "엔드포인트를 삭제했어요.", "The endpoint is deleted."), err
}

func (s *server) replayDelivery(r *http.Request) (flash, error) {
	_, err := s.events.ReplayDelivery(r.Context(), &orderv1.ReplayDeliveryRequest{DeliveryId: r.PathValue("deliveryId")})
	return done(r.Context(), "이벤트를 다시 보내고 있어요.", "The event is being sent again."), err
}
