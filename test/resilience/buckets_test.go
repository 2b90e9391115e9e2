package resilience_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// noRefill is a rate at which a bucket gains no token during a test.
const noRefill = "0.001"

// admitted counts how many of count requests get past the buckets.
func admitted(t *testing.T, client *harness.Client, count int) (passed int) {
	t.Helper()
	for range count {
		if reply := client.Call(t, http.MethodGet, "/v1/status", nil); reply.Status != http.StatusTooManyRequests {
			passed++
		}
	}
	return passed
}

func retryAfter(t *testing.T, reply *harness.Reply) time.Duration {
	t.Helper()
	require.Equal(t, http.StatusTooManyRequests, reply.Status, reply)
	require.Equal(t, "RATE_LIMITED", reply.Text("code"))
	seconds, err := strconv.Atoi(reply.Header.Get("Retry-After"))
	require.NoError(t, err)
	return time.Duration(seconds) * time.Second
}

func buyerToken(t *testing.T, customerID string) string {
	t.Helper()
	claims := jwt.RegisteredClaims{Subject: customerID, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(harness.JWTSecret))
	require.NoError(t, err)
	return token
}

func TestInboundBucket(t *testing.T) {
	takeTurn(t)
	s := shop{harness.Start(t, harness.Options{Layout: harness.Serve, Replicas: 2, Settings: harness.Settings{
		"INBOUND_RATE": noRefill, "INBOUND_BURST": "5",
	}})}
	replica := s.Orders[0]
	rest, orders := replica.REST(), orderv1.NewOrderServiceClient(replica.GRPC(t))
	overGRPC := func() error {
		_, err := orders.GetStatus(harness.Bearer(t.Context(), harness.APIKey), &orderv1.GetStatusRequest{})
		return err
	}

	require.NoError(t, overGRPC())
	require.Equal(t, 4, admitted(t, rest, 10), "REST and gRPC share the bucket, and a request takes one token")

	t.Run("REST is refused before any work", func(t *testing.T) {
		for _, body := range []any{harness.OneLine(price), `{"broken`} {
			require.InDelta(t, 1000, retryAfter(t, rest.Call(t, http.MethodPost, "/v1/orders", body)).Seconds(), harness.Patience.Seconds())
		}
		require.Empty(t, s.events(t))
	})
	t.Run("gRPC is told when to come back", func(t *testing.T) {
		refusal := status.Convert(overGRPC())
		require.Equal(t, codes.ResourceExhausted, refusal.Code())
		var wait time.Duration
		for _, detail := range refusal.Details() {
			if retry, ok := detail.(*errdetails.RetryInfo); ok {
				wait = retry.GetRetryDelay().AsDuration()
			}
		}
		require.InDelta(t, 1000, wait.Seconds(), harness.Patience.Seconds())
	})
	t.Run("probes, webhooks and other processes are not affected", func(t *testing.T) {
		require.NoError(t, replica.Ready(t.Context()))
		rest.As("").OK(t, http.MethodPost, "/webhooks/toss", `{"eventType":"METHOD_UPDATED","createdAt":"2027-01-01T00:00:00","data":{}}`)
		require.Equal(t, 5, admitted(t, s.Orders[1].REST(), 10))
	})
	t.Run("waiting for Retry-After is enough", func(t *testing.T) {
		replica.Settings["INBOUND_RATE"] = "0.4"
		replica.Restart(t)
		var refused *harness.Reply
		await(t, "the bucket is empty", func() bool {
			refused = rest.Call(t, http.MethodGet, "/v1/status", nil)
			return refused.Status != http.StatusOK
		})
		wait := retryAfter(t, refused)
		require.LessOrEqual(t, wait, 3*time.Second)
		time.Sleep(wait)
		require.Equal(t, 1, admitted(t, rest, 1))
	})
}

func TestCallerBuckets(t *testing.T) {
	takeTurn(t)
	const capacity = 3
	d := harness.Start(t, harness.Options{Layout: harness.Serve, Settings: harness.Settings{
		"CALLER_RATE": noRefill, "CALLER_BURST": strconv.Itoa(capacity), "INBOUND_RATE": noRefill, "INBOUND_BURST": "50",
	}})
	server, anonymous := d.Orders[0], d.REST.As("")
	from := func(forwarded string) *harness.Client { return anonymous.With("X-Forwarded-For", forwarded) }

	t.Run("each buyer has a bucket, and a flood from one costs the others nothing", func(t *testing.T) {
		flooder := d.REST.As(buyerToken(t, "flooder"))
		require.Equal(t, capacity, admitted(t, flooder, 100))
		require.Positive(t, retryAfter(t, flooder.Call(t, http.MethodGet, "/v1/status", nil)))
		require.Equal(t, capacity, admitted(t, d.REST.As(buyerToken(t, "another")), 10))
		require.Equal(t, 10, admitted(t, d.REST, 10), "the merchant has only the inbound bucket")
	})
	t.Run("a forwarded address from a stranger is ignored", func(t *testing.T) {
		require.Equal(t, capacity, admitted(t, from("203.0.113.1"), 10))
		require.Zero(t, admitted(t, from("203.0.113.2"), 1))
		require.Zero(t, admitted(t, d.REST.As("a-made-up-token"), 1))
		require.Equal(t, 1, admitted(t, d.REST, 1), "the merchant may share that address")
	})
	t.Run("a trusted proxy is believed, about its own hop only", func(t *testing.T) {
		server.Settings["TRUSTED_PROXIES"] = "127.0.0.0/8"
		server.Restart(t)
		require.Equal(t, capacity, admitted(t, from("203.0.113.1"), 10))
		require.Equal(t, capacity, admitted(t, from("203.0.113.2"), 10))
		require.Zero(t, admitted(t, from("198.51.100.9, 203.0.113.1"), 1))

		orders := orderv1.NewOrderServiceClient(server.GRPC(t))
		for address, want := range map[string]codes.Code{"203.0.113.1": codes.ResourceExhausted, "203.0.113.3": codes.Unauthenticated} {
			_, err := orders.GetStatus(metadata.AppendToOutgoingContext(t.Context(), "x-forwarded-for", address), &orderv1.GetStatusRequest{})
			require.Equal(t, want, status.Code(err), address)
		}
	})
}
