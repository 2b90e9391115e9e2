package idempotency_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
)

func TestARefusalIsWithheldWhileATwinMayHaveSucceeded(t *testing.T) {
	db := testenv.SQLite(t)
	require.NoError(t, db.Migrate(t.Context(), migrations.Files))
	request := idempotency.Request{Caller: "merchant", Key: "refund-1", Digest: []byte("everything")}
	refusal := problem.New(problem.RefundExceedsBalance, "the order has been refunded in full")

	_, err := idempotency.Run(t.Context(), db, request, func(context.Context) (any, error) { return nil, refusal })
	require.ErrorIs(t, err, refusal, "with no twin, it stands")

	_, err = idempotency.Run(t.Context(), db, request, func(context.Context) (any, error) {
		_, err := idempotency.Run(t.Context(), db, request, func(twin context.Context) (any, error) {
			return "refunded", idempotency.Record(twin, db, "rf_1")
		})
		require.NoError(t, err)
		require.NoError(t, db.DB.Close())
		return nil, refusal
	})
	require.ErrorContains(t, err, "read idempotency key")
	require.NotErrorIs(t, err, refusal)
}
