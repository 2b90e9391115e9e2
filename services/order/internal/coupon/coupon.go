// Package coupon keeps coupons and counts their uses. Its functions run in the caller's transaction.
package coupon

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/typed"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// Coupon is an offer and the limits on its use. A limit of 0 is no limit.
type Coupon struct {
	Code string
	pricing.Offer
	MaxUses            int64
	MaxUsesPerCustomer int64
	CustomerID         string
	ExpiresAt          time.Time
	Used               int64
}

// Key is the form in which codes are compared: letter case, spaces and hyphens do not count.
func Key(code string) string { return strings.ToUpper(typed.Squeeze(code)) }

// Put creates or replaces a coupon, keeping its count of uses.
func Put(ctx context.Context, q database.Querier, c Coupon) (Coupon, error) {
	switch {
	case Key(c.Code) == "":
		return c, problem.Invalid("code", "it has nothing but spaces and hyphens")
	case (c.AmountOff > 0) == (c.PercentOff > 0):
		return c, problem.Invalid("amountOff", "give either amountOff or percentOff")
	}
	productIDs, err := json.Marshal(c.ProductIDs)
	if err != nil {
		return c, err
	}
	params := sqlgen.PutCouponParams{
		Code: Key(c.Code), DisplayCode: strings.ToUpper(strings.TrimSpace(c.Code)), AmountOff: c.AmountOff, PercentOff: c.PercentOff,
		MaxDiscount: c.MaxDiscount, MinAmount: c.MinAmount, MaxUses: c.MaxUses, MaxUsesPerCustomer: c.MaxUsesPerCustomer,
		ProductIds: string(productIDs), CustomerID: c.CustomerID,
	}
	if !c.ExpiresAt.IsZero() {
		params.ExpiresAt = new(c.ExpiresAt.UnixMicro())
	}
	return decode(sqlgen.New(q).PutCoupon(ctx, params))
}

// Get returns a coupon, or NOT_FOUND.
func Get(ctx context.Context, q database.Querier, code string) (Coupon, error) {
	return decode(sqlgen.New(q).GetCoupon(ctx, Key(code)))
}

// List returns the coupons after a code.
func List(ctx context.Context, q database.Querier, after string, size int) ([]Coupon, error) {
	rows, err := sqlgen.New(q).ListCoupons(ctx, sqlgen.ListCouponsParams{After: Key(after), Size: int32(size)})
	if err != nil {
		return nil, fmt.Errorf("list coupons: %w", err)
	}
	coupons := make([]Coupon, len(rows))
	for i, row := range rows {
		if coupons[i], err = decode(row, nil); err != nil {
			return nil, err
		}
	}
	return coupons, nil
}

func decode(row sqlgen.Coupon, err error) (Coupon, error) {
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return Coupon{}, problem.New(problem.NotFound, "there is no such coupon")
	case err != nil:
		return Coupon{}, fmt.Errorf("coupon: %w", err)
	}
	c := Coupon{
		Code: row.DisplayCode, MaxUses: row.MaxUses, MaxUsesPerCustomer: row.MaxUsesPerCustomer, CustomerID: row.CustomerID, Used: row.Used,
		AmountOff: row.AmountOff, PercentOff: row.PercentOff, MaxDiscount: row.MaxDiscount, MinAmount: row.MinAmount,
	}
	if row.ExpiresAt != nil {
		c.ExpiresAt = time.UnixMicro(*row.ExpiresAt)
	}
	return c, json.Unmarshal([]byte(row.ProductIds), &c.ProductIDs)
}
