package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// PaymentState says whether the money has arrived.
type PaymentState string

// A Paid payment stays so when it is refunded. A Closed one is an account canceled while it held no money.
const (
	AwaitingDeposit PaymentState = "awaiting_deposit"
	Paid            PaymentState = "paid"
	Closed          PaymentState = "closed"
)

// Payment is an approved payment, as the provider last described it.
type Payment struct {
	State PaymentState `json:"state"`
	provider.Details
	// Cancels leaves out the closing of an account.
	Cancels []Cancel `json:"cancels,omitempty"`
}

// Cancel is a cancel at the provider.
type Cancel struct {
	provider.Cancel
	// IntentID is empty when somebody else made it.
	IntentID string `json:"intent,omitempty"`
}

// Cancel returns the cancel with this transaction key.
func (p *Payment) Cancel(transactionKey string) (Cancel, bool) {
	i := slices.IndexFunc(p.Cancels, func(c Cancel) bool { return c.TransactionKey == transactionKey })
	if i < 0 {
		return Cancel{}, false
	}
	return p.Cancels[i], true
}

// lapsed reports whether a lookup begun at began found an account empty, well after its last moment for a deposit.
func (p *Payment) lapsed(began time.Time) bool {
	return p.State == AwaitingDeposit && !p.Account.DueTime.IsZero() && began.Sub(p.Account.DueTime) >= quietAfter
}

// balance returns what is left to cancel, and its tax-free part.
func (a *Attempt) balance() (total, taxFree int64) {
	total, taxFree = a.Amount, a.Payment.TaxFreeAmount
	for _, cancel := range a.Payment.Cancels {
		if cancel.State == provider.CancelDone {
			total -= cancel.Amount
			taxFree -= cancel.TaxFreeAmount
		}
	}
	return total, taxFree
}

// Owns reports whether payment is this attempt's. A forged redirect can name any paymentKey.
func (r *Record) Owns(a *Attempt, payment *provider.Payment) bool {
	return payment.OrderID == r.OrderID && payment.PaymentKey == a.PaymentKey && payment.Amount == a.Amount
}

// Observe applies a lookup that was begun at began, after this version of the record was read.
// payment is nil if the provider shows none. It reports whether the lookup told us the current state.
func (r *Record) Observe(a *Attempt, payment *provider.Payment, began time.Time) (answered bool) {
	switch {
	case payment != nil && payment.Status == provider.StatusUnknown:
		return false
	case payment != nil && r.accept(a, payment, began):
		r.checkIntents(a, began)
		return true
	case a.State == Pending:
		r.observeUnapproved(a, payment, began)
		return true
	case a.State == Succeeded:
		// An approval is final, so the lookup is not to be believed. But "expired" does say that
		// an account has no deposit.
		return payment != nil && payment.Status == provider.StatusFailed && a.Payment.State == AwaitingDeposit
	default:
		return true
	}
}

// Adopt records an approved payment that we have no attempt for, as after restoring an older backup.
// If the payment is not this order's, for this amount, it changes nothing and reports false.
func (r *Record) Adopt(paymentKey string, amount int64, payment *provider.Payment, now time.Time) bool {
	a := &Attempt{PaymentKey: paymentKey, Amount: amount, State: Failed, CreateTime: now, KeyNumber: 1, Sends: 1, Serial: 1}
	if !r.accept(a, payment, now) {
		return false
	}
	r.Attempts = append(r.Attempts, a)
	r.Age(now)
	return true
}

// accept stores payment as the attempt's state, if it is ours, approved and not older than what we have.
func (r *Record) accept(a *Attempt, payment *provider.Payment, now time.Time) bool {
	if !r.Owns(a, payment) || !payment.Status.Approved() {
		return false
	}
	next := r.read(a, payment)
	if a.Payment != nil && next.predates(a.Payment) {
		return false
	}
	if a.State != Pending && !next.equal(a.Payment) {
		r.Marked = true
	}
	if a.State != Succeeded {
		a.State, a.SettleTime, a.Refusal = Succeeded, now, nil
		a.Unread, a.Held = false, nil
	}
	a.Payment = next
	r.settleIntents(a, now)
	r.Age(now)
	return true
}

// read turns the provider's account of a payment into ours.
func (r *Record) read(a *Attempt, payment *provider.Payment) *Payment {
	next := &Payment{State: r.stateOf(a, payment), Details: payment.Details}
	cancels := payment.Cancels
	if next.State == Closed && len(cancels) > 0 {
		cancels = cancels[:len(cancels)-1]
	}
	for _, cancel := range cancels {
		entry := Cancel{Cancel: cancel}
		if a.Payment != nil {
			known, _ := a.Payment.Cancel(cancel.TransactionKey)
			entry.IntentID = known.IntentID
		}
		next.Cancels = append(next.Cancels, entry)
	}
	r.attribute(a.PaymentKey, next)

	switch old := a.Payment; {
	case next.State != Paid:
		next.ApproveTime, next.RefundableUntil, next.TransactionKey, next.PartialRefundable = time.Time{}, time.Time{}, "", false
	case old != nil && old.ApproveTime.Equal(next.ApproveTime):
		// After a cancel, the provider no longer names the approval.
		next.TransactionKey = cmp.Or(next.TransactionKey, old.TransactionKey)
	}
	return next
}

func (r *Record) stateOf(a *Attempt, payment *provider.Payment) PaymentState {
	if payment.Status == provider.StatusAwaitingDeposit {
		return AwaitingDeposit
	}
	if payment.Status == provider.StatusPaid || payment.Details.Method != provider.VirtualAccount {
		return Paid
	}
	// A canceled account looks much the same whether or not it held money. It held none if it has no
	// approval time; or, should a reversal have left that behind, if we last saw it empty and no bank
	// transfer was started.
	seenEmpty := a.Payment != nil && a.Payment.State != Paid
	if !payment.Details.ApproveTime.IsZero() && len(payment.Cancels) > 0 &&
		(!seenEmpty || payment.Details.Account.Refund != provider.NoBankRefund) {
		return Paid
	}
	left := payment.Amount
	for _, cancel := range payment.Cancels {
		left -= cancel.Amount
	}
	switch {
	case left <= 0 || len(payment.Cancels) == 0:
		return Closed
	case payment.Details.ApproveTime.IsZero():
		return AwaitingDeposit
	default:
		return Paid
	}
}

// attribute links each refund intent to the first cancel that carries its reference and amount.
// Staff may copy a reason into the provider's dashboard, so a second such cancel is somebody else's.
func (r *Record) attribute(paymentKey string, payment *Payment) {
	for i, cancel := range payment.Cancels {
		in := r.Intent(cancel.Reference)
		if cancel.IntentID != "" || in == nil || in.Close || in.PaymentKey != paymentKey || in.Amount != cancel.Amount {
			continue
		}
		if payment.count(in, provider.CancelDone)+payment.count(in, provider.CancelRunning) == 0 {
			payment.Cancels[i].IntentID = in.ID
		}
	}
}

// count returns how many of an intent's cancels are in a state.
func (p *Payment) count(in *Intent, state provider.CancelState) (n int) {
	for _, cancel := range p.Cancels {
		if cancel.IntentID == in.ID && cancel.State == state {
			n++
		}
	}
	return n
}

// predates reports whether p lacks something that can never be undone, as a lagging read might.
func (p *Payment) predates(old *Payment) bool {
	if old.State == Closed && p.State != Closed {
		return true
	}
	return slices.ContainsFunc(old.Cancels, func(was Cancel) bool {
		is, _ := p.Cancel(was.TransactionKey)
		return was.State == provider.CancelDone && is.State != provider.CancelDone
	})
}

// SameAs reports whether two versions of an attempt say the same about its money.
func (a *Attempt) SameAs(other *Attempt) bool {
	return a.State == other.State && a.Payment.equal(other.Payment)
}

func (p *Payment) equal(other *Payment) bool {
	if p == nil || other == nil {
		return p == other
	}
	return p.State == other.State && p.Details == other.Details && slices.Equal(p.Cancels, other.Cancels)
}
