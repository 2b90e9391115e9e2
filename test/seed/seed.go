// Package seed fills a deployment's PostgreSQL with a year of orders, for benchmarks. A few orders
// go through the real product, and SQL then copies their rows under new ids and times.
package seed

import (
	"database/sql"
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

//go:embed copy.sql
var copyRows string

// Orders adds count orders, spread evenly over the 365 days that ended an hour ago, with their
// events, payment records and settlements. Of each hundred, 90 are paid, 4 partly refunded, 2
// refunded, and 4 declined and then canceled. Order n (from 1) has the reference "ref-n", and each
// customer has five. The simulator does not know the copies, so they cannot be refunded.
func Orders(t testing.TB, d *harness.Deployment, count int) {
	t.Helper()
	var patterns []string
	for _, pattern := range []struct {
		first, last int // of each hundred
		orderID     string
	}{
		{0, 89, sell(t, d, 0)}, {90, 93, sell(t, d, 10_000)}, {94, 95, sell(t, d, price)}, {96, 99, decline(t, d)},
	} {
		patterns = append(patterns, fmt.Sprintf("(%d, %d, '%s')", pattern.first, pattern.last, pattern.orderID))
	}
	settle(t, d)
	d.REST.OK(t, "GET", "/v1/events?after=now", nil) // gives the originals their positions

	db := Open(t, d)
	script := strings.NewReplacer(":patterns", strings.Join(patterns, ", "), ":count", fmt.Sprint(count)).Replace(copyRows)
	for _, statements := range []string{script, "VACUUM ANALYZE", "CHECKPOINT"} {
		_, err := db.ExecContext(t.Context(), statements)
		require.NoError(t, err)
	}
}

// Open connects to the order service's schema.
func Open(t testing.TB, d *harness.Deployment) *sql.DB {
	t.Helper()
	db, err := database.OpenPostgres(t.Context(), d.Postgres.URL, "order")
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db.DB
}

const price = 33_000

// original has a customer and a reference that copy.sql replaces.
func original(kind any) harness.JSON {
	return harness.JSON{
		"customerId": "seed-customer", "reference": fmt.Sprint("seed-reference-", kind),
		"lines": []harness.JSON{{"name": "유기농 사과 5kg", "sku": "APPLE-5", "unitPrice": price, "quantity": 1}},
	}
}

func sell(t testing.TB, d *harness.Deployment, refund int64) string {
	t.Helper()
	id := d.Pay(t, original(refund)).OrderID
	if refund > 0 {
		reply := d.REST.With("Idempotency-Key", id).OK(t, "POST", "/v1/orders/"+id+"/refunds", harness.JSON{"amount": refund, "reason": "단순 변심"})
		require.Equal(t, "REFUND_STATUS_SUCCEEDED", reply.Text("status"))
	}
	return id
}

func decline(t testing.TB, d *harness.Deployment) string {
	t.Helper()
	purchase, err := d.Begin(t.Context(), original(1), tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
	require.NoError(t, err)
	reply, err := purchase.Confirm(t.Context(), d.REST)
	require.NoError(t, err)
	require.Equal(t, "PAYMENT_DECLINED", reply.Text("code"))
	d.REST.OK(t, "POST", "/v1/orders/"+purchase.OrderID+":cancel", harness.JSON{})
	return purchase.OrderID
}

func settle(t testing.TB, d *harness.Deployment) {
	t.Helper()
	require.NoError(t, d.Toss.Configure(t.Context(), func(s *tosssim.Settings) { s.SettleAtOnce = true }))
	d.Reconcile(t, "")
}
