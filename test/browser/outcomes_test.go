package browser

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestOutcomes(t *testing.T) {
	t.Parallel()
	s := startShop(t, harness.Options{Settings: harness.Settings{"TOSS_CLIENT_KEY": tosssim.APIClientKey, "CONFIRM_WAIT": "1s"}})
	t.Run("ReturnInAnotherBrowser", s.returnInAnotherBrowser)
	t.Run("Processing", s.processing)
	t.Run("SoldOut", s.soldOut)
	t.Run("SmallAmounts", s.smallAmounts)
	t.Run("MerchantConfirms", s.merchantConfirms)
	t.Run("Endings", s.endings)
	t.Run("WarningDuringAnOutage", s.warningDuringAnOutage) // last, because it leaves the breaker open
}

func (s shop) returnInAnotherBrowser(t *testing.T) {
	c := s.order(t, 15000, nil)
	b := newTab(t, phone, "ko")
	b.open(s.authenticate(t, c))
	b.onPage("paid")
	assert.Empty(t, b.evaluate[string]("document.cookie"))
	s.assertChargedOnce(t, c)
}

func (s shop) processing(t *testing.T) {
	c := s.order(t, 15000, nil)
	held := s.inject(t, tosssim.Fault{Operation: tosssim.OpConfirm, OrderID: c.id, Times: 1, AfterCharge: true, Hold: true, Reply: tosssim.ReplyLost})
	b := newTab(t, desktop, "ko")
	b.open(s.authenticate(t, c))
	b.onPage("processing")
	b.reload()
	b.onPage("processing")
	assert.Zero(t, b.count("#pay"))
	b.inspect("checkout-processing")

	require.NoError(t, s.Toss.AwaitHeld(t.Context(), held, 1))
	require.NoError(t, s.Toss.Release(t.Context(), held))
	b.onPage("paid")
	s.assertChargedOnce(t, c)
}

func (s shop) soldOut(t *testing.T) {
	s.REST.OK(t, http.MethodPut, "/v1/products/last-one", harness.JSON{"name": "<script>alert(1)</script>", "price": 9000, "stock": 1})
	lines := harness.JSON{"lines": []harness.JSON{{"productId": "last-one"}}}
	c := s.order(t, 0, lines)
	b := newTab(t, desktop, "en")
	b.open(c.url)
	assert.Equal(t, "<script>alert(1)</script>", b.text(".order-name"))

	s.Pay(t, lines)
	b.pay("pay")
	b.see("[data-refusal=OUT_OF_STOCK]")
	b.inspect("checkout-sold-out")

	// The buyer was told that they were not charged, so a reload must not charge them.
	s.REST.OK(t, http.MethodPost, "/v1/products/last-one:adjustStock", harness.JSON{"delta": 1})
	b.reload()
	b.onPage("refused")
	assert.Zero(t, s.books(t, c.id).Calls.Confirm)
}

func (s shop) smallAmounts(t *testing.T) {
	b := newTab(t, desktop, "ko")
	b.open(s.order(t, 150, nil).url)
	b.see("#card-only")
	assert.Equal(t, 1, b.count("[name=method]"))

	free := s.order(t, 5000, harness.JSON{"discountAmount": 5000})
	b.open(free.url)
	b.inspect("checkout-free")
	b.follow("#pay")
	b.onPage("paid")
	assert.Zero(t, s.books(t, free.id).Calls.API())
}

func (s shop) merchantConfirms(t *testing.T) {
	// The simulator's dashboard plays the merchant's site, because it is on another origin.
	byMerchant := harness.JSON{"confirmBy": "CONFIRM_BY_MERCHANT", "returnUrl": s.TossURL + "/"}
	c := s.order(t, 15000, byMerchant)
	b := newTab(t, desktop, "ko")
	b.open(c.url)
	b.pay("pay")
	books := s.books(t, c.id)
	assert.Equal(t, s.TossURL+"/?"+url.Values{"orderId": {c.id}, "amount": {"15000"}, "paymentKey": {books.Payments[0].PaymentKey}}.Encode(), b.url())
	assert.Zero(t, books.Calls.Confirm)

	free := s.order(t, 0, byMerchant)
	b.open(free.url)
	b.follow("#pay")
	assert.Equal(t, s.TossURL+"/?amount=0&orderId="+free.id, b.url())
	s.AwaitStatus(t, free.id, "PENDING")
}

func (s shop) endings(t *testing.T) {
	expiring := s.order(t, 15000, harness.JSON{"expireTime": time.Now().Add(5 * time.Second)})
	b := newTab(t, desktop, "en")

	refunded := s.order(t, 15000, nil)
	b.open(s.authenticate(t, refunded))
	b.onPage("paid")
	s.REST.With("Idempotency-Key", "endings").OK(t, http.MethodPost, "/v1/orders/"+refunded.id+"/refunds", harness.JSON{"amount": 4000})
	s.AwaitStatus(t, refunded.id, "PARTIALLY_REFUNDED")
	b.reload()
	assert.Regexp(t, `Refund of ₩4,000\s+You should see it by`, b.text(".refund"))
	b.inspect("checkout-refunded")

	failed := s.order(t, 15000, nil)
	s.approveLate(t, failed)
	b.open(failed.url)
	b.onPage("failed")
	assert.Contains(t, b.text(".refund"), "₩15,000")
	b.inspect("checkout-failed")

	b.open(failed.url + "x")
	b.onPage("unknown")
	b.inspect("checkout-unknown")

	s.AwaitStatus(t, expiring.id, "EXPIRED")
	b.open(expiring.url)
	b.onPage("expired")
	b.inspect("checkout-expired")
}

func (s shop) warningDuringAnOutage(t *testing.T) {
	s.inject(t, tosssim.Outage())
	for range 10 {
		_, err := s.Checkout(t.Context(), harness.OneLine(1000))
		require.NoError(t, err)
	}
	s.awaitReply(t, "/v1/status", "breaker", "open")

	b := newTab(t, desktop, "ko")
	b.open(s.order(t, 15000, nil).url)
	b.see("[data-notice=delayed]")
	b.see("#pay:enabled")
	b.inspect("checkout-delayed")
}

func TestReturnWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	s := startShop(t, harness.Options{Layout: harness.Serve})
	c := s.order(t, 15000, nil)
	b := newTab(t, phone, "en")
	successURL := s.authenticate(t, c)

	s.Postgres.Stop()
	b.open(successURL)
	b.onPage("retrying")

	s.Postgres.Start(t)
	b.onPage("paid")
	s.assertChargedOnce(t, c)
}
