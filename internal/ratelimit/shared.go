package ratelimit

import (
	"context"
	_ "embed"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
)

//go:embed shared.lua
var sharedSource string

// takeNothing, given to the script as the interval, leaves the tokens alone.
const takeNothing = -time.Microsecond

// Shared is one bucket for all replicas, kept in Redis, that any of them can
// pause. While Redis is away each replica uses its share of the rate.
// The times its methods are given drive only that local share.
type Shared struct {
	rate     Rate
	replicas int
	key      string
	script   *redis.Script
	redis    *redisconn.Client // Nil when the bucket is local to the process.
	share    *Bucket

	mu          sync.Mutex
	pausedUntil time.Time
}

// NewShared returns the bucket called name. With a nil client it is local to
// this process, and has the whole rate.
func NewShared(client redis.UniversalClient, name string, rate Rate, replicas int) *Shared {
	s := &Shared{rate: rate, replicas: 1, key: "hanbeon:bucket:" + name, script: redis.NewScript(sharedSource)}
	if client != nil {
		s.redis, s.replicas = redisconn.Wrap(client), max(replicas, 1)
	}
	s.share = NewBucket(Rate{PerSecond: rate.PerSecond / float64(s.replicas), Burst: rate.Burst / s.replicas})
	return s
}

// Take takes a token and returns zero, or returns the wait for the next one, a pause included.
func (s *Shared) Take(ctx context.Context, now time.Time) time.Duration {
	return s.TakeSpare(ctx, now, 0)
}

// TakeSpare is Take for work that can wait: it succeeds only if keep tokens
// stay in the bucket (or the bucket is full), and so never starves Take.
func (s *Shared) TakeSpare(ctx context.Context, now time.Time, keep int) time.Duration {
	if paused := s.extendPause(now, 0); paused > 0 {
		return paused
	}
	wait, ok := s.ask(ctx, now, s.rate.interval(), s.rate.slack(keep), 0)
	if !ok {
		return s.share.takeSpare(now, keep/s.replicas)
	}
	if wait == 0 {
		s.share.Take(now) // So that losing Redis does not bring a fresh burst.
	}
	return wait
}

// Pause makes every replica's takes fail for d. It never shortens a pause.
func (s *Shared) Pause(ctx context.Context, now time.Time, d time.Duration) {
	s.extendPause(now, d)
	s.ask(ctx, now, takeNothing, 0, max(d, 0))
}

// PausedFor returns what is left of the pause, or zero.
func (s *Shared) PausedFor(ctx context.Context, now time.Time) time.Duration {
	s.ask(ctx, now, takeNothing, 0, 0)
	return s.extendPause(now, 0)
}

// ask runs the script, and remembers a pause so that it outlasts Redis.
func (s *Shared) ask(ctx context.Context, now time.Time, interval, slack, pause time.Duration) (wait time.Duration, ok bool) {
	if s.redis == nil {
		return 0, false
	}
	reply, err := redisconn.Try(ctx, s.redis, func(ctx context.Context) ([]int64, error) {
		return s.script.Run(ctx, s.redis, []string{s.key}, interval.Microseconds(), slack.Microseconds(), pause.Microseconds()).Int64Slice()
	})
	if err != nil {
		return 0, false
	}
	s.extendPause(now, time.Duration(reply[1])*time.Microsecond)
	return time.Duration(reply[0]) * time.Microsecond, true
}

// extendPause makes the local pause last for at least d, and returns what is left of it.
func (s *Shared) extendPause(now time.Time, d time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if until := now.Add(d); d > 0 && until.After(s.pausedUntil) {
		s.pausedUntil = until
	}
	return max(s.pausedUntil.Sub(now), 0)
}
