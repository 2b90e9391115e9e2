// Package harness runs the built binaries as a deployment on loopback, for
// black-box tests. Everything it starts ends with the test.
//
//	d := harness.Start(t, harness.Options{Layout: harness.Split})
//	order := d.REST.OK(t, "POST", "/v1/orders", harness.OneLine(15000))
package harness

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

// The secrets of every deployment.
const (
	APIKey        = "harness-api-key-0123456789abcdefghijklmnop"
	EncryptionKey = "aGFybmVzcy1lbmNyeXB0aW9uLWtleS0wMTIzNDU2Nzg="
	InternalToken = "harness-internal-token-0123456789abcdefghij"
	JWTSecret     = "harness-jwt-secret-0123456789abcdefghijklmn"
)

// Layout is a way to run the product.
type Layout string

// The layouts. All but Dev get a PostgreSQL, a Redis and a simulator process of their own.
const (
	Dev   Layout = "dev"
	Serve Layout = "serve"
	Split Layout = "split" // The three binaries, each with only the secrets it needs.
)

// Link is something that a process connects to.
type Link string

// The links that Options.Via can reroute.
const (
	ToPostgres Link = "postgres"
	ToRedis    Link = "redis"
	ToPayment  Link = "payment"
	ToToss     Link = "toss"
)

// Options describe a deployment.
type Options struct {
	Layout Layout // Default: Dev.
	// Replicas of each binary. Default: 2 for Split, 1 for Serve. Dev has one.
	Replicas int
	// Settings are given to every process, over those of testDefaults.
	Settings Settings
	// Postgres holds server settings, such as testenv.Durable.
	Postgres []string
	// Via returns the host:port through which a process reaches addr: a proxy's, or addr itself.
	Via func(from *Process, link Link, addr string) string
	// Unstarted leaves the product's processes for the test to start.
	Unstarted bool
}

// testDefaults are where a deployment differs from the product's defaults. Set one to "" to undo it.
func testDefaults() Settings {
	return Settings{
		"DRAIN_DELAY":    "0s",
		"REDIS_PATIENCE": "1s",  // A stall of a loaded machine is not an outage.
		"OVERLOAD_WAIT":  "60s", // Nor is it an overload.
		// Every buyer in a test has the same address, and the simulator can take more than Toss.
		"CALLER_RATE": "100000", "CALLER_BURST": "100000", "TOSS_RATE": "100000",
		"ALLOW_PRIVATE_ENDPOINTS": "true",
	}
}

// Deployment is the running product.
type Deployment struct {
	Layout Layout
	// URL is the public address. With more than one process it is a load balancer in the test's own process.
	URL string
	// REST calls URL with the API key.
	REST *Client

	// The replicas of each service. In Dev and Serve the three lists hold the same processes.
	Orders, Payments, Webhooks []*Process

	// Toss controls the simulator at TossURL.
	Toss    *tosssim.Client
	TossURL string

	// These are nil in Dev, which has them built in.
	Simulator *Process
	Postgres  *testenv.PostgresServer
	Redis     *testenv.RedisServer
}

// EachLayout runs test on a deployment of every layout, in parallel.
func EachLayout(t *testing.T, options Options, test func(t *testing.T, d *Deployment)) {
	t.Helper()
	for _, layout := range []Layout{Dev, Serve, Split} {
		t.Run(string(layout), func(t *testing.T) {
			t.Parallel()
			options := options
			options.Layout = layout
			test(t, Start(t, options))
		})
	}
}

// Start starts a deployment and waits until it is ready. It skips the test if the layout's servers are not installed.
func Start(t testing.TB, options Options) *Deployment {
	t.Helper()
	d := &Deployment{Layout: cmp.Or(options.Layout, Dev)}
	tossAddr := testenv.FreeAddr(t)
	d.TossURL = "http://" + tossAddr
	d.Toss = tosssim.NewClient(d.TossURL, &http.Client{Transport: transport})
	if d.Layout != Dev {
		d.Redis, d.Postgres = testenv.StartRedis(t), testenv.StartPostgres(t, options.Postgres...)
	}

	d.addProcesses(t, options.Replicas)
	d.URL = "http://" + d.Orders[0].HTTPAddr
	if len(d.Processes()) > 1 {
		d.URL = startIngress(t, d.Orders, d.Webhooks)
	}
	d.REST = NewClient(d.URL, APIKey)
	for _, p := range d.Processes() {
		p.Settings = testDefaults().With(d.secrets(p), d.addresses(p, tossAddr, options.Via), options.Settings)
	}

	if d.Layout != Dev {
		d.Simulator = newProcess(t, "simulator", "hanbeon", "simulator")
		d.Simulator.readyURL = d.TossURL + "/sim/settings"
		d.Simulator.Settings = Settings{"SIMULATOR_ADDR": tossAddr, "WEBHOOK_URL": d.URL + "/webhooks/toss"}
		d.Simulator.Start(t)
	}
	if !options.Unstarted {
		StartAll(t, d.Payments...) // First, so that the others' first call finds it.
		StartAll(t, d.Processes()[len(d.Payments):]...)
	}
	return d
}

// StartAll starts processes together and waits until all are ready.
func StartAll(t testing.TB, processes ...*Process) {
	t.Helper()
	for _, p := range processes {
		p.Launch(t)
	}
	for _, p := range processes {
		p.AwaitReady(t)
	}
}

// Processes returns each process of the product once, payment's first.
func (d *Deployment) Processes() []*Process {
	if d.Layout == Split {
		return slices.Concat(d.Payments, d.Orders, d.Webhooks)
	}
	return d.Payments
}

// Command runs an operator's command, such as "audit", with the settings of the first order replica.
func (d *Deployment) Command(t testing.TB, args ...string) (output string, code int) {
	t.Helper()
	return Run(t, d.Orders[0].Settings, "hanbeon", args...)
}

func (d *Deployment) addProcesses(t testing.TB, replicas int) {
	t.Helper()
	add := func(count int, name, binary string, args ...string) (added []*Process) {
		for i := range count {
			p := newProcess(t, fmt.Sprintf("%s-%d", name, i), binary, args...)
			p.HTTPAddr, p.GRPCAddr, p.OpsAddr = testenv.FreeAddr(t), testenv.FreeAddr(t), testenv.FreeAddr(t)
			p.readyURL = "http://" + p.OpsAddr + "/readyz"
			added = append(added, p)
		}
		return added
	}
	switch d.Layout {
	case Split:
		replicas = cmp.Or(replicas, 2)
		d.Orders = add(replicas, "order", "hanbeon-order")
		d.Payments = add(replicas, "payment", "hanbeon-payment")
		d.Webhooks = add(replicas, "webhook", "hanbeon-webhook")
		return
	case Serve:
		d.Orders = add(cmp.Or(replicas, 1), "serve", "hanbeon", "serve")
	case Dev:
		d.Orders = add(1, "dev", "hanbeon", "dev")
	}
	d.Payments, d.Webhooks = d.Orders, d.Orders
}

func (d *Deployment) secrets(p *Process) Settings {
	s := Settings{"INTERNAL_TOKEN": rpc.Webhook.Credential(InternalToken)}
	if slices.Contains(d.Orders, p) {
		s = s.With(Settings{"INTERNAL_TOKEN": InternalToken, "ENCRYPTION_KEY": EncryptionKey, "API_KEY": APIKey, "JWT_SECRET": JWTSecret})
	}
	if slices.Contains(d.Payments, p) {
		s = s.With(Settings{"INTERNAL_TOKEN": InternalToken, "ENCRYPTION_KEY": EncryptionKey})
	}
	if d.Layout != Dev {
		s["TOSS_CLIENT_KEY"] = tosssim.WidgetClientKey
	}
	if d.Layout != Dev && slices.Contains(d.Payments, p) {
		s["TOSS_SECRET_KEY"] = tosssim.WidgetSecretKey
	}
	return s
}

func (d *Deployment) addresses(p *Process, tossAddr string, via func(*Process, Link, string) string) Settings {
	if via == nil {
		via = func(_ *Process, _ Link, addr string) string { return addr }
	}
	s := Settings{"HTTP_ADDR": p.HTTPAddr, "GRPC_ADDR": p.GRPCAddr, "OPS_ADDR": p.OpsAddr, "PUBLIC_URL": d.URL, "TOSS_URL": d.TossURL}
	if d.Layout == Dev {
		return s.With(Settings{"SIMULATOR_ADDR": tossAddr, "DATA_DIR": p.dir + "/data"})
	}
	s["DATABASE_URL"] = strings.Replace(d.Postgres.URL, d.Postgres.Addr, via(p, ToPostgres, d.Postgres.Addr), 1)
	s["REDIS_URL"] = "redis://" + via(p, ToRedis, d.Redis.Addr)
	if len(d.Processes()) > 1 {
		s["TRUSTED_PROXIES"] = "127.0.0.1"
	}
	if slices.Contains(d.Payments, p) {
		return s.With(Settings{"TOSS_URL": "http://" + via(p, ToToss, tossAddr), "PAYMENT_REPLICAS": fmt.Sprint(len(d.Payments))})
	}
	var payments []string
	for _, payment := range d.Payments {
		payments = append(payments, via(p, ToPayment, payment.GRPCAddr))
	}
	return s.With(Settings{"PAYMENT_ADDR": strings.Join(payments, ",")})
}
