package storagetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var now = time.Date(2027, 3, 1, 3, 0, 0, 0, time.UTC)

type write = func(tx database.Querier) error

// store is a migrated database, and the test that owns it.
type store struct {
	*testing.T
	db *database.DB
}

func eachStore(t *testing.T, test func(s store)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations.Files))
		test(store{t, db})
	})
}

func (s store) try(w write) error { return s.db.Pipeline(s.Context(), w) }

func (s store) commit(w write) {
	s.Helper()
	require.NoError(s, s.try(w))
}

// race commits winner and returns what became of loser. On PostgreSQL, loser runs while winner is
// uncommitted, and gets as far as it can. SQLite has one writer at a time.
func (s store) race(winner, loser write) error {
	s.Helper()
	if s.db.Pool == nil {
		s.commit(winner)
		return s.try(loser)
	}
	lost := make(chan error, 1)
	require.NoError(s, s.db.Transact(s.Context(), func(tx database.Querier) error {
		if err := winner(tx); err != nil {
			return err
		}
		go func() { lost <- s.try(loser) }()
		for len(lost) == 0 && s.number("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") == 0 {
			time.Sleep(5 * time.Millisecond)
		}
		return nil
	}))
	return <-lost
}

func (s store) refused(want problem.Code, err error) {
	s.Helper()
	require.Equal(s, want, problem.CodeOf(err), "%v", err)
}

func (s store) number(query string) (n int) {
	s.Helper()
	require.NoError(s, s.db.QueryRowContext(s.Context(), query).Scan(&n))
	return n
}

func (s store) statement(query string) write {
	return func(tx database.Querier) error { return errOf(tx.ExecContext(s.Context(), query)) }
}

func errOf[T any](_ T, err error) error { return err }
