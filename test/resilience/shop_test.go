// Package resilience_test shows, on the built binaries with PostgreSQL and Redis,
// that no sale is lost when Toss is slow, throttles or dies, or when we do.
//
// Each test logs what it measured. Its time bounds leave room for a loaded
// machine, so run one test alone with -v to read the figures.
package resilience_test

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so the number of cores is the wrong limit. takeTurn sets another.
	if err := flag.Set("test.parallel", "32"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

const (
	price        = 15_000
	openingStock = 10_000

	// slack is what a busy machine may add to a time that the product promises.
	slack = 20 * time.Second
)

var oneMug = oneOf("mug")

func oneOf(productID string) harness.JSON {
	return harness.JSON{"lines": []harness.JSON{{"productId": productID, "quantity": 1}}}
}

// shop is a deployment that sells from its catalog, so that every sale moves stock.
type shop struct{ *harness.Deployment }

var turns = make(chan struct{}, 4)

// takeTurn runs a test in parallel with a few others.
func takeTurn(t *testing.T) {
	t.Helper()
	t.Parallel()
	turns <- struct{}{}
	t.Cleanup(func() { <-turns })
}

// openShop starts order and payment. Toss sends no webhooks, so the product has to find out by itself what happened.
func openShop(t *testing.T, options harness.Options) shop {
	t.Helper()
	options.Unstarted = true
	// Replicas share their limits only through Redis, so a stall of the machine must not pass for its absence.
	options.Settings = harness.Settings{"REDIS_PATIENCE": "10s"}.With(options.Settings)
	s := shop{harness.Start(t, options)}
	s.configure(t, func(settings *tosssim.Settings) { settings.WebhookURL = "" })
	harness.StartAll(t, s.Payments...)
	if s.Layout == harness.Split {
		harness.StartAll(t, s.Orders...)
	}
	s.addProduct(t, "mug")
	return s
}

func (s shop) turnOnWebhooks(t *testing.T) {
	t.Helper()
	s.Webhooks[0].Start(t)
	s.configure(t, func(settings *tosssim.Settings) { settings.WebhookURL = s.URL + "/webhooks/toss" })
}

func (s shop) addProduct(t *testing.T, id string) {
	t.Helper()
	s.REST.OK(t, http.MethodPut, "/v1/products/"+id, harness.JSON{"name": id, "price": price, "kind": "PRODUCT_KIND_GOODS", "stock": openingStock})
}

// begin returns an order whose buyer has authenticated a good card.
func (s shop) begin(t *testing.T) harness.Purchase {
	t.Helper()
	return s.beginMany(t, 1)[0]
}

func (s shop) beginMany(t *testing.T, count int) []harness.Purchase {
	t.Helper()
	purchases := make([]harness.Purchase, count)
	inParallel(t, count, 4, func(i int) (err error) {
		purchases[i], err = s.Begin(t.Context(), oneMug, tosssim.Checkout{})
		return err
	})
	return purchases
}

// anotherCard authenticates a second payment for the same order.
func (s shop) anotherCard(t *testing.T, p harness.Purchase) harness.Purchase {
	t.Helper()
	payment, err := s.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: p.OrderID, Amount: p.Amount})
	require.NoError(t, err)
	p.PaymentKey = payment.PaymentKey
	return p
}

// accepted confirms a purchase, and fails if the buyer is told anything but "paid" or "processing".
// A machine too busy to commit within CONFIRM_WAIT says "try again", and the buyer does.
func accepted(t *testing.T, client *harness.Client, p harness.Purchase) error {
	for deadline := time.Now().Add(harness.Patience); ; time.Sleep(harness.Poll) {
		reply, err := p.Confirm(t.Context(), client)
		if err != nil {
			return err
		}
		if status := reply.Text("status"); status == "ORDER_STATUS_PAID" || status == "ORDER_STATUS_CONFIRMING" {
			return nil
		}
		if code := reply.Text("code"); code != "ORDER_BUSY" && code != "UNAVAILABLE" || time.Now().After(deadline) {
			return fmt.Errorf("the buyer of %s was told: %s", p.OrderID, reply)
		}
	}
}

// confirm is accepted through the load balancer. It returns how long the buyer waited.
func (s shop) confirm(t *testing.T, p harness.Purchase) time.Duration {
	t.Helper()
	start := time.Now()
	require.NoError(t, accepted(t, s.REST, p))
	return time.Since(start)
}

func (s shop) confirmAll(t *testing.T, purchases []harness.Purchase) {
	t.Helper()
	inParallel(t, len(purchases), len(purchases), func(i int) error { return accepted(t, s.REST, purchases[i]) })
}

func (s shop) inject(t *testing.T, fault tosssim.Fault) int {
	t.Helper()
	id, err := s.Toss.Inject(t.Context(), fault)
	require.NoError(t, err)
	return id
}

// holdInToss starts a confirm and returns once Toss holds it. release lets it go on.
func (s shop) holdInToss(t *testing.T, client *harness.Client, p harness.Purchase, afterCharge bool) (release func()) {
	t.Helper()
	id := s.inject(t, tosssim.Fault{Operation: tosssim.OpConfirm, OrderID: p.OrderID, Times: 1, Hold: true, AfterCharge: afterCharge})
	confirmAndForget(t, client, p)
	require.NoError(t, s.Toss.AwaitHeld(t.Context(), id, 1))
	return func() { require.NoError(t, s.Toss.Clear(t.Context(), id)) }
}

// confirmAndForget is a buyer who never learns the answer, and never asks again.
func confirmAndForget(t *testing.T, client *harness.Client, p harness.Purchase) {
	go func() { _, _ = p.Confirm(t.Context(), client) }()
}

// configure changes the simulator's settings.
func (s shop) configure(t *testing.T, edit func(*tosssim.Settings)) {
	t.Helper()
	require.NoError(t, s.Toss.Configure(t.Context(), edit))
}

func (s shop) books(t *testing.T, p harness.Purchase) tosssim.Books {
	t.Helper()
	books, err := s.Toss.Books(t.Context(), p.OrderID)
	require.NoError(t, err)
	return books
}

func (s shop) totals(t *testing.T) tosssim.Totals {
	t.Helper()
	totals, err := s.Toss.Totals(t.Context())
	require.NoError(t, err)
	return totals
}

// calls returns what reached Toss about one order's payments, or with "" about any.
func (s shop) calls(t *testing.T, orderID string) []tosssim.Request {
	t.Helper()
	requests, err := s.Toss.Requests(t.Context(), orderID, "")
	require.NoError(t, err)
	return slices.DeleteFunc(requests, func(r tosssim.Request) bool { return r.Operation == tosssim.OpWebhook })
}

func (s shop) status(t *testing.T) *harness.Reply {
	t.Helper()
	return s.REST.OK(t, http.MethodGet, "/v1/status", nil)
}

// unitsSold is how far the stock of all products has fallen.
func (s shop) unitsSold(t *testing.T) (sold int) {
	t.Helper()
	for _, left := range s.REST.OK(t, http.MethodGet, "/v1/products", nil).Get("products.#.stock").Array() {
		sold += openingStock - int(left.Int())
	}
	return sold
}

func (s shop) sql(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.Postgres.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// events returns the types of each order's events, oldest first. It reads the table, which the feed lags behind.
func (s shop) events(t *testing.T) map[string][]string {
	t.Helper()
	rows, err := s.sql(t).Query(t.Context(), `SELECT order_id, type FROM "order".events ORDER BY id`)
	require.NoError(t, err)
	events := map[string][]string{}
	var orderID, kind string
	_, err = pgx.ForEachRow(rows, []any{&orderID, &kind}, func() error {
		events[orderID] = append(events[orderID], kind)
		return nil
	})
	require.NoError(t, err)
	return events
}

func (s shop) awaitPaid(t *testing.T, purchases ...harness.Purchase) {
	t.Helper()
	for _, p := range purchases {
		s.AwaitStatus(t, p.OrderID, "PAID")
	}
}

// requireSoldOnce waits until the purchases are paid, and counts the side effects:
// each has one charge and one event per step, and stock has moved once per charge.
func (s shop) requireSoldOnce(t *testing.T, purchases ...harness.Purchase) {
	t.Helper()
	s.awaitPaid(t, purchases...)
	events := s.events(t)
	for _, p := range purchases {
		require.Equal(t, tosssim.Money{Charges: 1, Charged: price, Balance: price}, s.books(t, p).Money, p.OrderID)
		require.Equal(t, []string{"order.created", "order.confirming", "order.paid"}, events[p.OrderID], p.OrderID)
	}
	require.Equal(t, s.totals(t).Charges, s.unitsSold(t))
}
