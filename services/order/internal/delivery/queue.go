package delivery

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

const (
	// Each endpoint has a River queue of its own, named by its id, with this many senders on each
	// replica. An endpoint that hangs can therefore fill only its own.
	sendersPerEndpoint = 16
	fetchCooldown      = 10 * time.Millisecond

	jobTimeout = 2 * attemptTimeout
	// Within SQLite's limit on the parameters of a statement.
	jobsPerInsert = 1000

	syncInterval = time.Second

	retentionDays = 30
)

type deliveryJob struct {
	DeliveryID string `json:"deliveryId"`
	Round      int64  `json:"round"`
}

func (deliveryJob) Kind() string { return "delivery" }

func (c *Courier) insertJobs(ctx context.Context, tx *sql.Tx, endpointID string, round int64, deliveryIDs ...string) error {
	options := &river.InsertOpts{Queue: endpointID}
	for chunk := range slices.Chunk(deliveryIDs, jobsPerInsert) {
		jobs := make([]river.InsertManyParams, len(chunk))
		for i, id := range chunk {
			jobs[i] = river.InsertManyParams{Args: deliveryJob{id, round}, InsertOpts: options}
		}
		if _, err := c.inserter.InsertManyFastTx(ctx, tx, jobs); err != nil {
			return err
		}
	}
	return nil
}

func (c *Courier) work(ctx context.Context, job *river.Job[deliveryJob]) error {
	wait, err := c.attempt(ctx, job.Args)
	if wait > 0 {
		return river.JobSnooze(wait)
	}
	return err
}

// Run sends deliveries until ctx ends, and returns once the attempts in flight have finished.
func (c *Courier) Run(ctx context.Context) error {
	gauge, err := c.observeBacklog()
	if err != nil {
		return fmt.Errorf("register the deliveries' metric: %w", err)
	}
	defer func() { _ = gauge.Unregister() }()
	defer c.client.CloseIdleConnections()

	senders := senders{courier: c, lastListed: map[string]time.Time{}}
	pause.Between(ctx, func() time.Duration {
		if err := senders.sync(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "could not start sending to every endpoint", "error", err)
		}
		return syncInterval
	})
	if senders.client == nil {
		return nil
	}
	return senders.client.Stop(context.WithoutCancel(ctx))
}

// senders is River's client, which is not started until there is an endpoint, and its queues.
type senders struct {
	courier    *Courier
	client     *river.Client[*sql.Tx]
	lastListed map[string]time.Time // by endpoint
}

func (s *senders) sync(ctx context.Context) error {
	endpoints, err := s.courier.queries.ListEndpoints(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	for _, endpoint := range endpoints {
		if _, served := s.lastListed[endpoint.ID]; !served {
			if err := s.serve(ctx, endpoint.ID); err != nil {
				return err
			}
		}
		s.lastListed[endpoint.ID] = now
	}
	// Removing a queue waits for its attempts in flight, so let those end first.
	for id, listed := range s.lastListed {
		if now.Sub(listed) > jobTimeout {
			delete(s.lastListed, id)
			if err := s.client.Queues().Remove(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *senders) serve(ctx context.Context, endpointID string) error {
	queue := river.QueueConfig{MaxWorkers: sendersPerEndpoint}
	if s.client != nil {
		return s.client.Queues().Add(endpointID, queue)
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.courier.work))
	client, err := river.NewClient(s.courier.deps.DB.QueueDriver(), &river.Config{
		Workers:                     workers,
		Queues:                      map[string]river.QueueConfig{endpointID: queue},
		FetchCooldown:               fetchCooldown,
		JobTimeout:                  jobTimeout,
		SoftStopTimeout:             jobTimeout,
		RescueStuckJobsAfter:        2 * jobTimeout,
		CompletedJobRetentionPeriod: time.Minute, // The record is the delivery's own row.
		Logger:                      telemetry.WarningsOnly(),
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	s.client = client
	return nil
}

// Purge deletes old deliveries, and the jobs of endpoints that are gone.
func (c *Courier) Purge(ctx context.Context) error {
	// River's table is not in the schema that sqlc reads.
	if _, err := c.deps.DB.ExecContext(ctx, "DELETE FROM river_job WHERE kind = $1 AND queue NOT IN (SELECT id FROM endpoints)", deliveryJob{}.Kind()); err != nil {
		return fmt.Errorf("delete the jobs of deleted endpoints: %w", err)
	}
	for {
		deleted, err := c.queries.PurgeDeliveries(ctx, c.deps.Now().AddDate(0, 0, -retentionDays).UnixMicro())
		if err != nil || deleted == 0 {
			return err
		}
	}
}

func (c *Courier) observeBacklog() (metric.Registration, error) {
	meter := otel.Meter("hanbeon/delivery")
	age, err := meter.Float64ObservableGauge("hanbeon.delivery.oldest_age", metric.WithUnit("s"),
		metric.WithDescription("How long the oldest pending delivery has waited."))
	if err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // A scrape must not hang with the database.
		defer cancel()
		oldest, err := c.queries.OldestPending(ctx)
		if err != nil {
			return fmt.Errorf("measure pending deliveries: %w", err)
		}
		var waited time.Duration
		if oldest != 0 {
			waited = c.deps.Now().Sub(time.UnixMicro(oldest))
		}
		observer.ObserveFloat64(age, waited.Seconds())
		return nil
	}, age)
}
