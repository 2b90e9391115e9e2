package ops

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// collector receives OTLP over HTTP.
type collector struct {
	mu    sync.Mutex
	raw   []byte
	spans []span
}

type span struct {
	*tracev1.Span
	service string
}

func (s span) trace() string { return hex.EncodeToString(s.GetTraceId()) }

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var export tracev1.TracesData // The same on the wire as the export request.
	body, err := io.ReadAll(r.Body)
	if err != nil || proto.Unmarshal(body, &export) != nil {
		http.Error(w, "not OTLP", http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, body...)
	for _, source := range export.GetResourceSpans() {
		var service string
		for _, attribute := range source.GetResource().GetAttributes() {
			if attribute.GetKey() == "service.name" {
				service = attribute.GetValue().GetStringValue()
			}
		}
		for _, scope := range source.GetScopeSpans() {
			for _, one := range scope.GetSpans() {
				c.spans = append(c.spans, span{one, service})
			}
		}
	}
}

// startTraced starts the three binaries. finish stops them, which exports their last spans.
func startTraced(t *testing.T) (d *harness.Deployment, finish func() *collector) {
	t.Helper()
	received := &collector{}
	server := httptest.NewServer(received)
	t.Cleanup(server.Close)
	d = harness.Start(t, harness.Options{Layout: harness.Split, Replicas: 1, Settings: harness.Settings{"OTEL_EXPORTER_OTLP_ENDPOINT": server.URL, "LOG_LEVEL": "debug"}})
	return d, func() *collector {
		for _, process := range slices.Backward(d.Processes()) {
			require.Zero(t, process.Stop())
		}
		server.Close()
		return received
	}
}

func TestOneTraceCrossesTheServicesAndBackgroundStepsLinkToIt(t *testing.T) {
	t.Parallel()
	const traceID, callerSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	d, finish := startTraced(t)
	// With no webhook and no answer, only order's own background step can finish the sale.
	require.NoError(t, d.Toss.Configure(t.Context(), func(s *tosssim.Settings) { s.WebhookURL = "" }))
	purchase, err := d.Begin(t.Context(), harness.OneLine(15000), tosssim.Checkout{})
	require.NoError(t, err)
	outage, err := d.Toss.Inject(t.Context(), tosssim.Fault{Reply: tosssim.ReplyLost, OrderID: purchase.OrderID})
	require.NoError(t, err)

	reply, err := purchase.Confirm(t.Context(), d.REST.With("Traceparent", "00-"+traceID+"-"+callerSpan+"-01").With("X-Request-Id", "shop-42"))
	require.NoError(t, err)
	require.Equal(t, "ORDER_STATUS_CONFIRMING", reply.Text("status"), reply)
	require.NoError(t, d.Toss.Clear(t.Context(), outage))
	d.AwaitStatus(t, purchase.OrderID, "PAID")

	spans := finish().spans
	var names []string
	known, linked := map[string]bool{callerSpan: true}, map[string]bool{}
	for _, s := range spans {
		if s.trace() == traceID {
			names = append(names, s.service+" "+s.GetName())
			known[hex.EncodeToString(s.GetSpanId())] = true
		}
		for _, link := range s.GetLinks() {
			linked[s.trace()] = linked[s.trace()] || hex.EncodeToString(link.GetTraceId()) == traceID
		}
	}
	require.Subset(t, names, []string{
		"hanbeon-order POST",
		"hanbeon-order hanbeon.order.v1.OrderService/ConfirmOrder",
		"hanbeon-order orderlock.Lock",
		"hanbeon-order hanbeon.payment.v1.PaymentService/Confirm",
		"hanbeon-payment hanbeon.payment.v1.PaymentService/Confirm",
		"hanbeon-payment toss.confirm",
	})
	for _, s := range spans {
		require.True(t, s.trace() != traceID || known[hex.EncodeToString(s.GetParentSpanId())], "%s has no parent in the trace", s.GetName())
	}
	require.True(t, slices.ContainsFunc(spans, func(s span) bool { return linked[s.trace()] && s.service == "hanbeon-payment" }),
		"a background step that reached payment links to the request")
	require.True(t, slices.ContainsFunc(spans, func(s span) bool {
		attributes := fmt.Sprint(s.GetAttributes())
		return s.service == "hanbeon-payment" && strings.Contains(attributes, "shop-42") && strings.Contains(attributes, purchase.OrderID)
	}), "the request and order ids reach payment")
}

func TestNoSecretIsInAnyLogSpanOrMetric(t *testing.T) {
	t.Parallel()
	const refundAccount, phone, email = "110987654321", "01098765432", "buyer@example.com"
	d, finish := startTraced(t)
	order := harness.OneLine(15000)
	order["buyer"] = harness.JSON{"name": "구매자", "email": email, "phone": phone}
	purchase, err := d.Begin(t.Context(), order, tosssim.Checkout{Method: tosssim.MethodVirtualAccount})
	require.NoError(t, err)
	path := "/v1/orders/" + purchase.OrderID

	// Failures are what gets logged, so each kind of call to Toss fails once.
	for _, operation := range []tosssim.Operation{tosssim.OpConfirm, tosssim.OpLookup, tosssim.OpCancel} {
		_, err = d.Toss.Inject(t.Context(), tosssim.Fault{Operation: operation, Times: 1, AfterCharge: true, Reply: tosssim.ReplyCutOff})
		require.NoError(t, err)
	}
	_, err = purchase.Confirm(t.Context(), d.REST.As(purchase.OrderToken))
	require.NoError(t, err)
	d.AwaitStatus(t, purchase.OrderID, "AWAITING_DEPOSIT")
	payment, err := d.Toss.Deposit(t.Context(), purchase.PaymentKey)
	require.NoError(t, err)
	d.AwaitStatus(t, purchase.OrderID, "PAID")
	d.REST.With("Idempotency-Key", "refund-1").OK(t, http.MethodPost, path+"/refunds", harness.JSON{
		"amount": 15000, "reason": "test", "refundAccount": harness.JSON{"bank": "88", "accountNumber": refundAccount, "holderName": "구매자"},
	})
	d.AwaitStatus(t, purchase.OrderID, "REFUNDED")
	d.REST.As(purchase.OrderToken+"x").Call(t, http.MethodGet, path+"?token="+purchase.OrderToken, nil)
	d.REST.As("").Call(t, http.MethodGet, "/checkout/"+purchase.OrderToken, nil)
	d.REST.As("").Call(t, http.MethodPost, "/webhooks/toss", harness.JSON{"orderId": purchase.OrderID, "status": "DONE", "secret": payment.Secret + "x"})

	outputs := map[string]string{}
	for _, process := range d.Processes() {
		outputs["metrics of "+process.Name] = process.Metrics(t)
	}
	outputs["spans"] = string(finish().raw)
	for _, process := range d.Processes() {
		outputs["log of "+process.Name] = process.Logs()
	}
	require.Contains(t, outputs["spans"], purchase.OrderID, "the search can find what is there")

	for name, secret := range map[string]string{
		"secret key":           tosssim.WidgetSecretKey,
		"Basic credential":     base64.StdEncoding.EncodeToString([]byte(tosssim.WidgetSecretKey + ":")),
		"API key":              harness.APIKey,
		"encryption key":       harness.EncryptionKey,
		"internal token":       harness.InternalToken,
		"order's credential":   rpc.Order.Credential(harness.InternalToken),
		"webhook's credential": rpc.Webhook.Credential(harness.InternalToken),
		"order token":          purchase.OrderToken,
		"deposit secret":       payment.Secret,
		"virtual account":      payment.VirtualAccount.Number,
		"refund account":       refundAccount,
		"buyer's phone":        phone,
		"buyer's email":        email,
	} {
		for where, output := range outputs {
			assert.Zero(t, strings.Count(output, secret), "the %s is in the %s", name, where)
		}
	}
}
