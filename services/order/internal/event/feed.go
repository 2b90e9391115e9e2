package event

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event/sqlgen"
)

const (
	// Keeps a page of very large orders within the 4 MiB that a gRPC client accepts by default.
	maxPageBytes = 1 << 20

	followPageSize = 500
)

// Stored is an event as it was committed. Its Position is not valid until it has entered the feed.
type Stored = sqlgen.Event

// Moment is an event without its copy of the order.
type Moment = sqlgen.ListHistoryRow

// Feed puts committed events in one order, and reads them in it. Positions count from 1, with no gaps.
type Feed struct {
	db        *database.DB
	queries   *sqlgen.Queries
	followers []Follower

	sequencing chan struct{} // held during a pass, so that this process's passes do not queue in the database
	end        atomic.Pointer[feedEnd]
}

// feedEnd is the last position that this process has seen.
type feedEnd struct {
	head  int64
	moved chan struct{} // closed once it has seen another
}

// NewFeed returns the feed in db.
func NewFeed(db *database.DB, followers ...Follower) *Feed {
	f := &Feed{db: db, queries: sqlgen.New(db), followers: followers, sequencing: make(chan struct{}, 1)}
	f.end.Store(&feedEnd{moved: make(chan struct{})})
	return f
}

func (f *Feed) announce(head int64) {
	if f.end.Load().head != head {
		close(f.end.Swap(&feedEnd{head, make(chan struct{})}).moved)
	}
}

// Cursor returns what a reader passes back to read on from a position.
func Cursor(position int64) string { return strconv.FormatInt(position, 10) }

// Seek returns the position that a cursor stands for. It first sequences what is waiting, so that
// a caller finds the events of the calls that it has already made.
func (f *Feed) Seek(ctx context.Context, cursor string) (int64, error) {
	if _, err := f.Sequence(ctx); err != nil {
		return 0, err
	}
	head := f.end.Load().head
	switch cursor = strings.ToLower(strings.TrimSpace(cursor)); cursor {
	case "":
		return 0, nil
	case "now":
		return head, nil
	}
	position, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil || position < 0 {
		return 0, problem.Invalid("after", "is not a cursor; pass a nextCursor, an event's cursor or now")
	}
	if position > head {
		return 0, problem.Invalid("after", "is past the end of the feed, which is at %d; it comes from another database, or from before a restore", head)
	}
	return position, nil
}

// Read returns up to size events above a position that came from Seek.
func (f *Feed) Read(ctx context.Context, after int64, size int) ([]Stored, error) {
	through := min(after+int64(size), f.end.Load().head)
	if through <= after {
		return nil, nil
	}
	events, err := f.queries.ListFeed(ctx, sqlgen.ListFeedParams{After: after, Through: through, MaxBytes: maxPageBytes})
	if err != nil {
		return nil, fmt.Errorf("read the feed: %w", err)
	}
	return events, nil
}

// Await is Read that waits until there is something to return, or ctx ends. Waiting costs no query.
func (f *Feed) Await(ctx context.Context, after int64) ([]Stored, error) {
	for end := f.end.Load(); end.head <= after; end = f.end.Load() {
		select {
		case <-end.moved:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return f.Read(ctx, after, followPageSize)
}

// Get returns one event.
func (f *Feed) Get(ctx context.Context, id string) (Stored, error) {
	return f.queries.GetEvent(ctx, id)
}

// History returns the events of one order, oldest first, whether or not they have entered the feed.
func (f *Feed) History(ctx context.Context, orderID string) ([]Moment, error) {
	if !ids.IsOrder(orderID) {
		return nil, nil
	}
	return f.queries.ListHistory(ctx, sqlgen.ListHistoryParams{First: ID(orderID, 0), Last: ID(orderID, 99_999_999)})
}
