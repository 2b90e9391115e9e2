package console

import (
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

type customerData struct {
	id        string
	points    *orderv1.Points
	entries   []*orderv1.PointEntry
	purchases []*orderv1.Purchase
	orders    []*orderv1.Order
}

func (s *server) customer(r *http.Request) (templ.Component, error) {
	ctx, id := r.Context(), r.PathValue("customerId")
	points, err := s.customers.GetPoints(ctx, &orderv1.GetPointsRequest{CustomerId: id})
	if err != nil {
		return nil, err
	}
	entries, err := s.customers.ListPointEntries(ctx, &orderv1.ListPointEntriesRequest{CustomerId: id, PageSize: 10})
	if err != nil {
		return nil, err
	}
	purchases, err := s.customers.ListPurchases(ctx, &orderv1.ListPurchasesRequest{CustomerId: id})
	if err != nil {
		return nil, err
	}
	orders, err := s.orders.ListOrders(ctx, &orderv1.ListOrdersRequest{CustomerId: id, PageSize: 10})
	return customerPage(customerData{id, points, entries.GetEntries(), purchases.GetPurchases(), orders.GetOrders()}), err
}

func (s *server) adjustPoints(r *http.Request) (flash, error) {
	form := reader{r: r}
	request := &orderv1.AdjustPointsRequest{CustomerId: r.PathValue("customerId"), Delta: form.number("delta"), Reason: typed(r, "reason")}
	if form.err != nil {
		return flash{}, form.err
	}
	_, err := s.customers.AdjustPoints(r.Context(), request)
	return done(r.Context(), "포인트를 조정했어요.", "The points are adjusted."), err
}
