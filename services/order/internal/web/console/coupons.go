package console

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"
	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// minuteLayout is the value of a datetime-local input.
const minuteLayout = "2006-01-02T15:04"

func (s *server) coupons(r *http.Request) (templ.Component, error) {
	list, err := s.catalog.ListCoupons(r.Context(), &orderv1.ListCouponsRequest{PageSize: pageSize, PageToken: param(r.Context(), "page")})
	return couponsPage(list, s.now()), err
}

func (s *server) createCoupon(r *http.Request) (flash, error) {
	code := typed(r, "code")
	_, err := s.catalog.GetCoupon(r.Context(), &orderv1.GetCouponRequest{Code: code})
	if err = requireUnused(r.Context(), code, err); err != nil {
		return flash{}, err
	}
	return s.putCoupon(r, code)
}

func (s *server) saveCoupon(r *http.Request) (flash, error) {
	return s.putCoupon(r, r.PathValue("code"))
}

func (s *server) putCoupon(r *http.Request, code string) (flash, error) {
	form := reader{r: r}
	request := &orderv1.PutCouponRequest{
		Code:               code,
		AmountOff:          form.number("amountOff"),
		PercentOff:         form.percent("percentOff"),
		MaxDiscount:        form.number("maxDiscount"),
		MinAmount:          form.number("minAmount"),
		MaxUses:            form.number("maxUses"),
		MaxUsesPerCustomer: form.number("maxUsesPerCustomer"),
		CustomerId:         typed(r, "customerId"),
	}
	for id := range strings.SplitSeq(typed(r, "productIds"), ",") {
		if id = strings.TrimSpace(id); id != "" {
			request.ProductIds = append(request.ProductIds, id)
		}
	}
	if text := typed(r, "expireTime"); text != "" {
		expiry, err := time.ParseInLocation(minuteLayout, text, kst.Zone)
		if err != nil {
			form.fail("“%s”은(는) 날짜와 시각이 아니에요.", "“%s” is not a date and time.", text)
		}
		request.ExpireTime = timestamppb.New(expiry)
	}
	if form.err != nil {
		return flash{}, form.err
	}
	_, err := s.catalog.PutCoupon(r.Context(), request)
	return done(r.Context(), "쿠폰을 저장했어요.", "The coupon is saved."), err
}

func couponStatus(coupon *orderv1.Coupon, now time.Time) label {
	switch {
	case coupon.GetExpireTime() != nil && !now.Before(coupon.GetExpireTime().AsTime()):
		return label{neutral, "만료", "Expired"}
	case coupon.GetMaxUses() > 0 && coupon.GetUsed() >= coupon.GetMaxUses():
		return label{neutral, "소진", "Used up"}
	}
	return label{good, "사용 가능", "Active"}
}

func couponDiscount(ctx context.Context, coupon *orderv1.Coupon) string {
	if coupon.GetPercentOff() == 0 {
		return locale.Won(ctx, coupon.GetAmountOff())
	}
	return fmt.Sprintf("%d%%", coupon.GetPercentOff())
}

func couponTerms(ctx context.Context, coupon *orderv1.Coupon) string {
	var terms []string
	add := func(applies bool, korean, english string, value any) {
		if applies {
			terms = append(terms, fmt.Sprintf(t(ctx, korean, english), value))
		}
	}
	add(coupon.GetMaxDiscount() > 0, "최대 %s", "at most %s", locale.Won(ctx, coupon.GetMaxDiscount()))
	add(coupon.GetMinAmount() > 0, "%s 이상 구매 시", "on %s or more", locale.Won(ctx, coupon.GetMinAmount()))
	add(coupon.GetMaxUsesPerCustomer() > 0, "1인 %d회", "%d per customer", coupon.GetMaxUsesPerCustomer())
	add(len(coupon.GetProductIds()) > 0, "지정 상품 %d개", "chosen products: %d", len(coupon.GetProductIds()))
	add(coupon.GetCustomerId() != "", "%s 전용", "only for %s", coupon.GetCustomerId())
	return joined(terms...)
}
