// Package catalog keeps products, their stock and their nights. Its functions run in the caller's transaction.
package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// Product is something that the shop sells at a price of its own.
type Product struct {
	ID            string
	Name          string
	Kind          pricing.Kind
	Price         int64
	Stock         *int64 // what is left, or a stay's rooms; nil is unlimited
	Archived      bool
	PurchaseLimit int64
	TaxFree       bool
	EarnRateBps   int64
	CancelWindow  time.Duration
}

// Put creates or replaces a product. An existing one keeps its stock, which sales have moved since,
// and its kind. A new one with no kind is goods.
func Put(ctx context.Context, q database.Querier, p Product) (Product, error) {
	row, err := sqlgen.New(q).PutProduct(ctx, sqlgen.PutProductParams{
		ID: p.ID, Name: p.Name, Kind: string(cmp.Or(p.Kind, pricing.Goods)), AnyKind: p.Kind == "", Price: p.Price, Stock: p.Stock, Archived: p.Archived,
		PurchaseLimit: p.PurchaseLimit, TaxFree: p.TaxFree, EarnRateBps: p.EarnRateBps, CancelWindow: p.CancelWindow.Microseconds(),
	})
	if errors.Is(err, sql.ErrNoRows) {
		return Product{}, problem.Invalid("kind", "product %q exists with another kind, and a kind cannot change", p.ID)
	}
	return found(p.ID, row, err)
}

// Get returns a product, or NOT_FOUND.
func Get(ctx context.Context, q database.Querier, id string) (Product, error) {
	row, err := sqlgen.New(q).GetProduct(ctx, id)
	return found(id, row, err)
}

// List returns the products after an id.
func List(ctx context.Context, q database.Querier, after string, withArchived bool, size int) ([]Product, error) {
	return all(sqlgen.New(q).ListProducts(ctx, sqlgen.ListProductsParams{After: after, WithArchived: withArchived, Size: int32(size)}))
}

// GetAll returns those of some products that exist.
func GetAll(ctx context.Context, q database.Querier, ids map[string]bool) ([]Product, error) {
	keys, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	return all(sqlgen.New(q).GetProducts(ctx, keys))
}

func all(rows []sqlgen.Product, err error) ([]Product, error) {
	if err != nil {
		return nil, fmt.Errorf("list products: %w", err)
	}
	products := make([]Product, len(rows))
	for i, row := range rows {
		products[i] = product(row)
	}
	return products, nil
}

// lock reads a product and keeps every other writer of it, and of its nights, waiting until commit.
func lock(ctx context.Context, tx database.Querier, id string) (Product, error) {
	row, err := sqlgen.New(tx).LockProduct(ctx, id)
	return found(id, row, err)
}

// Line returns a line that sells the product on its present terms.
func (p *Product) Line(quantity int64) pricing.Line {
	line := pricing.Line{
		Kind: p.Kind, ProductID: p.ID, Name: p.Name, UnitPrice: p.Price, Quantity: quantity, TaxFree: p.TaxFree,
		Stocked: p.Stock != nil, Limit: p.PurchaseLimit, EarnRateBps: p.EarnRateBps, CancelWindow: p.CancelWindow,
	}
	if p.Kind == pricing.Access {
		line.Limit = 1
	}
	return line
}

func found(id string, row sqlgen.Product, err error) (Product, error) {
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return Product{}, problem.New(problem.NotFound, "there is no product %q", id).With("productId", id)
	case err != nil:
		return Product{}, fmt.Errorf("product %s: %w", id, err)
	}
	return product(row), nil
}

func product(row sqlgen.Product) Product {
	return Product{
		ID: row.ID, Name: row.Name, Kind: pricing.Kind(row.Kind), Price: row.Price, Stock: row.Stock, Archived: row.Archived,
		PurchaseLimit: row.PurchaseLimit, TaxFree: row.TaxFree, EarnRateBps: row.EarnRateBps,
		CancelWindow: time.Duration(row.CancelWindow) * time.Microsecond,
	}
}
