package toss

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

const secretKey = "test_sk_notForAnyLog"

var aConfirm = provider.ConfirmRequest{IdempotencyKey: "confirm:o:k:1", OrderID: "o", PaymentKey: "k", Amount: 100}

func serve(t *testing.T, handler http.HandlerFunc) (*Client, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New(Config{URL: server.URL + "/", SecretKey: secretKey, Timeout: time.Minute, Transport: NewTransport(time.Minute, 10), Now: time.Now}), server
}

func TestAPostIsNeverResentSilently(t *testing.T) {
	var posts atomic.Int64
	client, server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			panic(http.ErrAbortHandler)
		}
		_, _ = w.Write(sample(t, "payment-card-done"))
	})
	_, reply := client.LookUp(t.Context(), "k") // It leaves a connection to reuse.
	require.Equal(t, provider.OK, reply.Outcome)
	_, reply = client.Confirm(t.Context(), aConfirm)
	require.Equal(t, provider.NoReply, reply.Outcome)
	require.EqualValues(t, 1, posts.Load())

	server.Close()
	_, reply = client.Confirm(t.Context(), aConfirm)
	require.Equal(t, provider.NotSent, reply.Outcome)
	require.True(t, reply.Outage)
}

func TestAConnectThatTimesOutHasSentNothing(t *testing.T) {
	var requests atomic.Int64
	client, _ := serve(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	client.config.Transport = NewTransport(time.Nanosecond, 1)

	_, reply := client.Confirm(t.Context(), aConfirm)
	require.Equal(t, provider.NotSent, reply.Outcome)
	require.Contains(t, reply.Message, "timeout")
	require.True(t, reply.Outage)
	require.Zero(t, requests.Load())
}

func TestRedirectsAreNotFollowedAndPathsAreEscaped(t *testing.T) {
	seen := make(chan string, 10)
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		seen <- user + ":" + password + " " + r.RequestURI
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	_, reply := client.LookUp(t.Context(), "../orders/x?y#z")
	require.Equal(t, provider.Unknown, reply.Outcome)
	require.Equal(t, secretKey+": /v1/payments/%2E%2E%2Forders%2Fx%3Fy%23z", <-seen)
	require.Empty(t, seen)
}

func TestTheTimeoutCoversTheBody(t *testing.T) {
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"paymentKey":`)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	client.config.Timeout = 300 * time.Millisecond
	_, reply := client.Confirm(t.Context(), aConfirm)
	require.Contains(t, []provider.Outcome{provider.NoReply, provider.NotSent}, reply.Outcome)
}

func TestNothingPrivateLeavesTheAdapter(t *testing.T) {
	var logs bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logs, nil)))
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))

	var calls atomic.Int64
	client, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			_, _ = w.Write(sample(t, "payment-virtual-account-waiting"))
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":{"code":"INVALID_REFUND_ACCOUNT_INFO","message":"홍길동 1000-000-000001 `+secretKey+`"}}`)
	})
	request := provider.CancelRequest{PaymentKey: "k", RefundAccount: &provider.BankAccount{Number: "1000000000001", HolderName: "홍길동"}}
	_, done := client.Cancel(t.Context(), request)
	_, refused := client.Cancel(t.Context(), request)
	require.Equal(t, provider.AccountNeeded, refused.Outcome)
	require.Equal(t, "*** *** ***", refused.Message)
	require.Contains(t, logs.String(), "INVALID_REFUND_ACCOUNT_INFO")

	everything := []string{done.Summary, refused.Summary, logs.String()}
	require.Len(t, spans.Ended(), 2)
	for _, span := range spans.Ended() {
		require.Equal(t, "toss.cancel", span.Name())
		for _, attribute := range span.Attributes() {
			everything = append(everything, attribute.Value.AsString())
		}
	}
	for _, private := range []string{"ps_sample", "000001", "X0001112223334", "홍길동", secretKey} {
		require.NotContains(t, strings.Join(everything, "\n"), private)
	}
}

func TestClassification(t *testing.T) {
	for _, c := range []struct {
		op     operation
		status int
		body   string
		want   provider.Outcome
	}{
		{opConfirm, 403, string(sample(t, "error")), provider.Refused},
		{opConfirm, 400, `{"code":"ALREADY_PROCESSED_PAYMENT"}`, provider.Unknown},
		{opConfirm, 400, `{"code":"PROVIDER_ERROR"}`, provider.Unknown},
		{opConfirm, 400, `{"code":"INVALID_API_KEY"}`, provider.Misconfigured},
		{opConfirm, 400, `{"code":"REFUND_REJECTED"}`, provider.Unknown},
		{opConfirm, 500, `{"code":"REJECT_CARD_PAYMENT"}`, provider.Unknown},
		{opConfirm, 403, `<html>`, provider.Unknown},
		{opConfirm, 201, `{}`, provider.Unknown},
		{opConfirm, 429, ``, provider.Throttled},
		{opConfirm, 403, `{"code":"NOT_AVAILABLE_BANK"}`, provider.Refused},
		{opCancel, 403, `{"code":"NOT_AVAILABLE_BANK"}`, provider.Later},
		{opCancel, 400, `{"code":"REJECT_CARD_PAYMENT"}`, provider.Unknown},
		{opLookUp, 403, `{"code":"FORBIDDEN_CONSECUTIVE_REQUEST"}`, provider.Throttled},
		{opLookUp, 404, `{"code":"NOT_FOUND_PAYMENT"}`, provider.NotFound},
		{opLookUp, 404, `{"code":"NOT_FOUND_MERCHANT"}`, provider.Misconfigured},
		{opLookUp, 404, `404 page not found`, provider.Unknown},
	} {
		reply := New(Config{Now: time.Now}).refusal(c.op, response{status: c.status, body: []byte(c.body)})
		require.Equal(t, c.want, reply.Outcome, "%+v", c)
		require.Equal(t, c.status >= 500, reply.Outage)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, 3, 4, 1, 0, 0, 0, time.UTC)
	client := New(Config{Now: func() time.Time { return now }})
	for value, want := range map[string]time.Duration{
		"": time.Second, "0": time.Second, "-3": time.Second, "soon": time.Second, "7": 7 * time.Second, "86400": maxPause,
		"Thu, 04 Mar 2027 01:00:30 GMT": 30 * time.Second, "Thu, 04 Mar 2027 00:00:00 GMT": time.Second,
	} {
		reply := client.refusal(opConfirm, response{status: http.StatusTooManyRequests, header: http.Header{"Retry-After": {value}}})
		require.Equal(t, want, reply.RetryAfter, value)
	}
}
