// Package inbox remembers which orders are owed a lookup, and has River carry the lookups out.
//
// River's unique jobs would drop an event that arrives while its order's job is running, after the
// lookup that should have seen it. So events coalesce in a row of our own, and a job only points at it.
package inbox

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/riverqueue/river"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/inbox/sqlgen"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Deps is what the inbox works with.
type Deps struct {
	DB       *database.DB
	Payments paymentv1.PaymentServiceClient
	Locks    orderlock.Locker
	Now      func() time.Time
	Rand     io.Reader
}

// Inbox is the durable list of lookups that events have asked for.
type Inbox struct {
	deps    Deps
	queries *sqlgen.Queries
	queue   *river.Client[*sql.Tx]
}

// Open applies the inbox's migrations and River's. It starts nothing.
func Open(ctx context.Context, deps Deps) (*Inbox, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, fmt.Errorf("read migrations: %w", err)
	}
	if err := deps.DB.Migrate(ctx, files); err != nil {
		return nil, err
	}
	if err := deps.DB.MigrateQueue(ctx); err != nil {
		return nil, err
	}
	in := &Inbox{deps: deps, queries: sqlgen.New(deps.DB)}
	if in.queue, err = in.newQueue(); err != nil {
		return nil, fmt.Errorf("set up the queue: %w", err)
	}
	return in, nil
}

// Add records an event. Once it returns nil, a lookup that begins later will be made.
func (in *Inbox) Add(ctx context.Context, orderID string, vouched bool) error {
	now := in.deps.Now()
	eventID := ids.New("", now, in.deps.Rand)
	return in.enqueue(ctx, eventID, func(queries *sqlgen.Queries) ([]string, error) {
		ticket, err := queries.AddEvent(ctx, sqlgen.AddEventParams{
			OrderID: orderID, EventID: eventID, Vouched: vouched, TraceLink: telemetry.TraceLink(ctx), Now: now.UnixMicro(),
		})
		if ticket != eventID {
			return nil, err // The row keeps the job it has.
		}
		return []string{orderID}, err
	})
}

// enqueue runs assign, which gives ticket to some orders, and queues their jobs in the same transaction.
func (in *Inbox) enqueue(ctx context.Context, ticket string, assign func(*sqlgen.Queries) (orderIDs []string, err error)) error {
	tx, err := in.deps.DB.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after a commit.

	orderIDs, err := assign(sqlgen.New(tx))
	if err != nil {
		return fmt.Errorf("write to the inbox: %w", err)
	}
	for _, orderID := range orderIDs {
		if _, err := in.queue.InsertTx(ctx, tx, lookupJob{OrderID: orderID, Ticket: ticket}, nil); err != nil {
			return fmt.Errorf("queue a lookup: %w", err)
		}
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	return nil
}

// RunOnce takes one step for each order that is due, the longest due first, without River's loops.
// It returns how many lookups answered.
func (in *Inbox) RunOnce(ctx context.Context) (int, error) {
	due, err := in.queries.ListDue(ctx, in.deps.Now().UnixMicro())
	if err != nil {
		return 0, fmt.Errorf("list due lookups: %w", err)
	}
	answered := 0
	for _, row := range due {
		result, err := in.step(ctx, lookupJob{OrderID: row.OrderID, Ticket: row.Ticket})
		if err != nil {
			return answered, err
		}
		if result.answered {
			answered++
		}
	}
	return answered, nil
}
