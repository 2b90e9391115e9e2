package storagetest

import (
	"bytes"
	"context"
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault"
)

func TestTwinRequestsTakeEffectOnce(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Goods, 10))
		// meanwhile runs when the request has found its key unused.
		send := func(body, creates string, meanwhile func()) (any, error) {
			request := idempotency.Request{Caller: "shop", Key: "k", Digest: []byte(body), At: now}
			return idempotency.Run(s.Context(), s.db, request, func(ctx context.Context) (any, error) {
				if created, ok := idempotency.Replayed(ctx); ok {
					return created, nil
				}
				meanwhile()
				return creates, s.try(func(tx database.Querier) error {
					if err := s.take(1)(tx); err != nil {
						return err
					}
					return idempotency.Record(ctx, tx, creates)
				})
			})
		}
		reply, err := send("a mug", "ord_slow", func() { require.NoError(s, errOf(send("a mug", "ord_quick", func() {}))) })
		require.NoError(s, err)
		require.Equal(s, "ord_quick", reply)
		s.refused(problem.IdempotencyKeyReused, errOf(send("a plate", "ord_other", func() {})))
		require.Equal(s, 9, s.number("SELECT stock FROM products"))
	})
}

func (s store) vault(current, old byte) vault.Vault {
	keys, err := seal.NewKeyring(bytes.Repeat([]byte{current}, seal.KeySize), bytes.Repeat([]byte{old}, seal.KeySize))
	require.NoError(s, err)
	return vault.New(keys)
}

// interposed hands each write to a function, which decides when it is made.
type interposed struct {
	database.Querier
	around func(write func())
}

func (q interposed) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	q.around(func() { result, err = q.Querier.ExecContext(ctx, query, args...) })
	return result, err
}

func TestResealingNeverBringsBackAnOldValue(t *testing.T) {
	eachStore(t, func(s store) {
		for _, name := range []string{"changed", "untouched"} {
			require.NoError(s, s.vault(1, 0).Put(s.Context(), s.db, name, []byte("old")))
		}
		ctx, stop := context.WithCancel(s.Context())
		defer stop()
		rotated, writes := s.vault(2, 1), 0
		require.NoError(s, rotated.Rotate(ctx, interposed{s.db, func(reseal func()) {
			if writes++; writes == 1 {
				require.NoError(s, rotated.Put(ctx, s.db, "changed", []byte("new")))
			} else {
				defer stop()
			}
			reseal()
		}}))

		for name, want := range map[string]string{"changed": "new", "untouched": "old"} {
			value, err := s.vault(2, 0).Get(s.Context(), s.db, name)
			require.NoError(s, err)
			require.Equal(s, want, string(value))
		}
	})
}

func TestReplicasAgreeOnAnEnsuredValue(t *testing.T) {
	eachStore(t, func(s store) {
		for _, offered := range []string{"first", "second"} {
			value, err := s.vault(1, 0).Ensure(s.Context(), s.db, "salt", []byte(offered))
			require.NoError(s, err)
			require.Equal(s, "first", string(value))
		}
	})
}
