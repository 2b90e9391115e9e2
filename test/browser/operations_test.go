package browser

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func (s shop) failureLog(t *testing.T) {
	done, trying, refused := s.order(t, 21000, nil), s.order(t, 22000, nil), s.order(t, 23000, nil)
	held := s.inject(t, tosssim.Fault{Operation: tosssim.OpCancel, OrderID: trying.id, Hold: true})
	s.inject(t, tosssim.Fault{Operation: tosssim.OpCancel, OrderID: refused.id, Code: "NOT_CANCELABLE_PAYMENT", Times: 1})
	awaitCancel := func(c checkout, status string) {
		s.awaitReply(t, "/v1/failures", `failures.#(orderId=="`+c.id+`").cancelStatus`, "CANCEL_STATUS_"+status)
	}
	b := s.console(t, "SUPPORT", "en")
	for _, c := range []checkout{done, refused, trying} {
		s.approveLate(t, c)
	}
	awaitCancel(done, "SUCCEEDED")
	awaitCancel(refused, "FAILED")

	b.open(s.URL + "/console/failures")
	for c, want := range map[checkout]string{done: "Refunded", trying: "Still trying", refused: "Needs a person"} {
		assert.Equal(t, want, b.text("[data-order="+c.id+"] .badge"))
	}
	b.inspect("console-failures")
	require.NoError(t, s.Toss.Clear(t.Context(), held))

	b.open(s.URL + "/console/cases?order=" + refused.id)
	b.inspect("console-cases")
	b.submitDialog("/retry", nil)
	awaitCancel(refused, "SUCCEEDED")
	assert.Equal(t, tosssim.Money{Charges: 1, Charged: 23000, Refunds: 1, Refunded: 23000}, s.books(t, refused.id).Money)
	b.open(s.URL + "/console/cases?order=" + refused.id)
	assert.Zero(t, b.count(".case"))
}

func (s shop) resolveACase(t *testing.T) {
	p := s.depositInto(t, harness.OneLine(52000))
	_, err := s.Toss.ReverseDeposit(t.Context(), p.PaymentKey)
	require.NoError(t, err)
	s.AwaitStatus(t, p.OrderID, "AWAITING_DEPOSIT")

	m := s.newMember(t, "SUPPORT")
	b := newTab(t, desktop, "ko")
	b.signIn(s, m)
	assert.Contains(t, b.text(".digest"), "은행이 입금을 취소함")
	b.inspect("console-overview")
	b.open(s.URL + "/console/payments")
	b.inspect("console-payments")
	b.open(s.URL + "/console/payments/" + p.OrderID)
	b.inspect("console-payment-with-case")
	b.follow(".banner a")
	assert.Contains(t, b.text(".todo"), "배송을 멈추고")

	b.submitDialog("/resolve", map[string]string{"note": "구매자와 <b>통화</b>함"})
	b.open(s.URL + "/console/cases?status=resolved&order=" + p.OrderID)
	assert.Regexp(t, `(?s)`+m.login+`.*구매자와 <b>통화</b>함`, b.text(".todo"))
	assert.Empty(t, s.REST.OK(t, http.MethodGet, "/v1/cases?status=CASE_STATUS_OPEN&orderId="+p.OrderID, nil).Get("cases").Array())
}

func (s shop) accounting(t *testing.T) {
	p := s.Pay(t, harness.OneLine(33000))
	_, err := s.Toss.Charge(t.Context(), tosssim.Checkout{OrderID: "legacy-shop-1001", Amount: 7000})
	require.NoError(t, err)
	b := s.console(t, "SUPPORT", "en")

	b.open(s.URL + "/console/reconciliations")
	b.submitDialog("/reconciliations", nil)
	b.see("#run[data-done]")
	assert.Regexp(t, `Another system's\s+legacy-shop-1001`, b.text("table"))
	b.inspect("console-reconciliation")
	b.follow(".crumb")
	b.inspect("console-reconciliations")

	b.open(s.URL + "/console/export")
	b.inspect("console-export")
	download := func(button string) string {
		return b.evaluate[string](`(button => fetch(button.formAction + "?" + new URLSearchParams(new FormData(button.form))).then(file => file.text()))(document.querySelector(%q))`, button)
	}
	assert.Regexp(t, p.OrderID+`.*33000,30000,3000`, download("#csv"))
	assert.Regexp(t, `^PK`, download("#xlsx"))
}

func (s shop) deliveries(t *testing.T) {
	var received atomic.Int32
	merchant := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	t.Cleanup(merchant.Close)
	b := s.console(t, "ADMIN", "en")
	b.open(s.URL + "/console/events")
	b.click("[data-opens$='/endpoints']")
	b.fill("[name=url]", merchant.URL)
	b.click("[value='order.fulfilled']")
	b.inspect("console-endpoint-dialog")
	b.follow("dialog[open] [type=submit]")
	assert.Regexp(t, `^whsec_`, b.text("#secret"))

	b.open(s.URL + "/console/payments/" + s.Pay(t, harness.OneLine(9000)).OrderID)
	b.submitDialog("/fulfill", nil)
	s.awaitReply(t, "/v1/deliveries", "deliveries.0.status", "DELIVERY_STATUS_SUCCEEDED")
	b.open(s.URL + "/console/events")
	assert.Zero(t, b.count("#secret"), "a secret is shown once")
	assert.Contains(t, b.text("[data-delivery]"), "Delivered")
	b.inspect("console-events")

	b.follow("[data-delivery] button")
	require.Eventually(t, func() bool { return received.Load() == 2 }, harness.Patience, harness.Poll)
	b.submitDialog("/delete", nil)
	assert.Zero(t, b.count("[data-delivery]"))
}
