package lifecycle

import "time"

// Task is what an order next needs from the payment service.
type Task int

// The tasks, of which an order has one at a time.
const (
	Rest Task = iota
	ConfirmPayment
	CloseAccount
	SendRefund
	// LookUp is a lookup that something is waiting for; Poll is one in case a webhook was lost.
	LookUp
	Poll
)

const (
	minRetry, maxRetry = 250 * time.Millisecond, 10 * time.Second
	minPoll, maxPoll   = 5 * time.Second, time.Hour
	stalledRetry       = 5 * time.Minute
)

// Task returns what the order needs at some time.
func (o *Order) Task(now time.Time) Task {
	refund := o.PendingRefund()
	switch {
	case o.Status == Confirming:
		return ConfirmPayment
	case o.Closing != nil:
		return CloseAccount
	case o.Status == AwaitingDeposit && !now.Before(o.lapseAt()) && (refund == nil || refund.Stalled):
		return LookUp // A stalled refund may never end, and must not keep the goods from sale.
	case refund != nil:
		return SendRefund
	case o.Status == AwaitingDeposit, !o.WatchReversalUntil.IsZero(), !o.WatchBankUntil.IsZero(), o.Fault != nil:
		return Poll
	}
	return Rest
}

// DueAt returns when the order should next be stepped, or zero if it is at rest. retryAfter is the
// payment service's wish, if it has one, and jitter is a random number from 0 to 1.
func (o *Order) DueAt(now time.Time, retryAfter time.Duration, jitter float64) time.Time {
	// Waiting half as long again each time makes the backoff exponential without a counter to store.
	backoff := func(least, most time.Duration) time.Time {
		wait := min(most, max(least, now.Sub(o.WaitingSince)/2))
		return now.Add(max(retryAfter, wait-time.Duration(jitter*float64(wait)/4)))
	}

	task, slowestLookUp := o.Task(now), maxRetry
	if o.Unanswered != "" {
		slowestLookUp = stalledRetry
	}
	switch {
	case task == Rest && o.Status == Pending:
		return o.ExpiresAt
	case task == Rest:
		return time.Time{}
	case task == SendRefund && o.PendingRefund().Stalled:
		return backoff(stalledRetry, stalledRetry)
	case task != Poll && retryAfter > 0:
		return now.Add(retryAfter)
	case task == LookUp:
		return backoff(minRetry, slowestLookUp)
	case task != Poll, o.Fault != nil:
		return backoff(minRetry, maxRetry)
	}

	var due time.Time
	if o.Status == AwaitingDeposit {
		due = earliest(backoff(minPoll, maxPoll), o.closeAt(), o.lapseAt())
	}
	if !o.WatchBankUntil.IsZero() {
		due = earliest(due, backoff(minPoll, 6*maxPoll))
	}
	if until := o.WatchReversalUntil; until.After(now) {
		due = earliest(due, until)
	} else if !until.IsZero() {
		due = earliest(due, backoff(minPoll, slowestLookUp))
	}
	return due
}

// lapseAt is the first moment at which a lookup can show that no deposit will come.
func (o *Order) lapseAt() time.Time { return o.Payment.Account.DueAt.Add(clockSkew) }
