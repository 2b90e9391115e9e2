package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func (s shop) catalog(t *testing.T) {
	const name = "<script>alert(1)</script>"
	b := s.console(t, "ADMIN", "ko")
	addProduct := func(fields map[string]string) {
		b.open(s.URL + "/console/products")
		b.submitDialog("/products", fields)
	}

	addProduct(map[string]string{"productId": "mug", "name": name, "price": "18,000원", "stock": "10", "earnPercent": "1.5", "cancelHours": "168"})
	assert.Contains(t, b.text("h1"), name)
	b.submitDialog("/stock", map[string]string{"delta": "-3"})
	b.submitDialog("/mug", map[string]string{"price": "2만원"})
	product := s.REST.OK(t, http.MethodGet, "/v1/products/mug", nil)
	assert.JSONEq(t, `["20000","7",150,"604800s"]`, product.Text("[price,stock,earnRateBps,buyerCancelWindow]"), "an edit keeps what it does not change")

	addProduct(map[string]string{"productId": "mug", "name": "다른 상품", "price": "1"})
	assert.Contains(t, b.text("dialog[open] [role=alert]"), "이미 있어요")
	assert.Equal(t, "다른 상품", b.value("dialog[open] [name=name]"))
	b.inspect("console-product-dialog")

	b.open(s.URL + "/console/payments/" + s.Pay(t, harness.JSON{"lines": []harness.JSON{{"productId": "mug"}}}).OrderID)
	assert.Contains(t, b.text("table"), name)

	night := kst.Date(time.Now().AddDate(0, 0, 10))
	addProduct(map[string]string{"productId": "hanok", "kind": "PRODUCT_KIND_STAY", "name": "한옥 스테이", "price": "140000", "stock": "2"})
	b.submitDialog("/nights", map[string]string{"first": night, "last": night, "nightPrice": "190,000"})
	assert.Regexp(t, `190,000원\s+2실`, b.text("[data-date='"+night+"']"))
	assert.Equal(t, 1, b.count(".special"))
	b.inspect("console-calendar")
	for _, edit := range []struct{ field, value, shown string }{
		{"bookings", "block", `190,000원\s+막음`}, {"nightPrice", "200,000", `200,000원\s+막음`}, {"bookings", "open", `200,000원\s+2실`},
	} {
		b.submitDialog("/nights", map[string]string{"first": night, "last": night, edit.field: edit.value})
		assert.Regexp(t, edit.shown, b.text("[data-date='"+night+"']"), "an edit keeps what it does not change")
	}
	b.follow(".crumb")
	assert.Contains(t, b.text("table"), name)
	b.inspect("console-products")

	b.open(s.URL + "/console/coupons")
	b.submitDialog("/coupons", map[string]string{"code": "spring-10", "percentOff": "10%", "productIds": "mug, hanok", "expireTime": "2099-03-01T09:00"})
	b.submitDialog("/SPRING-10", map[string]string{"maxUses": "100"})
	coupon := s.REST.OK(t, http.MethodGet, "/v1/coupons/SPRING10", nil)
	assert.JSONEq(t, `[10,"100",2,"2099-03-01T00:00:00Z"]`, coupon.Text("[percentOff,maxUses,productIds.#,expireTime]"))
	b.inspect("console-coupons")
}

func (s shop) staffAndKeys(t *testing.T) {
	admin := s.newMember(t, "ADMIN")
	b := newTab(t, desktop, "en")
	b.signIn(s, admin)

	b.open(s.URL + "/console/staff")
	b.submitDialog("/staff", map[string]string{"login": "Accounts@Example.com"})
	password := b.text("#secret")
	b.inspect("console-staff")
	b.submitDialog("/accounts@example.com", map[string]string{"role": "ROLE_SUPPORT"})
	signedIn := s.REST.As("").OK(t, http.MethodPost, "/v1/staff:signIn", harness.JSON{"login": "accounts@example.com", "password": password})
	assert.Equal(t, "ROLE_SUPPORT", signedIn.Text("caller.role"))

	b.open(s.URL + "/console/keys")
	b.submitDialog("/keys", map[string]string{"name": "warehouse"})
	withKey := s.REST.As(b.text("#secret"))
	withKey.OK(t, http.MethodGet, "/v1/orders", nil)
	b.inspect("console-keys")
	b.submitDialog("/revoke", nil)
	assert.Eventually(t, func() bool {
		reply, err := withKey.Do(t.Context(), http.MethodGet, "/v1/orders", nil)
		return err == nil && reply.Status == http.StatusUnauthorized
	}, harness.Patience, harness.Poll)

	b.open(s.URL + "/console/audit?actor=" + admin.login)
	assert.Equal(t, []string{"RevokeApiKey", "CreateApiKey", "UpdateStaffMember", "CreateStaffMember", "ListOrders", "SignIn"},
		b.evaluate[[]string]("[...document.querySelectorAll('td.main > b')].map(cell => cell.innerText)"))
	assert.Contains(t, b.text("tbody tr"), "127.0.0.1")
	b.inspect("console-audit")
}
