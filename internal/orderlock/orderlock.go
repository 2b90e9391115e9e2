// Package orderlock makes work on one order take turns. The lock only queues:
// every write is also conditional in the database, so when Redis is away the
// lock narrows to this process and the work goes on.
package orderlock

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
)

// ErrBusy means that someone else holds the order.
var ErrBusy = errors.New("another request holds this order")

// Locker hands out the lock of an order. Calling release twice is harmless.
type Locker interface {
	// Lock waits for 30 s at most, or until ctx ends, and then returns ErrBusy.
	// ctx bounds only the wait, not the holding.
	Lock(ctx context.Context, orderID string) (release func(), err error)
	// TryLock returns ErrBusy at once if the order is held.
	TryLock(ctx context.Context, orderID string) (release func(), err error)
}

// Key returns the Redis key of an order's lock.
func Key(orderID string) string { return "PAYMENT_PROCESS::" + orderID }

type timing struct {
	wait    time.Duration
	lease   time.Duration // How long a dead holder keeps others out.
	maxHold time.Duration // When a holder that is alive but stuck loses the lock.
}

// Most holders are done in a few milliseconds, so polling starts fast.
const (
	firstPoll = 2 * time.Millisecond
	lastPoll  = 50 * time.Millisecond
)

// outcome is how an attempt ended, as the span and the histogram label it.
type outcome string

const (
	acquired     outcome = "acquired"
	busy         outcome = "busy"
	withoutRedis outcome = "without_redis"
)

type locker struct {
	timing timing
	queues queues
	redis  *redisconn.Client // Nil when the lock is local to the process.
	sync   *redsync.Redsync
	tracer trace.Tracer
	waits  metric.Float64Histogram
}

// New returns a Locker shared by every process that uses the same Redis. With a
// nil client it locks within this process only.
func New(client redis.UniversalClient) Locker {
	return newLocker(client, timing{wait: 30 * time.Second, lease: 10 * time.Second, maxHold: 120 * time.Second})
}

func newLocker(client redis.UniversalClient, timing timing) *locker {
	waits, _ := otel.Meter("hanbeon/orderlock").Float64Histogram("hanbeon.lock.wait",
		metric.WithUnit("s"),
		metric.WithDescription("Time spent waiting for an order's lock, by outcome."),
		metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 5, 10, 30))
	l := &locker{timing: timing, tracer: otel.Tracer("hanbeon/orderlock"), waits: waits}
	if client != nil {
		l.redis = redisconn.Wrap(client)
		l.sync = redsync.New(goredis.NewPool(client))
	}
	return l
}

func (l *locker) Lock(ctx context.Context, orderID string) (func(), error) {
	ctx, cancel := context.WithTimeout(ctx, l.timing.wait)
	defer cancel()
	return l.observe(ctx, orderID, ctx.Done())
}

func (l *locker) TryLock(ctx context.Context, orderID string) (func(), error) {
	now := make(chan struct{})
	close(now)
	return l.observe(ctx, orderID, now)
}

func (l *locker) observe(ctx context.Context, orderID string, giveUp <-chan struct{}) (func(), error) {
	ctx, span := l.tracer.Start(ctx, "orderlock.Lock")
	defer span.End()
	start := time.Now()

	release, result := l.acquire(ctx, orderID, giveUp)

	label := attribute.String("outcome", string(result))
	span.SetAttributes(label)
	l.waits.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(label))
	if result == busy {
		return nil, ErrBusy
	}
	return release, nil
}

// acquire queues in the process first, so that only one of its waiters polls
// Redis and the next one starts the moment the holder leaves.
func (l *locker) acquire(ctx context.Context, orderID string, giveUp <-chan struct{}) (func(), outcome) {
	leave, ok := l.queues.enter(orderID, giveUp)
	if !ok {
		return nil, busy
	}
	held, result := l.awaitLease(ctx, orderID, giveUp)
	if result == busy {
		leave()
		return nil, busy
	}
	release := sync.OnceFunc(func() {
		if held != nil {
			held.release(ctx)
		}
		leave()
	})
	stuck := time.AfterFunc(l.timing.maxHold, release)
	return func() {
		stuck.Stop()
		release()
	}, result
}

// awaitLease returns a nil lease when there is nothing to release in Redis.
func (l *locker) awaitLease(ctx context.Context, orderID string, giveUp <-chan struct{}) (*lease, outcome) {
	if l.redis == nil {
		return nil, acquired
	}
	for poll := firstPoll; !l.redis.Away(); poll = min(2*poll, lastPoll) {
		held := l.newLease(orderID)
		switch taken, err := l.redis.Try(ctx, held.take); {
		case err != nil:
			// A slow Redis may yet grant the lease, so it is kept and released like any other.
			held.keepAlive(ctx)
			return held, withoutRedis
		case taken:
			held.keepAlive(ctx)
			return held, acquired
		}
		select {
		case <-giveUp:
			return nil, busy
		case <-time.After(poll/2 + rand.N(poll/2)):
		}
	}
	return nil, withoutRedis
}
