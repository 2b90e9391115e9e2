package ledger

import (
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Mirror makes an attempt say what a lookup shows, whatever was known before. payment is nil if the
// provider shows none. The record is then only for reading: it must not be saved.
func (r *Record) Mirror(paymentKey string, payment *provider.Payment, now time.Time) {
	a, _ := r.Present(paymentKey, 0, now)
	if payment == nil || payment.OrderID != r.OrderID || !payment.Status.Approved() {
		a.State, a.Payment = Pending, nil
		return
	}
	a.State, a.Amount, a.Payment = Succeeded, payment.Amount, r.read(a, payment)
}
