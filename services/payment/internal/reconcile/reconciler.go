// Package reconcile compares the provider's transaction list with our records, one Korean day at a
// time, and stores its settlements. It looks up only the payments whose rows do not match.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/steps"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

const (
	// A replica keeps a run for this long, beyond the call that it is in, after each piece of progress.
	leaseMargin = 30 * time.Second

	firstBackoff = 2 * time.Second
	maxBackoff   = 10 * time.Minute
)

// Config says when and how to reconcile.
type Config struct {
	// Every is the time between scheduled runs. If negative, there are none.
	Every    time.Duration
	PageSize int
	Rand     io.Reader
}

// Reconciler queues runs and carries them out. Any number may share a database: one at a time holds a run.
type Reconciler struct {
	*steps.Engine
	config   Config
	findings metric.Int64Counter

	mu           sync.Mutex
	nextSchedule time.Time
	current      *job
}

// job is a run that this replica holds.
type job struct {
	run *store.Run
	// rest is what remains of the page in hand. It is kept while we wait for tokens, or fetching the
	// page again would use each of them up.
	rest     []provider.Transaction
	lastPage bool
	// records are those of the first `loaded` rows of rest.
	records  map[string]*ledger.Record
	loaded   int
	resumeAt time.Time
	// found and settled are saved with the next progress.
	found   []store.Finding
	settled []provider.Settlement
}

// New returns a reconciler. It starts nothing.
func New(engine *steps.Engine, config Config) *Reconciler {
	r := &Reconciler{Engine: engine, config: config, nextSchedule: engine.Now().Add(min(config.Every, startDelay))}
	r.findings, _ = otel.Meter("hanbeon/reconciliation").Int64Counter("hanbeon.reconciliation.findings",
		metric.WithDescription("Transactions that did not match our records, by kind."))
	for _, kind := range []store.FindingKind{store.Corrected, store.Foreign, store.Unexplained, store.UnknownOrder} {
		r.countFinding(context.Background(), kind, 0)
	}
	return r
}

// RunOnce queues the runs that are due and works until it has to wait. It returns how many pieces
// of work it did, and, if it is waiting for a token, for how long.
func (r *Reconciler) RunOnce(ctx context.Context) (done int, wait time.Duration, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.schedule(ctx); err != nil {
		return 0, 0, fmt.Errorf("schedule reconciliation: %w", err)
	}
	for ctx.Err() == nil {
		if r.current == nil {
			if r.current, err = r.claim(ctx); r.current == nil {
				return done, 0, err
			}
		}
		if wait := r.current.resumeAt.Sub(r.Now()); wait > 0 {
			return done, wait, nil
		}
		if err := r.advance(ctx, r.current); err != nil {
			r.current = nil
			if !errors.Is(err, store.ErrConflict) {
				return done, 0, fmt.Errorf("reconcile: %w", err)
			}
		}
		done++
	}
	return done, 0, nil
}

// Release hands back the run that this replica holds, so that another need not wait for the lease.
func (r *Reconciler) Release(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.current
	if held == nil {
		return nil
	}
	r.current, held.run.DueTime = nil, r.Now()
	if err := r.Store.SaveRun(ctx, held.run, nil, nil); !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil
}

func (r *Reconciler) claim(ctx context.Context) (*job, error) {
	runs, err := r.Store.UnfinishedRuns(ctx)
	if err != nil || len(runs) == 0 || runs[0].DueTime.After(r.Now()) {
		return nil, err
	}
	run := runs[0]
	run.DueTime = r.leaseEnd(r.Now())
	if err := r.Store.SaveRun(ctx, run, nil, nil); err != nil {
		if errors.Is(err, store.ErrConflict) {
			return nil, nil
		}
		return nil, err
	}
	return &job{run: run}, nil
}

func (r *Reconciler) leaseEnd(from time.Time) time.Time { return from.Add(r.CallTimeout + leaseMargin) }

// advance does one piece of a run and saves it. What is saved is always a point to resume from.
func (r *Reconciler) advance(ctx context.Context, j *job) error {
	ctx, span := telemetry.StartBackground(ctx, "reconcile", "")
	defer span.End()
	run := j.run
	var failure error
	switch {
	case len(j.rest) > 0:
		failure = r.compareRows(ctx, j)
	case run.Start.Before(dayEnd(run)):
		failure = r.fetchTransactions(ctx, j)
	case run.SettlementPage > 0:
		failure = r.fetchSettlements(ctx, j)
	default:
		run.FinishTime, run.Error = r.Now(), ""
	}

	switch now := r.Now(); {
	case !run.FinishTime.IsZero():
		run.DueTime, r.current = time.Time{}, nil
		slog.InfoContext(ctx, "reconciled a day", "date", run.Date, "transactions", run.Rows.All, "corrected", run.Corrected, "unexplained", run.Unexplained)
	case failure != nil && ctx.Err() == nil:
		run.DueTime, r.current = now.Add(min(firstBackoff<<min(run.Failures, 10), maxBackoff)), nil
		run.Failures, run.Error = run.Failures+1, failure.Error()
		slog.WarnContext(ctx, "reconciliation will be tried again", "date", run.Date, "error", failure)
	default:
		run.DueTime = r.leaseEnd(slices.MaxFunc([]time.Time{now, j.resumeAt}, time.Time.Compare))
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseMargin)
	defer cancel()
	if err := r.Store.SaveRun(ctx, run, j.found, j.settled); err != nil {
		return err
	}
	for _, finding := range j.found {
		r.countFinding(ctx, finding.Kind, 1)
	}
	j.found, j.settled = nil, nil
	return nil
}

func (r *Reconciler) countFinding(ctx context.Context, kind store.FindingKind, n int64) {
	r.findings.Add(ctx, n, metric.WithAttributes(attribute.String("kind", string(kind))))
}
