// Package scenario runs many small black-box tests on one deployment of each layout.
//
// Scenarios share their deployment, so each makes its own products, coupons and customers, and
// narrows its faults to its own orders.
package scenario

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// JSON is a request body.
type JSON = harness.JSON

// Shop is one scenario's hold on the shared deployment. Its methods fail that scenario.
type Shop struct {
	*harness.Deployment
	t *testing.T
}

// Run runs every method of suite, each a func(*testing.T, *Shop), on every layout, and then audits the books.
func Run(t *testing.T, settings harness.Settings, suite any) {
	t.Helper()
	// On a loaded machine a confirm may take longer than a buyer would be kept waiting.
	options := harness.Options{Settings: harness.Settings{"CONFIRM_WAIT": "60s"}.With(settings)}
	harness.EachLayout(t, options, func(t *testing.T, d *harness.Deployment) {
		// Toss would catch some double charges for us. Here it does not.
		require.NoError(t, d.Toss.Configure(t.Context(), func(s *tosssim.Settings) { s.AllowSecondApproval = true }))
		t.Run("all", func(t *testing.T) {
			for method, value := range reflect.ValueOf(suite).Methods() {
				play, ok := reflect.TypeAssert[func(*testing.T, *Shop)](value)
				require.True(t, ok, "%s is not a scenario", method.Name)
				t.Run(method.Name, func(t *testing.T) {
					t.Parallel()
					play(t, On(t, d))
				})
			}
		})
		totals, err := d.Toss.Totals(t.Context())
		require.NoError(t, err)
		require.Zero(t, totals.DoubleCharges)
		report, code := d.Command(t, "audit")
		require.Zero(t, code, report)
	})
}

// On returns a Shop that fails t.
func On(t *testing.T, d *harness.Deployment) *Shop { return &Shop{d, t} }

// Name returns an id that no other scenario has.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:12]) }

// With returns body with the fields of others laid over it.
func With(body JSON, others ...JSON) JSON {
	merged := JSON{}
	for _, fields := range append([]JSON{body}, others...) {
		maps.Copy(merged, fields)
	}
	return merged
}

// Item is a line of the catalog.
func Item(productID string, quantity int) JSON {
	return JSON{"productId": productID, "quantity": quantity}
}

// Of is the body of an order for some lines.
func Of(lines ...JSON) JSON { return JSON{"lines": lines} }

// In is the time after a wait, as JSON has it.
func In(wait time.Duration) string { return time.Now().Add(wait).Format(time.RFC3339Nano) }

// Get reads a resource as the merchant.
func (s *Shop) Get(path string) *harness.Reply {
	s.t.Helper()
	return s.REST.OK(s.t, http.MethodGet, path, nil)
}

// Put writes a resource as the merchant.
func (s *Shop) Put(path string, body any) *harness.Reply {
	s.t.Helper()
	return s.REST.OK(s.t, http.MethodPut, path, body)
}

// Post calls as the merchant, whatever the answer.
func (s *Shop) Post(path string, body any) *harness.Reply {
	s.t.Helper()
	return s.REST.Call(s.t, http.MethodPost, path, body)
}

// Product makes a product, of 10,000 won unless fields say otherwise, and returns its id.
func (s *Shop) Product(fields JSON) string {
	s.t.Helper()
	id := Name("product")
	s.Put("/v1/products/"+id, With(JSON{"name": "머그컵", "price": 10000}, fields))
	return id
}

// Stock returns what is left of a product.
func (s *Shop) Stock(productID string) int {
	s.t.Helper()
	return int(s.Get("/v1/products/" + productID).Get("stock").Int())
}

// Coupon makes a coupon and returns its code.
func (s *Shop) Coupon(fields JSON) string {
	s.t.Helper()
	return s.Put("/v1/coupons/"+Name("coupon"), fields).Text("code")
}

// Used returns how often a coupon is in use.
func (s *Shop) Used(code string) int {
	s.t.Helper()
	return int(s.Get("/v1/coupons/" + code).Get("used").Int())
}

// Customer returns the id of a new customer who has some points.
func (s *Shop) Customer(points int) string {
	s.t.Helper()
	id := Name("customer")
	if points > 0 {
		s.REST.OK(s.t, http.MethodPost, "/v1/customers/"+id+"/points:adjust", JSON{"delta": points, "reason": "welcome"})
	}
	return id
}

// Points returns a customer's points, written as "500+210": spendable and pending.
func (s *Shop) Points(customerID string) string {
	s.t.Helper()
	points := s.Get("/v1/customers/" + customerID + "/points")
	return fmt.Sprintf("%d+%d", points.Get("balance").Int(), points.Get("pending").Int())
}

// Purchases returns the statuses of a customer's purchases, such as ACTIVE.
func (s *Shop) Purchases(customerID string) (statuses []string) {
	s.t.Helper()
	for _, status := range Texts(s.Get("/v1/customers/"+customerID+"/purchases"), "purchases.#.status") {
		statuses = append(statuses, strings.TrimPrefix(status, "PURCHASE_STATUS_"))
	}
	return statuses
}

// JWT returns the token that the merchant would give a signed-in buyer.
func (s *Shop) JWT(customerID string) string {
	s.t.Helper()
	claims := jwt.MapClaims{"sub": customerID, "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(harness.JWTSecret))
	require.NoError(s.t, err)
	return token
}

// Buyer returns a client that calls as a signed-in buyer.
func (s *Shop) Buyer(customerID string) *harness.Client {
	s.t.Helper()
	return s.REST.As(s.JWT(customerID))
}

// Inject makes Toss go wrong for one order, and returns the fault's id.
func (s *Shop) Inject(o *Order, fault tosssim.Fault) int {
	s.t.Helper()
	fault.OrderID = o.ID
	id, err := s.Toss.Inject(s.t.Context(), fault)
	require.NoError(s.t, err)
	return id
}

// Await waits until a condition holds. Unlike testify's, it checks on the test's own goroutine.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(harness.Patience); !holds(); time.Sleep(harness.Poll) {
		require.False(t, time.Now().After(deadline), "gave up waiting until %s", what)
	}
}
