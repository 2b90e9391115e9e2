package browser

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// shop is a deployment with the shortcuts that these tests share.
type shop struct{ *harness.Deployment }

func startShop(t *testing.T, options harness.Options) shop {
	t.Helper()
	requireChromium(t)
	return shop{harness.Start(t, options)}
}

// checkout is an order and its hosted page.
type checkout struct {
	id, url string
	amount  int64
}

// order creates an order for one item, with more fields over it.
func (s shop) order(t *testing.T, amount int64, more harness.JSON) checkout {
	t.Helper()
	body := harness.OneLine(amount)
	body["returnUrl"] = s.URL + "/?from=checkout"
	maps.Copy(body, more)
	created := s.REST.OK(t, http.MethodPost, "/v1/orders", body)
	return checkout{created.Text("orderId"), created.Text("checkoutUrl"), created.Get("amount").Int()}
}

// authenticate pays in a window somewhere else, and returns where Toss would send that browser.
func (s shop) authenticate(t *testing.T, c checkout) (successURL string) {
	t.Helper()
	payment, err := s.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: c.id, Amount: c.amount})
	require.NoError(t, err)
	return c.url + "/success?" + url.Values{"paymentKey": {payment.PaymentKey}, "orderId": {c.id}, "amount": {strconv.FormatInt(c.amount, 10)}}.Encode()
}

func (s shop) books(t *testing.T, orderID string) tosssim.Books {
	t.Helper()
	books, err := s.Toss.Books(t.Context(), orderID)
	require.NoError(t, err)
	return books
}

func (s shop) assertChargedOnce(t *testing.T, c checkout) {
	t.Helper()
	assert.Equal(t, tosssim.Money{Charges: 1, Charged: c.amount, Balance: c.amount}, s.books(t, c.id).Money)
}

func (s shop) inject(t *testing.T, fault tosssim.Fault) int {
	t.Helper()
	id, err := s.Toss.Inject(t.Context(), fault)
	require.NoError(t, err)
	return id
}

// approveLate has Toss decline an order's payment and then approve it after all, which fails the order.
func (s shop) approveLate(t *testing.T, c checkout) {
	t.Helper()
	s.inject(t, tosssim.Fault{Operation: tosssim.OpConfirm, OrderID: c.id, Code: "REJECT_CARD_PAYMENT", Times: 1})
	payment, err := s.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: c.id, Amount: c.amount})
	require.NoError(t, err)
	_, err = harness.Purchase{OrderID: c.id, PaymentKey: payment.PaymentKey, Amount: c.amount}.Confirm(t.Context(), s.REST)
	require.NoError(t, err)
	s.AwaitStatus(t, c.id, "PENDING")
	_, err = s.Toss.Approve(t.Context(), payment.PaymentKey)
	require.NoError(t, err)
	s.AwaitStatus(t, c.id, "FAILED")
}

// awaitReply polls a GET until the value at a gjson path is the wanted one.
func (s shop) awaitReply(t *testing.T, path, field, want string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		reply, err := s.REST.Do(t.Context(), http.MethodGet, path, nil)
		require.NoError(c, err)
		assert.Equal(c, want, reply.Text(field), reply)
	}, harness.Patience, harness.Poll)
}
