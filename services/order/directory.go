package order

import (
	"context"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff"
)

// directory lets named API keys and staff in as the merchant, each with their role.
type directory struct{ staff *staff.Directory }

func (d directory) Lookup(ctx context.Context, credential string) (auth.Caller, bool, error) {
	who, found, err := d.staff.Identify(ctx, credential)
	return auth.Caller{Kind: auth.Merchant, Role: who.Role, Name: who.Actor()}, found, err
}
