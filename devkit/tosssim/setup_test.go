package tosssim_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

var start = time.Date(2027, 3, 30, 23, 50, 0, 0, time.FixedZone("KST", 9*60*60))

const orderID = "order-1"

// toss is a simulator on a stopped clock, with a merchant that speaks raw HTTP to it.
type toss struct {
	*tosssim.Simulator
	t         testing.TB
	secretKey string
}

func setup(t testing.TB, config tosssim.Config) *toss {
	t.Helper()
	config.Now, config.Rand = func() time.Time { return start }, rand.NewChaCha8([32]byte{})
	simulator, err := tosssim.New(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulator.Close()) })
	return &toss{Simulator: simulator, t: t, secretKey: tosssim.APISecretKey}
}

type response struct {
	status int
	header http.Header
	body   string
	err    error
}

// field returns the value at a dotted path in the body.
func (r response) field(path string) any {
	var value any
	_ = json.Unmarshal([]byte(r.body), &value)
	for name := range strings.SplitSeq(path, ".") {
		parent, _ := value.(map[string]any)
		value = parent[name]
	}
	return value
}

// outcome is the HTTP status with the error code or the payment's status, or "lost".
func (r response) outcome() string {
	switch {
	case r.err != nil:
		return "lost"
	case r.field("code") != nil:
		return fmt.Sprint(r.status, " ", r.field("code"))
	default:
		return fmt.Sprint(r.status, " ", r.field("status"))
	}
}

func (s *toss) send(ctx context.Context, method, path, body string, headers ...string) response {
	request, err := http.NewRequestWithContext(ctx, method, "http://toss.test"+path, strings.NewReader(body))
	if err != nil {
		return response{err: err}
	}
	request.SetBasicAuth(s.secretKey, "")
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := s.RoundTrip(request)
	if err != nil {
		return response{err: err}
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return response{reply.StatusCode, reply.Header, string(text), err}
}

func (s *toss) get(path string, headers ...string) response {
	return s.send(s.t.Context(), http.MethodGet, path, "", headers...)
}

func (s *toss) post(path, body string, headers ...string) response {
	return s.send(s.t.Context(), http.MethodPost, path, body, headers...)
}

func confirmBody(p tosssim.Payment) string {
	return fmt.Sprintf(`{"paymentKey":%q,"orderId":%q,"amount":%d}`, p.PaymentKey, p.OrderID, p.Amount)
}

func (s *toss) confirm(p tosssim.Payment, key string) response {
	return s.post("/v1/payments/confirm", confirmBody(p), "Idempotency-Key", key)
}

func (s *toss) cancel(p tosssim.Payment, fields string) response {
	return s.post("/v1/payments/"+p.PaymentKey+"/cancel", `{"cancelReason":"test"`+fields+`}`)
}

func (s *toss) lookUp(p tosssim.Payment) response { return s.get("/v1/payments/" + p.PaymentKey) }

func (s *toss) must(payment tosssim.Payment, err error) tosssim.Payment {
	s.t.Helper()
	require.NoError(s.t, err)
	return payment
}

// authenticated is a payment of 10,000 won for orderID that waits for its confirm.
func (s *toss) authenticated(method tosssim.Method, options tosssim.Options) tosssim.Payment {
	return s.must(s.Authenticate(tosssim.Checkout{OrderID: orderID, Amount: 10_000, Method: method, Options: options}))
}

func (s *toss) card() tosssim.Payment { return s.authenticated(tosssim.MethodCard, tosssim.Options{}) }

func (s *toss) confirmed(method tosssim.Method, options tosssim.Options) tosssim.Payment {
	payment := s.authenticated(method, options)
	require.Equal(s.t, http.StatusOK, s.confirm(payment, "").status)
	return payment
}

func (s *toss) inject(fault tosssim.Fault) int {
	s.t.Helper()
	id, err := s.Inject(fault)
	require.NoError(s.t, err)
	return id
}

func (s *toss) configure(edit func(*tosssim.Settings)) { require.NoError(s.t, s.Configure(edit)) }
