// Package ledger holds what we know about an order's payments, and every decision about it: what to
// do next, and what a reply or a lookup means. It does no I/O and reads no clock.
//
// A decision is valid only for the version of the record that it was made on. The store enforces that.
package ledger

import (
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Record is everything known about one order.
type Record struct {
	OrderID string `json:"-"`
	// Version grows with every write. 0 means that the record has never been stored.
	Version int64 `json:"-"`
	// Marked asks the next write to tell order of a change that it is not waiting for.
	Marked bool `json:"-"`
	// Stored is the encoding that Version has, so that a write that changes nothing can be skipped.
	Stored string `json:"-"`

	Attempts []*Attempt `json:"attempts,omitempty"`
	Intents  []*Intent  `json:"intents,omitempty"`
}

// State is where an attempt or an intent stands.
type State string

// A Failed attempt or intent moved no money. If the provider later shows that it did, it has Succeeded.
const (
	Pending   State = "pending"
	Succeeded State = "succeeded"
	Failed    State = "failed"
)

// Attempt returns the attempt with this paymentKey, or nil.
func (r *Record) Attempt(paymentKey string) *Attempt {
	return find(r.Attempts, func(a *Attempt) bool { return a.PaymentKey == paymentKey })
}

// Intent returns the intent with this id, or nil.
func (r *Record) Intent(id string) *Intent {
	return find(r.Intents, func(in *Intent) bool { return in.ID == id })
}

// Unsettled returns the oldest pending attempt, or nil.
func (r *Record) Unsettled() *Attempt {
	return find(r.Attempts, func(a *Attempt) bool { return a.State == Pending })
}

// Changeable returns the paymentKeys that a lookup could bring news of. That includes those that
// were declined, because an approval seen later overrides a decline.
func (r *Record) Changeable() []string {
	var keys []string
	for _, a := range r.Attempts {
		if a.Serial > 0 && (a.Payment == nil || a.Payment.State != Closed) {
			keys = append(keys, a.PaymentKey)
		}
	}
	return keys
}

// Age applies what follows from the passing of time alone.
func (r *Record) Age(now time.Time) {
	for _, a := range r.Attempts {
		r.declineUnsendable(a, now)
	}
	for _, in := range r.Intents {
		in.Stalled = in.State == Pending && (in.Stalled || now.Sub(in.RoundTime) >= stallAfter)
	}
}

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// RefusalKind says who can do something about a refusal.
type RefusalKind string

// The kinds of refusal.
const (
	Declined      RefusalKind = "declined"
	Misconfigured RefusalKind = "misconfigured"
	Unavailable   RefusalKind = "unavailable"
	AccountNeeded RefusalKind = "account_needed"
)

// Refusal is why a confirm or a cancel moved no money.
type Refusal struct {
	Kind    RefusalKind `json:"kind"`
	Code    string      `json:"code"`
	Message string      `json:"message"`
}

func refusalIn(reply provider.Reply) *Refusal {
	refusal := &Refusal{Kind: Declined, Code: reply.Code, Message: reply.Message}
	switch reply.Outcome {
	case provider.Misconfigured:
		refusal.Kind = Misconfigured
	case provider.AccountNeeded:
		refusal.Kind = AccountNeeded
	default:
	}
	return refusal
}

// Refusals of our own.
var (
	neverSent      = Refusal{Unavailable, "PROVIDER_UNREACHABLE", "The payment could not be sent in time. Nothing was charged."}
	backlogTooOld  = Refusal{Unavailable, "BACKLOG_TOO_OLD", "Payments are delayed at the moment. Nothing was charged."}
	anotherAttempt = Refusal{Declined, "ANOTHER_ATTEMPT", "Another payment for this order is approved or in progress. This one was not charged."}
	notOurs        = Refusal{Declined, "PAYMENT_MISMATCH", "This payment does not belong to this order and amount."}
	neverApproved  = Refusal{Declined, "PAYMENT_NOT_APPROVED", "The payment was not approved in time. Nothing was charged."}

	nothingToCancel = Refusal{Declined, "PAYMENT_NOT_APPROVED", "No approved payment with this paymentKey is on record."}
	depositArrived  = Refusal{Declined, "DEPOSIT_ARRIVED", "The deposit arrived before the account could be closed."}
	noDeposit       = Refusal{Declined, "NO_DEPOSIT", "The account holds no money to refund."}
	exceedsBalance  = Refusal{Declined, "EXCEEDS_BALANCE", "Less than this amount is left to refund."}
	cancelAborted   = Refusal{Declined, "CANCEL_ABORTED", "The wallet did not carry out the refund."}
	accountMissing  = Refusal{AccountNeeded, "REFUND_ACCOUNT_REQUIRED", "A bank account is needed to receive this refund."}
)
