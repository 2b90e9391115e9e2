package api

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// CreateOrder implements OrderService.
func (s *Server) CreateOrder(ctx context.Context, r *orderv1.CreateOrderRequest) (*orderv1.Order, error) {
	draft, err := s.draftOf(auth.From(ctx), r)
	if err != nil {
		return nil, err
	}
	if err := s.turnstile.enter(ctx); err != nil {
		return nil, err
	}
	defer s.turnstile.leave()
	order, err := s.deps.Checkout.Create(ctx, draft)
	m, err := s.answer(ctx, order, err)
	if err == nil {
		addBuyer(m, auth.From(ctx), draft.Buyer)
		s.addTokens(m, order)
	}
	return m, err
}

// QuoteOrder implements OrderService.
func (s *Server) QuoteOrder(ctx context.Context, r *orderv1.CreateOrderRequest) (*orderv1.Order, error) {
	draft, err := s.draftOf(auth.From(ctx), r)
	if err != nil {
		return nil, err
	}
	order, err := s.deps.Checkout.Quote(ctx, draft)
	if err != nil {
		return nil, err
	}
	m := orderMessage(order)
	m.Status, m.Version = orderv1.OrderStatus_ORDER_STATUS_UNSPECIFIED, 0
	return m, nil
}

// GetOrder implements OrderService.
func (s *Server) GetOrder(ctx context.Context, r *orderv1.GetOrderRequest) (*orderv1.Order, error) {
	order, err := orderdb.Get(ctx, s.deps.DB, r.GetOrderId())
	m, err := s.answer(ctx, order, err)
	if err != nil {
		return nil, err
	}
	buyer, err := s.deps.Checkout.Buyer(ctx, order)
	addBuyer(m, auth.From(ctx), buyer)
	return m, err
}

// ListOrders implements OrderService.
func (s *Server) ListOrders(ctx context.Context, r *orderv1.ListOrdersRequest) (*orderv1.ListOrdersResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	caller := auth.From(ctx)
	filter := orderdb.Filter{
		CustomerID: cmp.Or(caller.CustomerID, r.GetCustomerId()), Reference: strings.TrimSpace(r.GetReference()),
		Term: strings.TrimSpace(r.GetQuery()), Before: page.cursor,
	}
	if r.GetStatus() != orderv1.OrderStatus_ORDER_STATUS_UNSPECIFIED {
		filter.Status = lifecycle.Status(strings.TrimPrefix(r.GetStatus().String(), "ORDER_STATUS_"))
	}
	first, last, err := dateRange("startDate", cmp.Or(r.GetStartDate(), "1970-01-02"), "endDate", cmp.Or(r.GetEndDate(), "9999-12-31"))
	if err != nil {
		return nil, err
	}
	filter.From, filter.Until = first, last.Add(kst.Day)

	orders, err := orderdb.List(ctx, s.deps.DB, filter, page.fetch())
	messages, next := page.cut(orders, idOfOrder, func(o *lifecycle.Order) *orderv1.Order { return listed(caller, o) })
	return &orderv1.ListOrdersResponse{Orders: messages, NextPageToken: next}, err
}

func idOfOrder(o *lifecycle.Order) string { return o.ID }

// ConfirmOrder implements OrderService.
func (s *Server) ConfirmOrder(ctx context.Context, r *orderv1.ConfirmOrderRequest) (*orderv1.Order, error) {
	order, err := s.deps.Checkout.Confirm(ctx, r.GetOrderId(), lifecycle.Confirmation{
		PaymentKey: r.GetPaymentKey(), Amount: r.GetAmount(), ByMerchant: auth.From(ctx).Kind == auth.Merchant,
	})
	return s.answer(ctx, order, err)
}

// CancelOrder implements OrderService.
func (s *Server) CancelOrder(ctx context.Context, r *orderv1.CancelOrderRequest) (*orderv1.Order, error) {
	account, err := accountOf(r.GetRefundAccount())
	if err != nil {
		return nil, err
	}
	caller := auth.From(ctx)
	order, err := s.deps.Checkout.Cancel(ctx, r.GetOrderId(), checkout.Cancellation{
		RefundIfPaid: r.GetRefundIfPaid() && !caller.Page, Account: account, RefundTerms: refundTerms(caller, r.GetReason()),
	})
	return s.answer(ctx, order, err)
}

// FulfillOrder implements OrderService.
func (s *Server) FulfillOrder(ctx context.Context, r *orderv1.FulfillOrderRequest) (*orderv1.Order, error) {
	order, err := s.deps.Checkout.Fulfill(ctx, r.GetOrderId())
	return s.answer(ctx, order, err)
}

// RefreshOrder implements OrderService.
func (s *Server) RefreshOrder(ctx context.Context, r *orderv1.RefreshOrderRequest) (*orderv1.Order, error) {
	order, err := s.deps.Checkout.Refresh(ctx, r.GetOrderId())
	return s.answer(ctx, order, err)
}

// IssueOrderToken implements OrderService.
func (s *Server) IssueOrderToken(ctx context.Context, r *orderv1.IssueOrderTokenRequest) (*orderv1.Order, error) {
	order, err := orderdb.Get(ctx, s.deps.DB, r.GetOrderId())
	m, err := s.answer(ctx, order, err)
	if err == nil {
		s.addTokens(m, order)
	}
	return m, err
}

// EraseBuyer implements OrderService.
func (s *Server) EraseBuyer(ctx context.Context, r *orderv1.EraseBuyerRequest) (*orderv1.Order, error) {
	order, err := s.deps.Checkout.EraseBuyer(ctx, r.GetOrderId())
	return s.answer(ctx, order, err)
}

// ReportCheckoutFailure implements OrderService.
func (s *Server) ReportCheckoutFailure(ctx context.Context, r *orderv1.ReportCheckoutFailureRequest) (*orderv1.ReportCheckoutFailureResponse, error) {
	orderID := cmp.Or(r.GetOrderId(), auth.From(ctx).OrderID)
	if orderID == "" {
		slog.InfoContext(ctx, "checkout failed for an order that Toss did not name", "code", r.GetCode())
		return &orderv1.ReportCheckoutFailureResponse{}, nil
	}
	return &orderv1.ReportCheckoutFailureResponse{}, s.deps.Checkout.ReportFailure(ctx, orderID, r.GetCode(), r.GetMessage())
}

// statusPatience is short because every checkout page waits for the status.
const statusPatience = 2 * time.Second

// GetStatus implements OrderService. A payment service that does not answer is a status too.
func (s *Server) GetStatus(ctx context.Context, _ *orderv1.GetStatusRequest) (*orderv1.PaymentStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	status, err := s.deps.Payments.GetStatus(ctx, &paymentv1.GetStatusRequest{})
	if err != nil {
		slog.WarnContext(ctx, "payment service gave no status", "error", err)
	}
	m := &orderv1.PaymentStatus{
		Flowing: status.GetFlowing(), Breaker: cmp.Or(status.GetBreaker(), "unknown"), PauseEndTime: status.GetPauseEndTime(),
		Backlog: status.GetBacklog(), OldestPendingTime: status.GetOldestPendingTime(),
	}
	if auth.From(ctx).Kind == auth.Merchant {
		m.LastWebhookTime = status.GetLastWebhookTime()
	}
	return m, nil
}
