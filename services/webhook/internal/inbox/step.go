package inbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/inbox/sqlgen"
)

const (
	// A little longer than the payment service waits for Toss by default.
	lookupTimeout = 65 * time.Second

	// A job does not wait for the lock, so that a few held orders cannot occupy every worker.
	busyDelay = 200 * time.Millisecond

	firstBackoff = time.Second
	lastBackoff  = 30 * time.Second
)

// progress is what one step achieved. Its zero value means that the job has nothing left to do.
type progress struct {
	answered bool
	again    bool
	after    time.Duration
}

// step makes one attempt at the lookup that job's order is owed.
func (in *Inbox) step(ctx context.Context, job lookupJob) (progress, error) {
	release, lockErr := in.deps.Locks.TryLock(ctx, job.OrderID)
	if lockErr == nil {
		defer release()
	}
	// The entry is read before the lookup begins, so the lookup answers every event that it shows.
	entry, err := in.queries.GetEntry(ctx, job.OrderID)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return progress{}, nil
	case err != nil:
		return progress{}, fmt.Errorf("read the inbox: %w", err)
	case entry.Ticket != job.Ticket:
		return progress{}, nil
	case lockErr != nil:
		return in.postpone(ctx, entry, busyDelay)
	}
	return in.lookUp(ctx, entry)
}

func (in *Inbox) lookUp(ctx context.Context, entry sqlgen.Inbox) (progress, error) {
	ctx, span := telemetry.StartBackground(ctx, "webhook.lookup", entry.TraceLink)
	defer span.End()
	ctx = telemetry.WithOrderID(ctx, entry.OrderID)

	reply, err := in.refresh(ctx, entry)
	switch {
	case reply.GetLookupTime() != nil:
		return in.finish(ctx, entry)
	case reply.GetRetryAfter().AsDuration() > 0:
		return in.postpone(ctx, entry, reply.GetRetryAfter().AsDuration())
	}
	entry.Failures++
	slog.WarnContext(ctx, "the lookup after a webhook got no answer and will be repeated", "failures", entry.Failures, "error", err)
	return in.postpone(ctx, entry, in.backoff(entry.Failures))
}

func (in *Inbox) refresh(ctx context.Context, entry sqlgen.Inbox) (*paymentv1.Step, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return in.deps.Payments.Refresh(ctx, &paymentv1.RefreshRequest{OrderId: entry.OrderID, Background: !entry.Vouched})
}

// finish clears the entry, unless an event came while Toss was being asked: that one needs a lookup of its own.
func (in *Inbox) finish(ctx context.Context, entry sqlgen.Inbox) (progress, error) {
	cleared, err := in.queries.Clear(ctx, sqlgen.ClearParams{OrderID: entry.OrderID, LastEvent: entry.LastEvent})
	if err != nil {
		return progress{}, fmt.Errorf("clear the inbox: %w", err)
	}
	return progress{answered: true, again: cleared == 0}, nil
}

func (in *Inbox) postpone(ctx context.Context, entry sqlgen.Inbox, delay time.Duration) (progress, error) {
	err := in.queries.Postpone(ctx, sqlgen.PostponeParams{
		OrderID: entry.OrderID, Ticket: entry.Ticket, Failures: entry.Failures, DueAt: in.deps.Now().Add(delay).UnixMicro(),
	})
	if err != nil {
		return progress{}, fmt.Errorf("postpone a lookup: %w", err)
	}
	return progress{again: true, after: delay}, nil
}

// backoff doubles up to its cap, and takes off up to half at random.
func (in *Inbox) backoff(failures int64) time.Duration {
	ceiling := min(firstBackoff<<min(failures-1, 8), lastBackoff)
	var jitter [1]byte
	_, _ = io.ReadFull(in.deps.Rand, jitter[:]) // A failed read only means no jitter.
	return ceiling - ceiling*time.Duration(jitter[0])/512
}
