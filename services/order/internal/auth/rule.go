package auth

import (
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// Authorize holds a caller to a method's rule, which its proto file states. With no rule, nobody may call.
func Authorize(caller Caller, rule *orderv1.Access) error {
	needed := rule.GetRole()
	switch {
	case rule.GetAnonymous(),
		caller.Kind == Merchant && needed != orderv1.Role_ROLE_UNSPECIFIED && caller.Role >= needed,
		caller.Kind == Buyer && rule.GetBuyer(),
		caller.Kind == Holder && rule.GetOrderToken():
		return nil
	case caller.Kind == Anonymous:
		return problem.New(problem.Unauthenticated, "send an API key, a buyer's JWT or an orderToken as Authorization: Bearer")
	case caller.Kind == Merchant && needed != orderv1.Role_ROLE_UNSPECIFIED:
		return problem.New(problem.PermissionDenied, "this needs the %s role", strings.ToLower(strings.TrimPrefix(needed.String(), "ROLE_")))
	}
	return problem.New(problem.PermissionDenied, "this credential may not call this method")
}
