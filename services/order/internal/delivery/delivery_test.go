package delivery

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	anyStatus     = orderv1.DeliveryStatus_DELIVERY_STATUS_UNSPECIFIED
	statusPending = orderv1.DeliveryStatus_DELIVERY_STATUS_PENDING
	statusDone    = orderv1.DeliveryStatus_DELIVERY_STATUS_SUCCEEDED
	statusFailed  = orderv1.DeliveryStatus_DELIVERY_STATUS_FAILED
)

type office struct {
	*Courier
	ahead time.Duration // of the real clock
}

func eachOffice(t *testing.T, test func(t *testing.T, o *office)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations.Files))
		require.NoError(t, db.MigrateQueue(t.Context()))
		keys, err := seal.NewKeyring(make([]byte, seal.KeySize))
		require.NoError(t, err)
		o := &office{}
		o.Courier, err = New(Deps{
			DB: db, Vault: vault.New(keys), Rand: rand.Reader, AllowPrivate: true,
			Now:     func() time.Time { return time.Now().Add(o.ahead) },
			Payload: func(_ context.Context, id string) ([]byte, error) { return []byte(`{"id":"` + id + `"}`), nil },
		})
		require.NoError(t, err)
		test(t, o)
	})
}

func (o *office) endpoint(t *testing.T, handle http.HandlerFunc, types ...string) *orderv1.Endpoint {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	id, err := o.CreateEndpoint(t.Context(), o.deps.DB, &orderv1.CreateEndpointRequest{Url: server.URL + "/hook?token=hush", EventTypes: types})
	require.NoError(t, err)
	endpoint, err := o.Reveal(t.Context(), id)
	require.NoError(t, err)
	return endpoint
}

func (o *office) publish(t *testing.T, eventType string, count int) {
	t.Helper()
	orderID := ids.New(ids.OrderPrefix, time.Now(), rand.Reader)
	require.NoError(t, o.deps.DB.Transact(t.Context(), func(tx database.Querier) error {
		for version := range int64(count) {
			require.NoError(t, event.Append(t.Context(), tx, event.Draft{ID: event.ID(orderID, version), Type: eventType, OrderID: orderID, At: time.Now()}))
		}
		return nil
	}))
	_, err := event.NewFeed(o.deps.DB, o.Enqueue).Sequence(t.Context())
	require.NoError(t, err)
}

func (o *office) list(t *testing.T, endpointID string, status orderv1.DeliveryStatus) []*orderv1.Delivery {
	t.Helper()
	deliveries, err := o.Deliveries(t.Context(), endpointID, status, "", 500)
	require.NoError(t, err)
	return deliveries
}

// try makes an attempt at the newest delivery, as its job of that round would.
func (o *office) try(t *testing.T, round int64) (time.Duration, *orderv1.Delivery) {
	t.Helper()
	wait, err := o.attempt(t.Context(), deliveryJob{o.list(t, "", anyStatus)[0].GetDeliveryId(), round})
	require.NoError(t, err)
	return wait, o.list(t, "", anyStatus)[0]
}

func (o *office) count(t *testing.T, table string) (n int) {
	t.Helper()
	require.NoError(t, o.deps.DB.QueryRowContext(t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func accept(http.ResponseWriter, *http.Request) {}

func TestTheLibraryVerifiesADelivery(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		var body []byte
		var header http.Header
		endpoint := o.endpoint(t, func(_ http.ResponseWriter, r *http.Request) {
			body, _ = io.ReadAll(r.Body)
			header = r.Header
		})
		o.publish(t, "order.paid", 1)
		wait, delivery := o.try(t, 1)

		assert.Zero(t, wait)
		assert.Equal(t, statusDone, delivery.GetStatus())
		verifier, err := standardwebhooks.NewWebhook(endpoint.GetSecret())
		require.NoError(t, err)
		assert.NoError(t, verifier.Verify(body, header))
		assert.Error(t, verifier.Verify(append(body, ' '), header))
		assert.Equal(t, delivery.GetEventId(), header.Get("Webhook-Id"))

		_, delivery = o.try(t, 1)
		assert.EqualValues(t, 1, delivery.GetAttempts(), "a job that runs again sends nothing")
		var sealed string
		require.NoError(t, o.deps.DB.QueryRowContext(t.Context(), "SELECT sealed FROM vault").Scan(&sealed))
		secret, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(endpoint.GetSecret(), "whsec_"))
		assert.NotContains(t, sealed, string(secret))
	})
}

func TestOnlyWantedEventsCostARow(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		o.publish(t, "order.paid", 3)
		refunds := o.endpoint(t, accept, " Order.Refunded", "case.opened")
		o.publish(t, "order.partially_refunded", 3)
		assert.Zero(t, o.count(t, "deliveries")+o.count(t, "river_job"))

		everything := o.endpoint(t, accept)
		o.publish(t, "order.refunded", 6)
		o.publish(t, "order.paid", 1)
		assert.Len(t, o.list(t, refunds.GetEndpointId(), anyStatus), 6)
		assert.Len(t, o.list(t, everything.GetEndpointId(), statusPending), 7)
		assert.Equal(t, 13, o.count(t, "river_job"))

		_, newest := o.try(t, 1)
		assert.Equal(t, "order.paid", newest.GetEventType())
		all := o.list(t, "", anyStatus)
		page, err := o.Deliveries(t.Context(), "", anyStatus, all[4].GetDeliveryId(), 3)
		require.NoError(t, err)
		assert.Equal(t, all[5:8], page)

		_, err = o.CreateEndpoint(t.Context(), o.deps.DB, &orderv1.CreateEndpointRequest{Url: refunds.GetUrl(), EventTypes: []string{"order.payed"}})
		assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err))
	})
}

func TestRetriesLastThreeDaysAndAReplayStartsAgain(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		var status atomic.Int64
		status.Store(http.StatusServiceUnavailable)
		o.endpoint(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) })
		failingSince := func() bool {
			endpoints, err := o.Endpoints(t.Context())
			require.NoError(t, err)
			return endpoints[0].GetFailingSince() != nil
		}
		o.publish(t, "order.paid", 1)

		wait, delivery := o.try(t, 1)
		for ; wait > 0; wait, delivery = o.try(t, 1) {
			require.Equal(t, statusPending, delivery.GetStatus())
			require.LessOrEqual(t, wait, longestRetry)
			o.ahead += wait
		}
		assert.Equal(t, statusFailed, delivery.GetStatus())
		assert.EqualValues(t, http.StatusServiceUnavailable, delivery.GetResponseStatus())
		assert.InDelta(t, (retryPeriod + longestRetry/2).Hours(), o.ahead.Hours(), longestRetry.Hours()/2+0.1)
		assert.Less(t, delivery.GetAttempts(), int32(40))
		assert.True(t, failingSince())

		nothing := func(database.Querier) error { return nil }
		assert.Equal(t, problem.NotFound, problem.CodeOf(o.Replay(t.Context(), "dlv_1", nothing)))
		require.NoError(t, o.Replay(t.Context(), delivery.GetDeliveryId(), nothing))
		_, replayed := o.try(t, 1)
		assert.Equal(t, delivery.GetAttempts(), replayed.GetAttempts(), "the first round's job has retired")
		wait, _ = o.try(t, 2)
		assert.Positive(t, wait)
		status.Store(http.StatusNoContent)
		_, replayed = o.try(t, 2)
		assert.Equal(t, statusDone, replayed.GetStatus())
		assert.Empty(t, replayed.GetError())
		assert.False(t, failingSince())
	})
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		var calls atomic.Int64
		o.endpoint(t, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		})
		o.publish(t, "order.paid", 1)
		_, delivery := o.try(t, 1)

		assert.EqualValues(t, 1, calls.Load())
		assert.Equal(t, statusPending, delivery.GetStatus())
		assert.Contains(t, delivery.GetError(), "redirects are not followed")
	})
}

func TestAPrivateAddressIsRefusedWhenDialed(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		var calls atomic.Int64
		o.endpoint(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
		o.publish(t, "order.paid", 1)
		o.client = newClient(false) // as if a public name had come to resolve to loopback
		_, delivery := o.try(t, 1)

		assert.Zero(t, calls.Load())
		assert.Contains(t, delivery.GetError(), errPrivateAddress.Error())
		assert.NotContains(t, delivery.GetError(), "hush")
	})
}

func TestAHungEndpointWithThousandsQueuedDelaysNoOther(t *testing.T) {
	const backlog, wanted = 2500, 40
	eachOffice(t, func(t *testing.T, o *office) {
		held, release := make(chan struct{}, backlog+wanted), make(chan struct{})
		hung := o.endpoint(t, func(http.ResponseWriter, *http.Request) {
			held <- struct{}{}
			<-release
		})
		o.publish(t, "order.created", backlog)

		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- o.Run(ctx) }()
		defer func() {
			stop()
			close(release)
			assert.NoError(t, <-stopped)
		}()
		for range sendersPerEndpoint {
			<-held
		}

		healthy := o.endpoint(t, accept)
		o.publish(t, "order.paid", wanted)
		require.Eventually(t, func() bool { return len(o.list(t, healthy.GetEndpointId(), statusDone)) == wanted }, time.Minute, 20*time.Millisecond)
		assert.Empty(t, o.list(t, hung.GetEndpointId(), statusDone))
		assert.Less(t, len(held), backlog/10, "nearly all of the backlog is still ahead")
	})
}

func TestPurge(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		deleted, kept := o.endpoint(t, accept), o.endpoint(t, accept)
		o.publish(t, "order.paid", 2)
		orphan := o.list(t, deleted.GetEndpointId(), anyStatus)[0]
		require.NoError(t, o.DeleteEndpoint(t.Context(), deleted.GetEndpointId()))
		assert.Equal(t, problem.NotFound, problem.CodeOf(o.DeleteEndpoint(t.Context(), deleted.GetEndpointId())))
		wait, err := o.attempt(t.Context(), deliveryJob{orphan.GetDeliveryId(), 1})
		assert.NoError(t, err)
		assert.Zero(t, wait)

		require.NoError(t, o.Purge(t.Context()))
		assert.Equal(t, o.list(t, kept.GetEndpointId(), anyStatus), o.list(t, "", anyStatus))
		assert.Equal(t, 2, o.count(t, "river_job"))
		assert.Equal(t, 1, o.count(t, "vault"))
		oldest, err := o.queries.OldestPending(t.Context())
		require.NoError(t, err)
		assert.Equal(t, o.list(t, "", anyStatus)[0].GetCreateTime().AsTime().UnixMicro(), oldest)

		o.ahead = (retentionDays + 1) * 24 * time.Hour
		o.publish(t, "order.paid", 1)
		require.NoError(t, o.Purge(t.Context()))
		assert.Equal(t, 1, o.count(t, "deliveries"))
	})
}
