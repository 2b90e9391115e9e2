package event

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event/sqlgen"
)

const (
	batchSize = 5000

	// While events keep coming, a pass every busyPause makes batches of hundreds.
	busyPause = 100 * time.Millisecond
	idlePause = 250 * time.Millisecond
	// One warning in this time is enough while the database is away.
	faultPause = 2 * time.Second

	// A batch joins a few rows by key, however small the table was when its plan was made.
	planByKeys = "SET LOCAL enable_bitmapscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"
)

// Batch is the positions above After, up to and including Through.
type Batch struct{ After, Through int64 }

// Follower does its part for a batch in the transaction that numbers it, and so exactly once.
type Follower func(ctx context.Context, tx *sql.Tx, batch Batch) error

// Run sequences events until ctx ends. Every replica runs it.
func (f *Feed) Run(ctx context.Context) {
	pause.Between(ctx, func() time.Duration {
		switch count, err := f.Sequence(ctx); {
		case err != nil && ctx.Err() == nil:
			slog.WarnContext(ctx, "could not sequence events", "error", err)
			return faultPause
		case count == batchSize:
			return 0
		case count > 0:
			return busyPause
		default:
			return idlePause
		}
	})
}

// Sequence gives positions to one batch of committed events, and returns how many there were.
//
// A writer cannot number its own event: a reader would pass over a low number whose transaction
// commits late. Numbered here, one batch at a time, the feed only ever grows at its end.
func (f *Feed) Sequence(ctx context.Context) (int, error) {
	select {
	case f.sequencing <- struct{}{}:
		defer func() { <-f.sequencing }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	state, err := f.queries.PeekFeed(ctx)
	if err != nil {
		return 0, fmt.Errorf("look for new events: %w", err)
	}
	f.announce(state.Head)
	if state.Waiting == 0 {
		return 0, nil
	}
	batch, err := f.commitBatch(ctx)
	if err != nil {
		return 0, fmt.Errorf("sequence events: %w", err)
	}
	f.announce(batch.Through)
	return int(batch.Through - batch.After), nil
}

func (f *Feed) commitBatch(ctx context.Context) (batch Batch, err error) {
	tx, err := f.db.BeginTx(ctx, nil)
	if err != nil {
		return batch, err
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after a commit.

	if f.db.Pool != nil {
		if _, err := tx.ExecContext(ctx, planByKeys); err != nil {
			return batch, err
		}
	}
	queries := sqlgen.New(tx)
	if batch.After, err = queries.LockFeedHead(ctx); err != nil {
		return batch, err
	}
	count, err := queries.AssignPositions(ctx, sqlgen.AssignPositionsParams{Head: batch.After, BatchSize: batchSize})
	if batch.Through = batch.After + count; err != nil || count == 0 { // 0: another replica was first
		return batch, err
	}
	for _, follow := range f.followers {
		if err := follow(ctx, tx, batch); err != nil {
			return batch, err
		}
	}
	if err := queries.SetFeedHead(ctx, batch.Through); err != nil {
		return batch, err
	}
	return batch, tx.Commit()
}
