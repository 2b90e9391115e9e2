package clients_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func specPath(t *testing.T) string {
	t.Helper()
	return filepath.Join(harness.Root(t), "gen", "openapi", "hanbeon.swagger.json")
}

func readSpec(t *testing.T) gjson.Result {
	t.Helper()
	spec, err := os.ReadFile(specPath(t))
	require.NoError(t, err)
	return gjson.ParseBytes(spec)
}

func TestTheOpenAPIFileDescribesThePublicAPI(t *testing.T) {
	t.Parallel()
	spec := readSpec(t)
	for path, operations := range spec.Get("paths").Map() {
		require.True(t, strings.HasPrefix(path, "/v1/"), path)
		for method, operation := range operations.Map() {
			require.Equal(t, "#/definitions/Error", operation.Get("responses.default.schema.$ref").Str, "%s %s", method, path)
			if method == "post" {
				require.Equal(t, "header", operation.Get(`parameters.#(name=="Idempotency-Key").in`).Str, "add %s to proto/openapi.yaml", path)
			}
		}
	}
	for _, internal := range []string{"PaymentService", "ReconciliationService", "WebhookService", "Snapshot", "VerifyEvent"} {
		require.NotContains(t, spec.Raw, internal)
	}
}

func TestErrorsHaveTheDescribedBody(t *testing.T) {
	t.Parallel()
	described := slices.Collect(maps.Keys(readSpec(t).Get("definitions.Error.properties").Map()))
	d := harness.Start(t, harness.Options{})
	for status, reply := range map[int]*harness.Reply{
		http.StatusBadRequest:            d.REST.Call(t, http.MethodPost, "/v1/orders", "{"),
		http.StatusUnauthorized:          d.REST.As("").Call(t, http.MethodGet, "/v1/orders", nil),
		http.StatusNotFound:              d.REST.Call(t, http.MethodGet, "/v1/nothing", nil),
		http.StatusMethodNotAllowed:      d.REST.Call(t, http.MethodDelete, "/v1/orders", nil),
		http.StatusRequestEntityTooLarge: d.REST.Call(t, http.MethodPost, "/v1/orders", strings.Repeat(" ", 1<<20+1)),
	} {
		require.Equal(t, status, reply.Status, reply.String())
		require.ElementsMatch(t, described, slices.Collect(maps.Keys(reply.Get("@this").Map())), reply.String())
		require.Equal(t, reply.Text("code"), reply.Text("details.0.reason"))
		require.Equal(t, reply.Header.Get("X-Request-Id"), reply.Text("requestId"))
	}
}

// The generator and the program that uses its output are a module of their own, which keeps their dependencies out of the workspace.
func TestAGeneratedClientCompletesACheckout(t *testing.T) {
	t.Parallel()
	merchant := shell{t: t, dir: t.TempDir()}
	require.NoError(t, os.CopyFS(merchant.dir, os.DirFS("testdata/merchant")))
	merchant.run("go", "run", "github.com/go-swagger/go-swagger/cmd/swagger", "generate", "client", "--quiet", "--spec="+specPath(t))
	merchant.run("go", "build", "-o", "merchant", ".")

	d := harness.Start(t, harness.Options{})
	merchant.env = []string{"HOST=" + d.Orders[0].HTTPAddr, "API_KEY=" + harness.APIKey}
	program := filepath.Join(merchant.dir, "merchant")
	d.REST.OK(t, http.MethodPut, "/v1/products/teacup", harness.JSON{"name": "머그컵", "price": 5000, "stock": 10})

	orderID := merchant.run(program, "create")
	payment, err := d.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: orderID, Amount: 15000})
	require.NoError(t, err)
	require.Equal(t, "400 AMOUNT_MISMATCH", merchant.run(program, "confirm", orderID, payment.PaymentKey, "100"))
	require.Equal(t, "ORDER_STATUS_PAID", merchant.run(program, "confirm", orderID, payment.PaymentKey, "15000"))
	lineID := d.AwaitStatus(t, orderID, "PAID").Text("lines.0.lineId")
	for range 2 {
		require.Equal(t, "REFUND_STATUS_SUCCEEDED", merchant.run(program, "refund", orderID, lineID, "one-key"))
	}

	books, err := d.Toss.Books(t.Context(), orderID)
	require.NoError(t, err)
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 15000, Refunds: 1, Refunded: 5000, Balance: 10000}, books.Money)
	require.EqualValues(t, 7, d.REST.OK(t, http.MethodGet, "/v1/products/teacup", nil).Get("stock").Int(), "restock: false was sent")
}
