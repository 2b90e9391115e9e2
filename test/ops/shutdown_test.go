package ops

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func eventually(t *testing.T, condition func() bool, message ...any) {
	t.Helper()
	require.Eventually(t, condition, harness.Patience, harness.Poll, message...)
}

func TestRollingRestartUnderLoadFailsNoCheckout(t *testing.T) {
	t.Parallel()
	const buyers, maxEach, think = 4, 2000, 30 * time.Millisecond
	d := harness.Start(t, harness.Options{Layout: harness.Split, Settings: harness.Settings{"DRAIN_DELAY": "2s"}})

	var purchases sync.Map
	var done atomic.Int64
	var load sync.WaitGroup
	shopping, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	for range buyers {
		load.Go(func() {
			for i := 0; i < maxEach && shopping.Err() == nil; i++ {
				purchase, err := d.Checkout(t.Context(), harness.OneLine(15000))
				if assert.NoError(t, err) {
					purchases.Store(purchase.OrderID, purchase)
				}
				done.Add(1)
				time.Sleep(think)
			}
		})
	}
	for _, process := range d.Processes() {
		before := done.Load()
		eventually(t, func() bool { return done.Load() > before+buyers })
		process.Restart(t)
	}
	stop()
	load.Wait()

	for orderID := range purchases.Range {
		d.AwaitStatus(t, orderID.(string), "PAID")
	}
	totals, err := d.Toss.Totals(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, done.Load(), totals.Charges)
	require.EqualValues(t, done.Load(), totals.Calls.Confirm, "no call to Toss was cut off and sent again")
	t.Logf("%d checkouts across six restarts", done.Load())
}

func TestSIGTERMWaitsForACallToToss(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve, Settings: harness.Settings{"CONFIRM_WAIT": "60s"}})
	server := d.Orders[0]
	purchase, err := d.Begin(t.Context(), harness.OneLine(15000), tosssim.Checkout{})
	require.NoError(t, err)
	hold, err := d.Toss.Inject(t.Context(), tosssim.Fault{Operation: tosssim.OpConfirm, AfterCharge: true, Hold: true})
	require.NoError(t, err)

	confirmed := make(chan *harness.Reply, 1)
	go func() {
		reply, err := purchase.Confirm(t.Context(), d.REST)
		assert.NoError(t, err)
		confirmed <- reply
	}()
	require.NoError(t, d.Toss.AwaitHeld(t.Context(), hold, 1))
	server.Signal(syscall.SIGTERM)
	eventually(t, func() bool {
		_, err := d.REST.Do(t.Context(), http.MethodGet, "/v1/status", nil)
		return err != nil
	}, "the port is closed to new requests")
	require.ErrorContains(t, server.Ready(t.Context()), "stopping")

	require.NoError(t, d.Toss.Release(t.Context(), hold))
	reply := <-confirmed
	require.NotNil(t, reply)
	require.Equal(t, "ORDER_STATUS_PAID", reply.Text("status"), reply)
	require.Zero(t, server.Wait())
}

func TestReadinessDependsOnPostgresAlone(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve})
	server := d.Orders[0]

	d.Redis.Kill()
	d.Pay(t, harness.OneLine(15000))
	require.EqualValues(t, 1, server.Metric(t, "hanbeon_redis_away"))
	require.Positive(t, server.Metric(t, "hanbeon_lock_wait_seconds_count", `outcome="without_redis"`))
	d.Simulator.Kill()
	require.NoError(t, server.Ready(t.Context()))
	d.Redis.Start(t)
	eventually(t, func() bool { return server.Metric(t, "hanbeon_redis_away") == 0 })

	d.Postgres.Stop()
	require.ErrorContains(t, server.Ready(t.Context()), "database")
	harness.NewClient("http://"+server.OpsAddr, "").OK(t, http.MethodGet, "/healthz", nil)
	d.Postgres.Start(t)
	server.AwaitReady(t)
}
