// Package audit_test runs `hanbeon audit` against the built binaries.
package audit_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type JSON = harness.JSON

// openShop starts a deployment that sells goods, nights and a course, with a coupon and points.
func openShop(t *testing.T, options harness.Options) *harness.Deployment {
	t.Helper()
	d := harness.Start(t, options)
	for path, body := range map[string]JSON{
		"/v1/products/bowl":   {"name": "사발", "price": 15000, "kind": "PRODUCT_KIND_GOODS", "stock": 100000, "earnRateBps": 100},
		"/v1/products/room":   {"name": "한옥", "price": 90000, "kind": "PRODUCT_KIND_STAY", "stock": 100000},
		"/v1/products/course": {"name": "강의", "price": 30000, "kind": "PRODUCT_KIND_ACCESS"},
		"/v1/coupons/WELCOME": {"amountOff": 1000},
	} {
		d.REST.OK(t, http.MethodPut, path, body)
	}
	d.REST.OK(t, http.MethodPost, "/v1/customers/mina/points:adjust", JSON{"delta": 100_000_000, "reason": "gift"})
	d.REST.OK(t, http.MethodPost, "/v1/products/bowl:adjustStock", JSON{"delta": 7, "reason": "delivery"})
	return d
}

func night(daysAhead int) string { return kst.Date(time.Now().AddDate(0, 0, daysAhead)) }

// basket is an order that takes some of everything that can be counted.
func basket() JSON {
	return JSON{"customerId": "mina", "couponCode": "WELCOME", "points": 500, "lines": []JSON{
		{"productId": "bowl", "quantity": 2},
		{"productId": "room", "checkIn": night(30), "checkOut": night(32)},
	}}
}

func requirePasses(t *testing.T, d *harness.Deployment, args ...string) string {
	t.Helper()
	output, code := d.Command(t, append([]string{"audit"}, args...)...)
	require.Zero(t, code, output)
	require.Contains(t, output, "No violations")
	return output
}

func requireNames(t *testing.T, d *harness.Deployment, invariant, subject string) {
	t.Helper()
	output, code := d.Command(t, "audit", "--grace=0s")
	require.Equal(t, 1, code, output)
	require.Contains(t, output, "\n"+invariant+"  "+subject+"  ")
	require.NotContains(t, output, "No violations")
}

func inject(t *testing.T, d *harness.Deployment, fault tosssim.Fault) int {
	t.Helper()
	id, err := d.Toss.Inject(t.Context(), fault)
	require.NoError(t, err)
	return id
}
