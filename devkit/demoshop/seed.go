package demoshop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

const (
	couponCode = "WELCOME10"
	stayID     = "hanok-room"
	kindStay   = "PRODUCT_KIND_STAY"
	week       = "604800s"
)

// ware is a product that the shop opens with.
type ware struct {
	id                      string
	korean, english         string
	koreanNote, englishNote string
	terms                   object
}

var wares = []ware{
	{
		"mug", "백자 머그", "Porcelain mug", "이천 가마에서 구운 350 ml 머그", "350 ml, fired in Icheon",
		object{"price": 18000, "stock": 200, "earnRateBps": 100, "buyerCancelWindow": week},
	},
	{
		"tangerines", "제주 감귤 3 kg", "Jeju tangerines, 3 kg", "면세 상품", "Sold tax-free",
		object{"price": 24000, "stock": 80, "taxFree": true, "earnRateBps": 100, "buyerCancelWindow": week},
	},
	{
		"moon-jar", "달항아리", "Moon jar", "한정 수량. 두 창에서 마지막 하나를 사 보세요", "Limited. Race two tabs for the last one",
		object{"price": 120000, "stock": 3, "buyerCancelWindow": week},
	},
	{
		"pottery-course", "도예 입문 온라인 강의", "Pottery course, online", "한 사람이 한 번만 구매할 수 있어요", "Each customer can own it once",
		object{"price": 55000, "kind": "PRODUCT_KIND_ACCESS", "earnRateBps": 500, "buyerCancelWindow": week},
	},
	{
		stayID, "북촌 한옥 스테이", "Hanok stay in Bukchon", "객실 2개. 금·토요일은 주말 요금", "Two rooms. Fridays and Saturdays cost more",
		object{"price": 140000, "kind": kindStay, "stock": 2, "buyerCancelWindow": week},
	},
	{
		"postcard", "엽서", "Postcard", "200원 미만은 카드로만 결제돼요", "Under ₩200, so by card only",
		object{"price": 150, "buyerCancelWindow": week},
	},
}

// Seed creates the shop's products and coupon. What already exists stays as it is, edits included.
func (s *Shop) Seed(ctx context.Context) error {
	for _, w := range wares {
		body := object{"name": w.korean}
		maps.Copy(body, w.terms)
		created, err := s.putIfMissing(ctx, "/v1/products/"+w.id, body)
		if created && w.id == stayID {
			err = s.api.call(ctx, http.MethodPut, "/v1/products/"+stayID+"/nights", object{"nights": weekendNights(time.Now())}, nil)
		}
		if err != nil {
			return fmt.Errorf("seed product %s: %w", w.id, err)
		}
	}
	if _, err := s.putIfMissing(ctx, "/v1/coupons/"+couponCode, object{"percentOff": 10, "maxDiscount": 10000, "minAmount": 10000}); err != nil {
		return fmt.Errorf("seed coupon %s: %w", couponCode, err)
	}
	return nil
}

func (s *Shop) putIfMissing(ctx context.Context, path string, body object) (created bool, err error) {
	err = s.api.call(ctx, http.MethodGet, path, nil, nil)
	if refusal, ok := errors.AsType[*apiError](err); !ok || refusal.status != http.StatusNotFound {
		return false, err
	}
	err = s.api.call(ctx, http.MethodPut, path, body, nil)
	return err == nil, err
}

func weekendNights(now time.Time) []object {
	var nights []object
	for day := range 120 {
		night := now.In(kst.Zone).AddDate(0, 0, day)
		if night.Weekday() == time.Friday || night.Weekday() == time.Saturday {
			nights = append(nights, object{"date": kst.Date(night), "price": 190000})
		}
	}
	return nights
}
