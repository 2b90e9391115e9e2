package webhook_test

import (
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	webhookv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/webhook/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

func from(address, forwardedFor string) func(*http.Request) {
	return func(r *http.Request) {
		r.RemoteAddr = address + ":40000"
		r.Header.Set("X-Forwarded-For", forwardedFor)
	}
}

func TestEventsThatAreNotStored(t *testing.T) {
	t.Parallel()
	f := setup(t, testenv.SQLite(t), webhook.Config{})
	for name, c := range map[string]struct {
		body   string
		status int
	}{
		"another system's order": {deposit("foreign-1", "theirs"), http.StatusOK},
		"nothing new":            {deposit("settled-1", secret), http.StatusOK},
		"unused type":            {`{"eventType":"BILLING_DELETED","data":[]}`, http.StatusOK},
		"wrong secret":           {deposit("order-1", secret+"x"), http.StatusForbidden},
		"empty secret":           {deposit("order-1", ""), http.StatusForbidden},
		"cut off":                {strings.TrimSuffix(deposit("order-1", secret), "}"), http.StatusBadRequest},
		"too large":              {deposit("order-1", secret) + strings.Repeat(" ", 1<<20), http.StatusRequestEntityTooLarge},
		"payment is down":        {deposit("down-1", secret), http.StatusInternalServerError},
		"unknown verdict":        {deposit("odd-1", secret), http.StatusInternalServerError},
	} {
		response := f.post(c.body)
		require.Equal(t, c.status, response.Code, name)
		require.NotContains(t, response.Body.String(), secret, name)
	}
	require.Equal(t, http.StatusMethodNotAllowed, f.post("", func(r *http.Request) { r.Method = http.MethodGet }).Code)
	require.Zero(t, f.count("inbox"))
}

func TestAnEventIsStoredWithItsJobOrNotAtAll(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		_, err := f.db.ExecContext(t.Context(), "ALTER TABLE river_job RENAME TO away")
		require.NoError(t, err)

		require.Equal(t, http.StatusInternalServerError, f.post(deposit("order-1", secret)).Code)
		require.Zero(t, f.count("inbox"))
	})
}

func TestTheSecretIsNotStored(t *testing.T) {
	t.Parallel()
	f := setup(t, testenv.Postgres(t), webhook.Config{})
	f.deliver(deposit("order-1", secret))
	for _, table := range []string{"inbox", "river_job"} {
		require.Equal(t, 1, f.count(table+" AS r WHERE r::text LIKE '%order-1%'"))
		require.Zero(t, f.count(table+" AS r WHERE r::text LIKE '%"+secret+"%'"))
	}
}

func TestAllowedSources(t *testing.T) {
	t.Parallel()
	const toss, proxy, stranger = "198.51.100.7", "10.0.0.1", "203.0.113.9"
	f := setup(t, testenv.SQLite(t), webhook.Config{
		AllowedSources: []netip.Prefix{netip.MustParsePrefix(toss + "/32")},
		TrustedProxies: ratelimit.Proxies{netip.MustParsePrefix("10.0.0.0/8")},
	})
	body := deposit("order-1", secret)

	require.Equal(t, http.StatusForbidden, f.post(body, from(stranger, toss)).Code, "only a proxy's header is believed")
	require.Equal(t, http.StatusForbidden, f.post(body, from(proxy, toss+", "+stranger)).Code, "the proxy saw the stranger")
	require.Zero(t, f.count("inbox"))
	require.Equal(t, http.StatusOK, f.post(body, from(toss, "")).Code)
	require.Equal(t, http.StatusOK, f.post(body, from(proxy, toss)).Code)
}

func TestOneAddressCannotEmptyTheInboundBucket(t *testing.T) {
	t.Parallel()
	f := setup(t, testenv.SQLite(t), webhook.Config{Inbound: ratelimit.Rate{PerSecond: 1, Burst: 4}})
	accepted := func(address string) (n int) {
		for range 10 {
			if response := f.post(deposit("settled-1", secret), from(address, "")); response.Code == http.StatusOK {
				n++
			} else {
				require.Equal(t, http.StatusTooManyRequests, response.Code)
				require.NotEmpty(t, response.Header().Get("Retry-After"))
			}
		}
		return n
	}
	require.Equal(t, []int{2, 2, 0}, []int{accepted("192.0.2.1"), accepted("192.0.2.2"), accepted("192.0.2.3")})
	f.advance(time.Minute)
	require.Equal(t, 2, accepted("192.0.2.3"))
}

func TestUnvouchedEventsAreLimited(t *testing.T) {
	t.Parallel()
	f := setup(t, testenv.SQLite(t), webhook.Config{Unvouched: ratelimit.Rate{PerSecond: 1, Burst: 25}})
	statuses := map[int]int{}
	for range 100 {
		statuses[f.post(unvouched("order-flooded")).Code]++
	}
	require.Equal(t, map[int]int{http.StatusOK: 20, http.StatusTooManyRequests: 80}, statuses)
	for i := range 10 {
		f.post(unvouched("order-" + strconv.Itoa(i)))
	}
	require.Equal(t, 1+5, f.count("inbox"), "the flood left five tokens for other orders")

	f.deliver(deposit("order-flooded", secret))
}

func TestOverGRPC(t *testing.T) {
	t.Parallel()
	f := setup(t, testenv.SQLite(t), webhook.Config{})
	local := rpc.NewLocal()
	f.Register(local)
	client := webhookv1.NewWebhookServiceClient(local)

	_, err := client.ReceiveEvent(t.Context(), &webhookv1.ReceiveEventRequest{Body: []byte(deposit("order-1", "guess"))})
	require.Equal(t, problem.PermissionDenied, problem.CodeOf(err))
	response, err := client.ReceiveEvent(t.Context(), &webhookv1.ReceiveEventRequest{Body: []byte(deposit("order-1", secret))})
	require.NoError(t, err)
	require.True(t, response.GetQueued())
}
