package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	"github.com/hanbeon-pay/hanbeon/test/seed"
)

// confirmMany confirms count orders, whatever state that leaves them in, and returns their paymentKeys.
func (r *rig) confirmMany(b *testing.B, count int, method tosssim.Method) []string {
	b.Helper()
	keys := make([]string, count)
	var group errgroup.Group
	for first := range buyers {
		w := dial(b, r.Orders[0].HTTPAddr)
		group.Go(func() (err error) {
			for i := first; i < count && err == nil; i += buyers {
				keys[i], _, _, err = r.checkOut(w, anyProduct(), method)
			}
			return err
		})
	}
	require.NoError(b, group.Wait())
	return keys
}

// awaitNone waits until no order has a status.
func (r *rig) awaitNone(b *testing.B, status string) {
	b.Helper()
	require.Eventually(b, func() bool {
		reply, err := r.REST.Do(b.Context(), "GET", "/v1/orders?pageSize=1&status=ORDER_STATUS_"+status, nil)
		return err == nil && reply.Text("orders.#") == "0"
	}, 5*time.Minute, 50*time.Millisecond)
}

func reportRate(b *testing.B, count int, unit string, work func()) {
	b.Helper()
	began := time.Now()
	work()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(count)/time.Since(began).Seconds(), unit+"/s")
}

// BenchmarkBacklog pays the orders that were confirmed while the payment service was away.
func BenchmarkBacklog(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := newRig(b, harness.Options{Layout: harness.Split, Replicas: 1})
			r.Payments[0].Stop()
			r.confirmMany(b, count, "")
			r.Orders[0].Stop()
			r.Payments[0].Start(b)
			_, err := seed.Open(b, r.Deployment).ExecContext(b.Context(), "UPDATE orders SET due_at = due_at - 60000000")
			require.NoError(b, err)
			reportRate(b, count, "orders", func() {
				r.Orders[0].Start(b)
				r.awaitNone(b, "CONFIRMING")
			})
		})
	}
}

// BenchmarkWebhookBurst is deposits that all arrive at once, until their orders are paid.
func BenchmarkWebhookBurst(b *testing.B) {
	for _, count := range []int{200, 2_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := newRig(b, harness.Options{})
			keys := r.confirmMany(b, count, tosssim.MethodVirtualAccount)
			_, err := seed.Open(b, r.Deployment).ExecContext(b.Context(), "UPDATE orders SET due_at = NULL") // so that no poll helps
			require.NoError(b, err)
			require.NoError(b, r.toss.Configure(func(s *tosssim.Settings) { s.WebhookURL, s.FastWebhookRetries = r.URL+"/webhooks/toss", true }))
			go func() { _ = r.toss.Run(b.Context()) }()
			reportRate(b, count, "deposits", func() {
				for _, key := range keys {
					_, err := r.toss.Deposit(key)
					require.NoError(b, err)
				}
				r.awaitNone(b, "AWAITING_DEPOSIT")
			})
		})
	}
}

// BenchmarkBooks reconciles and audits a day's transactions.
func BenchmarkBooks(b *testing.B) {
	r, stored := newRig(b, harness.Options{}), 0
	for _, count := range []int{10_000, 100_000} {
		r.confirmMany(b, count-stored, "")
		stored = count
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			reportRate(b, count, "reconciled", func() {
				require.Equal(b, int64(count), r.Reconcile(b, kst.Date(time.Now())).Get("transactionCount").Int())
			})
			reportRate(b, count, "audited", func() {
				output, code := r.Command(b, "audit")
				require.Zero(b, code, output)
			})
		})
	}
}

// BenchmarkMillion is checkouts with a million orders stored, against the same with none.
func BenchmarkMillion(b *testing.B) {
	empty, full := newRig(b, harness.Options{}), newRig(b, harness.Options{})
	seed.Orders(b, full.Deployment, 1_000_000)
	yardstick := steady(b, empty.restBuyers(b, buyers), anyProduct)
	compare(b, steady(b, full.restBuyers(b, buyers), anyProduct), "empty", func() float64 { return yardstick().rate() })
}
