package deploy_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// refundInDashboard refunds 2,000 won behind the product's back, and waits until it has noticed.
func refundInDashboard(t *testing.T, d *harness.Deployment, purchase harness.Purchase) {
	t.Helper()
	_, err := d.Toss.Refund(t.Context(), tosssim.DashboardRefund{PaymentKey: purchase.PaymentKey, Amount: 2000})
	require.NoError(t, err)
	d.AwaitStatus(t, purchase.OrderID, "PARTIALLY_REFUNDED")
}

// TestRestoringAnOlderBackup follows docs/operations.md, and checks each row of its table of what is recovered.
func TestRestoringAnOlderBackup(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve})
	ctx, server := t.Context(), d.Orders[0]
	require.NoError(t, d.Toss.Configure(ctx, func(s *tosssim.Settings) { s.WebhookURL = "" })) // They were delivered before the loss.
	begin := func(method tosssim.Method) harness.Purchase {
		purchase, err := d.Begin(ctx, harness.OneLine(10000), tosssim.Checkout{Method: method})
		require.NoError(t, err)
		return purchase
	}
	confirm := func(purchase harness.Purchase, status string) {
		_, err := purchase.Confirm(ctx, d.REST)
		require.NoError(t, err)
		d.AwaitStatus(t, purchase.OrderID, status)
	}
	refund := func(purchase harness.Purchase, key string, amount int) {
		d.REST.With("Idempotency-Key", key).OK(t, http.MethodPost, "/v1/orders/"+purchase.OrderID+"/refunds", harness.JSON{"amount": amount})
	}
	firstDay := kst.Date(time.Now())
	refundedLater, depositedLater, paidLater := d.Pay(t, harness.OneLine(10000)), begin(tosssim.MethodVirtualAccount), begin(tosssim.MethodCard)
	confirm(depositedLater, "AWAITING_DEPOSIT")

	backup := filepath.Join(t.TempDir(), "hanbeon.dump")
	run(t, "pg_dump", "--format=custom", "--file="+backup, d.Postgres.URL)

	refund(refundedLater, "lost-1", 2000)
	refund(refundedLater, "lost-2", 1000)
	_, err := d.Toss.Deposit(ctx, depositedLater.PaymentKey)
	require.NoError(t, err)
	confirm(paidLater, "PAID")
	createdLater := d.Pay(t, harness.OneLine(10000))

	require.Zero(t, server.Stop())
	server.Settings["DATABASE_URL"] = d.Postgres.NewDatabase(t)
	run(t, "pg_restore", "--no-owner", "--exit-on-error", "--dbname="+server.Settings["DATABASE_URL"], backup)
	server.Start(t)
	for _, day := range slices.Compact([]string{firstDay, kst.Date(time.Now())}) {
		d.REST.OK(t, http.MethodPost, "/v1/reconciliations", harness.JSON{"date": day})
	}

	require.EqualValues(t, 3000, d.AwaitStatus(t, refundedLater.OrderID, "PARTIALLY_REFUNDED").Get("refundedAmount").Int())
	d.AwaitStatus(t, depositedLater.OrderID, "PAID")
	d.AwaitStatus(t, paidLater.OrderID, "FAILED")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		books, err := d.Toss.Books(ctx, paidLater.OrderID)
		require.NoError(c, err)
		require.Equal(c, tosssim.Money{Charges: 1, Charged: 10000, Refunds: 1, Refunded: 10000}, books.Money)
		cases, err := d.REST.Do(ctx, http.MethodGet, "/v1/cases?orderId="+createdLater.OrderID, nil)
		require.NoError(c, err)
		require.Equal(c, "CASE_KIND_UNEXPLAINED_TRANSACTION", cases.Text("cases.0.kind"))
	}, harness.Patience, harness.Poll)
	books, err := d.Toss.Books(ctx, createdLater.OrderID)
	require.NoError(t, err)
	require.EqualValues(t, 10000, books.Balance, "a payment whose order is lost is left for a person")

	// A new refund must not be mistaken for a forgotten one, whose idempotency key Toss still remembers.
	refund(refundedLater, "after-the-restore", 1000)
	books, err = d.Toss.Books(ctx, refundedLater.OrderID)
	require.NoError(t, err)
	require.EqualValues(t, 4000, books.Refunded)
	require.EqualValues(t, 4000, d.AwaitStatus(t, refundedLater.OrderID, "PARTIALLY_REFUNDED").Get("refundedAmount").Int())
}
