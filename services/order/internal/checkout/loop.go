package checkout

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

const (
	// A throttled confirm is given a time to come back, so the due loop has to keep to it closely.
	dueInterval     = 100 * time.Millisecond
	changeInterval  = 500 * time.Millisecond
	findingInterval = 2 * time.Second
	// Enough to drain a backlog at 200 calls a second while Toss takes a second over each.
	workers = 256
)

// A source finds background work and hands each piece to start, which reports whether it has taken it on.
type source func(ctx context.Context, start starter) error

type starter func(orderID string, work func(context.Context) error) bool

// Run works through due orders, marked changes and findings until ctx ends, and then waits for the turns in progress.
func (s *Service) Run(ctx context.Context) error {
	gauges, err := s.observe()
	if err != nil {
		return err
	}
	var loops sync.WaitGroup
	loops.Go(func() { s.poll(ctx, "due orders", dueInterval, s.dueOrders) })
	loops.Go(func() { s.poll(ctx, "marked changes", changeInterval, s.markedChanges) })
	loops.Go(func() { s.poll(ctx, "findings", findingInterval, s.openFindings) })
	loops.Wait()
	s.turns.Wait()
	return gauges.Unregister()
}

// RunOnce makes one pass over the background work, one piece after another, and counts the pieces.
func (s *Service) RunOnce(ctx context.Context) (done int, err error) {
	seen := map[string]bool{}
	start := func(orderID string, work func(context.Context) error) bool {
		if seen[orderID] {
			return false
		}
		seen[orderID] = true
		done++
		perform(ctx, orderID, work)
		return true
	}
	for _, find := range []source{s.dueOrders, s.markedChanges, s.openFindings} {
		clear(seen)
		if findErr := find(ctx, start); findErr != nil {
			err = findErr
		}
	}
	return done, err
}

// poll runs a source again and again. Each piece of work has a goroutine of its own, so an order that is
// slow or keeps failing holds up no other; each source has its own workers for the same reason.
func (s *Service) poll(ctx context.Context, name string, every time.Duration, find source) {
	var inHand sync.Map
	slots := make(chan struct{}, workers)
	start := func(orderID string, work func(context.Context) error) bool {
		if _, taken := inHand.LoadOrStore(orderID, nil); taken {
			return false
		}
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return false
		}
		s.turns.Go(func() {
			perform(context.WithoutCancel(ctx), orderID, work)
			inHand.Delete(orderID)
			<-slots
		})
		return true
	}

	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		err := find(ctx, start)
		if err != nil && !failing && ctx.Err() == nil { // once for each outage
			slog.WarnContext(ctx, "background work is held up", "source", name, "error", err)
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func perform(ctx context.Context, orderID string, work func(context.Context) error) {
	ctx, cancel := context.WithTimeout(telemetry.WithOrderID(telemetry.WithRequestID(ctx, telemetry.NewRequestID()), orderID), turnLimit)
	defer cancel()
	if err := work(ctx); err != nil {
		slog.WarnContext(ctx, "background step failed; it will be tried again", "error", err)
	}
}
