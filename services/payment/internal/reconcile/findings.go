package reconcile

import (
	"context"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

// Acknowledge closes a finding. With an amount, it first adopts the finding's payment as an attempt
// for that amount. A payment that cannot be adopted becomes a new, unexplained finding.
func (r *Reconciler) Acknowledge(ctx context.Context, findingID string, adoptAmount int64) error {
	finding, err := r.Store.OpenFinding(ctx, findingID)
	if finding == nil {
		return err
	}
	if adoptAmount > 0 && finding.Kind == store.UnknownOrder {
		adopted, err := r.Adopt(ctx, finding.OrderID, finding.PaymentKey, adoptAmount)
		if err != nil {
			return fmt.Errorf("adopt the payment of %s: %w", finding.OrderID, err)
		}
		if !adopted {
			row := provider.Transaction{Key: finding.TransactionKey, PaymentKey: finding.PaymentKey, OrderID: finding.OrderID, Amount: finding.Amount}
			detail := fmt.Sprintf("Toss lists %s, but a lookup shows no approved payment of %d won for this order.", describe(row), adoptAmount)
			if err := r.Store.AddFinding(ctx, findingOf(store.Unexplained, row, detail)); err != nil {
				return err
			}
		}
	}
	return r.Store.CloseFinding(ctx, findingID)
}
