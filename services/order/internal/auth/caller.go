// Package auth says who is calling, and whether they may.
package auth

import (
	"context"
	"net/netip"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

// Kind is the sort of credential that a caller holds.
type Kind int

// The kinds of caller.
const (
	Anonymous Kind = iota
	// Merchant is the merchant's backend or a member of staff.
	Merchant
	// Buyer is a signed-in buyer.
	Buyer
	// Holder has the token of one order.
	Holder
)

// RootName names the caller who holds the API_KEY setting.
const RootName = "api-key"

// Caller is who made a request.
type Caller struct {
	Kind       Kind
	Role       orderv1.Role // of a Merchant
	Name       string       // unique among callers; it scopes idempotency keys and signs refunds
	CustomerID string       // of a Buyer
	OrderID    string       // of a Holder
	// Page marks the token in the checkout page's address. It passes through Toss and the browser's
	// history, so it can pay for the order but not have it refunded.
	Page    bool
	Address netip.Addr
}

type callerKey struct{}

// With returns a context that carries the caller.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the request's caller, which is anonymous if there is none.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
