package console

import (
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

func (s *server) payments(r *http.Request) (templ.Component, error) {
	ctx := r.Context()
	list, err := s.orders.ListOrders(ctx, &orderv1.ListOrdersRequest{
		PageSize:   pageSize,
		PageToken:  param(ctx, "page"),
		Query:      param(ctx, "q"),
		Status:     enumValue[orderv1.OrderStatus](orderv1.OrderStatus_value, "ORDER_STATUS_", param(ctx, "status")),
		CustomerId: param(ctx, "customer"),
		StartDate:  param(ctx, "from"),
		EndDate:    param(ctx, "to"),
	})
	return paymentsPage(list), besideForm(ctx, err)
}

type paymentData struct {
	order    *orderv1.Order
	timeline *orderv1.Timeline
	cases    []*orderv1.Case
}

func (s *server) payment(r *http.Request) (templ.Component, error) {
	ctx, orderID := r.Context(), r.PathValue("orderId")
	order, err := s.orders.GetOrder(ctx, &orderv1.GetOrderRequest{OrderId: orderID})
	if err != nil {
		return nil, err
	}
	timeline, err := s.events.GetTimeline(ctx, &orderv1.GetTimelineRequest{OrderId: orderID})
	if err != nil {
		return nil, err
	}
	cases, err := s.operations.ListCases(ctx, &orderv1.ListCasesRequest{OrderId: orderID})
	return paymentPage(paymentData{order, timeline, cases.GetCases()}), err
}

func (s *server) refreshOrder(r *http.Request) (flash, error) {
	_, err := s.orders.RefreshOrder(r.Context(), &orderv1.RefreshOrderRequest{OrderId: r.PathValue("orderId")})
	return done(r.Context(), "토스에서 최신 상태를 가져왔어요.", "The order is up to date with Toss."), err
}

func (s *server) fulfillOrder(r *http.Request) (flash, error) {
	_, err := s.orders.FulfillOrder(r.Context(), &orderv1.FulfillOrderRequest{OrderId: r.PathValue("orderId")})
	return done(r.Context(), "제공 완료로 표시했어요.", "The order is marked as fulfilled."), err
}

func (s *server) cancelOrder(r *http.Request) (flash, error) {
	order, err := s.orders.CancelOrder(r.Context(), &orderv1.CancelOrderRequest{OrderId: r.PathValue("orderId"), Reason: typed(r, "reason")})
	if order.GetClosing() {
		return done(r.Context(), "가상계좌를 닫고 있어요. 토스가 확인하면 주문이 취소돼요.", "The account is being closed. The order is canceled once Toss agrees."), err
	}
	return done(r.Context(), "주문을 취소했어요.", "The order is canceled."), err
}

func (s *server) issueCheckoutLink(r *http.Request) (flash, error) {
	order, err := s.orders.IssueOrderToken(r.Context(), &orderv1.IssueOrderTokenRequest{OrderId: r.PathValue("orderId")})
	return done(r.Context(), "구매자에게 보낼 링크예요.", "Here is a link for the buyer.").revealing(order.GetCheckoutUrl()), err
}

func (s *server) eraseBuyer(r *http.Request) (flash, error) {
	_, err := s.orders.EraseBuyer(r.Context(), &orderv1.EraseBuyerRequest{OrderId: r.PathValue("orderId")})
	return done(r.Context(), "구매자 정보를 삭제했어요.", "The buyer's details are erased."), err
}

func isPaid(order *orderv1.Order) bool {
	status := order.GetStatus()
	return status == orderv1.OrderStatus_ORDER_STATUS_PAID || status == orderv1.OrderStatus_ORDER_STATUS_PARTIALLY_REFUNDED
}

func isOpen(order *orderv1.Order) bool {
	status := order.GetStatus()
	return status == orderv1.OrderStatus_ORDER_STATUS_PENDING || status == orderv1.OrderStatus_ORDER_STATUS_AWAITING_DEPOSIT
}

func balance(order *orderv1.Order) int64 { return order.GetAmount() - order.GetRefundedAmount() }
