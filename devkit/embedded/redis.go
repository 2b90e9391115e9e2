package embedded

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
)

const expiryTick = 50 * time.Millisecond

// Redis is an in-process Redis server on a free loopback port.
type Redis struct {
	// URL reaches the server. It holds a password made for this run.
	URL string

	server *miniredis.Miniredis
	stop   context.CancelFunc
}

// StartRedis starts an empty server.
func StartRedis() (*Redis, error) {
	password := rand.Text()
	server := miniredis.NewMiniRedis()
	server.RequireAuth(password)
	if err := server.Start(); err != nil {
		return nil, fmt.Errorf("start embedded Redis: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	go expireKeys(ctx, server)
	return &Redis{URL: "redis://:" + password + "@" + server.Addr(), server: server, stop: stop}, nil
}

// Close stops the server.
func (r *Redis) Close() {
	r.stop()
	r.server.Close()
}

// expireKeys moves miniredis's clock, which otherwise stands still and would
// keep a dead holder's lock for ever.
func expireKeys(ctx context.Context, server *miniredis.Miniredis) {
	ticker := time.NewTicker(expiryTick)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			server.FastForward(now.Sub(last))
			last = now
		}
	}
}
