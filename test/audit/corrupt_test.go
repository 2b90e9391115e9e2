package audit_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// corruption damages the rows of a table that match where, with an UPDATE's set or else by deleting them.
type corruption struct {
	name, invariant, subject string
	table, where, set        string
}

func inBody(old, replacement string) string {
	return "body = replace(body, '" + old + "', '" + replacement + "')"
}

func openSchema(t *testing.T, d *harness.Deployment, schema string) func(t *testing.T, statement string) {
	t.Helper()
	db, err := database.OpenPostgres(t.Context(), d.Postgres.URL, schema)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return func(t *testing.T, statement string) {
		t.Helper()
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}

func TestOneCorruptRowIsNamed(t *testing.T) {
	t.Parallel()
	d := openShop(t, harness.Options{Layout: harness.Serve})
	full := d.Pay(t, basket()).OrderID
	plain := d.Pay(t, JSON{"reference": "booking-1", "lines": harness.OneLine(7000)["lines"]}).OrderID
	refunded := d.Pay(t, harness.OneLine(20000)).OrderID
	d.REST.With("Idempotency-Key", "one").OK(t, http.MethodPost, "/v1/orders/"+refunded+"/refunds", JSON{"amount": 3000, "reason": "scratched"})
	pending := d.REST.OK(t, http.MethodPost, "/v1/orders", harness.OneLine(5000)).Text("orderId")
	d.AwaitStatus(t, refunded, "PARTIALLY_REFUNDED")
	require.Contains(t, requirePasses(t, d), "checked 4 orders\n")

	exec := openSchema(t, d, "order")
	exec(t, "CREATE TABLE saved ()")
	is := func(orderID string) string { return "id = '" + orderID + "'" }
	eventOf := func(orderID, kind string) string { return "order_id = '" + orderID + "' AND type = '" + kind + "'" }
	for _, c := range []corruption{
		{"another amount", "I1", plain, "orders", is(plain), inBody(`"amount":7000`, `"amount":700`)},
		{"charged and expired", "I2", plain, "orders", is(plain), inBody(`"status":"PAID"`, `"status":"EXPIRED"`)},
		{"charged and lost", "I2", plain, "orders", is(plain), ""},
		{"paid for nothing", "I3", pending, "orders", is(pending), inBody(`"status":"PENDING"`, `"status":"PAID"`)},
		{"another refund", "I4", refunded, "orders", is(refunded), inBody(`"cash":3000`, `"cash":4000`)},
		{"failed refund that moved money", "I4", refunded, "orders", is(refunded), inBody(`"SUCCEEDED"`, `"FAILED"`)},
		{"stock", "I5", "product bowl", "products", "id = 'bowl'", "stock = stock + 1"},
		{"adjustment", "I5", "product bowl", "stock_adjustments", "delta = 7", ""},
		{"night", "I5", "product room", "nights", "night = '" + night(31) + "'", "booked = 0"},
		{"overbooked", "I5", "product room", "products", "id = 'room'", "stock = 0, opening_stock = 0"},
		{"coupon", "I5", "coupon WELCOME", "coupons", "TRUE", "used = 0"},
		{"customer's coupon", "I5", "coupon WELCOME", "coupon_uses", "TRUE", ""},
		{"points total", "I5", "customer mina", "point_totals", "TRUE", "total = total + 1"},
		{"points entry", "I5", full, "point_entries", "reason = 'spent'", "delta = 0"},
		{"purchase count", "I5", "customer mina", "purchase_counts", "product_id = 'bowl'", "units = 1"},
		{"purchase", "I5", full, "purchases", "product_id = 'bowl'", "status = 'REFUNDED'"},
		{"reference", "I5", plain, "orders", is(plain), "held_reference = NULL"},
		{"no event of payment", "I6", plain, "events", eventOf(plain, "order.paid"), ""},
		{"no event of confirming", "I6", plain, "events", eventOf(plain, "order.confirming"), ""},
		{"two events of payment", "I6", refunded, "events", eventOf(refunded, "refund.requested"), "type = 'order.paid'"},
		{"event of another refund", "I6", refunded, "events", eventOf(refunded, "order.partially_refunded"), "amount = -1"},
		{"status column", "I6", pending, "orders", is(pending), "status = 'PAID'"},
		{"never due", "I7", pending, "orders", is(pending), "due_at = NULL"},
		{"unreadable", "I7", pending, "orders", is(pending), "body = 'x'"},
	} {
		t.Run(c.name, func(t *testing.T) { //nolint:paralleltest // They take turns with one database.
			exec(t, "DROP TABLE saved; CREATE TABLE saved AS SELECT * FROM "+c.table)
			if c.set == "" {
				exec(t, "DELETE FROM "+c.table+" WHERE "+c.where)
			} else {
				exec(t, "UPDATE "+c.table+" SET "+c.set+" WHERE "+c.where)
			}
			defer exec(t, "SET LOCAL session_replication_role = replica; DELETE FROM "+c.table+"; INSERT INTO "+c.table+" SELECT * FROM saved")
			requireNames(t, d, c.invariant, c.subject)
		})
	}
	requirePasses(t, d)
}

// Both services agree about this order, so only Toss's list can show that it was never paid.
func TestAPaymentThatTossNeverSawIsNamed(t *testing.T) {
	t.Parallel()
	d := openShop(t, harness.Options{Layout: harness.Serve})
	paid := d.Pay(t, harness.OneLine(7000))
	payment, err := d.Toss.Payment(t.Context(), paid.PaymentKey)
	require.NoError(t, err)

	id := strings.TrimPrefix(paid.OrderID, "ord_")
	twin := id[:len(id)-8] + "00000000"
	copied := func(column string) string {
		return "replace(replace(replace(" + column + ", '" + id + "', '" + twin + "'), '" +
			paid.PaymentKey + "', 'unheard-of'), '" + payment.LastTransactionKey + "', 'unlisted')"
	}
	openSchema(t, d, "order")(t, "INSERT INTO orders (id, version, status, body) SELECT "+copied("id")+", version, status, "+copied("body")+" FROM orders;"+
		"INSERT INTO events SELECT "+copied("id")+", NULL, type, "+copied("order_id")+", created_at, case_id, refund_id, amount, tax_free_amount, code, body FROM events")
	openSchema(t, d, "payment")(t, "INSERT INTO records SELECT "+copied("order_id")+", version, NULL, NULL, FALSE, '', "+copied("body")+" FROM records")

	requireNames(t, d, "I3", "ord_"+twin)
}

func TestWhatOnlyTossKnowsIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	d := openShop(t, harness.Options{})
	inject(t, d, tosssim.Fault{Operation: tosssim.OpWebhook, Reply: tosssim.ReplyLost})
	refunded, twice := d.Pay(t, harness.OneLine(7000)), d.Pay(t, harness.OneLine(8000))
	unpaid := d.REST.OK(t, http.MethodPost, "/v1/orders", harness.OneLine(5000)).Text("orderId")

	_, err := d.Toss.Refund(t.Context(), tosssim.DashboardRefund{PaymentKey: refunded.PaymentKey, Amount: 1000})
	require.NoError(t, err)
	require.NoError(t, d.Toss.Configure(t.Context(), func(s *tosssim.Settings) { s.AllowSecondApproval = true }))
	for orderID, amount := range map[string]int64{twice.OrderID: 8000, unpaid: 5000, "another-shop-1": 100} {
		_, err = d.Toss.Charge(t.Context(), tosssim.Checkout{OrderID: orderID, Amount: amount})
		require.NoError(t, err)
	}

	requireNames(t, d, "I1", twice.OrderID)
	requireNames(t, d, "I2", unpaid)
	requireNames(t, d, "I4", refunded.OrderID)
	require.Equal(t, "ORDER_STATUS_PAID", d.REST.OK(t, http.MethodGet, "/v1/orders/"+refunded.OrderID, nil).Text("status"))

	d.REST.OK(t, http.MethodPost, "/v1/reconciliations", JSON{"date": night(0)})
	d.AwaitStatus(t, refunded.OrderID, "PARTIALLY_REFUNDED")
	d.AwaitStatus(t, unpaid, "FAILED")
	requirePasses(t, d, "--grace=60s")
}

func TestAnAuditThatCannotFinishSaysSo(t *testing.T) {
	t.Parallel()
	d := openShop(t, harness.Options{})

	output, code := d.Command(t, "audit", "--since=yesterday")
	require.Equal(t, 2, code, output)
	require.Contains(t, output, "since")

	output, code = d.Command(t, "audit", "--api-key=not-the-key-not-the-key-not-the-key")
	require.Equal(t, 2, code, output)

	inject(t, d, tosssim.Fault{Operation: tosssim.OpList, Reply: tosssim.ReplyBadGateway, Times: 2})
	requirePasses(t, d)

	inject(t, d, tosssim.Fault{Operation: tosssim.OpList, Reply: tosssim.ReplyBadGateway})
	output, code = d.Command(t, "audit")
	require.Equal(t, 2, code, output)
	require.Contains(t, output, "did not finish")
	require.NotContains(t, output, "No violations")
}
