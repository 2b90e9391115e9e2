package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func (b *tab) search(text string) {
	b.t.Helper()
	b.fill("#search", text)
	b.navigating(func() { b.await("(document.querySelector('.search').requestSubmit(), true)") })
}

func (s shop) searchAndRefund(t *testing.T) {
	p := s.Pay(t, harness.JSON{
		"lines":     []harness.JSON{{"name": "백자 머그", "unitPrice": 18000, "quantity": 2}, {"name": "엽서", "unitPrice": 1000}},
		"reference": "2027-0042", "customerId": "customer/42", "shippingFee": 3000, "metadata": harness.JSON{"channel": "app"},
		"buyer": harness.JSON{"name": "홍길동", "email": "buyer@example.com", "phone": "010-0000-0000"},
	})
	approvalNumber := s.AwaitStatus(t, p.OrderID, "PAID").Text("payment.approvalNumber")
	b := s.console(t, "SUPPORT", "ko")
	for _, query := range []string{p.OrderID, " 2027-0042 ", "customer/42", approvalNumber, p.PaymentKey} {
		b.search(query)
		assert.Equal(t, []string{p.OrderID}, b.evaluate[[]string]("[...document.querySelectorAll('tr[data-order]')].map(row => row.dataset.order)"), query)
	}
	b.follow(".row-link")
	b.follow("#refund")
	b.click("[value=amount]")

	for typed, complaint := range map[string]string{"10,00": "정수가 아니에요", "": "0보다 크게", "40,001": "넘었어요"} {
		b.fill("[name=amount]", typed)
		b.follow("#preview-refund")
		assert.Contains(t, b.text("[role=alert]"), complaint)
		assert.Equal(t, typed, b.value("[name=amount]"))
		assert.Zero(t, b.count("#confirm-refund"))
	}

	b.fill("[name=amount]", "10,000원")
	b.fill("[name=reason]", "머그 한 개 파손")
	b.follow("#preview-refund")
	assert.Regexp(t, `(?s)^10,000원.*30,000원`, b.text("#preview"))
	assert.Zero(t, s.books(t, p.OrderID).Calls.Cancel, "a preview moves no money")
	b.inspect("console-refund")

	// Two posts that get past the page's own guard, and then the click itself.
	b.evaluate[[]int](`(form => Promise.all([1, 2].map(() =>
		fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))}).then(answer => answer.status)
	)))(document.querySelector("#confirm-refund").form)`)
	b.follow("#confirm-refund")
	s.AwaitStatus(t, p.OrderID, "PARTIALLY_REFUNDED")
	assert.Equal(t, tosssim.Money{Charges: 1, Charged: 40000, Refunds: 1, Refunded: 10000, Balance: 30000}, s.books(t, p.OrderID).Money)

	b.reload()
	assert.Equal(t, "30,000원", b.text("#balance"))
	assert.Regexp(t, `(?s)주문 생성.*토스에 승인 요청.*결제 완료.*토스에 취소 요청.*부분 환불`, b.text(".timeline"))
	b.inspect("console-payment")

	// A reload or the back button sends the first preview again.
	b.follow("#refund")
	b.click("[value=amount]")
	b.fill("[name=amount]", "10,000")
	b.await("document.querySelector('[name=balance]').value = '40000'")
	b.follow("#preview-refund")
	assert.Contains(t, b.text("[role=alert]"), "환불 내역을 먼저 확인")
	assert.Equal(t, []int{0, 1}, []int{b.count("#confirm-refund"), b.count("[data-refund]")})
	b.inspect("console-refund-stale")

	b.click("[value=all]")
	b.follow("#preview-refund")
	b.follow("#confirm-refund")
	s.AwaitStatus(t, p.OrderID, "REFUNDED")
	assert.Zero(t, s.books(t, p.OrderID).Balance)

	b.follow("a[href*='/customers/']")
	b.submitDialog("/points", map[string]string{"delta": "1,500", "reason": "파손 보상"})
	assert.Contains(t, b.text(".heading"), "포인트 1,500")
	b.inspect("console-customer")
}

// depositInto returns an order that was paid into a virtual account.
func (s shop) depositInto(t *testing.T, order harness.JSON) harness.Purchase {
	t.Helper()
	p, err := s.Begin(t.Context(), order, tosssim.Checkout{Method: tosssim.MethodVirtualAccount})
	require.NoError(t, err)
	_, err = p.Confirm(t.Context(), s.REST)
	require.NoError(t, err)
	s.AwaitStatus(t, p.OrderID, "AWAITING_DEPOSIT")
	_, err = s.Toss.Deposit(t.Context(), p.PaymentKey)
	require.NoError(t, err)
	s.AwaitStatus(t, p.OrderID, "PAID")
	return p
}

func (s shop) refundItemsToABank(t *testing.T) {
	p := s.depositInto(t, harness.JSON{"discountAmount": 1000, "lines": []harness.JSON{{"name": "찻잔", "unitPrice": 10000, "quantity": 3}}})
	b := s.console(t, "SUPPORT", "en")
	b.open(s.URL + "/console/payments/" + p.OrderID + "/refund")
	b.click("[value=lines]")
	b.fill(".pick input", "1")
	b.fill("[name=fee]", "₩1,000")
	b.follow("#preview-refund")
	assert.Contains(t, b.text("[role=alert]"), "bank account is needed")

	b.fill("[name=bank]", "신한")
	b.fill("[name=accountNumber]", "110-123-456789")
	b.fill("[name=holderName]", "홍길동")
	b.follow("#preview-refund")
	assert.Equal(t, "Refund ₩8,667", b.text("#confirm-refund"))
	b.inspect("console-refund-items")
	b.follow("#confirm-refund")

	s.AwaitStatus(t, p.OrderID, "PARTIALLY_REFUNDED")
	cancel := s.books(t, p.OrderID).Payments[0].Cancels[0]
	assert.Equal(t, int64(8667), cancel.Amount)
	assert.Equal(t, "110123456789", cancel.RefundAccount.AccountNumber)
	assert.NotContains(t, b.text("main"), "110123456789")
}

// fullRefundForm is the form that a member with the support role would post.
const fullRefundForm = `<form method="post" action="%s/console/payments/%s/refunds"><input name="mode" value="all">` +
	`<input name="balance" value="15000"><input name="idempotencyKey" value="made-up"><button id="send">Send</button></form>`

func (s shop) viewerCannotRefund(t *testing.T) {
	p := s.Pay(t, harness.OneLine(15000))
	b := s.console(t, "VIEWER", "en")
	b.open(s.URL + "/console/payments/" + p.OrderID)
	b.see("#order")
	assert.Zero(t, b.count("main form, #refund, [href$='/staff']"))

	b.await("document.querySelector('main').innerHTML = %q", fmt.Sprintf(fullRefundForm, s.URL, p.OrderID))
	b.follow("#send")
	assert.Contains(t, b.text("#error"), "You may not do this")
	b.open(s.URL + "/console/staff")
	assert.Contains(t, b.text("#error"), "You may not do this")
	assert.Zero(t, s.books(t, p.OrderID).Calls.Cancel)
}

// Another port of the same host is the same site to a cookie, so the session is sent with this post.
func (s shop) anotherSiteCannotAct(t *testing.T) {
	p := s.Pay(t, harness.OneLine(15000))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!DOCTYPE html>"+fullRefundForm, s.URL, p.OrderID)
	}))
	t.Cleanup(other.Close)

	b := s.console(t, "SUPPORT", "en")
	b.open(other.URL)
	b.follow("#send")
	assert.Zero(t, s.books(t, p.OrderID).Calls.Cancel)
	assert.Contains(t, b.text("body"), "came from another site")
}
