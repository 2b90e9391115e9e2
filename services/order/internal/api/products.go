package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

const (
	defaultCalendar = 365 * kst.Day
	maxCalendar     = 1100 * kst.Day
)

// PutProduct implements CatalogService.
func (s *Server) PutProduct(ctx context.Context, r *orderv1.PutProductRequest) (*orderv1.Product, error) {
	name := strings.TrimSpace(r.GetName())
	if name == "" {
		return nil, problem.Invalid("name", "value is required")
	}
	var kind pricing.Kind
	if r.GetKind() != orderv1.ProductKind_PRODUCT_KIND_UNSPECIFIED {
		kind = pricing.Kind(strings.TrimPrefix(r.GetKind().String(), "PRODUCT_KIND_"))
	}
	product, err := catalog.Put(ctx, s.deps.DB, catalog.Product{
		ID: r.GetProductId(), Name: name, Kind: kind, Price: r.GetPrice(),
		Stock: r.Stock, Archived: r.GetArchived(), PurchaseLimit: int64(r.GetPurchaseLimit()), TaxFree: r.GetTaxFree(),
		EarnRateBps: int64(r.GetEarnRateBps()), CancelWindow: r.GetBuyerCancelWindow().AsDuration(),
	})
	return productMessage(product), err
}

// GetProduct implements CatalogService.
func (s *Server) GetProduct(ctx context.Context, r *orderv1.GetProductRequest) (*orderv1.Product, error) {
	product, err := catalog.Get(ctx, s.deps.DB, r.GetProductId())
	return productMessage(product), err
}

// ListProducts implements CatalogService.
func (s *Server) ListProducts(ctx context.Context, r *orderv1.ListProductsRequest) (*orderv1.ListProductsResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	products, err := catalog.List(ctx, s.deps.DB, page.cursor, auth.From(ctx).Kind == auth.Merchant, page.fetch())
	messages, next := page.cut(products, func(p catalog.Product) string { return p.ID }, productMessage)
	return &orderv1.ListProductsResponse{Products: messages, NextPageToken: next}, err
}

// AdjustStock implements CatalogService.
func (s *Server) AdjustStock(ctx context.Context, r *orderv1.AdjustStockRequest) (*orderv1.Product, error) {
	now := s.deps.Now()
	err := s.once(ctx, r.GetProductId(), func(tx database.Querier) error {
		return catalog.Adjust(ctx, tx, catalog.Adjustment{
			ID: ids.New("adj_", now, s.deps.Rand), ProductID: r.GetProductId(), Delta: r.GetDelta(), Reason: r.GetReason(), At: now,
		})
	})
	if err != nil {
		return nil, err
	}
	return s.GetProduct(ctx, &orderv1.GetProductRequest{ProductId: r.GetProductId()})
}

// once commits a write with the request's Idempotency-Key, unless an earlier request has.
func (s *Server) once(ctx context.Context, resourceID string, write func(tx database.Querier) error) error {
	if _, replayed := idempotency.Replayed(ctx); replayed {
		return nil
	}
	return s.deps.DB.Transact(ctx, func(tx database.Querier) error {
		if err := write(tx); err != nil {
			return err
		}
		return idempotency.Record(ctx, tx, resourceID)
	})
}

// PutNights implements CatalogService. It answers with the nights that it was given.
func (s *Server) PutNights(ctx context.Context, r *orderv1.PutNightsRequest) (*orderv1.Calendar, error) {
	terms, days, given := make([]catalog.NightTerms, len(r.GetNights())), make([]time.Time, len(r.GetNights())), map[string]bool{}
	for i, night := range r.GetNights() {
		var err error
		if days[i], err = dateOf(fmt.Sprintf("nights[%d].date", i), night.GetDate()); err != nil {
			return nil, err
		}
		if terms[i] = (catalog.NightTerms{Date: kst.Date(days[i]), Price: night.Price, Blocked: night.GetBlocked()}); given[terms[i].Date] {
			return nil, problem.Invalid(fmt.Sprintf("nights[%d].date", i), "%s is given twice", terms[i].Date)
		}
		given[terms[i].Date] = true
	}
	first, last := slices.MinFunc(days, time.Time.Compare), slices.MaxFunc(days, time.Time.Compare)
	if last.Sub(first) >= maxCalendar {
		return nil, problem.Invalid("nights", "they must lie within 1,100 days of each other")
	}

	var nights []catalog.Night
	err := s.deps.DB.Transact(ctx, func(tx database.Querier) error {
		product, err := catalog.PutNights(ctx, tx, r.GetProductId(), terms)
		if err == nil {
			nights, err = product.Calendar(ctx, tx, first, last)
		}
		return err
	})
	return calendarMessage(slices.DeleteFunc(nights, func(n catalog.Night) bool { return !given[n.Date] })), err
}

// ListNights implements CatalogService.
func (s *Server) ListNights(ctx context.Context, r *orderv1.ListNightsRequest) (*orderv1.Calendar, error) {
	start := cmp.Or(r.GetStartDate(), kst.Date(s.deps.Now()))
	first, last, err := dateRange("startDate", start, "endDate", cmp.Or(r.GetEndDate(), start))
	switch {
	case err != nil:
		return nil, err
	case r.GetEndDate() == "":
		last = first.Add(defaultCalendar - kst.Day)
	case last.Sub(first) >= maxCalendar:
		return nil, problem.Invalid("endDate", "it must be within 1,100 days of startDate")
	}
	product, err := catalog.Get(ctx, s.deps.DB, r.GetProductId())
	if err != nil {
		return nil, err
	}
	nights, err := product.Calendar(ctx, s.deps.DB, first, last)
	return calendarMessage(nights), err
}

func productMessage(p catalog.Product) *orderv1.Product {
	m := &orderv1.Product{
		ProductId: p.ID, Name: p.Name, Price: p.Price, Kind: enum[orderv1.ProductKind](orderv1.ProductKind_value, "PRODUCT_KIND_", p.Kind),
		Stock: p.Stock, Archived: p.Archived, PurchaseLimit: int32(p.PurchaseLimit), TaxFree: p.TaxFree, EarnRateBps: int32(p.EarnRateBps),
	}
	if p.CancelWindow > 0 {
		m.BuyerCancelWindow = durationpb.New(p.CancelWindow)
	}
	return m
}

func calendarMessage(nights []catalog.Night) *orderv1.Calendar {
	return &orderv1.Calendar{Nights: each(nights, func(n catalog.Night) *orderv1.Night {
		return &orderv1.Night{Date: n.Date, Price: n.Price, Blocked: n.Blocked, Available: n.Available}
	})}
}
