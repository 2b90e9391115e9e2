package api

import (
	"context"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon"
)

// PutCoupon implements CatalogService.
func (s *Server) PutCoupon(ctx context.Context, r *orderv1.PutCouponRequest) (*orderv1.Coupon, error) {
	stored, err := coupon.Put(ctx, s.deps.DB, coupon.Coupon{
		Code: r.GetCode(), MaxUses: r.GetMaxUses(), MaxUsesPerCustomer: r.GetMaxUsesPerCustomer(), CustomerID: r.GetCustomerId(),
		ExpiresAt: pbtime.Time(r.GetExpireTime()),
		AmountOff: r.GetAmountOff(), PercentOff: int64(r.GetPercentOff()), MaxDiscount: r.GetMaxDiscount(),
		MinAmount: r.GetMinAmount(), ProductIDs: r.GetProductIds(),
	})
	return couponMessage(stored), err
}

// GetCoupon implements CatalogService.
func (s *Server) GetCoupon(ctx context.Context, r *orderv1.GetCouponRequest) (*orderv1.Coupon, error) {
	stored, err := coupon.Get(ctx, s.deps.DB, r.GetCode())
	return couponMessage(stored), err
}

// ListCoupons implements CatalogService.
func (s *Server) ListCoupons(ctx context.Context, r *orderv1.ListCouponsRequest) (*orderv1.ListCouponsResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	coupons, err := coupon.List(ctx, s.deps.DB, page.cursor, page.fetch())
	messages, next := page.cut(coupons, func(c coupon.Coupon) string { return c.Code }, couponMessage)
	return &orderv1.ListCouponsResponse{Coupons: messages, NextPageToken: next}, err
}

func couponMessage(c coupon.Coupon) *orderv1.Coupon {
	return &orderv1.Coupon{
		Code: c.Code, AmountOff: c.AmountOff, PercentOff: int32(c.PercentOff), MaxDiscount: c.MaxDiscount, MinAmount: c.MinAmount,
		MaxUses: c.MaxUses, MaxUsesPerCustomer: c.MaxUsesPerCustomer, ProductIds: c.ProductIDs, CustomerId: c.CustomerID,
		ExpireTime: pbtime.Stamp(c.ExpiresAt), Used: c.Used,
	}
}
