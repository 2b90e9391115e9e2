package backoffice

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// Toss lists 5,000 transactions a page.
const foreignCharges = 5100

func TestWithEveryWebhookDroppedReconciliationLevelsTheBooks(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve, Settings: harness.Settings{"RECONCILE_EVERY": "0s"}})
	ctx := t.Context()
	require.NoError(t, d.Toss.Configure(ctx, func(s *tosssim.Settings) { s.WebhookURL = "" }))
	midnight, err := kst.ParseDate(kst.Date(time.Now().Add(-kst.Day)))
	require.NoError(t, err)
	setTossClock := func(fromMidnight time.Duration) {
		now, err := d.Toss.Now(ctx)
		require.NoError(t, err)
		_, err = d.Toss.Advance(ctx, midnight.Add(fromMidnight).Sub(now))
		require.NoError(t, err)
	}
	refundAtToss := func(purchase harness.Purchase, amount int64) {
		_, err := d.Toss.Refund(ctx, tosssim.DashboardRefund{PaymentKey: purchase.PaymentKey, Amount: amount})
		require.NoError(t, err)
	}

	setTossClock(-time.Hour)
	firstPage, secondPage, bothDays := d.Pay(t, harness.OneLine(10000)), d.Pay(t, harness.OneLine(20000)), d.Pay(t, harness.OneLine(30000))
	account, err := d.Begin(ctx, harness.OneLine(40000), tosssim.Checkout{Method: tosssim.MethodVirtualAccount})
	require.NoError(t, err)
	_, err = account.Confirm(ctx, d.REST)
	require.NoError(t, err)
	d.AwaitStatus(t, account.OrderID, "AWAITING_DEPOSIT")

	refundAtToss(firstPage, 10000)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := worker; i < foreignCharges; i += 4 {
				_, err := d.Toss.Charge(ctx, tosssim.Checkout{OrderID: fmt.Sprint("other-system-", i), Amount: 1000})
				assert.NoError(t, err)
			}
		})
	}
	group.Wait()
	setTossClock(-30 * time.Second)
	refundAtToss(secondPage, 5000)
	refundAtToss(bothDays, 1000)

	// Nothing polls a paid card order, so only reconciliation can find these.
	assert.Equal(t, "ORDER_STATUS_PAID", d.REST.OK(t, "GET", "/v1/orders/"+firstPage.OrderID, nil).Text("status"))
	setTossClock(0)
	afterMidnight := d.Pay(t, harness.OneLine(50000))
	refundAtToss(afterMidnight, 7000)
	refundAtToss(bothDays, 2000)
	_, err = d.Toss.Deposit(ctx, account.PaymentKey)
	require.NoError(t, err)

	before := d.Reconcile(t, kst.Date(midnight.Add(-time.Hour)))
	assert.EqualValues(t, foreignCharges, before.Get("foreignCount").Int())
	assert.Greater(t, before.Get("transactionCount").Int(), int64(foreignCharges))
	d.AwaitStatus(t, firstPage.OrderID, "REFUNDED")
	d.AwaitStatus(t, secondPage.OrderID, "PARTIALLY_REFUNDED")
	assert.Equal(t, "ORDER_STATUS_PAID", d.REST.OK(t, "GET", "/v1/orders/"+afterMidnight.OrderID, nil).Text("status"), "it belongs to the next day")

	after := d.Reconcile(t, kst.Date(midnight))
	d.AwaitStatus(t, afterMidnight.OrderID, "PARTIALLY_REFUNDED")
	d.AwaitStatus(t, account.OrderID, "PAID")
	d.AwaitStatus(t, bothDays.OrderID, "PARTIALLY_REFUNDED")
	assert.Zero(t, before.Get("unexplainedCount").Int()+after.Get("unexplainedCount").Int())

	var held int64
	for _, purchase := range []harness.Purchase{firstPage, secondPage, bothDays, account, afterMidnight} {
		books, err := d.Toss.Books(ctx, purchase.OrderID)
		require.NoError(t, err)
		assert.Equal(t, books.Refunded, d.REST.OK(t, "GET", "/v1/orders/"+purchase.OrderID, nil).Get("refundedAmount").Int())
		held += books.Balance
	}
	overview := d.REST.OK(t, "GET", "/v1/overview", nil)
	assert.Equal(t, held, overview.Get("total.salesAmount").Int()-overview.Get("total.refundAmount").Int())
	assert.Zero(t, overview.Get("openCases").Int())

	totals, err := d.Toss.Totals(ctx)
	require.NoError(t, err)
	assert.Zero(t, totals.Calls.Webhook)
	assert.Zero(t, totals.Calls.Cancel, "nobody's payment was touched")
	assert.Less(t, totals.Calls.Lookup, 50, "the other system's payments were not looked up")
	assert.Zero(t, d.Reconcile(t, kst.Date(midnight)).Get("correctedCount").Int(), "nothing is booked twice")
}
