package database_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

func TestPipelineIsAllOrNothing(t *testing.T) {
	errSoldOut, errWork := errors.New("sold out"), errors.New("work failed")
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		ctx := t.Context()
		require.NoError(t, db.Migrate(ctx, fstest.MapFS{"1_units.sql": {Data: []byte("-- +goose Up\nCREATE TABLE units (n BIGINT PRIMARY KEY);")}}))
		count := func(q database.Querier) (n int, err error) {
			err = q.QueryRowContext(ctx, "SELECT count(*) FROM units").Scan(&n)
			return n, err
		}
		insert := func(n int) func(database.Querier) error {
			return func(tx database.Querier) error {
				_, err := tx.ExecContext(ctx, "INSERT INTO units VALUES ($1)", n)
				return err
			}
		}
		take := func(n int) func(database.Querier) error {
			return func(tx database.Querier) error {
				_, err := database.Unless(tx, func() error { return errSoldOut }).ExecContext(ctx, "DELETE FROM units WHERE n = $1", n)
				return err
			}
		}
		sees := func(want int) func(database.Querier) error {
			return func(tx database.Querier) error {
				n, err := count(tx)
				require.True(t, err != nil || n == want, "saw %d rows, not %d", n, want)
				return err
			}
		}
		fail := func(database.Querier) error { return errWork }
		run := func(wantRows int, steps ...func(database.Querier) error) error {
			err := db.Pipeline(ctx, func(tx database.Querier) error {
				for _, step := range steps {
					if err := step(tx); err != nil {
						return err
					}
				}
				return nil
			})
			require.NoError(t, sees(wantRows)(db))
			return err
		}

		require.ErrorIs(t, run(0, insert(1), take(2), insert(3)), errSoldOut)
		require.ErrorIs(t, run(0, insert(1), sees(1), take(2), sees(1), insert(3)), errSoldOut)
		require.ErrorIs(t, run(0, insert(1), sees(1), insert(2), fail), errWork)
		require.ErrorIs(t, run(0, take(2), fail), errSoldOut, "the first error is the cause")
		require.True(t, database.IsUniqueViolation(run(0, insert(1), insert(1))))
		require.NoError(t, run(1, insert(1), insert(2), take(2)))
		require.NoError(t, run(3, insert(2), sees(2), insert(3)))
	})
}
