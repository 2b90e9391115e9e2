package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

const (
	stallAfter = 15 * time.Minute
	// A stalled intent is still tried, so that one held up by a long outage ends by itself.
	stalledPace = 5 * time.Minute

	// The provider forgets an idempotency key after 15 days, and would take a resend for a new refund.
	keyLifetime = 14 * 24 * time.Hour

	// How recent the lookup before a send has to be. It spans a wait for the next token.
	checkLifetime = time.Minute
)

// Terms are what order asks of a cancel.
type Terms struct {
	ID         string `json:"id"`
	PaymentKey string `json:"paymentKey"`
	// Round is raised by a person's retry.
	Round int32 `json:"round"`
	// Close asks to close an account that holds no money, rather than to refund.
	Close         bool    `json:"close,omitempty"`
	Amount        int64   `json:"amount"`
	TaxFreeAmount int64   `json:"taxFree,omitempty"`
	Reason        string  `json:"reason,omitempty"`
	RefundAccount *Sealed `json:"refundAccount,omitempty"`
}

// Intent is a refund, or the closing of an account. Unlike a confirm, a partial cancel can go through
// twice, so Sends counts the requests under the current key, and that key is given up only when it is
// known to have done nothing, or when a person says so.
type Intent struct {
	Terms
	State      State     `json:"state"`
	Refusal    *Refusal  `json:"refusal,omitempty"`
	Stalled    bool      `json:"stalled,omitempty"`
	Reply      string    `json:"reply,omitempty"`
	CreateTime time.Time `json:"createTime"`
	RoundTime  time.Time `json:"roundTime"`
	SettleTime time.Time `json:"settleTime,omitzero"`

	Sending
	// SentBalance is the balance that the last request assumed.
	SentBalance int64 `json:"sentBalance,omitempty"`
	// CheckTime is when the last lookup began, if nothing has been sent since.
	CheckTime time.Time `json:"checkTime,omitzero"`
	// Renew means that a person has asked for a new key, which follows one more lookup.
	Renew bool `json:"renew,omitempty"`
	// Aborts is how many of its cancels were aborted in earlier rounds.
	Aborts int `json:"aborts,omitempty"`
}

// Request records an intent, or a new round of one. Asking again changes nothing.
func (r *Record) Request(terms Terms, now time.Time) *Intent {
	in := r.Intent(terms.ID)
	switch {
	case in == nil:
		in = &Intent{Terms: terms, State: Pending, CreateTime: now, RoundTime: now, KeyNumber: 1}
		r.Intents = append(r.Intents, in)
	case terms.Round > in.Round:
		in.beginRound(terms, now)
	default:
		return in
	}

	a := r.Attempt(in.PaymentKey)
	if a == nil || a.State != Succeeded {
		in.fail(new(nothingToCancel), now)
		return in
	}
	r.attribute(a.PaymentKey, a.Payment)
	// An account can fill or empty at any moment, so only a lookup may fail its intents.
	if a.Payment.Method != provider.VirtualAccount || in.carriedOut(a.Payment) {
		in.settle(a, now)
	}
	return in
}

func (in *Intent) beginRound(terms Terms, now time.Time) {
	in.Round = terms.Round
	if in.State == Succeeded {
		return
	}
	in.RefundAccount = cmp.Or(terms.RefundAccount, in.RefundAccount)
	if in.State == Failed {
		in.Amount, in.TaxFreeAmount = terms.Amount, terms.TaxFreeAmount
	}
	in.State, in.Refusal, in.Stalled, in.RoundTime, in.SettleTime = Pending, nil, false, now, time.Time{}
	in.Renew, in.Held, in.Tries, in.CheckTime = true, nil, 0, time.Time{}
	in.Serial++ // A reply still to come belongs to the round before.
}

// PlanCancel says how to move an intent towards succeeded or failed.
func (r *Record) PlanCancel(in *Intent, now time.Time) Plan {
	if in.State != Pending {
		return Plan{Move: Done}
	}
	payment := r.Attempt(in.PaymentKey).Payment
	var rest time.Duration
	slowest := slowPace
	if in.Stalled {
		rest, slowest = stalledPace, stalledPace
	}
	switch {
	case in.Renew && in.mayStillLand(now):
		return Plan{Move: LookUp, Rest: min(in.LastSend.Add(quietAfter).Sub(now), slowPace)}
	case in.Unread || in.Renew:
		return Plan{Move: LookUp, Rest: rest}
	case !r.sendable(in, payment, now):
		return Plan{Move: LookUp, Rest: rest}
	}
	if wait := in.untilNextSend(now, slowest); wait > 0 {
		return Plan{Move: Wait, Rest: wait}
	}
	// Only the first request for a payment that cannot change by itself goes without a lookup.
	if (in.Serial > 0 || payment.Method == provider.VirtualAccount) && now.Sub(in.CheckTime) > checkLifetime {
		return Plan{Move: LookUp, Rest: rest}
	}
	return Plan{Move: Send, Rest: rest}
}

// sendable reports whether a request could be the right thing to make. If not, we only watch.
func (r *Record) sendable(in *Intent, payment *Payment, now time.Time) bool {
	wanted := Paid
	if in.Close {
		wanted = AwaitingDeposit
	}
	anotherInFlight := slices.ContainsFunc(r.Intents, func(other *Intent) bool {
		return other != in && other.PaymentKey == in.PaymentKey && other.State == Pending && other.Sends > 0 && !other.Stalled
	})
	return payment.State == wanted && payment.count(in, provider.CancelRunning) == 0 &&
		(in.Sends == 0 && !anotherInFlight || in.Sends > 0 && now.Sub(in.KeyTime) < keyLifetime)
}

// CountCancel counts a request, which may be made once the record has been saved.
// The request lacks its refund account, which is sealed.
func (r *Record) CountCancel(in *Intent, now time.Time) (provider.CancelRequest, Receipt) {
	balance, taxFreeBalance := r.Attempt(in.PaymentKey).balance()
	amount := in.Amount
	if in.Close {
		amount = balance
	}
	// The taxable and the tax-free part are each a balance, and somebody else may have drawn on either.
	taxFree := min(max(in.TaxFreeAmount, amount-(balance-taxFreeBalance)), taxFreeBalance, amount)

	if in.Sends == 0 {
		in.KeyTime = now
	}
	in.count(now)
	in.SentBalance, in.CheckTime = balance, time.Time{}
	return provider.CancelRequest{
		IdempotencyKey: fmt.Sprintf("cancel:%s:%d", in.ID, in.KeyNumber),
		PaymentKey:     in.PaymentKey,
		Amount:         amount,
		TaxFreeAmount:  max(taxFree, 0),
		Balance:        balance,
		Reason:         in.Reason,
		Reference:      in.ID,
	}, Receipt{serial: in.Serial, first: in.Sends == 1}
}

// AnswerCancel applies the end of a counted cancel.
func (r *Record) AnswerCancel(in *Intent, answer Answer, now time.Time) {
	outcome, latest := answer.Reply.Outcome, in.Serial == answer.Receipt.serial
	if outcome == provider.OK || latest && in.State == Pending {
		in.Reply = answer.Reply.Summary
	}
	if answer.current() {
		r.accept(r.Attempt(in.PaymentKey), answer.Payment, now)
	}
	if in.State != Pending {
		return
	}
	if !latest {
		in.Unread = true
		return
	}

	in.LastOutcome = outcome
	switch sole := in.Sends == 1; {
	case outcome == provider.NotSent:
		in.Sends--
	case sole && (outcome == provider.Throttled || outcome == provider.Later):
		in.nextKey()
	case sole && (outcome == provider.Outdated || in.Close && (outcome == provider.Refused || outcome == provider.AccountNeeded)):
		// This key did nothing, but the payment may have changed under it.
		in.nextKey()
		in.Unread, in.Held = true, refusalIn(answer.Reply)
	case sole && (outcome == provider.Refused || outcome == provider.AccountNeeded || outcome == provider.Misconfigured):
		in.nextKey()
		in.fail(refusalIn(answer.Reply), now)
	default:
		in.Unread = true
	}
}

func (in *Intent) nextKey() {
	in.KeyNumber++
	in.Sends = 0
}
