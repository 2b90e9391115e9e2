package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/cart"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// maxNights bounds the nights of one order, over all its lines, since each is a row to lock.
const maxNights = 1000

// Item is a line as a caller asks for it: a product, or else the merchant's own Custom line.
type Item struct {
	ProductID         string
	Quantity          int64
	CheckIn, CheckOut time.Time
	Custom            *pricing.Line
}

// shelf turns items into priced lines, and remembers what it has read of the catalog.
type shelf struct {
	db       database.Querier
	now      time.Time
	products map[string]*catalog.Product
	nights   map[lifecycle.Claim]catalog.Night
	counted  int64 // nights
}

// newShelf reads the products of several items in one round trip. One product is cheaper to read by its key.
func newShelf(ctx context.Context, db database.Querier, now time.Time, items []Item) (*shelf, error) {
	s := &shelf{db: db, now: now, products: map[string]*catalog.Product{}, nights: map[lifecycle.Claim]catalog.Night{}}
	ids := map[string]bool{}
	for _, item := range items {
		ids[item.ProductID] = true
	}
	if len(ids) < 2 {
		return s, nil
	}
	products, err := catalog.GetAll(ctx, db, ids)
	for i := range products {
		s.products[products[i].ID] = &products[i]
	}
	return s, err
}

func (s *shelf) lines(ctx context.Context, items []Item) ([]pricing.Line, error) {
	lines := make([]pricing.Line, len(items))
	for i, item := range items {
		if item.Custom != nil {
			lines[i] = *item.Custom
			continue
		}
		product, err := s.product(ctx, i, item)
		if err != nil {
			return nil, err
		}
		if product.Archived {
			return nil, problem.New(problem.OutOfStock, "%q is no longer sold", product.ID).With("productId", product.ID)
		}
		if lines[i] = product.Line(item.Quantity); product.Kind == pricing.Stay {
			if err := s.priceStay(ctx, i, item, &lines[i]); err != nil {
				return nil, err
			}
		}
	}
	return lines, nil
}

// product returns the product that an item names, if the item has the shape that the product is sold in.
func (s *shelf) product(ctx context.Context, index int, item Item) (*catalog.Product, error) {
	product := s.products[item.ProductID]
	if product == nil {
		read, err := catalog.Get(ctx, s.db, item.ProductID)
		if err != nil {
			return nil, err
		}
		product = &read
		s.products[item.ProductID] = product
	}
	switch isStay := product.Kind == pricing.Stay; {
	case isStay && item.CheckIn.IsZero():
		return nil, problem.Invalid(lineField(index, "checkIn"), "%q is a stay, and needs checkIn and checkOut", product.ID)
	case !isStay && !item.CheckIn.IsZero():
		return nil, problem.Invalid(lineField(index, "checkIn"), "%q is not a stay, and has no dates", product.ID)
	}
	return product, nil
}

func (s *shelf) priceStay(ctx context.Context, index int, item Item, line *pricing.Line) error {
	line.CheckIn, line.CheckOut, line.UnitPrice = kst.Date(item.CheckIn), kst.Date(item.CheckOut), 0
	if line.CheckIn < kst.Date(s.now) {
		return problem.Invalid(lineField(index, "checkIn"), "%s is in the past", line.CheckIn)
	}
	if s.counted += (item.CheckOut.Unix() - item.CheckIn.Unix()) / int64(kst.Day/time.Second); s.counted > maxNights {
		return problem.Invalid(lineField(index, "checkOut"), "an order may have %d nights in all", maxNights)
	}
	nights, err := s.products[item.ProductID].Calendar(ctx, s.db, item.CheckIn, item.CheckOut.Add(-kst.Day))
	for _, night := range nights {
		line.UnitPrice += night.Price
		s.nights[lifecycle.Claim{Resource: lifecycle.Night, ID: item.ProductID, Date: night.Date}] = night
	}
	return err
}

func lineField(index int, name string) string { return fmt.Sprintf("lines[%d].%s", index, name) }

// PutCart replaces a customer's cart with items of the catalog. They need not be available now.
func (s *Service) PutCart(ctx context.Context, customerID string, items []Item) ([]cart.Item, error) {
	shelf, err := newShelf(ctx, s.deps.DB, s.now(), items)
	if err != nil {
		return nil, err
	}
	contents := make([]cart.Item, len(items))
	for i, item := range items {
		if item.Custom != nil {
			return nil, problem.Invalid(lineField(i, "productId"), "a cart holds only products of the catalog")
		}
		if _, err := shelf.product(ctx, i, item); err != nil {
			return nil, err
		}
		contents[i].ProductID, contents[i].Quantity = item.ProductID, item.Quantity
		if !item.CheckIn.IsZero() {
			contents[i].CheckIn, contents[i].CheckOut = kst.Date(item.CheckIn), kst.Date(item.CheckOut)
		}
	}
	return contents, cart.Put(ctx, s.deps.DB, customerID, contents)
}
