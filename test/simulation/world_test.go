package simulation

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

// machine is what seeds that run one after another have in common.
type machine struct {
	storage  [services]*storage
	keyring  *seal.Keyring
	migrated bool
	verbose  bool // traces every statement too
}

func newMachine() (m *machine, err error) {
	m = &machine{}
	if m.keyring, err = seal.NewKeyring(make([]byte, 32)); err != nil {
		return nil, err
	}
	w := newWorld(m, 0)
	defer w.close()
	for s := range services {
		if m.storage[s], err = openStorage(); err != nil {
			return nil, err
		}
		w.replica(s)
	}
	m.migrated = true
	return m, nil
}

func (m *machine) close() (err error) {
	for _, s := range m.storage {
		err = errors.Join(err, s.close())
	}
	return err
}

// simulate plays one seed: a storm of shoppers and faults, then calm, then the checks.
func (m *machine) simulate(seed uint64) *world {
	for _, s := range m.storage {
		s.must("BEGIN")
		defer s.must("ROLLBACK")
	}
	w := newWorld(m, seed)
	defer w.close()
	for _, phase := range []func(){w.storm, w.calm, w.judge} {
		w.spawn("world", 0, phase)
		w.run()
	}
	return w
}

// world is the shop, Toss and all between them, for one seed.
type world struct {
	scheduler
	*machine
	ctx      context.Context //nolint:containedctx // It is the life of the world.
	stop     context.CancelFunc
	toss     *tosssim.Simulator
	replicas [services][2]*process
	pools    []*sql.DB
	leases   map[string]*lease // nil when there is no lock
	tossRate ratelimit.Rate
	tossPage int

	// Faults strike while it is storming, except during what is done quietly.
	storming, quiet bool
	chances         map[situation]float64
	outage          outage
	breakage        breakage
	reached         map[situation]int

	shop     shop
	errands  []*errand
	requests int
	ticks    int
}

type worldKey struct{}

func newWorld(m *machine, seed uint64) *world {
	w := &world{machine: m, chances: map[situation]float64{}, reached: map[situation]int{}}
	w.Rand, w.yielded = rand.New(rand.NewPCG(seed, 0)), make(chan struct{})
	w.ctx, w.stop = context.WithCancel(context.WithValue(context.Background(), worldKey{}, w))
	// Some seeds run over midnight, which ends a day of reconciliation.
	w.now = time.Date(2027, time.March, 10, pick(&w.scheduler, 9, 15, 23), w.IntN(60), 0, 0, kst.Zone)

	skew := time.Duration(w.IntN(7)-3) * time.Second
	var err error
	w.toss, err = tosssim.New(tosssim.Config{
		Now: func() time.Time { return w.now.Add(skew) }, Rand: w, WebhookClient: &http.Client{Transport: webhookLink{w}},
		Settings: tosssim.Settings{
			WebhookURL: "http://shop.example" + webhook.Path, SkipRequestLog: true,
			HideUnapproved: w.chance(0.5), SecretInLookups: w.chance(0.5), IgnoreRefundableAmount: w.chance(0.5), AllowSecondApproval: w.chance(0.6),
		},
	})
	if err != nil {
		panic(err)
	}
	return w
}

func (w *world) close() {
	w.stop()
	for _, pool := range w.pools {
		_ = pool.Close()
	}
	_ = w.toss.Close()
}

func (w *world) storm() {
	if w.chance(0.3) {
		w.reach(noLock)
	} else {
		w.leases = map[string]*lease{}
	}
	if w.chance(0.15) {
		w.tossRate = ratelimit.Rate{PerSecond: 0.2, Burst: 2}
	}
	w.tossPage = pick(&w.scheduler, 3, 100)
	w.stock()

	share := pick(&w.scheduler, 0.2, 0.4, 0.7)
	for _, o := range odds {
		if w.chance(share) {
			w.chances[o.fault] = o.chance * pick(&w.scheduler, 0.5, 1, 2)
		}
	}
	w.storming = true
	if w.chance(0.25) {
		w.spawn("database", w.between(time.Millisecond, time.Minute), w.breakDatabase)
	}
	if w.chance(0.25) {
		w.spawn("outage", w.between(10*time.Millisecond, 5*time.Minute), func() {
			w.outage = outage{w.now.Add(w.between(5*time.Minute, time.Hour)), pick(&w.scheduler, "", tosssim.OpConfirm, tosssim.OpCancel, tosssim.OpCancel, tosssim.OpLookup)}
		})
	}
	for range 2 + w.IntN(3) {
		w.spawn("shopper", w.between(time.Millisecond, time.Second), w.goShopping)
	}
	for range 8 {
		w.tickAfter(w.between(5*time.Second, time.Hour))
	}
	w.spawn("count", w.between(time.Second, 10*time.Minute), func() { w.quietly(w.checkHoldings) })
}

// tickAfter has Toss send its webhooks and each service do its background work, side by side.
// Ticks come at odd times and not every second, which is both cheaper and harder on the product.
func (w *world) tickAfter(d time.Duration) {
	if w.ticks++; w.ticks > maxTicks {
		return
	}
	w.spawn("webhooks", d, func() {
		w.toss.DeliverWebhooks(w.ctx)
		w.replica(webhookService).pass()
	})
	w.spawn("payment", d, func() { w.replica(paymentService).pass() })
	w.spawn("order", d+w.between(time.Millisecond, time.Second), func() { w.replica(orderService).pass() })
}

const (
	// A stall brings ticks, which can stall in their turn.
	maxTicks = 80
	// By the eighth round, hours have passed and reconciliation has read every transaction.
	leastRounds, mostRounds = 8, 30
)

// calm lets time pass, in ever longer steps, with no faults and no people.
func (w *world) calm() {
	w.storming, w.outage, w.breakage = false, outage{}, breakage{}
	if w.tossRate != (ratelimit.Rate{}) { // A bucket would not keep up with these steps.
		w.tossRate, w.replicas[paymentService] = ratelimit.Rate{}, [2]*process{}
	}
	for i := range w.replicas[paymentService] { // Each waits some minutes after its start before it reconciles.
		w.running(paymentService, i)
	}
	w.notef("the storm is over")
	step := 2 * time.Second
	for round := 1; round <= leastRounds || round <= mostRounds && len(w.restless()) > 0; round++ {
		w.sleep(step)
		step = min(4*step, 25*time.Hour)
		for done, passes := 1, 0; done > 0 && passes < 5; passes++ {
			done = w.toss.DeliverWebhooks(w.ctx) + w.replica(webhookService).pass() + w.replica(paymentService).pass() + w.replica(orderService).pass()
		}
	}
}

// quietly does something with no faults, and with no other task running in between.
func (w *world) quietly(do func()) {
	was := w.quiet
	w.quiet = true
	defer func() { w.quiet = was }()
	do()
}

func (w *world) strikes(fault situation) bool {
	if !w.storming || w.quiet || !w.chance(w.chances[fault]) {
		return false
	}
	w.reach(fault)
	return true
}

func (w *world) reach(s situation) {
	w.reached[s]++
	w.notef("[%s]", s)
}

// logTracer puts the product's warnings into the trace of the world that they come from.
type logTracer struct{}

func (logTracer) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (l logTracer) WithAttrs([]slog.Attr) slog.Handler             { return l }
func (l logTracer) WithGroup(string) slog.Handler                  { return l }

func (logTracer) Handle(ctx context.Context, record slog.Record) error {
	w, ok := ctx.Value(worldKey{}).(*world)
	if !ok {
		return nil
	}
	var cause string
	for attr := range record.Attrs {
		if attr.Key == "error" {
			cause = attr.Value.String()
		}
	}
	if w.notef("log: %s %s", record.Message, cause); strings.Contains(cause, "panic") {
		w.failf("the product panicked: %s", cause)
	}
	return nil
}
