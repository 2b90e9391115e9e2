package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// onPage waits for one of the checkout's pages.
func (b *tab) onPage(name string) {
	b.t.Helper()
	b.see("body[data-page=" + name + "]")
}

// pay opens the payment window and presses one of its buttons.
func (b *tab) pay(button string) {
	b.t.Helper()
	b.navigating(func() {
		b.click("#pay")
		b.clickAtToss("/window/", button)
	})
}

// keyedShop is a shop with one of Toss's two kinds of key.
type keyedShop struct {
	shop
	kind string
}

func TestPaymentWindow(t *testing.T) {
	t.Parallel()
	for kind, clientKey := range map[string]string{"widget": tosssim.WidgetClientKey, "window": tosssim.APIClientKey} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := keyedShop{startShop(t, harness.Options{Settings: harness.Settings{"TOSS_CLIENT_KEY": clientKey}}), kind}
			t.Run("PayThenReload", s.payThenReload)
			t.Run("DeclineThenPay", s.declineThenPay)
			t.Run("Cancel", s.cancel)
			t.Run("OnAPhone", s.onAPhone)
			t.Run("VirtualAccount", s.virtualAccount)
		})
	}
}

func (s keyedShop) payThenReload(t *testing.T) {
	c := s.order(t, 0, harness.JSON{"shippingFee": 3000, "discountAmount": 2000, "lines": []harness.JSON{
		{"name": "백자 머그", "unitPrice": 18000, "quantity": 2}, {"name": "제주 감귤 3 kg", "unitPrice": 24000, "taxFree": true},
	}})
	b := newTab(t, desktop, "ko")
	b.open(c.url)
	b.see("#pay:enabled")
	assert.Equal(t, "61,000원 결제하기", b.text("#pay"))
	assert.Zero(t, b.count("[data-notice]"))
	b.inspect("checkout-pay-" + s.kind)

	b.pay("pay")
	b.onPage("paid")
	b.see("#receipt")
	b.inspect("checkout-paid")
	payment := s.books(t, c.id).Payments[0]
	assert.Equal(t, s.REST.OK(t, http.MethodGet, "/v1/orders/"+c.id, nil).Get("taxFreeAmount").Int(), payment.TaxFreeAmount)
	assert.Positive(t, payment.TaxFreeAmount)

	b.reload()
	b.onPage("paid")
	b.open(c.url + "/success?amount=61000&orderId=" + c.id + "&paymentKey=" + payment.PaymentKey)
	b.onPage("paid")
	s.assertChargedOnce(t, c)
	assert.Equal(t, 1, s.books(t, c.id).Calls.Confirm)

	b.follow("#return")
	assert.Equal(t, s.URL+"/?from=checkout&orderId="+c.id, b.url())
	assert.Empty(t, b.evaluate[string]("document.referrer"), "the token must not reach the next page")
}

func (s keyedShop) declineThenPay(t *testing.T) {
	c := s.order(t, 15000, nil)
	b := newTab(t, desktop, "ko")
	b.open(c.url + "?lang=en")

	b.pay("decline")
	assert.Contains(t, b.text("[data-notice=declined]"), "too little balance", "the chosen language survives the trip to Toss")
	b.see("#pay:enabled")
	b.inspect("checkout-declined-" + s.kind)

	b.pay("fail")
	assert.Contains(t, b.text("[data-notice=declined]"), "The card issuer refused")
	assert.Zero(t, s.books(t, c.id).Charges)

	b.pay("pay")
	b.onPage("paid")
	s.assertChargedOnce(t, c)
}

func (s keyedShop) cancel(t *testing.T) {
	c := s.order(t, 15000, nil)
	b := newTab(t, desktop, "ko")
	b.open(c.url)

	b.pay("cancel")
	b.see("[data-notice=canceled]")
	assert.Equal(t, "USER_CANCEL", s.AwaitStatus(t, c.id, "PENDING").Text("lastFailure.code"))

	b.click(".cancel summary")
	b.follow("#cancel-order")
	b.onPage("canceled")
	b.inspect("checkout-canceled")
	s.AwaitStatus(t, c.id, "CANCELED")
	assert.Zero(t, s.books(t, c.id).Calls.Confirm)
}

// On a phone the window takes over the tab, and a cancel comes back without its orderId.
func (s keyedShop) onAPhone(t *testing.T) {
	c := s.order(t, 15000, nil)
	b := newTab(t, phone, "en-US")
	b.open(c.url)

	b.pay("cancel")
	assert.Contains(t, b.text("[data-notice=canceled]"), "You were not charged")
	assert.Equal(t, "PAY_PROCESS_CANCELED", s.AwaitStatus(t, c.id, "PENDING").Text("lastFailure.code"))

	b.pay("pay")
	b.onPage("paid")
	s.assertChargedOnce(t, c)
}

func (s keyedShop) virtualAccount(t *testing.T) {
	deadline := time.Now().Add(48 * time.Hour).Truncate(time.Minute)
	c := s.order(t, 140000, harness.JSON{"depositDeadline": deadline, "useEscrow": true, "cashReceiptType": "CASH_RECEIPT_TYPE_PERSONAL"})
	b := newTab(t, desktop, "ko")
	b.open(c.url)
	b.see("#pay:enabled")
	if s.kind == "widget" {
		b.await(`(addEventListener("message", () => (window.chosen = true)), true)`)
		b.clickAtToss("/widgets/methods", "method-VIRTUAL_ACCOUNT")
		b.await("window.chosen")
	} else {
		b.click("[value=VIRTUAL_ACCOUNT]")
	}
	b.pay("pay")

	b.onPage("deposit")
	payment := s.books(t, c.id).Payments[0]
	assert.Equal(t, payment.VirtualAccount.Number, b.text("#account-number"))
	assert.Contains(t, b.text(".panel"), deadline.In(kst.Zone).Format("2006년 1월 2일 15:04"))
	assert.True(t, payment.Escrow)
	assert.Equal(t, "소득공제", payment.CashReceipt)
	if s.kind == "window" {
		assert.True(t, deadline.Equal(payment.DueDate), "Toss was given %s", payment.DueDate)
	}
	b.inspect("checkout-deposit")

	_, err := s.Toss.Deposit(t.Context(), payment.PaymentKey)
	require.NoError(t, err)
	b.onPage("paid")
	b.see("#cash-receipt")
	s.assertChargedOnce(t, c)
}
