// Package redisconn connects to Redis and notices when it is away. Nothing that
// Hanbeon keeps there is needed for correctness, so callers carry on without it.
package redisconn

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
)

const (
	// CallTimeout ends a call for good. Its caller stops waiting much sooner: see Try.
	CallTimeout = 2 * time.Second

	probeEvery = 100 * time.Millisecond
	probeKey   = "hanbeon:probe"
)

// ErrBadURL reports a URL that cannot be parsed. It does not quote the URL,
// which may hold a password.
var ErrBadURL = errors.New("not a Redis URL such as redis://:password@host:6379/0")

// Client is a Redis client that remembers whether Redis is answering.
type Client struct {
	redis.UniversalClient

	patience  time.Duration
	away      atomic.Bool
	replies   atomic.Uint64
	awayGauge metric.Int64Gauge
}

// Open makes a client for url. It does not connect: Redis may be away at start-up too.
func Open(url string) (*Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, ErrBadURL
	}
	// By default go-redis retries, and ignores deadlines on a hung server.
	options.ContextTimeoutEnabled = true
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.DialTimeout = CallTimeout
	// Each of these adds round trips to a new connection.
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.Protocol = 2 // With 3, every call also polls its socket for pushed messages.
	return Wrap(redis.NewClient(options)), nil
}

// Wrap returns client as a Client. All who wrap the result of one Open share
// what is known about the server, so only the first of them waits for a hung one.
func Wrap(client redis.UniversalClient) *Client {
	if wrapped, ok := client.(*Client); ok {
		return wrapped
	}
	gauge, _ := otel.Meter("hanbeon/redis").Int64Gauge("hanbeon.redis.away",
		metric.WithDescription("1 while this process is running without Redis."))
	gauge.Record(context.Background(), 0)
	return &Client{UniversalClient: client, patience: defaultPatience, awayGauge: gauge}
}

// WithPatience sets how long Redis may be silent before it counts as away. Call it before the client is used.
func (c *Client) WithPatience(patience time.Duration) *Client {
	c.patience = patience
	return c
}

// Away reports whether calls are being skipped because Redis did not answer.
func (c *Client) Away() bool { return c.away.Load() }

func (c *Client) markAway(ctx context.Context, cause error) {
	if errors.Is(cause, redis.ErrClosed) || !c.away.CompareAndSwap(false, true) {
		return
	}
	c.awayGauge.Record(ctx, 1)
	slog.WarnContext(ctx, "Redis is away; carrying on with locks and rate limits local to this process", "error", cause)
	go c.awaitReturn() //nolint:gosec // The outage outlasts the request that met it.
}

// awaitReturn probes in the background, so that no buyer pays for finding out.
func (c *Client) awaitReturn() {
	for {
		time.Sleep(probeEvery)
		err := c.Probe(context.Background())
		if errors.Is(err, redis.ErrClosed) {
			return
		}
		if err == nil {
			c.awayGauge.Record(context.Background(), 0)
			slog.Info("Redis is back")
			c.away.Store(false)
			return
		}
	}
}

// Probe checks that Redis takes a write. A standby or a full server would still answer PING.
func (c *Client) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	return c.Set(ctx, probeKey, 1, time.Second).Err()
}
