package steps

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

const (
	// Order settles its attempts by their deadline. One that is left after this has been forgotten,
	// as when order's database was restored from a backup.
	abandonedAfter = ledger.GiveUpAfter + 5*time.Minute

	upkeepBatch = 200
)

// SettleAbandoned refreshes pending attempts that nobody is stepping, and returns how many it settled.
func (e *Engine) SettleAbandoned(ctx context.Context) (settled int, err error) {
	orderIDs, err := e.Store.PendingBefore(ctx, e.Now().Add(-abandonedAfter), upkeepBatch)
	if err != nil {
		return 0, fmt.Errorf("list abandoned attempts: %w", err)
	}
	for _, orderID := range orderIDs {
		if ctx.Err() != nil {
			break
		}
		result, failure := e.Refresh(ctx, orderID, gate.Spare)
		err = errors.Join(err, failure)
		if result.RetryAfter > 0 {
			break
		}
		if failure == nil && result.Record.Unsettled() == nil {
			settled++
		}
	}
	return settled, err
}

// Reseal moves sealed values to the current key. It counts the records that it moved, and those left.
func (e *Engine) Reseal(ctx context.Context) (moved, left int, err error) {
	for after := ""; ; {
		records, err := e.Store.ListSealedUnderOthers(ctx, e.Keyring.CurrentID(), after, upkeepBatch)
		if err != nil || len(records) == 0 {
			return moved, left, err
		}
		for _, record := range records {
			after = record.OrderID
			if err := record.Reseal(e.Keyring); err != nil {
				if left++; left == 1 {
					slog.ErrorContext(ctx, "cannot seal a payment's secrets under the current key", "orderId", after, "error", err)
				}
				continue
			}
			switch err := e.Store.SaveResealed(ctx, record); {
			case errors.Is(err, store.ErrConflict):
				left++
			case err != nil:
				return moved, left, fmt.Errorf("save a resealed record: %w", err)
			default:
				moved++
			}
		}
	}
}
