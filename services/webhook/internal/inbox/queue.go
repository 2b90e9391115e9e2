package inbox

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/inbox/sqlgen"
)

const (
	// River refills its workers ten times a second, and each is busy for as long as Toss takes.
	workers = 128

	// Toss sends two events for one deposit, and copies of either. A short pause lets one lookup answer them all.
	gatherDelay = 100 * time.Millisecond

	// New jobs wake a worker by themselves. Polling finds those that were put off.
	pollInterval = 500 * time.Millisecond

	// A lookup changes nothing at Toss, so shutdown need not wait for a slow one.
	stopTimeout = 5 * time.Second

	// River takes minutes to notice that a job's process was killed. The dead holder's lock lasts
	// this long, and a replacement for a job that is merely slow finds the lock held.
	rescueAfter    = 10 * time.Second
	rescueInterval = 2 * time.Second
)

// lookupJob points at an order's row in the inbox.
type lookupJob struct {
	OrderID string `json:"orderId"`
	Ticket  string `json:"ticket"`
}

func (lookupJob) Kind() string { return "webhook_lookup" }

func (in *Inbox) newQueue() (*river.Client[*sql.Tx], error) {
	kinds := river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(in.work))
	return river.NewClient(in.deps.DB.QueueDriver(), &river.Config{
		Workers:           kinds,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		FetchPollInterval: pollInterval,
		JobTimeout:        2 * lookupTimeout,
		SoftStopTimeout:   stopTimeout,
		MaxAttempts:       1, // Snoozes are not attempts. A job that fails leaves its row overdue, for rescue.
		Logger:            telemetry.WarningsOnly(),
	})
}

func (in *Inbox) work(ctx context.Context, job *river.Job[lookupJob]) error {
	time.Sleep(min(time.Until(job.CreatedAt.Add(gatherDelay)), gatherDelay))
	result, err := in.step(ctx, job.Args)
	if result.again {
		return river.JobSnooze(result.after)
	}
	return err
}

// Run works the queue until ctx ends, and returns once the jobs in flight have finished.
func (in *Inbox) Run(ctx context.Context) error {
	gauges, err := in.registerGauges()
	if err != nil {
		return fmt.Errorf("register the inbox's metrics: %w", err)
	}
	defer func() { _ = gauges.Unregister() }()

	if err := in.queue.Start(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	for pause.For(ctx, rescueInterval) == nil {
		if err := in.rescue(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "could not look for abandoned webhook jobs", "error", err)
		}
	}
	return in.queue.Stop(context.WithoutCancel(ctx))
}

// rescue gives a new job to the orders whose lookup is long overdue.
func (in *Inbox) rescue(ctx context.Context) error {
	now := in.deps.Now()
	ticket := ids.New("", now, in.deps.Rand)
	return in.enqueue(ctx, ticket, func(queries *sqlgen.Queries) ([]string, error) {
		return queries.Reassign(ctx, sqlgen.ReassignParams{Ticket: ticket, Now: now.UnixMicro(), Overdue: now.Add(-rescueAfter).UnixMicro()})
	})
}
