package vault

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault/sqlgen"
)

// resealEvery catches up with what replicas that still have the old key seal during a rollout.
const resealEvery = time.Minute

// Rotate moves stored values to the current key until ctx ends, and reports how many are still under
// another, so that an operator knows when an old key can be dropped.
func (v Vault) Rotate(ctx context.Context, db database.Querier) error {
	meter := otel.Meter("hanbeon/order")
	stale, _ := meter.Int64ObservableGauge("hanbeon.order.stale_seals", metric.WithDescription("Values sealed under a key other than the current one."))
	gauge, err := meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		count, err := sqlgen.New(db).CountUnderOtherKeys(ctx, v.keys.CurrentID())
		if err == nil {
			observer.ObserveInt64(stale, count)
		}
		return err
	}, stale)
	if err != nil {
		return err
	}

	pause.Between(ctx, func() time.Duration {
		resealed, unreadable, err := v.reseal(ctx, db)
		if resealed+unreadable > 0 || (err != nil && ctx.Err() == nil) {
			slog.InfoContext(ctx, "moved stored secrets to the current key", "moved", resealed, "unreadable", unreadable, "error", err)
		}
		return resealEvery
	})
	return gauge.Unregister()
}

// reseal moves every value that it can open to the current key. It counts those and the others.
func (v Vault) reseal(ctx context.Context, q database.Querier) (resealed, unreadable int, err error) {
	queries := sqlgen.New(q)
	for after := ""; ; {
		rows, err := queries.ListUnderOtherKeys(ctx, sqlgen.ListUnderOtherKeysParams{KeyID: v.keys.CurrentID(), After: after, Size: 1000})
		if err != nil || len(rows) == 0 {
			return resealed, unreadable, err
		}
		for _, row := range rows {
			after = row.Name
			value, err := v.keys.Open(row.Sealed, row.Name)
			if err != nil {
				unreadable++
				continue
			}
			params := sqlgen.ResealParams{Name: row.Name, KeyID: v.keys.CurrentID(), Sealed: v.keys.Seal(value, row.Name), Previous: row.Sealed}
			if err := queries.Reseal(ctx, params); err != nil {
				return resealed, unreadable, err
			}
			resealed++
		}
	}
}
