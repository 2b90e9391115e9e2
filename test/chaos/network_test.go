package chaos_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// Toxics, in toxiproxy's notation. Both act on replies, so the request takes effect.
const (
	slowReplies = `{"type": "latency", "attributes": {"latency": 60, "jitter": 50}}`
	lostReplies = `{"type": "timeout"}`
)

// network gives each process a proxy of its own to each server, so that replicas fail apart.
type network struct {
	t      *testing.T
	server *toxiproxy.ApiServer
	cables map[harness.Link][]*cable
}

func newNetwork(t *testing.T) *network {
	return &network{t: t, server: toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), cables: map[harness.Link][]*cable{}}
}

func (n *network) via(_ *harness.Process, link harness.Link, addr string) string {
	if link == harness.ToPayment {
		return addr
	}
	listen := testenv.FreeAddr(n.t)
	if link == harness.ToRedis && !*lock {
		return listen // Reserved for this test, and never opened.
	}
	c := &cable{network: n, listen: listen, upstream: addr}
	c.plug("")
	n.t.Cleanup(func() { c.proxy.Stop() })
	n.cables[link] = append(n.cables[link], c)
	return listen
}

// cable is one process's way to one server.
type cable struct {
	network          *network
	listen, upstream string

	mu    sync.Mutex
	proxy *toxiproxy.Proxy
}

// plug starts a new proxy. Changing the toxics of a running one can deadlock on a connection whose peer was killed.
func (c *cable) plug(toxic string) {
	t := c.network.t
	c.proxy = toxiproxy.NewProxy(c.network.server, c.listen, c.listen, c.upstream)
	if toxic != "" {
		_, err := c.proxy.Toxics.AddToxicJson(strings.NewReader(toxic))
		require.NoError(t, err)
	}
	require.NoError(t, c.proxy.Start())
}

// spoil drops every connection, and for a while refuses new ones or, given a toxic, poisons them.
// Those are dropped in turn, with their replies on the way: a commit among them is ambiguous.
func (c *cable) spoil(toxic string, lasts time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.proxy.Stop()
	if toxic != "" {
		c.plug(toxic)
	}
	time.Sleep(lasts)
	c.proxy.Stop()
	c.plug("")
}
