package refunds_test

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	price         = 10000
	stock         = 10
	accountNumber = "110987654321"

	// Dozens of scenarios wait at once, on a machine that may have two cores.
	poll = 150 * time.Millisecond
)

type object = harness.JSON

// shop is a deployment as one test sees it.
type shop struct {
	*harness.Deployment

	t  *testing.T
	db *database.DB
}

// sale is one order, by a customer of its own for a product of its own.
type sale struct {
	*shop
	harness.Purchase

	customer, product string
}

func unique(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()) }

func card() tosssim.Checkout { return tosssim.Checkout{} }

// virtualAccount is a payment whose buyer left a refund account in the payment window.
func virtualAccount() tosssim.Checkout {
	return tosssim.Checkout{
		Method:        tosssim.MethodVirtualAccount,
		RefundAccount: &tosssim.BankAccount{Bank: "88", AccountNumber: accountNumber, HolderName: "구매자"},
	}
}

func (s *shop) get(path string) *harness.Reply {
	s.t.Helper()
	return s.REST.OK(s.t, http.MethodGet, path, nil)
}

func (s *shop) await(what string, condition func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(harness.Patience); !condition(); time.Sleep(poll) {
		require.True(s.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

func (s *shop) exec(statement string) {
	s.t.Helper()
	_, err := s.db.ExecContext(s.t.Context(), statement)
	require.NoError(s.t, err)
}

func (s *shop) count(from string, args ...any) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.db.QueryRowContext(s.t.Context(), "SELECT count(*) FROM "+from, args...).Scan(&n))
	return n
}

func (s *shop) configureToss(edit func(*tosssim.Settings)) {
	s.t.Helper()
	require.NoError(s.t, s.Toss.Configure(s.t.Context(), edit))
}

// postWebhook returns the status of the answer, or 0 if there was none. Any goroutine may call it.
func (s *shop) postWebhook(body object) int {
	reply, err := s.REST.As("").Do(s.t.Context(), http.MethodPost, "/webhooks/toss", body)
	if !assert.NoError(s.t, err) {
		return 0
	}
	return reply.Status
}

// inBackground makes a request that is going to wait. Calling the result waits for its reply.
func (s *shop) inBackground(client *harness.Client, path string, body object) func() *harness.Reply {
	var reply *harness.Reply
	failed := make(chan error, 1)
	go func() {
		var err error
		reply, err = client.Do(s.t.Context(), http.MethodPost, path, body)
		failed <- err
	}()
	return func() *harness.Reply {
		s.t.Helper()
		require.NoError(s.t, <-failed)
		return reply
	}
}

func (s *shop) requireRefused(reply *harness.Reply, status int, code string) {
	s.t.Helper()
	require.Equal(s.t, []any{status, code}, []any{reply.Status, reply.Text("code")}, reply.String())
}

// begin stocks a new product, orders one and authenticates a payment for it.
func (s *shop) begin(payment tosssim.Checkout, more ...object) *sale {
	s.t.Helper()
	product := unique("mug")
	s.REST.OK(s.t, http.MethodPut, "/v1/products/"+product, object{"name": "머그컵", "price": price, "stock": stock})
	return s.order(unique("customer"), product, payment, more...)
}

// order is begin for a known customer and product. more overrides fields of the order.
func (s *shop) order(customer, product string, payment tosssim.Checkout, more ...object) *sale {
	s.t.Helper()
	body := object{"customerId": customer, "lines": []object{{"productId": product}}}
	for _, fields := range more {
		maps.Copy(body, fields)
	}
	purchase, err := s.Begin(s.t.Context(), body, payment)
	require.NoError(s.t, err)
	return &sale{shop: s, Purchase: purchase, customer: customer, product: product}
}

func (s *sale) path(rest string) string { return "/v1/orders/" + s.OrderID + rest }

func (s *sale) confirmation() object { return object{"paymentKey": s.PaymentKey, "amount": s.Amount} }

func (s *sale) confirm() *harness.Reply {
	s.t.Helper()
	return s.REST.Call(s.t, http.MethodPost, s.path(":confirm"), s.confirmation())
}

func (s *sale) issue() *sale {
	s.t.Helper()
	require.Equal(s.t, http.StatusOK, s.confirm().Status)
	s.awaitStatus("AWAITING_DEPOSIT")
	return s
}

// pay confirms the order and, if that issues an account, deposits into it.
func (s *sale) pay() *sale {
	s.t.Helper()
	if s.atToss().Method == tosssim.MethodVirtualAccount {
		s.issue().at(s.Toss.Deposit)
	} else {
		require.Equal(s.t, http.StatusOK, s.confirm().Status)
	}
	s.awaitStatus("PAID")
	return s
}

func (s *sale) read() *harness.Reply { return s.get(s.path("")) }

func (s *sale) awaitStatus(status string) (order *harness.Reply) {
	s.t.Helper()
	s.await(s.OrderID+" is "+status, func() bool {
		order = s.read()
		return order.Text("status") == "ORDER_STATUS_"+status
	})
	return order
}

func (s *sale) requireStatus(status string) {
	s.t.Helper()
	require.Equal(s.t, "ORDER_STATUS_"+status, s.read().Text("status"))
}

func (s *shop) withNewKey() *harness.Client { return s.REST.With("Idempotency-Key", unique("key")) }

func (s *sale) tryRefund(body any) *harness.Reply {
	s.t.Helper()
	return s.withNewKey().Call(s.t, http.MethodPost, s.path("/refunds"), body)
}

func (s *sale) refund(body object) *harness.Reply {
	s.t.Helper()
	reply := s.tryRefund(body)
	require.Equal(s.t, "REFUND_STATUS_SUCCEEDED", reply.Text("status"), reply.String())
	return reply
}

func (s *sale) refundEverything() {
	s.t.Helper()
	order := s.REST.OK(s.t, http.MethodPost, s.path(":cancel"), object{"refundIfPaid": true})
	require.Equal(s.t, "ORDER_STATUS_REFUNDED", order.Text("status"))
}

// requireRefunded holds Toss's books and ours to the same refunds.
func (s *sale) requireRefunded(amounts ...int64) {
	s.t.Helper()
	var atToss, ours []int64
	var total int64
	for _, cancel := range s.atToss().Cancels {
		if !cancel.BeforeDeposit {
			atToss, total = append(atToss, cancel.Amount), total+cancel.Amount
		}
	}
	order := s.read()
	for _, amount := range order.Get(`refunds.#(status=="REFUND_STATUS_SUCCEEDED")#.amount`).Array() {
		ours = append(ours, amount.Int())
	}
	require.Equal(s.t, amounts, atToss, "refunds at Toss")
	require.Equal(s.t, amounts, ours, "refunds of the order")
	require.Equal(s.t, total, order.Get("refundedAmount").Int())
}

func (s *sale) stockLeft() int { return int(s.get("/v1/products/" + s.product).Get("stock").Int()) }

func (s *sale) purchases() gjson.Result {
	return s.get("/v1/customers/" + s.customer + "/purchases").Get("purchases")
}

func (s *sale) requirePurchase(status string) {
	s.t.Helper()
	require.JSONEq(s.t, `["PURCHASE_STATUS_`+status+`"]`, s.purchases().Get("#.status").Raw)
}

func (s *sale) openCases() []gjson.Result {
	return s.get("/v1/cases?status=CASE_STATUS_OPEN&orderId=" + s.OrderID).Get("cases").Array()
}

func (s *sale) awaitCase(kind string) gjson.Result {
	s.t.Helper()
	s.await("a case is open", func() bool { return len(s.openCases()) > 0 })
	cases := s.openCases()
	require.Len(s.t, cases, 1)
	require.Equal(s.t, "CASE_KIND_"+kind, cases[0].Get("kind").String())
	require.NotEmpty(s.t, cases[0].Get("action").String())
	return cases[0]
}

// requireEvents compares the order's changes of status since it was confirmed, as the feed tells them.
func (s *sale) requireEvents(want ...string) {
	s.t.Helper()
	var got []string
	cursor := ""
	s.await("the feed has the order's events", func() bool {
		page := s.get("/v1/events?pageSize=500&after=" + cursor)
		cursor = page.Text("nextCursor")
		for _, event := range page.Get(`events.#(orderId=="` + s.OrderID + `")#.type`).Array() {
			if name, ok := strings.CutPrefix(event.String(), "order."); ok && !slices.Contains([]string{"created", "confirming"}, name) {
				got = append(got, name)
			}
		}
		return len(got) >= len(want) && page.Get("events.#").Int() == 0
	})
	require.Equal(s.t, want, got)
}
