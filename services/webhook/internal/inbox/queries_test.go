package inbox

import (
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/inbox/sqlgen"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// row is one order's entry, made at time 1 by the unvouched event "first".
type row struct {
	*testing.T
	*sqlgen.Queries
	db *database.DB
}

func eachRow(t *testing.T, test func(r row)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		files, err := fs.Sub(migrations, "migrations")
		require.NoError(t, err)
		require.NoError(t, db.Migrate(t.Context(), files))
		r := row{t, sqlgen.New(db), db}
		r.add("first", false, 1)
		test(r)
	})
}

func (r row) add(eventID string, vouched bool, now int64) {
	_, err := r.AddEvent(r.Context(), sqlgen.AddEventParams{OrderID: "ord_1", EventID: eventID, Vouched: vouched, Now: now})
	require.NoError(r, err)
}

func (r row) expect(ticket string, dueAt int64) {
	r.Helper()
	entry, err := r.GetEntry(r.Context(), "ord_1")
	require.NoError(r, err)
	require.Equal(r, ticket, entry.Ticket)
	require.Equal(r, dueAt, entry.DueAt)
}

func TestOnlyAFirstVouchedEventReplacesTheJob(t *testing.T) {
	eachRow(t, func(r row) {
		r.add("second", false, 2)
		r.expect("first", 1)
		r.add("vouched", true, 3)
		r.add("unvouched", false, 4)
		r.add("vouched again", true, 5)
		r.expect("vouched", 3)
	})
}

func TestALookupClearsOnlyTheEventsItSaw(t *testing.T) {
	eachRow(t, func(r row) {
		r.add("second", false, 2)
		for want, seen := range []string{"first", "second"} {
			cleared, err := r.Clear(r.Context(), sqlgen.ClearParams{OrderID: "ord_1", LastEvent: seen})
			require.NoError(r, err)
			require.EqualValues(r, want, cleared)
		}
	})
}

func TestAReplacedJobPostponesNothing(t *testing.T) {
	eachRow(t, func(r row) {
		r.add("vouched", true, 2)
		require.NoError(r, r.Postpone(r.Context(), sqlgen.PostponeParams{OrderID: "ord_1", Ticket: "first", DueAt: 99}))
		r.expect("vouched", 2)
	})
}

func TestOneReplicaRescuesAnOverdueLookup(t *testing.T) {
	eachRow(t, func(r row) {
		rescue := func(q database.Querier, ticket string) error {
			_, err := sqlgen.New(q).Reassign(r.Context(), sqlgen.ReassignParams{Ticket: ticket, Now: 20, Overdue: 10})
			return err
		}
		// On PostgreSQL the loser has chosen the row, and waits for it, before the winner commits.
		loserWaits := func() (waits bool) {
			const query = "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
			return r.db.Pool == nil || assert.NoError(r, r.db.QueryRowContext(r.Context(), query).Scan(&waits)) && waits
		}
		lost := make(chan error, 1)
		require.NoError(r, r.db.Transact(r.Context(), func(tx database.Querier) error {
			require.NoError(r, rescue(tx, "winner"))
			go func() { lost <- rescue(r.db, "loser") }()
			require.Eventually(r, loserWaits, time.Minute, 5*time.Millisecond)
			return nil
		}))
		require.NoError(r, <-lost)
		r.expect("winner", 20)
	})
}
