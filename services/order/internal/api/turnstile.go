package api

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const (
	// Enough new orders at once to keep every database connection busy.
	turnstileSlots = 32
	// How many may queue in a burst, which bounds the memory that they hold.
	burstQueue = 2500
	// How many may queue in an overload: enough that no slot stands idle between two waves.
	overloadQueue = 64
	// An overload is over once nobody has been turned away for this long.
	calmAfter = time.Second
)

// turnstile sheds load where that loses least: at new orders, so that the checkouts already begun can
// finish. No fixed rate could do it, since what a process can serve depends on its machine and database.
//
// A burst queues. Once the queue overflows or anybody has queued in vain it is an overload, and
// whoever finds more than a short queue is turned away at once.
type turnstile struct {
	slots       chan struct{}
	patience    time.Duration
	queued      atomic.Int64
	lastRefusal atomic.Pointer[time.Time]
}

func newTurnstile(patience time.Duration) *turnstile {
	return &turnstile{slots: make(chan struct{}, turnstileSlots), patience: patience}
}

// check refuses a new order that finds the queue full, before it has cost anything or taken a token that a confirm needs.
func (t *turnstile) check() error {
	room := int64(burstQueue)
	if last := t.lastRefusal.Load(); last != nil && time.Since(*last) < calmAfter {
		room = overloadQueue
	}
	if t.queued.Load() >= room {
		return t.refuse()
	}
	return nil
}

// enter takes a slot, which leave gives back.
func (t *turnstile) enter(ctx context.Context) error {
	select {
	case t.slots <- struct{}{}:
		return nil
	default:
	}
	if err := t.check(); err != nil {
		return err
	}
	t.queued.Add(1)
	defer t.queued.Add(-1)
	select {
	case t.slots <- struct{}{}:
		return nil
	case <-time.After(t.patience):
		return t.refuse()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turnstile) leave() { <-t.slots }

func (t *turnstile) refuse() error {
	t.lastRefusal.Store(new(time.Now()))
	return &problem.Error{Code: problem.RateLimited, Message: "more new orders are arriving than can be served; try again shortly", RetryAfter: calmAfter}
}
