// Package ratelimit provides token buckets that never block. Each Take returns
// zero if it took a token, and otherwise how long it is until there is one.
package ratelimit

import (
	"math"
	"strconv"
	"sync"
	"time"
)

// Rate is a bucket's refill and capacity. The zero Rate is unlimited.
type Rate struct {
	PerSecond float64
	Burst     int
}

// take is the generic cell rate algorithm: a bucket's whole state is the time
// at which it will be full again. Callers whose clocks are read out of order
// cannot mint tokens, as they can when the state is a count and a timestamp.
func (r Rate) take(fullAt, now time.Time) (next time.Time, wait time.Duration) {
	if r.PerSecond <= 0 {
		return fullAt, 0
	}
	if fullAt.Before(now) {
		fullAt = now
	}
	perToken := time.Duration(math.Ceil(float64(time.Second) / r.PerSecond))
	if wait := fullAt.Sub(now) - time.Duration(max(r.Burst-1, 0))*perToken; wait > 0 {
		return fullAt, wait
	}
	return fullAt.Add(perToken), 0
}

// Bucket is a token bucket inside one process. It starts full.
type Bucket struct {
	rate Rate

	mu     sync.Mutex
	fullAt time.Time
}

// NewBucket returns a full bucket.
func NewBucket(rate Rate) *Bucket { return &Bucket{rate: rate} }

// Take takes a token and returns zero, or returns the wait for the next one.
func (b *Bucket) Take(now time.Time) (wait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fullAt, wait = b.rate.take(b.fullAt, now)
	return wait
}

// RetryAfter writes wait as a Retry-After header: whole seconds, rounded up.
func RetryAfter(wait time.Duration) string {
	return strconv.Itoa(max(1, int(math.Ceil(wait.Seconds()))))
}
