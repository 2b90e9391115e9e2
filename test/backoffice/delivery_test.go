package backoffice

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

type received struct {
	header http.Header
	body   []byte
}

func TestDeliveriesAreSignedRetriedAndReplayed(t *testing.T) {
	t.Parallel()
	harness.EachLayout(t, harness.Options{Settings: harness.Settings{"ALLOW_PRIVATE_ENDPOINTS": "true"}}, func(t *testing.T, d *harness.Deployment) {
		inbox := make(chan received, 10)
		var calls atomic.Int64
		merchant := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if calls.Add(1) == 1 {
				w.WriteHeader(http.StatusInternalServerError)
			}
			inbox <- received{r.Header, body}
		}))
		defer merchant.Close()

		once, request := d.REST.With("Idempotency-Key", "first"), harness.JSON{"url": merchant.URL, "eventTypes": []string{"order.paid"}}
		endpoint := once.OK(t, "POST", "/v1/endpoints", request)
		assert.JSONEq(t, string(endpoint.Body), string(once.OK(t, "POST", "/v1/endpoints", request).Body))
		listed := d.REST.OK(t, "GET", "/v1/endpoints", nil)
		assert.Len(t, listed.Get("endpoints").Array(), 1)
		assert.NotContains(t, string(listed.Body), "whsec_")
		verifier, err := standardwebhooks.NewWebhook(endpoint.Text("secret"))
		require.NoError(t, err)

		d.Pay(t, withBuyer(harness.OneLine(15000)))
		paid := d.REST.OK(t, "GET", "/v1/events", nil).Get(`events.#(type=="order.paid")`)
		expectDelivery := func() {
			select {
			case got := <-inbox:
				assert.NoError(t, verifier.Verify(got.body, got.header))
				assert.JSONEq(t, paid.Raw, string(got.body), "the body is the feed's event")
				assert.Equal(t, paid.Get("id").String(), got.header.Get("Webhook-Id"))
			case <-time.After(harness.Patience):
				require.FailNow(t, "nothing was delivered")
			}
		}
		awaitSuccess := func(attempts int64) (id string) {
			require.Eventually(t, func() bool {
				delivery := d.REST.OK(t, "GET", "/v1/deliveries?status=DELIVERY_STATUS_SUCCEEDED", nil).Get("deliveries.0")
				id = delivery.Get("deliveryId").String()
				return delivery.Get("attempts").Int() == attempts
			}, harness.Patience, harness.Poll)
			return id
		}
		expectDelivery()
		expectDelivery()
		replay := "/v1/deliveries/" + awaitSuccess(2) + ":replay"

		again := d.REST.With("Idempotency-Key", "again")
		again.OK(t, "POST", replay, harness.JSON{})
		expectDelivery()
		awaitSuccess(3)
		assert.Equal(t, "DELIVERY_STATUS_SUCCEEDED", again.OK(t, "POST", replay, harness.JSON{}).Text("status"), "a double click replays once")
		assert.EqualValues(t, 3, calls.Load())
		assert.Contains(t, d.Orders[0].Metrics(t), "hanbeon_delivery_oldest_age_seconds")

		d.REST.OK(t, "DELETE", "/v1/endpoints/"+endpoint.Text("endpointId"), nil)
		assert.Empty(t, d.REST.OK(t, "GET", "/v1/deliveries", nil).Get("deliveries").Array())
	})
}

func TestPrivateEndpointsAreRefusedByDefault(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve, Settings: harness.Settings{"ALLOW_PRIVATE_ENDPOINTS": ""}})
	merchant := httptest.NewTLSServer(http.NotFoundHandler())
	defer merchant.Close()

	reply := d.REST.Call(t, "POST", "/v1/endpoints", harness.JSON{"url": merchant.URL})
	assert.Equal(t, "INVALID_ARGUMENT", reply.Text("code"))
	assert.Contains(t, reply.Text("message"), "private address")

	t.Run("and every event type is documented", func(t *testing.T) {
		manual, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "events.md"))
		require.NoError(t, err)
		types := d.REST.OK(t, "GET", "/v1/endpoints", nil).Get("eventTypes").Array()
		require.NotEmpty(t, types)
		for _, name := range types {
			assert.Contains(t, string(manual), "\n| `"+name.String()+"` |")
		}
	})
}
