package payment

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/pause"
)

const (
	tick       = time.Second
	sweepEvery = time.Minute
	// During a rollout, replicas that still have the old key go on sealing under it.
	resealEvery    = 10 * time.Minute
	releaseTimeout = 5 * time.Second
)

// Run does the background work and reports the gauges until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	gauges, err := s.registerGauges()
	if err != nil {
		return fmt.Errorf("register payment gauges: %w", err)
	}
	var loops sync.WaitGroup
	loops.Go(func() { repeat(ctx, s.upkeep) })
	loops.Go(func() { repeat(ctx, s.reconciler.RunOnce) })
	loops.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	if err := s.reconciler.Release(ctx); err != nil {
		slog.WarnContext(ctx, "a reconciliation run will resume when its lease ends", "error", err)
	}
	return gauges.Unregister()
}

// RunOnce does the background work that is due, in place of Run, and returns how much there was.
func (s *Service) RunOnce(ctx context.Context) (done int, err error) {
	kept, _, upkeepErr := s.upkeep(ctx)
	reconciled, _, err := s.reconciler.RunOnce(ctx)
	return kept + reconciled, errors.Join(upkeepErr, err)
}

// repeat makes a pass every tick, or sooner if the last one asked for that.
func repeat(ctx context.Context, pass func(context.Context) (done int, wait time.Duration, err error)) {
	pause.Between(ctx, func() time.Duration {
		_, wait, err := pass(ctx)
		if err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "the payment service's background work failed", "error", err)
		}
		if wait <= 0 {
			return tick
		}
		return min(wait, tick)
	})
}

// upkeep settles abandoned attempts and, after a key rotation, seals secrets under the new key.
func (s *Service) upkeep(ctx context.Context) (done int, _ time.Duration, err error) {
	now := s.engine.Now()
	if !now.Before(s.nextSweep) {
		s.nextSweep = now.Add(sweepEvery)
		done, err = s.engine.SettleAbandoned(ctx)
	}
	if rotating := len(s.engine.Keyring.Derive("")) > 1; !rotating || now.Before(s.nextReseal) {
		return done, 0, err
	}
	s.staleSeals.CompareAndSwap(0, 1) // Not known to be none until the pass is through.
	moved, left, resealErr := s.engine.Reseal(ctx)
	if resealErr == nil {
		s.nextReseal = now.Add(resealEvery)
		s.staleSeals.Store(int64(left))
		slog.InfoContext(ctx, "sealed payment secrets under the current key", "moved", moved, "left", left)
	}
	return done + moved, 0, errors.Join(err, resealErr)
}
