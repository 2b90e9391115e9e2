package ledger

import (
	"crypto/subtle"
	"slices"

	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Event is what a webhook claims. Anybody can send one, so it is never more than a reason to look up.
type Event struct {
	// PaymentKey is absent from a deposit notice and from an event about one cancel.
	PaymentKey     string
	TransactionKey string
	Status         provider.Status
	// AboutCancel means that the event names only a cancel, by its TransactionKey.
	AboutCancel    bool
	SecretRequired bool
	Secret         string
}

// Verdict is what to do about an event.
type Verdict string

// The verdicts.
const (
	Foreign     Verdict = "foreign"
	NothingNew  Verdict = "nothing_new"
	WrongSecret Verdict = "wrong_secret"
	Vouched     Verdict = "vouched"
	Unvouched   Verdict = "unvouched"
)

// Judge weighs an event against the record.
func (r *Record) Judge(keys *seal.Keyring, event Event) Verdict {
	if r.Version == 0 {
		return Foreign
	}
	// The attempts that the event could be about: one that was never sent has nothing to report.
	subjects := slices.DeleteFunc(slices.Clone(r.Attempts), func(a *Attempt) bool {
		return a.Serial == 0 || event.PaymentKey != "" && a.PaymentKey != event.PaymentKey
	})
	vouching := find(subjects, func(a *Attempt) bool {
		secret := r.secretOf(keys, a)
		return len(secret) > 0 && subtle.ConstantTimeCompare(secret, []byte(event.Secret)) == 1
	})
	verdict := Unvouched
	switch {
	case vouching != nil:
		subjects, verdict = []*Attempt{vouching}, Vouched
	case event.SecretRequired && event.Secret == "":
		return WrongSecret
	case event.SecretRequired:
		// It can only be about an attempt whose secret we lack. Where we hold a secret,
		// a declined attempt beside it does not excuse a wrong one.
		lacking := slices.DeleteFunc(slices.Clone(subjects), func(a *Attempt) bool { return r.secretOf(keys, a) != nil })
		if len(lacking) < len(subjects) && !slices.ContainsFunc(lacking, func(a *Attempt) bool { return a.State != Failed }) {
			return WrongSecret
		}
		subjects = lacking
	}
	if slices.ContainsFunc(subjects, event.isNewsOf) {
		return verdict
	}
	return NothingNew
}

// secretOf is nil if we have no secret, or cannot open it.
func (r *Record) secretOf(keys *seal.Keyring, a *Attempt) []byte {
	if a.Secret == nil {
		return nil
	}
	secret, _ := keys.Open(a.Secret.Data, sealContext(r.OrderID))
	return secret
}

func (e Event) isNewsOf(a *Attempt) bool {
	switch {
	case e.AboutCancel:
		return a.Payment != nil && slices.ContainsFunc(a.Payment.Cancels, func(c Cancel) bool {
			return c.TransactionKey == e.TransactionKey && c.State == provider.CancelRunning
		})
	case a.State == Pending:
		return e.Status != provider.StatusUnapproved
	case a.State == Failed:
		return e.Status.Approved() || e.Status == provider.StatusUnknown
	}
	payment := a.Payment
	if payment.State == Closed {
		return false
	}
	switch e.Status {
	case provider.StatusUnapproved, provider.StatusFailed:
		return false // An approval is final.
	case provider.StatusAwaitingDeposit:
		return payment.State == Paid && payment.Method == provider.VirtualAccount
	case provider.StatusPaid:
		// Another key means a reversal and a second deposit, of which we saw neither.
		redeposit := payment.Method == provider.VirtualAccount && e.TransactionKey != "" && payment.TransactionKey != "" &&
			e.TransactionKey != payment.TransactionKey
		return payment.State != Paid || redeposit
	case provider.StatusCanceled:
		balance, _ := a.balance()
		cancel, _ := payment.Cancel(e.TransactionKey)
		return payment.State != Paid || balance > 0 && cancel.State != provider.CancelDone
	default:
		return true
	}
}
