package bench

import (
	"cmp"
	"flag"
	"fmt"
	"net/http/httptest"
	"runtime/debug"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	// The same shop as the floor's: 1,000 products at 10,000 won, and a million customers.
	products  = 1000
	customers = 1_000_000
	price     = 10_000
	buyers    = 16
)

var (
	span   = flag.Duration("span", 10*time.Second, "how long each measurement of a rate lasts")
	rounds = flag.Int("rounds", 3, "how many times a rate and its yardstick are measured in turn")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // The load shares its cores with what it measures.
	testenv.Main(m)
}

// rig is a deployment with default durability. Its Toss runs in this process, so a buyer's
// authentication, which is Toss's work and not ours, costs no round trip.
type rig struct {
	*harness.Deployment
	toss *tosssim.Simulator
}

func newRig(b *testing.B, options harness.Options) *rig {
	b.Helper()
	toss, err := tosssim.New(tosssim.Config{Settings: tosssim.Settings{SkipRequestLog: true}})
	require.NoError(b, err)
	server := httptest.NewServer(toss)
	b.Cleanup(server.Close)

	options.Layout = cmp.Or(options.Layout, harness.Serve)
	options.Postgres = append(options.Postgres, testenv.Durable)
	options.Settings = harness.Settings{"TOSS_URL": server.URL, "PROFILING": "true", "OVERLOAD_WAIT": "", "REDIS_PATIENCE": ""}.With(options.Settings)
	r := &rig{harness.Start(b, options), toss}
	r.Toss = tosssim.NewClient(server.URL, nil)
	for i := range products {
		r.REST.OK(b, "PUT", "/v1/products/"+productID(i), harness.JSON{"name": fmt.Sprint("상품 ", i), "price": price, "stock": 1_000_000_000})
	}
	return r
}

func productID(n int) string { return "p" + strconv.Itoa(n) }

// authenticate plays a buyer in the payment window.
func (r *rig) authenticate(orderID string, amount int64) (paymentKey string, err error) {
	payment, err := r.toss.Authenticate(tosssim.Checkout{OrderID: orderID, Amount: amount})
	return payment.PaymentKey, err
}
