package browser

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// TestFirstRun is what a newcomer does after `make run`.
func TestFirstRun(t *testing.T) {
	t.Parallel()
	s := startShop(t, harness.Options{})
	b := newTab(t, desktop, "ko")
	b.open(s.URL)

	b.fill("[name=coupon]", "no such coupon")
	b.follow("button[value=mug]")
	b.see(".error")
	assert.Equal(t, "no such coupon", b.value("[name=coupon]"))

	b.fill("[name=coupon]", " welcome10 ")
	b.fill("[name='quantity.mug']", "2")
	b.follow("button[value=mug]")
	b.pay("pay")
	b.onPage("paid")
	b.follow("#return")
	assert.Regexp(t, `결제 완료\s+32,400원`, b.text(".order"))
	assert.Contains(t, b.text("article:has([value=mug])"), "198개 남음")
	assert.NotContains(t, b.evaluate[string]("document.documentElement.outerHTML"), harness.APIKey)
	b.inspect("shop")
	orderID := b.evaluate[string]("document.querySelector('.order').dataset.order")

	stranger := newTab(t, desktop, "en")
	stranger.open(s.URL + "/shop/orders/" + orderID)
	assert.Contains(t, stranger.text(".error"), "NOT_FOUND")
	stranger.follow("button[value=hanok-room]")
	assert.Contains(t, stranger.text(".lines"), "→")

	b.follow(".order button")
	s.AwaitStatus(t, orderID, "REFUNDED")
	assert.Zero(t, s.books(t, orderID).Balance)

	printed := regexp.MustCompile(`login (\S+), password (\S+)\)`).FindStringSubmatch(s.Orders[0].Logs())
	require.NotNil(t, printed)
	b.signIn(s, member{printed[1], printed[2]})
	assert.Contains(t, b.text(".stats"), "32,400원")

	// Seeding again at the next start leaves the shop's own edits alone.
	s.REST.OK(t, http.MethodPut, "/v1/products/postcard", harness.JSON{"name": "새 엽서", "price": 900})
	s.Orders[0].Restart(t)
	b.open(s.URL)
	assert.Contains(t, b.text("article:has([value=postcard])"), "새 엽서")
}
