package api

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/cart"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/points"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/purchase"
)

// GetPoints implements CustomerService.
func (s *Server) GetPoints(ctx context.Context, r *orderv1.GetPointsRequest) (*orderv1.Points, error) {
	balance, err := points.Get(ctx, s.deps.DB, r.GetCustomerId(), s.deps.Now())
	return &orderv1.Points{Balance: balance.Spendable, Pending: balance.Pending}, err
}

// AdjustPoints implements CustomerService.
func (s *Server) AdjustPoints(ctx context.Context, r *orderv1.AdjustPointsRequest) (*orderv1.Points, error) {
	err := s.once(ctx, r.GetCustomerId(), func(tx database.Querier) error {
		return points.Post(ctx, tx, points.Entry{CustomerID: r.GetCustomerId(), Delta: r.GetDelta(), Reason: r.GetReason(), CreatedAt: s.deps.Now()})
	})
	if err != nil {
		return nil, err
	}
	return s.GetPoints(ctx, &orderv1.GetPointsRequest{CustomerId: r.GetCustomerId()})
}

// ListPointEntries implements CustomerService.
func (s *Server) ListPointEntries(ctx context.Context, r *orderv1.ListPointEntriesRequest) (*orderv1.ListPointEntriesResponse, error) {
	page, err := pageOf(r)
	before := int64(math.MaxInt64)
	if page.cursor != "" {
		before, err = strconv.ParseInt(page.cursor, 10, 64)
	}
	if err != nil {
		return nil, errPageToken()
	}
	entries, err := points.List(ctx, s.deps.DB, r.GetCustomerId(), before, page.fetch())
	messages, next := page.cut(entries, func(e points.Entry) string { return strconv.FormatInt(e.Number, 10) },
		func(e points.Entry) *orderv1.PointEntry {
			return &orderv1.PointEntry{
				Delta: e.Delta, Reason: e.Reason, OrderId: e.OrderID, CreateTime: pbtime.Stamp(e.CreatedAt), SpendableTime: pbtime.Stamp(e.SpendableAt),
			}
		})
	return &orderv1.ListPointEntriesResponse{Entries: messages, NextPageToken: next}, err
}

// ListPurchases implements CustomerService. Its pages are as large as can be, since callers ask it what a customer may open.
func (s *Server) ListPurchases(ctx context.Context, r *orderv1.ListPurchasesRequest) (*orderv1.ListPurchasesResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	if r.GetPageSize() == 0 {
		page.size = maxPageSize
	}
	after := purchase.Purchase{CustomerID: r.GetCustomerId(), ProductID: r.GetProductId()}
	if page.cursor != "" {
		after.FirstOrderID, after.ProductID, _ = strings.Cut(page.cursor, " ")
	}
	purchases, err := purchase.List(ctx, s.deps.DB, after, page.fetch())
	purchases = slices.DeleteFunc(purchases, func(p purchase.Purchase) bool { return r.GetProductId() != "" && p.ProductID != r.GetProductId() })
	messages, next := page.cut(purchases, func(p purchase.Purchase) string { return p.FirstOrderID + " " + p.ProductID },
		func(p purchase.Purchase) *orderv1.Purchase {
			return &orderv1.Purchase{
				PurchaseId: "pur_" + strings.TrimPrefix(p.FirstOrderID, ids.OrderPrefix) + "_" + p.ProductID, ProductId: p.ProductID, OrderId: p.OrderID,
				Status: enum[orderv1.PurchaseStatus](orderv1.PurchaseStatus_value, "PURCHASE_STATUS_", p.Status),
			}
		})
	return &orderv1.ListPurchasesResponse{Purchases: messages, NextPageToken: next}, err
}

// GetCart implements CustomerService.
func (s *Server) GetCart(ctx context.Context, r *orderv1.GetCartRequest) (*orderv1.Cart, error) {
	items, err := cart.Get(ctx, s.deps.DB, r.GetCustomerId())
	return cartMessage(r.GetCustomerId(), items), err
}

// PutCart implements CustomerService.
func (s *Server) PutCart(ctx context.Context, r *orderv1.PutCartRequest) (*orderv1.Cart, error) {
	items, err := itemsOf(r.GetLines())
	if err != nil {
		return nil, err
	}
	stored, err := s.deps.Checkout.PutCart(ctx, r.GetCustomerId(), items)
	return cartMessage(r.GetCustomerId(), stored), err
}

func cartMessage(customerID string, items []cart.Item) *orderv1.Cart {
	return &orderv1.Cart{CustomerId: customerID, Lines: each(items, func(item cart.Item) *orderv1.LineInput {
		return &orderv1.LineInput{ProductId: item.ProductID, Quantity: new(int32(item.Quantity)), CheckIn: item.CheckIn, CheckOut: item.CheckOut}
	})}
}
