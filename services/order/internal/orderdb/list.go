package orderdb

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/typed"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb/sqlgen"
)

// aboveEveryID starts a list that runs from the newest row down.
const aboveEveryID = "z"

// Filter selects orders. A field that is not set matches every order.
type Filter struct {
	Status      lifecycle.Status
	CustomerID  string
	Reference   string
	Term        string // a whole orderId, reference, customerId, paymentKey or approval number
	From, Until time.Time
	Before      string // an orderId
}

// List returns the orders that match, newest first.
func List(ctx context.Context, q database.Querier, f Filter, size int) ([]*lifecycle.Order, error) {
	first, before := ids.Floor(ids.OrderPrefix, f.From), cmp.Or(f.Before, aboveEveryID)
	if !f.Until.IsZero() {
		before = min(before, ids.Floor(ids.OrderPrefix, f.Until))
	}
	queries, status, limit := sqlgen.New(q), string(f.Status), int32(size)
	switch term := cmp.Or(f.Term, f.Reference); {
	case term != "":
		return decodeAll(queries.Search(ctx, sqlgen.SearchParams{
			Term: term, Digits: typed.Squeeze(term), Status: status, CustomerID: f.CustomerID, Reference: f.Reference,
			First: first, Before: before, Size: limit,
		}))
	case f.CustomerID != "":
		return decodeAll(queries.ListByCustomer(ctx, sqlgen.ListByCustomerParams{
			CustomerID: f.CustomerID, Status: status, First: first, Before: before, Size: limit,
		}))
	case status != "":
		return decodeAll(queries.ListByStatus(ctx, sqlgen.ListByStatusParams{Status: status, First: first, Before: before, Size: limit}))
	}
	return decodeAll(queries.ListOrders(ctx, sqlgen.ListOrdersParams{First: first, Before: before, Size: limit}))
}

// ListFailed returns the orders below an id that have entries in the failure log, newest first.
func ListFailed(ctx context.Context, q database.Querier, before string, size int) ([]*lifecycle.Order, error) {
	return decodeAll(sqlgen.New(q).ListFailed(ctx, sqlgen.ListFailedParams{Before: cmp.Or(before, aboveEveryID), Size: int32(size)}))
}

func decodeAll(bodies []string, err error) ([]*lifecycle.Order, error) {
	if err != nil {
		return nil, fmt.Errorf("list orders: %w", err)
	}
	orders := make([]*lifecycle.Order, len(bodies))
	for i, body := range bodies {
		if orders[i], err = Decode(body); err != nil {
			return nil, err
		}
	}
	return orders, nil
}
