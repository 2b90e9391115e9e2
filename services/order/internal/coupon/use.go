package coupon

import (
	"context"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon/sqlgen"
)

// Find returns a coupon that the customer could use now. It holds nothing.
func Find(ctx context.Context, q database.Querier, code, customerID string, now time.Time) (Coupon, error) {
	c, err := Get(ctx, q, code)
	if problem.CodeOf(err) == problem.NotFound {
		return c, unavailable("does not exist")
	} else if err != nil {
		return c, err
	}
	var own int64
	if c.MaxUsesPerCustomer > 0 {
		if own, err = sqlgen.New(q).GetCustomerUses(ctx, sqlgen.GetCustomerUsesParams{Code: Key(code), CustomerID: customerID}); err != nil {
			return c, fmt.Errorf("count coupon uses: %w", err)
		}
	}
	return c, c.allows(customerID, c.Used+1, own+1, now)
}

// Use counts one use, then checks the counts while their rows are locked. The caller rolls back on a refusal.
func Use(ctx context.Context, tx database.Querier, code, customerID string, now time.Time) error {
	queries := sqlgen.New(tx)
	c, err := decode(queries.CountUse(ctx, sqlgen.CountUseParams{Code: Key(code), Uses: 1}))
	if err != nil {
		return err
	}
	var own int64
	if customerID != "" {
		if own, err = queries.AddCustomerUse(ctx, sqlgen.AddCustomerUseParams{Code: Key(code), CustomerID: customerID}); err != nil {
			return fmt.Errorf("count coupon use: %w", err)
		}
	}
	return c.allows(customerID, c.Used, own, now)
}

// Return undoes one Use.
func Return(ctx context.Context, tx database.Querier, code, customerID string) error {
	queries := sqlgen.New(tx)
	if _, err := decode(queries.CountUse(ctx, sqlgen.CountUseParams{Code: Key(code), Uses: -1})); err != nil || customerID == "" {
		return err
	}
	return queries.ReturnCustomerUse(ctx, sqlgen.ReturnCustomerUseParams{Code: Key(code), CustomerID: customerID})
}

// allows takes the counts with the use in question included.
func (c *Coupon) allows(customerID string, uses, own int64, now time.Time) error {
	switch {
	case !c.ExpiresAt.IsZero() && !now.Before(c.ExpiresAt):
		return unavailable("has expired")
	case customerID == "" && (c.CustomerID != "" || c.MaxUsesPerCustomer > 0):
		return unavailable("is not for guests")
	case c.CustomerID != "" && c.CustomerID != customerID:
		return unavailable("belongs to another customer")
	case c.MaxUses > 0 && uses > c.MaxUses:
		return unavailable("has been used up")
	case c.MaxUsesPerCustomer > 0 && own > c.MaxUsesPerCustomer:
		return unavailable("has already been used by this customer")
	}
	return nil
}

func unavailable(why string) error {
	return problem.New(problem.CouponUnavailable, "the coupon %s", why)
}
