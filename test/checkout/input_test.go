package checkout_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func (suite) BadInputNamesItsCauseAndStoresNothing(t *testing.T, s *Shop) {
	customer := s.Customer(0)
	order := func(lines, more string) string {
		return fmt.Sprintf(`{"customerId": %q, "lines": [%s]%s}`, customer, lines, more)
	}
	const line = `{"name": "머그컵", "unitPrice": 15000}`
	priced := func(price string) string { return order(`{"name": "머그컵", "unitPrice": `+price+`}`, "") }

	for name, c := range map[string]struct{ body, cause string }{
		"cut off":             {order(line, "")[:40], "JSON"},
		"not JSON":            {"lines=1", "JSON"},
		"two documents":       {order(line, "") + order(line, ""), "JSON"},
		"an array":            {"[]", "JSON"},
		"empty":               {"", "lines"},
		"unknown field":       {order(line, `, "totalAmount": 1`), "totalAmount"},
		"unknown in a line":   {order(`{"name": "머그컵", "price": 1}`, ""), "price"},
		"a field twice":       {order(line, `, "points": 0, "points": 1`), "points"},
		"unknown enum":        {order(line, `, "confirmBy": "SOMEONE"`), "confirmBy"},
		"negative price":      {priced("-1"), "lines[0].unitPrice"},
		"fractional price":    {priced("15000.5"), "unitPrice"},
		"price with a comma":  {priced(`"15,000"`), "unitPrice"},
		"price above int64":   {priced("9223372036854775808"), "unitPrice"},
		"the largest int64":   {priced("9223372036854775807"), "lines[0].unitPrice"},
		"overflowing product": {order(`{"name": "집", "unitPrice": 10000000000, "quantity": 1000000}`, ""), "lines"},
		"no price":            {order(`{"name": "머그컵"}`, ""), "lines[0].unitPrice"},
		"blank name":          {order(`{"name": " ", "unitPrice": 1000}`, ""), "lines[0].name"},
		"no units":            {order(`{"name": "머그컵", "unitPrice": 1000, "quantity": 0}`, ""), "lines[0].quantity"},
		"negative units":      {order(`{"name": "머그컵", "unitPrice": 1000, "quantity": -1}`, ""), "lines[0].quantity"},
		"two prices":          {order(`{"productId": "mug", "unitPrice": 1}`, ""), "lines[0].productId"},
		"negative discount":   {order(line, `, "discountAmount": -1`), "discountAmount"},
		"discount too large":  {order(line, `, "discountAmount": 15001`), "discountAmount"},
		"NUL in a name":       {order(`{"name": "a\u0000b", "unitPrice": 1000}`, ""), "lines[0].name"},
		"NUL in metadata":     {order(line, `, "metadata": {"a": "\u0000"}`), "metadata"},
		"EUC-KR":              {order("{\"name\": \"\xb8\xd3\xb1\xd7\", \"unitPrice\": 1000}", ""), "UTF-8"},
		"script as returnUrl": {order(line, `, "returnUrl": "javascript:alert(1)"`), "returnUrl"},
		"no lines":            {order("", ""), "lines"},
		"501 lines":           {order(strings.Repeat(line+",", 500)+line, ""), "lines"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := s.REST.Call(t, http.MethodPost, "/v1/orders", c.body)
			ExpectInvalid(t, c.cause, reply)
			require.NotEmpty(t, reply.Text("requestId"))
			require.Equal(t, "INVALID_ARGUMENT", reply.Text("details.0.reason"))
		})
	}
	padded := order(line, "")
	padded += strings.Repeat(" ", 1<<20-len(padded))
	Expect(t, "413 REQUEST_TOO_LARGE", s.Post("/v1/orders", padded+" "))
	ExpectFields(t, s.Get("/v1/orders?customerId="+customer), JSON{"orders.#": 0})

	Expect(t, "PENDING", s.Post("/v1/orders", padded))
	Expect(t, "PENDING", s.Post("/v1/orders", "\uFEFF"+order(line, "")+"\r\n"))
}

func (suite) ABadConfirmNeverReachesToss(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000))
	key := o.Authenticate(Card)
	for _, amount := range []any{-15000, 15000.5, "1e30", "만오천"} {
		ExpectInvalid(t, "amount", o.Do("confirm", JSON{"paymentKey": key, "amount": amount}))
	}
	for _, bad := range []string{"", key + "\x00", key + "\r\nX-Injected: 1", strings.Repeat("k", 201)} {
		ExpectInvalid(t, "paymentKey", o.Confirm(bad))
	}
	ExpectInvalid(t, "query string", s.Post(o.Path+":confirm?paymentKey="+key+"&amount=15000", nil))
	require.Zero(t, o.Books().Calls.API())
	require.Equal(t, []string{"order.created"}, o.Events())

	// Toss's successUrl has the amount as text, and the orderId too.
	Expect(t, "PAID", o.Do("confirm", JSON{"paymentKey": key, "amount": "15000", "orderId": o.ID}))
}

func (suite) BadPathsGetTheErrorBody(t *testing.T, s *Shop) {
	Expect(t, "404 NOT_FOUND", s.REST.Call(t, http.MethodGet, "/v1/order", nil))
	Expect(t, "404 NOT_FOUND", s.REST.Call(t, http.MethodGet, "/v1/orders/no-such-order", nil))
	Expect(t, "405 METHOD_NOT_ALLOWED", s.REST.Call(t, http.MethodDelete, "/v1/orders", nil))
	for _, path := range []string{"/v1/orders/a%00b", "/v1/orders/%ff", "/v1/products/%00", "/v1/orders?reference=%00", "/v1/orders?query=%ff"} {
		ExpectInvalid(t, "UTF-8", s.REST.Call(t, http.MethodGet, path, nil))
	}
}

func (suite) AnIDMayBeAnyText(t *testing.T, s *Shop) {
	for _, id := range []string{"머그컵 (대)", "kitchen/mug", "auth0|abc", "urn:sku:1", "a+b@shop.example", "100%", "what?#"} {
		id = Name(id)
		path := "/v1/products/" + url.PathEscape(id)
		ExpectFields(t, s.Put(path, JSON{"name": "머그컵", "price": 1000, "stock": 1}), JSON{"productId": id})
		ExpectFields(t, s.Post(path+":adjustStock", JSON{"delta": 1}), JSON{"productId": id, "stock": 2})
		s.Create(Of(Item(id, 1)), JSON{"customerId": id}).Pay()
		ExpectFields(t, s.Buyer(id).OK(t, http.MethodGet, "/v1/customers/"+url.PathEscape(id)+"/purchases", nil), JSON{"purchases.0.productId": id})
	}
}

func (suite) TheLargestOrderIsPaidUnderANameThatFits(t *testing.T, s *Shop) {
	for _, name := range []string{strings.Repeat("가", 300), strings.Repeat("🍊", 300)} {
		o := s.Create(Of(slices.Repeat([]JSON{{"name": name, "unitPrice": 1000}}, 500)...))
		orderName := o.Text("orderName")
		require.LessOrEqual(t, len(utf16.Encode([]rune(orderName))), 100)
		require.True(t, strings.HasSuffix(orderName, "… 외 499건"), orderName)
		require.Equal(t, int64(500000), o.Pay().Books().Charged)
	}
}

func TestAFloodIsToldWhenToComeBack(t *testing.T) {
	t.Parallel()
	s := On(t, harness.Start(t, harness.Options{Settings: harness.Settings{"CALLER_RATE": "0.001", "CALLER_BURST": "3"}}))
	flooder := s.Buyer("flooder")
	for range 3 {
		flooder.OK(t, http.MethodGet, "/v1/status", nil)
	}
	require.NotEmpty(t, Expect(t, "429 RATE_LIMITED", flooder.Call(t, http.MethodGet, "/v1/status", nil)).Header.Get("Retry-After"))
	s.Buyer("bystander").OK(t, http.MethodGet, "/v1/status", nil)
}
