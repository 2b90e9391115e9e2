package chaos_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

// violation is a way to break the promise.
type violation string

const (
	doubleCharge violation = "double charges"
	lostPayment  violation = "lost payments"
	oversoldUnit violation = "oversold units"
	wrongRefund  violation = "wrong refunds"
	wrongAnswer  violation = "wrong answers to buyers"
	unsettled    violation = "other differences"
)

var violations = []violation{doubleCharge, lostPayment, oversoldUnit, wrongRefund, wrongAnswer, unsettled}

// comparison is the shop held against the simulator's books. What should be is worked out from
// those books and from what the buyers did, with none of the product's code.
type comparison struct {
	at         time.Time
	money      tosssim.Money
	statuses   tally
	violations map[violation][]string
}

func (c *comparison) check(ok bool, kind violation, subject any, format string, args ...any) {
	if !ok {
		c.violations[kind] = append(c.violations[kind], fmt.Sprint(subject, ": ", fmt.Sprintf(format, args...)))
	}
}

// final reports whether waiting could not improve it.
func (c *comparison) final() bool {
	return len(c.violations) == 0 || len(c.violations) == 1 && c.violations[wrongAnswer] != nil
}

// order is what the shop says of one.
type order struct {
	status     string
	refunded   int64
	unfinished bool
	cases      []string
}

func (r *run) compare(t *testing.T) *comparison {
	t.Helper()
	c := &comparison{at: time.Now(), violations: map[violation][]string{}}
	orders, books := r.readOrders(t), r.readBooks(t)
	sold := map[product]int64{}
	for _, b := range r.buyers {
		c.check(b.surprise == nil, wrongAnswer, b, "%v", b.surprise)
		if b.orderID == "" {
			continue
		}
		o := orders[b.orderID]
		require.NotNil(t, o, "%s was created, and is not listed", b)
		delete(orders, b.orderID)
		c.statuses.add(o.status)
		c.compareOrder(b, o, books[b.orderID])
		c.compareAnswers(b, books[b.orderID])
		sold[b.product] += b.unitsHeld(books[b.orderID])
	}
	for id := range orders {
		c.check(false, unsettled, id, "no buyer knows this order")
	}
	for p, units := range sold {
		for range units - p.stock {
			c.check(false, oversoldUnit, p.id, "%d of %d were sold", units, p.stock)
		}
		left := r.REST.OK(t, http.MethodGet, "/v1/products/"+p.id, nil).Get("stock").Int()
		c.check(left == p.stock-units, unsettled, p.id, "%d of %d were sold, and %d are left", units, p.stock, left)
	}
	return c
}

func (c *comparison) compareOrder(b *buyer, o *order, toss tosssim.Books) {
	c.money.Charges += toss.Charges
	c.money.Refunds += toss.Refunds
	c.check(toss.Charges <= 1 && toss.Charged == int64(toss.Charges)*b.amount(), doubleCharge, b, "%d charges of %d won in all", toss.Charges, toss.Charged)
	c.check(toss.Balance == 0 || o.status == "PAID" || o.status == "PARTIALLY_REFUNDED", lostPayment, b, "Toss holds %d won, and the order is %s", toss.Balance, o.status)
	c.check(toss.Refunds <= 1 && toss.Refunded == b.refundDue, wrongRefund, b, "%d won was due, and Toss made %d refunds of %d in all", b.refundDue, toss.Refunds, toss.Refunded)
	c.check(o.refunded == toss.Refunded || o.status == "FAILED", wrongRefund, b, "the order shows %d won refunded, and Toss %d", o.refunded, toss.Refunded)
	fitting := b.fittingStatuses(toss)
	c.check(slices.Contains(fitting, o.status), unsettled, b, "it is %s, and by Toss's books it should be one of %s", o.status, fitting)
	c.check(!o.unfinished, unsettled, b, "a refund or the closing of its account is pending")
	for _, kind := range o.cases {
		c.check(kind == b.mayOpen, unsettled, b, "it has an open %s", kind)
	}
}

func (c *comparison) compareAnswers(b *buyer, toss tosssim.Books) {
	for _, p := range toss.Payments {
		approved := p.Charged() > 0 || p.VirtualAccount != nil
		c.check(approved || !slices.Contains(b.accepted, p.PaymentKey), wrongAnswer, b, "told that %s went through, and it is %s", p.PaymentKey, p.Status)
		c.check(!approved || !slices.Contains(b.notCharged, p.PaymentKey), wrongAnswer, b, "told that %s was not charged, and it is %s", p.PaymentKey, p.Status)
	}
}

func (b *buyer) fittingStatuses(toss tosssim.Books) []string {
	switch {
	case awaitsDeposit(toss):
		return []string{"AWAITING_DEPOSIT"}
	case toss.Charged == 0:
		return []string{"PENDING", "CANCELED"}
	case len(toss.Payments) == 1 && toss.Payments[0].Decline != "":
		return []string{"FAILED"}
	case toss.Balance == 0:
		return []string{"REFUNDED"}
	case toss.Refunded > 0:
		return []string{"PARTIALLY_REFUNDED"}
	default:
		return []string{"PAID"}
	}
}

func (b *buyer) unitsHeld(toss tosssim.Books) int64 {
	if toss.Balance == 0 && !awaitsDeposit(toss) {
		return 0
	}
	return quantity - b.restocked
}

func awaitsDeposit(toss tosssim.Books) bool {
	return slices.ContainsFunc(toss.Payments, func(p tosssim.Payment) bool { return p.Status == tosssim.StatusWaitingForDeposit })
}

func (r *run) readBooks(t *testing.T) map[string]tosssim.Books {
	t.Helper()
	const pageSize = 1000
	books := map[string]tosssim.Books{}
	for {
		page, err := r.Toss.ListBooks(t.Context(), len(books), pageSize)
		require.NoError(t, err)
		if len(page) == 0 {
			return books
		}
		for _, entry := range page {
			books[entry.OrderID] = entry
		}
	}
}

func (r *run) readOrders(t *testing.T) map[string]*order {
	t.Helper()
	orders := map[string]*order{}
	r.list(t, "orders", "", func(o gjson.Result) {
		orders[o.Get("orderId").String()] = &order{
			status:     strings.TrimPrefix(o.Get("status").String(), "ORDER_STATUS_"),
			refunded:   o.Get("refundedAmount").Int(),
			unfinished: o.Get("closing").Bool() || o.Get(`refunds.#(status=="REFUND_STATUS_PENDING")`).Exists(),
		}
	})
	r.list(t, "cases", "&status=CASE_STATUS_OPEN", func(open gjson.Result) {
		o := orders[open.Get("orderId").String()]
		require.NotNil(t, o, "a case of no order: %s", open)
		o.cases = append(o.cases, open.Get("kind").String())
	})
	return orders
}

func (r *run) list(t *testing.T, resource, filter string, visit func(gjson.Result)) {
	t.Helper()
	for token, more := "", true; more; more = token != "" {
		page := r.REST.OK(t, http.MethodGet, "/v1/"+resource+"?pageSize=500&pageToken="+url.QueryEscape(token)+filter, nil)
		for _, item := range page.Get(resource).Array() {
			visit(item)
		}
		token = page.Text("nextPageToken")
	}
}
