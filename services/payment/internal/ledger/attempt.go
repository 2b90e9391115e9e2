package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

const (
	// ConfirmWindow is how long the provider takes a confirm after the buyer has authenticated,
	// which was before we heard of the attempt.
	ConfirmWindow = 10 * time.Minute
	// GiveUpAfter is well past that window.
	GiveUpAfter = 15 * time.Minute
)

// Attempt is one paymentKey presented for an order.
type Attempt struct {
	PaymentKey string    `json:"paymentKey"`
	Amount     int64     `json:"amount"`
	State      State     `json:"state"`
	CreateTime time.Time `json:"createTime"`
	SettleTime time.Time `json:"settleTime,omitzero"`
	// Refusal is why the attempt failed. While it is pending, it is the last refusal that was not final.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Payment is set once the attempt has succeeded.
	Payment *Payment `json:"payment,omitempty"`

	Sending
	// KeySends counts the requests under the current key; Sends counts them under all keys.
	KeySends int `json:"keySends,omitempty"`
	// KeySpent means that the current key has an answer, which it would only replay.
	KeySpent bool `json:"keySpent,omitempty"`

	Secret              *Sealed       `json:"secret,omitempty"`
	RefundAccount       *Sealed       `json:"refundAccount,omitempty"`
	MaskedRefundAccount MaskedAccount `json:"maskedRefundAccount,omitzero"`
	// AccountErased keeps a later reply from bringing the refund account back.
	AccountErased bool `json:"accountErased,omitempty"`
}

// Present records a paymentKey, unless it is known already.
func (r *Record) Present(paymentKey string, amount int64, now time.Time) (attempt *Attempt, isNew bool) {
	if known := r.Attempt(paymentKey); known != nil {
		return known, false
	}
	attempt = &Attempt{PaymentKey: paymentKey, Amount: amount, State: Pending, CreateTime: now, KeyNumber: 1}
	r.Attempts = append(r.Attempts, attempt)
	return attempt, true
}

// TurnAway declines an attempt that has not been sent, because it would wait too long.
func (a *Attempt) TurnAway(now time.Time) { a.decline(new(backlogTooOld), now) }

// PlanConfirm says how to move an attempt towards approved or declined.
func (r *Record) PlanConfirm(a *Attempt, now time.Time) Plan {
	switch {
	case a.State != Pending:
		return Plan{Move: Done}
	case a.Sends > 0 && (now.Sub(a.CreateTime) >= ConfirmWindow || r.hasRival(a)):
		return Plan{Move: LookUp, Rest: slowPace}
	case a.Unread:
		return Plan{Move: LookUp}
	}
	if wait := a.untilNextSend(now, slowPace); wait > 0 {
		return Plan{Move: Wait, Rest: wait}
	}
	return Plan{Move: Send}
}

// CountConfirm counts a request, which may be made once the record has been saved.
func (r *Record) CountConfirm(a *Attempt, now time.Time) (provider.ConfirmRequest, Receipt) {
	a.count(now)
	if a.KeySends++; a.KeySends == 1 {
		a.KeyTime = now
	}
	// If a resend is not answered either, the fault may lie with confirms alone.
	a.Unread = a.KeySends > 1
	return provider.ConfirmRequest{
		IdempotencyKey: fmt.Sprintf("confirm:%s:%s:%d", r.OrderID, a.PaymentKey, a.KeyNumber),
		OrderID:        r.OrderID,
		PaymentKey:     a.PaymentKey,
		Amount:         a.Amount,
	}, Receipt{serial: a.Serial, first: a.KeySends == 1}
}

// AnswerConfirm applies the end of a counted confirm.
func (r *Record) AnswerConfirm(a *Attempt, answer Answer, now time.Time) {
	outcome := answer.Reply.Outcome
	switch {
	case a.State == Failed && outcome == provider.OK:
		// Nobody is waiting for this any more, and it may be too late for a lookup to be made.
		r.accept(a, answer.Payment, now)
		return
	case a.State != Pending:
		return
	case a.Serial != answer.Receipt.serial:
		a.Unread = true
		return
	case answer.current() && r.accept(a, answer.Payment, now):
		return
	}

	a.LastOutcome = outcome
	sole := a.Sends == 1
	switch {
	case outcome == provider.NoReply || outcome == provider.InProgress && now.Sub(a.KeyTime) < quietAfter:
		// Resend under the same key. One that stays "in progress" for longer than any call is stuck.
	case outcome == provider.NotSent:
		a.Sends--
		a.KeySends = max(a.KeySends-1, 0)
	case sole && (outcome == provider.Refused || outcome == provider.Misconfigured):
		a.decline(refusalIn(answer.Reply), now)
	case sole && outcome == provider.Throttled:
		a.Sends = 0
		a.nextKey()
	default:
		a.Unread, a.KeySpent = true, true
		if outcome == provider.Refused {
			a.Refusal = refusalIn(answer.Reply)
		}
		if sole && outcome == provider.OrderTaken {
			a.Held = refusalIn(answer.Reply)
		}
	}
}

// observeUnapproved applies a lookup, begun at began, that shows a pending attempt as not approved.
// payment is nil if the provider shows none. Only here is an attempt that has been unknown declined.
func (r *Record) observeUnapproved(a *Attempt, payment *provider.Payment, began time.Time) {
	switch {
	case payment != nil && !r.Owns(a, payment):
		a.decline(new(notOurs), began)
	case payment != nil && payment.Status == provider.StatusFailed:
		failure := &Refusal{Kind: Declined, Code: payment.FailureCode, Message: cmp.Or(payment.FailureMessage, neverApproved.Message)}
		a.decline(failure, began)
	case a.Held != nil:
		a.decline(a.Held, began)
	case began.Sub(a.CreateTime) >= GiveUpAfter && !a.mayStillLand(began):
		a.decline(cmp.Or(a.Refusal, new(neverApproved)), began)
	default:
		a.Unread = false
		if a.KeySpent { // A new key is safe here: a payment can be approved only once.
			a.nextKey()
		}
	}
}

// Dismisses reports whether a lookup's error leaves nothing to ask about the attempt: the provider refused
// its only confirm, and will not discuss the key either. A buyer can present any key, and waiting for
// an answer about that one would hold up every later refresh of the order.
func (a *Attempt) Dismisses(lookup provider.Reply) bool {
	refused := a.State == Failed && a.Sends == 1 && (a.LastOutcome == provider.Refused || a.LastOutcome == provider.Misconfigured)
	return refused && lookup.Outcome != provider.OK && lookup.Outcome != provider.Throttled && !lookup.Outage && !lookup.BadKey
}

func (r *Record) declineUnsendable(a *Attempt, now time.Time) {
	switch {
	case a.State != Pending || a.Sends > 0:
	case r.hasRival(a):
		a.decline(new(anotherAttempt), now)
	case now.Sub(a.CreateTime) >= GiveUpAfter:
		a.decline(new(neverSent), now)
	}
}

// hasRival reports whether another attempt is approved, or came first and is not settled.
func (r *Record) hasRival(a *Attempt) bool {
	return r.Unsettled() != a || slices.ContainsFunc(r.Attempts, func(other *Attempt) bool { return other.State == Succeeded })
}

func (a *Attempt) nextKey() {
	a.KeyNumber++
	a.KeySends, a.KeySpent = 0, false
}

func (a *Attempt) decline(refusal *Refusal, now time.Time) {
	a.State, a.Refusal, a.SettleTime = Failed, refusal, now
	a.Unread, a.Held = false, nil
}
