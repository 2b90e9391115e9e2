package event

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func eachDatabase(t *testing.T, test func(t *testing.T, db *database.DB)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations.Files))
		test(t, db)
	})
}

func newOrderID() string { return ids.New(ids.OrderPrefix, time.Now(), rand.Reader) }

func draft(orderID string, version int64) Draft {
	return Draft{ID: ID(orderID, version), Type: "order.paid", OrderID: orderID, At: time.Now(), Cash: version}
}

func read(t *testing.T, feed *Feed, cursor string, size int) (eventIDs []string, next string) {
	t.Helper()
	after, err := feed.Seek(t.Context(), cursor)
	require.NoError(t, err)
	events, err := feed.Read(t.Context(), after, size)
	require.NoError(t, err)
	for _, event := range events {
		eventIDs, after = append(eventIDs, event.ID), *event.Position
	}
	return eventIDs, Cursor(after)
}

func TestAReaderDoesNotPassAnEventThatCommitsLate(t *testing.T) {
	db := testenv.Postgres(t)
	require.NoError(t, db.Migrate(t.Context(), migrations.Files))
	feed, slow, quick := NewFeed(db), draft(newOrderID(), 1), draft(newOrderID(), 1)

	var cursor string
	require.NoError(t, db.Transact(t.Context(), func(tx database.Querier) error {
		require.NoError(t, Append(t.Context(), tx, slow))
		require.NoError(t, Append(t.Context(), db, quick))
		var seen []string
		seen, cursor = read(t, feed, "", 10)
		assert.Equal(t, []string{quick.ID}, seen)
		return nil
	}))

	seen, _ := read(t, feed, cursor, 10)
	assert.Equal(t, []string{slow.ID}, seen)
}

func TestReplicasNumberEachEventOnceAndEachOrdersInOrder(t *testing.T) {
	const writers, versions = 16, 30
	eachDatabase(t, func(t *testing.T, db *database.DB) {
		var followed atomic.Int64
		count := func(_ context.Context, _ *sql.Tx, batch Batch) error {
			followed.Add(batch.Through - batch.After)
			return nil
		}
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		var group sync.WaitGroup
		defer group.Wait()
		defer stop()

		reader := NewFeed(db, count)
		group.Go(func() { reader.Run(ctx) })
		for range writers {
			group.Go(func() {
				replica, orderID := NewFeed(db, count), newOrderID()
				for version := range int64(versions) {
					assert.NoError(t, Append(t.Context(), db, draft(orderID, version+1)))
					if version%7 == 0 {
						_, err := replica.Sequence(t.Context())
						assert.NoError(t, err)
					}
				}
			})
		}

		latest := map[string]int64{}
		for position := int64(0); position < writers*versions; {
			events, err := reader.Await(ctx, position)
			require.NoError(t, err)
			for _, event := range events {
				position++
				latest[event.OrderID]++
				require.Equal(t, position, *event.Position)
				require.Equal(t, ID(event.OrderID, latest[event.OrderID]), event.ID)
			}
		}
		assert.EqualValues(t, writers*versions, followed.Load())
	})
}

func TestAFollowersFailureUndoesTheBatch(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database.DB) {
		fault, batches := errors.New("no"), []Batch{}
		feed := NewFeed(db, func(_ context.Context, _ *sql.Tx, batch Batch) error {
			batches = append(batches, batch)
			return fault
		})
		require.NoError(t, Append(t.Context(), db, draft(newOrderID(), 1)))
		_, err := feed.Sequence(t.Context())
		require.ErrorIs(t, err, fault)

		fault = nil
		for _, want := range []int{1, 0} {
			count, err := feed.Sequence(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, count)
		}
		assert.Equal(t, []Batch{{0, 1}, {0, 1}}, batches)
	})
}

func TestABacklogIsNumberedInBatchesThatKeepTheOrder(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database.DB) {
		_, err := db.ExecContext(t.Context(), `
			WITH RECURSIVE countdown(n) AS (SELECT 10000 + CAST($1 AS BIGINT) UNION ALL SELECT n - 1 FROM countdown WHERE n > 10001)
			INSERT INTO events (id, type, order_id, created_at, case_id, refund_id, amount, tax_free_amount, code, body)
			SELECT 'evt_' || CAST(n AS TEXT), '', '', 0, '', '', n - 10000, 0, '', '' FROM countdown`, batchSize+3)
		require.NoError(t, err)
		feed := NewFeed(db)
		for _, want := range []int{batchSize, 3} {
			count, err := feed.Sequence(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, count)
		}
		var misplaced int
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM events WHERE position <> amount").Scan(&misplaced))
		assert.Zero(t, misplaced)
	})
}

func TestCursorsAndPages(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database.DB) {
		feed, orderID := NewFeed(db), newOrderID()
		for version := range int64(12) {
			event := draft(orderID, version+1)
			if version >= 9 {
				event.Order = strings.Repeat("x", maxPageBytes*2/3)
			}
			require.NoError(t, Append(t.Context(), db, event))
		}
		require.NoError(t, Append(t.Context(), db, draft(ids.New(ids.OrderPrefix, time.Now().Add(time.Hour), rand.Reader), 1)))

		for _, page := range []struct {
			after string
			size  int
			next  string
		}{{"", 4, "4"}, {"4", 100, "11"}, {"11", 100, "13"}, {"13", 100, "13"}, {" NOW", 100, "13"}} {
			_, next := read(t, feed, page.after, page.size)
			assert.Equal(t, page.next, next, "after %q", page.after)
		}
		for _, cursor := range []string{"14", "-1", "evt_1", "99999999999999999999"} {
			_, err := feed.Seek(t.Context(), cursor)
			assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err), cursor)
		}

		history, err := feed.History(t.Context(), orderID)
		require.NoError(t, err)
		require.Len(t, history, 12)
		for i, moment := range history {
			assert.EqualValues(t, i+1, moment.Amount)
		}
	})
}

func TestABatchReadsNoMoreRowsAsTheTableGrows(t *testing.T) {
	const old, batch = 20_000, 20
	db := testenv.Postgres(t)
	db.SetMaxOpenConns(1) // one session, which keeps its plans
	db.SetMaxIdleConns(1)
	require.NoError(t, db.Migrate(t.Context(), migrations.Files))
	var rowsRead int
	feed := NewFeed(db, func(ctx context.Context, tx *sql.Tx, _ Batch) error {
		return tx.QueryRowContext(ctx, "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'events'").Scan(&rowsRead)
	})
	sequenceBatch := func() {
		for range batch {
			require.NoError(t, Append(t.Context(), db, draft(newOrderID(), 1)))
		}
		_, err := feed.Sequence(t.Context())
		require.NoError(t, err)
	}
	sequenceBatch()
	_, err := db.ExecContext(t.Context(), "ANALYZE events")
	require.NoError(t, err)
	for range 8 { // PostgreSQL settles on a plan after five runs
		sequenceBatch()
	}

	_, err = db.ExecContext(t.Context(), `
		INSERT INTO events (id, position, type, order_id, created_at, case_id, refund_id, amount, tax_free_amount, code, body)
		SELECT 'evt_' || n, -n, '', '', 0, '', '', 0, 0, '', '' FROM generate_series(1, $1::int) AS n`, old)
	require.NoError(t, err)
	sequenceBatch()
	assert.Less(t, rowsRead, old/2)
}
