package audit

import (
	"slices"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// charged reports whether the buyer's money reached Toss, whatever has gone back since.
func charged(attempt *paymentv1.Attempt) bool {
	return attempt.GetPayment().GetState() == paymentv1.PaymentState_PAYMENT_STATE_PAID
}

// held is what Toss still has of a payment.
func held(attempt *paymentv1.Attempt) int64 {
	if !charged(attempt) {
		return 0
	}
	cash := attempt.GetAmount()
	for _, cancel := range attempt.GetPayment().GetCancels() {
		cash -= cancel.GetAmount()
	}
	return cash
}

// checkMissing is I2 for an orderId that has no order.
func (f *file) checkMissing(found *findings, toss *paymentv1.Snapshot) {
	for _, attempt := range toss.GetAttempts() {
		if held(attempt) > 0 && !f.withPerson(lifecycle.UnexplainedTransaction) {
			found.add(moneyAccounted, f.row.ID, "Toss holds %d won of payment %s, and there is no such order", held(attempt), attempt.GetPaymentKey())
		}
	}
}

// checkMoney is I1 to I4.
func (f *file) checkMoney(found *findings, toss *paymentv1.Snapshot) {
	o := f.order
	if o.Status == lifecycle.Confirming || o.Fault != nil {
		return // It has not been able to book Toss's word yet; I7 sees that it is trying.
	}
	var own *paymentv1.Attempt
	for _, attempt := range toss.GetAttempts() {
		if attempt.GetPaymentKey() == o.PaymentKey {
			own = attempt
		}
	}
	for _, attempt := range toss.GetAttempts() {
		if attempt.GetPayment() == nil || (attempt != own && f.withPerson(lifecycle.UnexplainedTransaction)) {
			continue
		}
		key := attempt.GetPaymentKey()
		if attempt.GetAmount() != o.Amount {
			found.add(chargedOnce, o.ID, "Toss approved payment %s for %d won, and the order is for %d", key, attempt.GetAmount(), o.Amount)
		}
		if attempt != own && charged(own) && charged(attempt) && o.Failure(key) == nil {
			found.add(chargedOnce, o.ID, "Toss charged a second payment, %s, which is not in the failure log", key)
		}
		if cash := held(attempt); cash > 0 && !f.accountsFor(key, cash) {
			found.add(moneyAccounted, o.ID, "Toss holds %d won of payment %s; the order is %s, with no refund under way and no case", cash, key, o.Status)
		}
		f.checkCancels(found, attempt)
	}
	f.checkPaid(found, own)
	f.checkRefunds(found, toss)
}

// accountsFor reports whether money at Toss pays for the order, is on its way back, or is with a person.
func (f *file) accountsFor(paymentKey string, cash int64) bool {
	o := f.order
	if paymentKey == o.PaymentKey && o.Status.Accepted() {
		var byHand int64
		for i := range o.Refunds {
			if o.Refunds[i].Manual {
				byHand += o.Refunds[i].Cash
			}
		}
		return o.Status != lifecycle.Refunded || cash <= byHand
	}
	return f.watches(paymentKey) || f.withPerson(lifecycle.RefundRejected, lifecycle.RefundStalled, lifecycle.CloseFailed)
}

// watches reports whether the order's next step looks at a payment, so that news of it is in flight.
func (f *file) watches(paymentKey string) bool {
	o := f.order
	return o.Closing != nil && o.Closing.PaymentKey == paymentKey ||
		o.Status == lifecycle.AwaitingDeposit && o.PaymentKey == paymentKey ||
		slices.ContainsFunc(o.Refunds, func(refund lifecycle.Refund) bool {
			return refund.Status == lifecycle.RefundPending && refund.PaymentKey == paymentKey
		})
}

func (f *file) checkPaid(found *findings, own *paymentv1.Attempt) {
	o := f.order
	switch {
	case o.Amount == 0, !o.Status.IsPaid(), charged(own):
	case own.GetPayment().GetVirtualAccount() != nil && (!o.WatchReversalUntil.IsZero() || f.watches(o.PaymentKey)):
	default:
		found.add(paidIsHeld, o.ID, "it is %s, and Toss has no money for payment %q", o.Status, o.PaymentKey)
	}
}

// checkCancels finds the money that Toss has returned and the order has not booked as it should.
func (f *file) checkCancels(found *findings, attempt *paymentv1.Attempt) {
	o := f.order
	bookings := map[string]int{}
	for i := range o.Refunds {
		if o.Refunds[i].Status == lifecycle.RefundSucceeded {
			bookings[o.Refunds[i].TransactionKey]++
		}
	}
	for _, cancel := range attempt.GetPayment().GetCancels() {
		asked := o.Refund(cancel.GetIntentId())
		switch booked := bookings[cancel.GetTransactionKey()]; {
		case asked != nil && asked.Status == lifecycle.RefundFailed:
			found.add(refundsAgree, o.ID, "refund %s has failed, and Toss returned %d won for it", asked.ID, cancel.GetAmount())
		case booked > 1, booked == 0 && !f.watches(attempt.GetPaymentKey()):
			found.add(refundsAgree, o.ID, "Toss returned %d won in transaction %s, which is booked %d times",
				cancel.GetAmount(), cancel.GetTransactionKey(), booked)
		}
	}
}

// checkRefunds finds the money that the order has booked as returned and Toss has not returned.
func (f *file) checkRefunds(found *findings, toss *paymentv1.Snapshot) {
	returned := map[string]int64{}
	for _, attempt := range toss.GetAttempts() {
		for _, cancel := range attempt.GetPayment().GetCancels() {
			returned[cancel.GetTransactionKey()] = cancel.GetAmount()
		}
	}
	for i := range f.order.Refunds {
		refund := &f.order.Refunds[i]
		if cash := returned[refund.TransactionKey]; refund.Status == lifecycle.RefundSucceeded && !refund.Manual && cash != refund.Cash {
			found.add(refundsAgree, f.order.ID, "refund %s is booked as %d won, and Toss returned %d", refund.ID, refund.Cash, cash)
		}
	}
}
