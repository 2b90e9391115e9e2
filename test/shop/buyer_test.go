package shop_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func preflight(t *testing.T, s *Shop, origin string) http.Header {
	t.Helper()
	return s.REST.As("").With("Origin", origin).With("Access-Control-Request-Method", http.MethodPost).
		With("Access-Control-Request-Headers", "authorization,content-type,idempotency-key").Call(t, http.MethodOptions, "/v1/orders", nil).Header
}

func (suite) OnlyAllowedOriginsPassCORS(t *testing.T, s *Shop) {
	allowed := preflight(t, s, frontEnd)
	require.Equal(t, frontEnd, allowed.Get("Access-Control-Allow-Origin"))
	require.Contains(t, allowed.Get("Access-Control-Allow-Headers"), "idempotency-key")
	require.Empty(t, allowed.Get("Access-Control-Allow-Credentials"))
	for _, origin := range []string{"https://other.example", frontEnd + ".other.example", "http://learn.example", frontEnd + ":8443", "null"} {
		assert.Empty(t, preflight(t, s, origin).Get("Access-Control-Allow-Origin"), origin)
	}

	// A front end has to be able to read an error too.
	refused := Expect(t, "401 UNAUTHENTICATED", s.REST.As("").With("Origin", frontEnd).Call(t, http.MethodGet, "/v1/status", nil))
	require.Equal(t, frontEnd, refused.Header.Get("Access-Control-Allow-Origin"))
	require.Contains(t, refused.Header.Get("Access-Control-Expose-Headers"), "Retry-After")
}

func (suite) ABuyerReturnsOnlyToAllowedOrigins(t *testing.T, s *Shop) {
	buyer, body := s.Buyer(s.Customer(0)), Of(Item(s.Product(nil), 1))
	s.CreateAs(buyer, With(body, JSON{"returnUrl": "HTTPS://Learn.Example/done?course=1"}))
	for _, elsewhere := range []string{"https://other.example/", frontEnd + ".other.example/", frontEnd + "@other.example/", "//other.example", "/done"} {
		ExpectInvalid(t, "returnUrl", buyer.Call(t, http.MethodPost, "/v1/orders", With(body, JSON{"returnUrl": elsewhere})))
	}
}

func (suite) OnlyTheMerchantSetsTerms(t *testing.T, s *Shop) {
	customer := s.Customer(0)
	buyer, body := s.Buyer(customer), Of(Item(s.Product(nil), 1))
	for field, value := range map[string]any{
		"lines": harness.OneLine(100)["lines"], "customerId": s.Customer(0), "discountAmount": 1000, "shippingFee": 1, "reference": Name("basket"),
		"metadata": JSON{"vip": "yes"}, "confirmBy": "CONFIRM_BY_MERCHANT", "expireTime": In(time.Hour), "depositDeadline": In(time.Hour),
	} {
		for _, path := range []string{"/v1/orders", "/v1/orders:quote"} {
			refusal := Expect(t, "403 PERMISSION_DENIED", buyer.Call(t, http.MethodPost, path, With(body, JSON{field: value})))
			require.Contains(t, refusal.Text("message"), field)
		}
		s.Create(body, JSON{field: value, "returnUrl": frontEnd})
	}
	ExpectFields(t, buyer.OK(t, http.MethodGet, "/v1/orders", nil), JSON{"orders.#": 0})
}

func (suite) ABuyerListsOnlyTheirOwn(t *testing.T, s *Shop) {
	customer, reference := s.Customer(0), Name("basket")
	buyer := s.Buyer(customer)
	own := s.CreateAs(buyer, Of(Item(s.Product(nil), 1)))
	require.Equal(t, customer, own.Text("customerId"))
	others, guests := s.Create(groceries, JSON{"customerId": s.Customer(0), "reference": reference}).Pay(), s.Create(groceries)

	require.Equal(t, []string{own.ID}, Texts(buyer.OK(t, http.MethodGet, "/v1/orders", nil), "orders.#.orderId"))
	for _, filter := range []string{
		"status=ORDER_STATUS_PAID", "reference=" + reference, "query=" + others.ID, "query=" + guests.ID, "query=" + others.PaymentKey, "query=" + others.Text("customerId"),
	} {
		ExpectFields(t, buyer.OK(t, http.MethodGet, "/v1/orders?"+filter, nil), JSON{"orders.#": 0})
	}

	// Another's order cannot be told from none.
	hidden, missing := buyer.Call(t, http.MethodGet, guests.Path, nil), buyer.Call(t, http.MethodGet, "/v1/orders/none", nil)
	require.Equal(t, Expect(t, "404 NOT_FOUND", missing).Text("message"), Expect(t, "404 NOT_FOUND", hidden).Text("message"))
}
