package steps

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/sync/singleflight"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

const (
	reportLifetime = time.Second
	reportTimeout  = 10 * time.Second

	// Once a confirm has waited this long to be sent, newer ones would outlast the provider's window.
	overloadedAfter = 5 * time.Minute
	// A buyer does not notice a shorter wait.
	flowingWithin = 5 * time.Second
)

// Report says how payments are flowing.
type Report struct {
	Time time.Time
	gate.Status
	store.Backlog
	// Overloaded means that a new confirm which cannot be sent at once is declined.
	Overloaded bool
}

// Flowing reports whether a confirm made now would be sent within a few seconds.
func (r *Report) Flowing() bool {
	return r.Breaker != gobreaker.StateOpen && max(r.Paused, r.Queued) <= flowingWithin && !r.Overloaded
}

// Health makes reports. Every checkout page asks for one, so each is kept for a second.
type Health struct {
	Store *store.Store
	Gate  *gate.Gate
	Now   func() time.Time

	last   atomic.Pointer[Report]
	making singleflight.Group
}

// Report returns a report that is at most a second old.
func (h *Health) Report(ctx context.Context) (*Report, error) {
	if last := h.last.Load(); last != nil && h.Now().Sub(last.Time).Abs() < reportLifetime {
		return last, nil
	}
	_, err, _ := h.making.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
		defer cancel()
		now := h.Now()
		backlog, err := h.Store.Backlog(ctx, now)
		if err != nil {
			return nil, err
		}
		overloaded := !backlog.OldestUnsent.IsZero() && now.Sub(backlog.OldestUnsent) >= overloadedAfter
		h.last.Store(&Report{Time: now, Status: h.Gate.Status(ctx), Backlog: backlog, Overloaded: overloaded})
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	return h.last.Load(), nil
}

// seemedOverloaded answers from the last report, at no cost.
func (h *Health) seemedOverloaded() bool {
	last := h.last.Load()
	return last != nil && last.Overloaded
}
