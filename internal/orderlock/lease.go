package orderlock

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/redis/go-redis/v9"

	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
)

const (
	// Three renewals fit in one lease, so a single slow reply does not cost the order.
	renewalsPerLease = 3

	cleanupEvery = 100 * time.Millisecond
)

// lease is one holder's claim on an order's key in Redis.
type lease struct {
	redis    *redisconn.Client
	timing   timing
	renewal  *time.Timer
	released atomic.Bool

	// calls keeps Redis calls in order: a release never overtakes a slow take or renewal.
	calls sync.Mutex
	mutex *redsync.Mutex
}

func (l *locker) newLease(orderID string) *lease {
	// The token is fixed beforehand, so that a take whose reply was lost can still be undone.
	token := rand.Text()
	return &lease{redis: l.redis, timing: l.timing, mutex: l.sync.NewMutex(Key(orderID),
		redsync.WithExpiry(l.timing.lease),
		redsync.WithTimeoutFactor(1), // Try sets the deadline.
		redsync.WithValue(token),
		redsync.WithGenValueFunc(func() (string, error) { return token, nil }),
		redsync.WithSetNXOnExtend(), // A renewal restores a key that was flushed.
	)}
}

func (l *lease) take(ctx context.Context) (bool, error) {
	return l.whileHeld(func() (bool, error) {
		err := l.mutex.TryLockContext(ctx)
		return err == nil, err
	})
}

func (l *lease) extend(ctx context.Context) (bool, error) {
	return l.whileHeld(func() (bool, error) { return l.mutex.ExtendContext(ctx) })
}

func (l *lease) whileHeld(call func() (bool, error)) (bool, error) {
	l.calls.Lock()
	defer l.calls.Unlock()
	if l.released.Load() {
		return false, nil
	}
	return answer(call())
}

func (l *lease) unlock(ctx context.Context) (bool, error) {
	l.calls.Lock()
	defer l.calls.Unlock()
	return answer(l.mutex.UnlockContext(ctx))
}

// answer keeps only the errors that are Redis's failure. redsync also reports
// a plain "no" as an error.
func answer(ok bool, err error) (bool, error) {
	if failure, failed := errors.AsType[*redsync.RedisError](err); failed {
		return false, failure.Err
	}
	return ok, nil
}

// keepAlive renews the lease until it is released. A brief holder pays for one timer.
func (l *lease) keepAlive(ctx context.Context) {
	every := l.timing.lease / renewalsPerLease
	l.renewal = time.AfterFunc(every, func() {
		for ; !l.released.Load(); time.Sleep(every) {
			if kept, err := l.redis.Try(ctx, l.extend); err == nil && !kept && !l.released.Load() {
				slog.WarnContext(ctx, "the order's lock has passed to another holder; the database will decide between them")
				return
			}
		}
	})
}

func (l *lease) release(ctx context.Context) {
	l.released.Store(true)
	l.renewal.Stop()
	if _, err := l.redis.Try(ctx, l.unlock); err != nil {
		go l.cleanUp(ctx)
	}
}

// cleanUp deletes the key once Redis is back, so that the order's next request
// does not wait out the lease. A frozen server that wakes up runs the commands
// it was sent, however long ago.
func (l *lease) cleanUp(ctx context.Context) {
	for end := time.Now().Add(l.timing.maxHold); time.Now().Before(end); {
		time.Sleep(cleanupEvery)
		if _, err := l.redis.Try(ctx, l.unlock); err == nil || errors.Is(err, redis.ErrClosed) {
			return
		}
	}
}
