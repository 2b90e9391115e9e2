package audit

import (
	"context"
	"fmt"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/coupon"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// counter is a kind of total that is stored, and that has to equal what accounts for it.
type counter struct {
	// subject and what name one such total; their verbs take the parts of its key.
	subject, what string
	// stored selects the three parts of each key and its figure.
	stored string
}

// The queries are not sqlc's, because it would hold all their rows in memory.
var (
	unitsSold = &counter{"product %[1]s", "units out of stock", `
		SELECT id, '', '', COALESCE(opening_stock, 0) - COALESCE(stock, 0) FROM products
		UNION ALL SELECT product_id, '', '', delta FROM stock_adjustments`}
	roomsBooked = &counter{"product %[1]s", "rooms booked on %[2]s", `SELECT product_id, night, '', booked FROM nights`}
	couponUses  = &counter{"coupon %[1]s", "uses", `SELECT code, '', '', used FROM coupons`}
	ownUses     = &counter{"coupon %[1]s", "uses by customer %[2]s", `SELECT code, customer_id, '', used FROM coupon_uses`}
	unitsOwned  = &counter{"customer %[1]s", "units of %[2]s towards its limit", `SELECT customer_id, product_id, '', units FROM purchase_counts`}
	orderPoints = &counter{"%[1]s", "points posted to customer %[2]s", `SELECT order_id, customer_id, '', delta FROM point_entries WHERE order_id <> ''`}
	loosePoints = &counter{"customer %[1]s", "points beyond their entries", `
		SELECT customer_id, '', '', total FROM point_totals
		UNION ALL SELECT customer_id, '', '', -delta FROM point_entries`}
	active    = &counter{"%[1]s", "active purchases of %[3]s for customer %[2]s", `SELECT order_id, customer_id, product_id, 1 FROM purchases WHERE status = 'ACTIVE'`}
	suspended = &counter{"%[1]s", "suspended purchases of %[3]s for customer %[2]s", `SELECT order_id, customer_id, product_id, 1 FROM purchases WHERE status = 'SUSPENDED'`}

	counters = []*counter{unitsSold, roomsBooked, couponUses, ownUses, unitsOwned, orderPoints, loosePoints, active, suspended}
)

// account names one total.
type account struct {
	counter *counter
	key     [3]string
}

func (a account) fill(format string) string {
	if !strings.Contains(format, "%") {
		return format
	}
	return fmt.Sprintf(format, a.key[0], a.key[1], a.key[2])
}

// checkHoldings is I5. It reads the orders and the totals at one moment, so no checkout falls between them.
func (r *run) checkHoldings(ctx context.Context) error {
	return consistently(ctx, r.db, func(tx database.Querier) error {
		var done int64
		err := unbalanced(func(post func(account, balance)) error {
			done = 0
			return r.postAll(ctx, tx, &done, post)
		}, func(a account, b balance) error {
			var found findings
			found.add(holdingsAgree, a.fill(a.counter.subject), "%s: %d are stored, and the orders account for %d", a.fill(a.counter.what), b.stored, b.accounted)
			return r.report(found)
		})
		if err == nil {
			err = r.checkOverbooking(ctx, tx)
		}
		if err != nil {
			return fmt.Errorf("add up holdings: %w", err)
		}
		return r.progress(orderv1.AuditStage_AUDIT_STAGE_HOLDINGS, done, done, true)
	})
}

func (r *run) postAll(ctx context.Context, tx database.Querier, done *int64, post func(account, balance)) error {
	for _, c := range counters {
		a, b := account{counter: c}, balance{}
		err := eachRow(ctx, tx, c.stored, nil, []any{&a.key[0], &a.key[1], &a.key[2], &b.stored}, func() error {
			post(a, b)
			return nil
		})
		if err != nil {
			return err
		}
	}
	var body string
	return eachRow(ctx, tx, "SELECT body FROM orders", nil, []any{&body}, func() error {
		if order, err := orderdb.Decode(body); err == nil { // One that cannot be read has been reported.
			postOrder(order, post)
		}
		if *done++; *done%(10*pageSize) != 0 {
			return nil
		}
		return r.progress(orderv1.AuditStage_AUDIT_STAGE_HOLDINGS, *done, max(*done, r.orders), false)
	})
}

func postOrder(o *lifecycle.Order, post func(account, balance)) {
	hold := func(c *counter, amount int64, key ...string) {
		a := account{counter: c}
		copy(a.key[:], key)
		post(a, balance{accounted: amount})
	}
	for _, h := range o.Holdings() {
		switch h.Resource {
		case lifecycle.Stock:
			hold(unitsSold, h.Amount, h.ID)
		case lifecycle.Night:
			hold(roomsBooked, h.Amount, h.ID, h.Date)
		case lifecycle.CouponUse:
			if hold(couponUses, h.Amount, coupon.Key(h.ID)); o.CustomerID != "" {
				hold(ownUses, h.Amount, coupon.Key(h.ID), o.CustomerID)
			}
		case lifecycle.PurchaseCount:
			hold(unitsOwned, h.Amount, o.CustomerID, h.ID)
		case lifecycle.PointsSpent:
			hold(orderPoints, -h.Amount, o.ID, o.CustomerID)
		case lifecycle.PointsEarned:
			hold(orderPoints, h.Amount, o.ID, o.CustomerID)
		case lifecycle.Purchase:
			state := active
			if h.Amount == lifecycle.PurchaseSuspended {
				state = suspended
			}
			hold(state, 1, o.ID, o.CustomerID, h.ID)
		}
	}
}

// checkOverbooking leaves out past nights, since a stay may have fewer rooms now than it had then.
// Goods need no such check: their stock cannot be stored below zero.
func (r *run) checkOverbooking(ctx context.Context, tx database.Querier) error {
	const query = `SELECT p.id, n.night, n.booked, p.stock FROM nights n JOIN products p ON p.id = n.product_id
		WHERE n.booked > p.stock AND n.night >= $1 ORDER BY p.id, n.night`
	var product, night string
	var booked, rooms int64
	return eachRow(ctx, tx, query, []any{kst.Date(r.now())}, []any{&product, &night, &booked, &rooms}, func() error {
		var found findings
		found.add(holdingsAgree, "product "+product, "%d rooms are booked on %s, and it has %d", booked, night, rooms)
		return r.report(found)
	})
}

// eachRow streams a query: it scans each row into columns and then calls visit.
func eachRow(ctx context.Context, q database.Querier, query string, args, columns []any, visit func() error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
