package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

const (
	// turnLimit is the longest that the lock is renewed for.
	turnLimit = 120 * time.Second
	// handover is how long after an intent the due loop takes over from a request that may have died.
	handover = 5 * time.Second
	// Conflicts happen only when the lock has lapsed, and each one means that another writer got on.
	maxConflicts = 10
)

// turn is one holder's time with an order. The lock makes holders queue; it is the version on every
// write that keeps them correct, so a turn that has lost the lock can do no harm.
type turn struct {
	*Service
	order *lifecycle.Order // as last read or written

	// attended means that a request is waiting for this turn. Whichever of the two clears it decides: the
	// request leaves, or the turn holds it back for an answer that nobody else would hear.
	attended atomic.Bool
	answer   atomic.Pointer[lifecycle.Order] // the order since the turn's intent was committed
	// doubt is the error of a commit that may have stored such an answer. The request must then not be told "pending".
	doubt error
}

// attend runs work under an order's lock for a request. The work outlives the request: a buyer who
// closes the tab must not cut off a call to Toss. If it is still going when the time is up, the answer
// is the order as last committed.
func (s *Service) attend(ctx context.Context, orderID string, work func(context.Context, *turn) error) (*lifecycle.Order, error) {
	release, err := s.deps.Locks.Lock(ctx, orderID)
	if errors.Is(err, orderlock.ErrBusy) {
		return nil, errBusy()
	} else if err != nil {
		return nil, err
	}

	waiting, stopWaiting := context.WithTimeout(ctx, s.config.AnswerWithin)
	defer stopWaiting()
	t, done := &turn{Service: s}, make(chan error, 1)
	t.attended.Store(true)
	s.turns.Go(func() { done <- t.run(ctx, orderID, release, work) })
	select {
	case err := <-done:
		return t.order, err
	case <-waiting.Done():
		if !t.attended.Swap(false) {
			err := <-done
			return t.order, err
		}
		if order := t.answer.Load(); order != nil {
			return order, nil
		}
		return nil, errBusy()
	}
}

// visit runs work under an order's lock in the background, or skips it if the lock is held.
func (s *Service) visit(ctx context.Context, orderID string, work func(context.Context, *turn) error) error {
	release, err := s.deps.Locks.TryLock(ctx, orderID)
	if errors.Is(err, orderlock.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	return (&turn{Service: s}).run(ctx, orderID, release, func(ctx context.Context, t *turn) error {
		ctx, span := telemetry.StartBackground(ctx, "order.step", t.order.TraceLink)
		defer span.End()
		return work(ctx, t)
	})
}

func (t *turn) run(ctx context.Context, orderID string, release func(), work func(context.Context, *turn) error) (err error) {
	defer release()
	defer func() { // One order's fault must not take down every other checkout.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), turnLimit)
	defer cancel()
	if t.order, err = orderdb.Get(ctx, t.deps.DB, orderID); err != nil {
		return err
	}
	err = work(ctx, t)
	return cmp.Or(err, t.doubt)
}

// transition decides what becomes of an order. It may be asked again, with a newer order.
type transition func(o *lifecycle.Order, now time.Time) (*lifecycle.Change, error)

// alongside writes something more in a change's transaction.
type alongside func(tx database.Querier, change *lifecycle.Change) error

// intend commits what a request is about to do, and reports whether that changed anything.
func (t *turn) intend(ctx context.Context, decide transition, also alongside) (bool, error) {
	changed, err := t.change(ctx, decide, handover, also)
	if err == nil {
		t.answer.Store(t.order)
	}
	return changed, err
}

// change commits a transition, deciding again if another writer got in first.
func (t *turn) change(ctx context.Context, decide transition, retryAfter time.Duration, also alongside) (bool, error) {
	for range maxConflicts {
		now := t.now()
		change, err := decide(t.order, now)
		if err != nil || change.Empty() {
			return false, err
		}
		if link := telemetry.TraceLink(ctx); link != "" && t.attended.Load() {
			change.Order.TraceLink = link
		}
		err = t.commit(ctx, change, change.Order.DueAt(now, retryAfter, t.jitter()), also)
		if err == nil {
			t.order = change.Order
		}
		if !errors.Is(err, database.ErrUnchanged) {
			return err == nil, err
		}
		newer, err := orderdb.Get(ctx, t.deps.DB, t.order.ID)
		if err != nil {
			return false, err
		}
		t.order = newer
	}
	return false, errBusy()
}

func errBusy() error {
	return problem.New(problem.OrderBusy, "another request is working on this order; read the order, and try again if need be")
}
