package simulation

import (
	"fmt"
	"maps"
	"slices"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

// tally holds a figure for each thing that can be counted, under a name fit for a failure's message.
type tally map[string]int64

// checkHoldings is I5. It holds at every moment, except that a failed order may be stranded with its goods.
func (w *world) checkHoldings() {
	cases, accounted := w.cases(), tally{}
	orders := must(w.front().orders().ListOrders(w.ctx, &orderv1.ListOrdersRequest{PageSize: everything})).GetOrders()
	for _, order := range orders {
		if hasOpen(cases, order.GetOrderId(), orderv1.CaseKind_CASE_KIND_GIVE_BACK_FAILED) {
			return
		}
		w.account(accounted, order)
	}
	stored := w.stored(orders)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(stored)), maps.Keys(accounted))))) {
		if stored[name] != accounted[name] {
			w.failf("I5: %s: the shop has %d, and the orders account for %d", name, stored[name], accounted[name])
		}
	}

	atMost := func(name string, limit int64) {
		if accounted[name] > limit {
			w.failf("I5: %s: %d, and at most %d are allowed", name, accounted[name], limit)
		}
	}
	atMost("sold "+mug, w.shop.stock[mug])
	atMost("sold "+book, w.shop.stock[book])
	atMost("coupon uses", w.shop.couponUses)
	atMost("orders that hold the reference", 1)
	for n := range 4 {
		atMost("rooms on "+w.shop.night(n), w.shop.stock[room])
	}
	for _, customer := range customers {
		atMost(customer+" has "+mug, mugLimit)
		atMost(customer+" has "+course, 1)
		atMost(customer+" used the coupon", 1)
	}
}

// account adds what an order should hold.
func (w *world) account(t tally, order *orderv1.Order) {
	status, customer := order.GetStatus(), order.GetCustomerId()
	refunded := status == orderv1.OrderStatus_ORDER_STATUS_REFUNDED
	unsold := !isPaid(order) && !refunded && status != orderv1.OrderStatus_ORDER_STATUS_CONFIRMING && status != orderv1.OrderStatus_ORDER_STATUS_AWAITING_DEPOSIT
	returned, restocked, points := tally{}, tally{}, order.GetPoints()
	for _, refund := range order.GetRefunds() {
		if !succeeded(refund) {
			continue
		}
		points -= refund.GetPoints()
		for _, line := range refund.GetLines() {
			if returned[line.GetLineId()] += int64(line.GetQuantity()); refund.GetRestock() {
				restocked[line.GetLineId()] += int64(line.GetQuantity())
			}
		}
	}
	for _, line := range order.GetLines() {
		gone := int64(line.GetQuantity())
		if unsold && order.GetFulfillTime() == nil { // only what was written off before a reversal
			gone = returned[line.GetLineId()]
		}
		w.takeGoods(t, line, gone-restocked[line.GetLineId()])
	}
	if unsold {
		return
	}
	if t["points spent on "+order.GetOrderId()] = points; points < 0 || refunded && points > 0 {
		w.failf("I5: %s keeps %d points", brief(order), points)
	}
	if !refunded && order.GetCouponCode() != "" {
		t["coupon uses"]++
		t[customer+" used the coupon"]++
	}
	if !refunded && order.GetReference() != "" {
		t["orders that hold the reference"]++
	}
	for _, line := range order.GetLines() {
		product, kept := line.GetProductId(), int64(line.GetQuantity())-returned[line.GetLineId()]
		if kept < 0 || refunded && kept > 0 {
			w.failf("I5: %s keeps %d of %s", brief(order), kept, line.GetLineId())
		}
		if customer != "" && product != "" {
			if t[customer+" has "+product] += kept; kept > 0 && isPaid(order) {
				t["active purchase of "+product+" by "+order.GetOrderId()]++
			}
		}
	}
}

func (w *world) takeGoods(t tally, line *orderv1.Line, units int64) {
	if product := line.GetProductId(); product == mug || product == book {
		t["sold "+product] += units
	}
	for n := range 4 {
		if night := w.shop.night(n); line.GetCheckIn() <= night && night < line.GetCheckOut() {
			t["rooms on "+night] += units
		}
	}
}

// stored reads the shop's own counts.
func (w *world) stored(orders []*orderv1.Order) tally {
	t := tally{}
	for _, row := range w.storage[orderService].mustQuery(`
		SELECT 'sold ' || id, opening_stock - stock FROM products WHERE kind = 'GOODS'
		UNION ALL SELECT 'rooms on ' || night, booked FROM nights
		UNION ALL SELECT 'coupon uses', used FROM coupons
		UNION ALL SELECT customer_id || ' used the coupon', used FROM coupon_uses
		UNION ALL SELECT customer_id || ' has ' || product_id, units FROM purchase_counts
		UNION ALL SELECT 'active purchase of ' || product_id || ' by ' || order_id, 1 FROM purchases WHERE status = 'ACTIVE'
		UNION ALL SELECT 'orders that hold the reference', count(held_reference) FROM orders`) {
		count, _ := row[1].(int64)
		t[fmt.Sprint(row[0])] += count
	}

	earned, client := tally{}, orderv1.NewCustomerServiceClient(w.front())
	for _, customer := range customers {
		balance := must(client.GetPoints(w.ctx, &orderv1.GetPointsRequest{CustomerId: customer}))
		t["points beyond the entries of "+customer] = balance.GetBalance() + balance.GetPending()
		var spent, everEarned int64
		for _, entry := range must(client.ListPointEntries(w.ctx, &orderv1.ListPointEntriesRequest{CustomerId: customer, PageSize: everything})).GetEntries() {
			t["points beyond the entries of "+customer] -= entry.GetDelta()
			if entry.GetSpendableTime() != nil {
				earned[entry.GetOrderId()] += entry.GetDelta()
				everEarned += max(entry.GetDelta(), 0)
			} else if entry.GetOrderId() != "" {
				t["points spent on "+entry.GetOrderId()] -= entry.GetDelta()
				spent -= entry.GetDelta()
			}
		}
		if spent > openingPoints+everEarned {
			w.failf("I5: %s has spent %d points, and never had more than %d", customer, spent, openingPoints+everEarned)
		}
	}
	for _, order := range orders {
		w.checkEarnings(order, earned[order.GetOrderId()])
	}
	return t
}

// checkEarnings is exact for an order with no refund, and otherwise bounds the points by the cash that is kept.
func (w *world) checkEarnings(order *orderv1.Order, earned int64) {
	var least, most int64
	for _, line := range order.GetLines() {
		if line.GetProductId() == mug && isPaid(order) {
			most = min(line.GetAmount(), order.GetAmount()-order.GetRefundedAmount()) * mugEarnBps / 10_000
		}
	}
	if order.GetStatus() == orderv1.OrderStatus_ORDER_STATUS_PAID {
		least = most
	}
	if earned < least || earned > max(most, 0) {
		w.failf("I5: %s has earned %d points, and should have %d to %d", brief(order), earned, least, most)
	}
}
