package database_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var migrations = fstest.MapFS{"001_stock.sql": {Data: []byte(`-- +goose Up
CREATE TABLE stock (id TEXT NOT NULL PRIMARY KEY, sku TEXT UNIQUE, units BIGINT NOT NULL CHECK (units >= 0));
INSERT INTO stock VALUES ('a', 'sku-a', 1);
`)}}

func units(t *testing.T, db *database.DB) (total int) {
	t.Helper()
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT sum(units) FROM stock").Scan(&total))
	return total
}

func TestTransactCommitsOrRollsBack(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations))
		addThen := func(end func() error) error {
			return db.Transact(t.Context(), func(tx database.Querier) error {
				_, err := tx.ExecContext(t.Context(), "UPDATE stock SET units = units + 1")
				require.NoError(t, err)
				return end()
			})
		}
		refused := errors.New("refused")

		require.Equal(t, refused, addThen(func() error { return refused }))
		require.Panics(t, func() { _ = addThen(func() error { panic("bug") }) })
		require.Equal(t, 1, units(t, db))

		require.NoError(t, addThen(func() error { return nil }))
		require.Equal(t, 2, units(t, db))
	})
}

func TestErrorsAreClassifiedAlikeOnBothDatabases(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations))
		for statement, want := range map[string]struct{ unique, constraint bool }{
			"INSERT INTO stock VALUES ('a', 'sku-b', 1)": {true, true},
			"INSERT INTO stock VALUES ('b', 'sku-a', 1)": {true, true},
			"UPDATE stock SET units = -1":                {false, true},
			"UPDATE stock SET units = NULL":              {false, true},
			"UPDATE missing SET units = 1":               {false, false},
		} {
			_, err := db.ExecContext(t.Context(), statement)
			err = fmt.Errorf("wrapped: %w", err)
			require.Equal(t, want.unique, database.IsUniqueViolation(err), statement)
			require.Equal(t, want.constraint, database.IsConstraint(err), statement)
			require.True(t, database.IsStatementError(err), statement)
		}
	})
}

func TestPassingFaultsAreNotStatementErrors(t *testing.T) {
	for _, state := range []string{"08006", "25006", "40001", "40P01", "53100", "55P03", "57014", "57P01", "58030"} {
		require.False(t, database.IsStatementError(&pgconn.PgError{Code: state}), state)
	}
	require.False(t, database.IsStatementError(&pgconn.PgError{Code: "28P01", SeverityUnlocalized: "FATAL"}))
	require.False(t, database.IsStatementError(context.DeadlineExceeded))
	require.False(t, database.IsStatementError(nil))

	readOnly := testenv.SQLite(t)
	_, err := readOnly.ExecContext(t.Context(), "PRAGMA query_only = ON; CREATE TABLE t (n BIGINT)")
	require.Error(t, err)
	require.False(t, database.IsStatementError(err))
}

func TestCrashOfTheServerIsAPassingFault(t *testing.T) {
	t.Parallel()
	server := testenv.StartPostgres(t)
	db, err := database.OpenPostgres(t.Context(), server.URL, "order")
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(t.Context(), migrations))

	server.Kill()
	_, err = db.ExecContext(t.Context(), "UPDATE stock SET units = 5")
	require.Error(t, err)
	require.False(t, database.IsStatementError(err), err)

	server.Start(t)
	db.Pool.Reset()
	require.Equal(t, 1, units(t, db))
}

func TestReplicasStartingTogetherMigrateEachSchemaOnce(t *testing.T) {
	t.Parallel()
	url := testenv.PostgresURL(t)
	var replicas []*database.DB
	for _, schema := range []string{"order", "order", "order", "payment", "payment", "payment"} {
		db, err := database.OpenPostgres(t.Context(), url, schema)
		require.NoError(t, err)
		t.Cleanup(func() { _ = db.Close() })
		replicas = append(replicas, db)
	}

	var group errgroup.Group
	for _, db := range replicas {
		group.Go(func() error { return errors.Join(db.Migrate(t.Context(), migrations), db.MigrateQueue(t.Context())) })
	}
	require.NoError(t, group.Wait())

	_, err := replicas[0].ExecContext(t.Context(), "UPDATE stock SET units = 7")
	require.NoError(t, err)
	require.Equal(t, 7, units(t, replicas[2]))
	require.Equal(t, 1, units(t, replicas[3]), "each service has tables of its own")
}

func TestQueueMigratesTwice(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.MigrateQueue(t.Context()))
		require.NoError(t, db.MigrateQueue(t.Context()))
		var jobs int
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM river_job").Scan(&jobs))
		require.Zero(t, jobs)
	})
}

func TestBadURLIsNotQuoted(t *testing.T) {
	_, err := database.OpenPostgres(t.Context(), "postgres://shop:hunter2@127.0.0.1:port/db", "order")
	require.ErrorIs(t, err, database.ErrBadURL)
	require.NotContains(t, err.Error(), "hunter2")
}
