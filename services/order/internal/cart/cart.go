// Package cart keeps what each customer means to buy. A cart holds no stock and fixes no price. Its
// functions run in the caller's transaction.
package cart

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/cart/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// Choice is a product and, for a stay, its dates.
type Choice struct {
	ProductID string `json:"productId"`
	CheckIn   string `json:"checkIn,omitempty"`
	CheckOut  string `json:"checkOut,omitempty"`
}

// Item is one line of a cart.
type Item struct {
	Choice
	Quantity int64 `json:"quantity"`
}

// Get returns a customer's cart.
func Get(ctx context.Context, q database.Querier, customerID string) (items []Item, _ error) {
	encoded, err := sqlgen.New(q).GetCart(ctx, customerID)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read cart: %w", err)
	}
	err = json.Unmarshal([]byte(encoded), &items)
	return items, err
}

// Put replaces a customer's cart.
func Put(ctx context.Context, q database.Querier, customerID string, items []Item) error {
	if len(items) == 0 {
		return sqlgen.New(q).DeleteCart(ctx, customerID)
	}
	encoded, err := json.Marshal(items)
	if err != nil {
		return err
	}
	return sqlgen.New(q).PutCart(ctx, sqlgen.PutCartParams{CustomerID: customerID, Items: string(encoded)})
}

// RemoveBought takes the units of a paid order out of the cart, and leaves the rest.
func RemoveBought(ctx context.Context, tx database.Querier, customerID string, lines []pricing.Line) error {
	if carts, err := sqlgen.New(tx).LockCart(ctx, customerID); carts == 0 {
		return err
	}
	items, err := Get(ctx, tx, customerID)
	if err != nil {
		return err
	}
	bought := map[Choice]int64{}
	for i := range lines {
		bought[Choice{lines[i].ProductID, lines[i].CheckIn, lines[i].CheckOut}] += lines[i].Quantity
	}
	var left []Item
	for _, item := range items {
		removed := min(item.Quantity, bought[item.Choice])
		bought[item.Choice] -= removed
		if item.Quantity -= removed; item.Quantity > 0 {
			left = append(left, item)
		}
	}
	return Put(ctx, tx, customerID, left)
}
