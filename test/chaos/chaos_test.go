// Package chaos_test shops at the three binaries while they, their servers and
// Toss fail, and then holds the orders against the simulator's books.
package chaos_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

var (
	checkouts = flag.Int("checkouts", 600, "how many buyers come")
	kills     = flag.Int("kills", 6, "how many times a replica gets kill -9")
	seed      = flag.Uint64("seed", 1, "decides what each buyer does, and the order and targets of the faults")
	within    = flag.Duration("within", time.Hour, "when to let no more buyers in; every fault has struck by then")
	lock      = flag.Bool("lock", true, "false runs without Redis, so that nothing is locked across replicas")
)

const (
	// A buyer makes room for the next on finishing or after being kept waiting, so that a
	// few stuck orders do not stop the load. The crowd bounds those who are kept waiting.
	tills, tillPatience, crowd = 48, 400 * time.Millisecond, 600
	// faultSpacing slows a short run enough for each fault to meet traffic.
	faultSpacing = 400 * time.Millisecond
	// restPatience is below the 15 minutes after which the product gives up waiting for Toss.
	restPatience = 3 * time.Minute
)

type JSON = harness.JSON

func TestMain(m *testing.M) { testenv.Main(m) }

// run is one deployment and what has been done to it.
type run struct {
	*harness.Deployment
	network *network
	buyers  []*buyer
	faults  tally
	// retries counts the requests that buyers had to repeat, by the answer that they got.
	retries tally
}

func TestChaos(t *testing.T) {
	r := start(t)
	began := time.Now()
	awaitBuyers := r.shopThroughStorm(t)
	calm := time.Now()
	awaitBuyers()
	r.reconcile(t, began)
	found := r.awaitRest(t)
	audit, auditCode := r.Command(t, "audit")

	table := tabwriter.NewWriter(t.Output(), 0, 0, 2, ' ', 0)
	row := func(name, format string, args ...any) { _, _ = fmt.Fprintf(table, name+"\t"+format+"\n", args...) }
	row("seed", "%d", *seed)
	row("Redis lock", "%t", *lock)
	row("checkouts", "%d in %.0f s", len(r.buyers), calm.Sub(began).Seconds())
	r.faults.each(func(kind string, count int) { row("  "+kind, "%d", count) })
	row("requests repeated", "%s", &r.retries)
	row("orders", "%s", &found.statuses)
	row("charges, refunds at Toss", "%d, %d", found.money.Charges, found.money.Refunds)
	for _, kind := range violations {
		row(string(kind), "%d", len(found.violations[kind]))
	}
	row("time to settle", "%.1f s", found.at.Sub(calm).Seconds())
	row("hanbeon audit", "exit code %d", auditCode)
	require.NoError(t, table.Flush())

	for kind, details := range found.violations {
		t.Errorf("%s:\n%s", kind, strings.Join(details[:min(len(details), 10)], "\n"))
	}
	assert.Zero(t, auditCode, audit)
	assert.Greater(t, found.money.Charges, len(r.buyers)/2, "most buyers should have paid")
	if !*lock {
		for _, p := range r.Orders {
			assert.Zero(t, p.Metric(t, "hanbeon_lock_wait_seconds_count", `outcome="acquired"`))
		}
	}
}

func start(t *testing.T) *run {
	t.Helper()
	r := &run{network: newNetwork(t)}
	r.Deployment = harness.Start(t, harness.Options{
		Layout: harness.Split,
		Via:    r.network.via,
		// Frequent checkpoints keep crash recovery short.
		Postgres: []string{"max_wal_size=256MB"},
		// A reconciliation whose replica is killed waits 90 s for another, so only the last one runs.
		Settings: harness.Settings{"RECONCILE_EVERY": "0s", "LOG_LEVEL": "warn"},
	})
	require.NoError(t, r.Toss.Configure(t.Context(), func(s *tosssim.Settings) {
		// Without Toss's own safety nets, a second charge or refund goes through and is seen.
		s.AllowSecondApproval, s.IgnoreRefundableAmount = true, true
		s.FastWebhookRetries, s.SkipRequestLog = true, true
	}))
	r.buyers = castBuyers(r, *checkouts, *seed)
	r.stockShop(t)
	return r
}

// shopThroughStorm lets every buyer in, and returns once the last fault has ended.
func (r *run) shopThroughStorm(t *testing.T) (awaitBuyers func()) {
	t.Helper()
	var shopping sync.WaitGroup
	t.Cleanup(shopping.Wait)
	storm := newStorm(t, r)
	defer storm.raging.Wait()

	pace := time.NewTicker(faultSpacing*time.Duration(len(storm.schedule))/time.Duration(len(r.buyers)) + time.Microsecond)
	defer pace.Stop()
	atTill, inShop := make(chan struct{}, tills), make(chan struct{}, crowd)
	opened := time.Now()
	for n, b := range r.buyers {
		require.False(t, t.Failed(), "stopped after %d checkouts", n)
		<-pace.C
		progress := max(float64(n)/float64(len(r.buyers)), time.Since(opened).Seconds()/within.Seconds())
		if storm.advance(progress); progress >= 1 {
			r.buyers = r.buyers[:n]
			break
		}
		inShop <- struct{}{}
		atTill <- struct{}{}
		shopping.Go(func() {
			defer func() { <-inShop }()
			leaveTill := sync.OnceFunc(func() { <-atTill })
			defer leaveTill()
			defer time.AfterFunc(tillPatience, leaveTill).Stop()
			ctx, cancel := context.WithTimeout(t.Context(), restPatience)
			defer cancel()
			if b.surprise = b.shop(ctx); errors.Is(b.surprise, context.DeadlineExceeded) {
				t.Errorf("%s: %v", b, b.surprise)
			}
		})
	}
	return shopping.Wait
}

// reconcile finds what only a lost webhook would have told. The product does this every hour.
func (r *run) reconcile(t *testing.T, since time.Time) {
	t.Helper()
	require.NoError(t, r.Toss.ClearFaults(t.Context()))
	_, err := r.Toss.Inject(t.Context(), tosssim.Fault{Operation: tosssim.OpList, Times: 1, AfterCharge: true, Reply: tosssim.ReplyCutOff})
	require.NoError(t, err)
	r.faults.add("Toss: list cut off")
	for _, date := range slices.Compact([]string{kst.Date(since), kst.Date(time.Now())}) {
		r.Reconcile(t, date)
	}
}

// awaitRest compares the books until they agree or patience ends, and returns the last comparison.
func (r *run) awaitRest(t *testing.T) *comparison {
	t.Helper()
	for deadline := time.Now().Add(restPatience); ; time.Sleep(time.Second) {
		late := time.Now().After(deadline)
		if !late && r.REST.OK(t, http.MethodGet, "/v1/orders?pageSize=1&status=ORDER_STATUS_CONFIRMING", nil).Get("orders.#").Int() > 0 {
			continue
		}
		if found := r.compare(t); late || found.final() {
			return found
		}
	}
}

// tally counts by name, and is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *tally) add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	c.counts[name]++
}

func (c *tally) each(visit func(name string, count int)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(c.counts)) {
		visit(name, c.counts[name])
	}
}

func (c *tally) String() string {
	var parts []string
	c.each(func(name string, count int) { parts = append(parts, fmt.Sprint(count, " ", name)) })
	return strings.Join(parts, ", ")
}
