package storagetest

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/cart"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/points"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/purchase"
)

func (s store) coupon(limits coupon.Coupon) {
	limits.Code, limits.AmountOff = "HELLO", 1_000
	require.NoError(s, errOf(coupon.Put(s.Context(), s.db, limits)))
}

func (s store) useCoupon(customerID string, at time.Time) write {
	return func(tx database.Querier) error { return coupon.Use(s.Context(), tx, "hello", customerID, at) }
}

func TestACouponsLastUseGoesToOneCustomer(t *testing.T) {
	eachStore(t, func(s store) {
		s.coupon(coupon.Coupon{MaxUses: 1})
		s.refused(problem.CouponUnavailable, s.race(s.useCoupon("kim", now), s.useCoupon("lee", now)))
		require.NoError(s, coupon.Return(s.Context(), s.db, "hello", "kim"))
		s.commit(s.useCoupon("lee", now))
	})
}

func TestACustomerUsesACouponUpToItsLimit(t *testing.T) {
	eachStore(t, func(s store) {
		s.coupon(coupon.Coupon{MaxUsesPerCustomer: 1})
		s.refused(problem.CouponUnavailable, s.race(s.useCoupon("kim", now), s.useCoupon("kim", now)))
		s.commit(s.useCoupon("lee", now))
		require.Equal(s, 2, s.number("SELECT used FROM coupons"))
	})
}

func TestAnExpiredCouponIsNotUsed(t *testing.T) {
	eachStore(t, func(s store) {
		s.coupon(coupon.Coupon{ExpiresAt: now})
		s.commit(s.useCoupon("kim", now.Add(-time.Microsecond)))
		s.refused(problem.CouponUnavailable, s.try(s.useCoupon("kim", now)))
	})
}

func (s store) post(delta int64, spendableAt time.Time) write {
	return func(tx database.Querier) error {
		return points.Post(s.Context(), tx, points.Entry{CustomerID: "kim", Delta: delta, CreatedAt: now, SpendableAt: spendableAt})
	}
}

func TestPointsAreSpentOnceAndOnlyWhenMature(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.post(100, now))
		s.commit(s.post(500, now.Add(time.Hour)))
		spend := s.post(-60, time.Time{})
		s.refused(problem.InsufficientPoints, s.race(spend, spend))

		s.commit(s.post(-100, now)) // Earnings are taken back even if they have been spent.
		balance, err := points.Get(s.Context(), s.db, "kim", now)
		require.NoError(s, err)
		require.Equal(s, points.Balance{Spendable: -60, Pending: 500}, balance)
	})
}

func TestACustomerBuysUpToTheLimit(t *testing.T) {
	eachStore(t, func(s store) {
		buy := func(units int64) write {
			return func(tx database.Querier) error {
				return purchase.Count(s.Context(), tx, "kim", &pricing.Line{ProductID: "p", Limit: 3}, units)
			}
		}
		s.refused(problem.PurchaseLimitExceeded, s.race(buy(2), buy(2)))
		s.commit(buy(-1))
		s.commit(buy(2))
		require.Equal(s, 3, s.number("SELECT units FROM purchase_counts"))
	})
}

func TestOneOrderRevivesARefundedPurchase(t *testing.T) {
	eachStore(t, func(s store) {
		of := func(orderID, firstOrderID string, status purchase.Status) purchase.Purchase {
			return purchase.Purchase{CustomerID: "kim", ProductID: "p", OrderID: orderID, FirstOrderID: firstOrderID, Status: status}
		}
		grant := func(orderID string) write {
			return func(tx database.Querier) error { return purchase.Grant(s.Context(), tx, of(orderID, "", "")) }
		}
		s.commit(grant("ord_1"))
		require.NoError(s, purchase.Update(s.Context(), s.db, of("ord_1", "", purchase.Refunded)))

		err := s.race(grant("ord_2"), grant("ord_3"))
		if errors.Is(err, database.ErrUnchanged) {
			err = s.try(grant("ord_3"))
		}
		require.NoError(s, err)
		require.NoError(s, purchase.Update(s.Context(), s.db, of("ord_3", "", purchase.Suspended)))
		purchases, err := purchase.List(s.Context(), s.db, purchase.Purchase{CustomerID: "kim"}, 10)
		require.NoError(s, err)
		require.Equal(s, []purchase.Purchase{of("ord_2", "ord_1", purchase.Active), of("ord_3", "ord_3", purchase.Suspended)}, purchases)
	})
}

func TestTwoPaidOrdersBothLeaveTheCart(t *testing.T) {
	eachStore(t, func(s store) {
		mug := cart.Choice{ProductID: "mug"}
		require.NoError(s, cart.Put(s.Context(), s.db, "kim", []cart.Item{{Choice: mug, Quantity: 3}}))
		buy := func(tx database.Querier) error {
			return cart.RemoveBought(s.Context(), tx, "kim", []pricing.Line{{ProductID: "mug", Quantity: 1}})
		}
		require.NoError(s, s.race(buy, buy))
		left, err := cart.Get(s.Context(), s.db, "kim")
		require.NoError(s, err)
		require.Equal(s, []cart.Item{{Choice: mug, Quantity: 1}}, left)
	})
}
