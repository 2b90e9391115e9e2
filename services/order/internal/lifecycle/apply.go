package lifecycle

import (
	"fmt"
	"slices"
	"time"
)

const (
	// reversalWindow is how long after a deposit the bank may still take it back.
	reversalWindow = 10 * time.Minute
	// clockSkew is how far Toss's clock may be behind ours when it stops taking deposits.
	clockSkew = 5 * time.Second
	// unsettledAfter is twice as long as payment takes to give up on an attempt that Toss shows as unapproved.
	unsettledAfter = 30 * time.Minute
	// bankRefundWindow is longer than the nine business days that a bank refund can take.
	bankRefundWindow = 21 * 24 * time.Hour
)

// Apply brings an order level with a payment snapshot. Confirm, cancel, webhooks and the due loop all
// end here. It compares states rather than reacting to news, so applying a snapshot twice changes
// nothing, and a snapshot that has skipped states is walked through them, one event each.
func Apply(o *Order, s *Snapshot, now time.Time) *Change {
	c := begin(o, now)
	if s.Version < o.SeenVersion {
		return c
	}
	c.Order.SeenVersion = s.Version
	c.clearFault()
	if o.Status == Confirming {
		c.settleAttempt(s.attempt(o.PaymentKey))
		c.watchUnsettled(o.PaymentKey)
	}
	if own := s.attempt(c.Order.PaymentKey); own.Payment != nil && c.Order.Status.Accepted() {
		c.followPayment(own, s.LookedUpAt)
		c.watchUnanswered()
	}
	c.followIntents(s)
	return c.end()
}

// followIntents applies everything that does not depend on the order's own payment being accepted.
func (c *Change) followIntents(s *Snapshot) {
	c.followRefunds(s)
	c.followClosing(s)
	// While an attempt is undecided it is not known which payment the order will end up with. It stays
	// due, and is here again once that is known.
	if c.Order.Status != Confirming {
		c.returnUnwanted(s)
	}
	c.watchBankRefunds(s)
}

func (c *Change) settleAttempt(attempt Attempt) {
	o := c.Order
	switch {
	case attempt.Payment != nil:
		o.Payment = attempt.Payment
		if o.Payment.Account != nil {
			c.enter(AwaitingDeposit, Event{Type: OrderAwaitingDeposit})
		} else {
			c.pay()
		}
		if o.Payment.TaxFree != o.TaxFree {
			c.open(Case{Kind: TaxMismatch, Cause: "tax", Summary: fmt.Sprintf(
				"Toss recorded %d won as tax-free, and the order has %d.", o.Payment.TaxFree, o.TaxFree)})
		}
	case attempt.Refusal != nil:
		o.LastFailure = attempt.Refusal.at(c.now)
		o.Declines = append(o.Declines, Decline{PaymentKey: o.PaymentKey, Refusal: *o.LastFailure})
		o.PaymentKey = ""
		c.enter(Pending, Event{Type: OrderPaymentDeclined, Code: attempt.Refusal.Code})
		if len(o.Declines) >= maxDeclines {
			o.CancelReason = fmt.Sprintf("%d payments were declined", maxDeclines)
			c.enter(Canceled, Event{Type: OrderCanceled})
		}
	}
}

// watchUnsettled asks for a person when Toss will not say how an attempt ended. Time never settles it.
func (c *Change) watchUnsettled(paymentKey string) {
	cause := Cause("unsettled " + paymentKey)
	if c.Order.Status != Confirming {
		c.moot(cause)
	} else if c.now.Sub(c.Order.WaitingSince) >= unsettledAfter {
		c.open(Case{Kind: PaymentUnsettled, Cause: cause, Summary: fmt.Sprintf("For 30 minutes Toss has not said whether payment %s was charged.", paymentKey)})
	}
}

// watchUnanswered does the same for a virtual account whose last lookup is overdue.
func (c *Change) watchUnanswered() {
	o, dueAt := c.Order, c.Order.WatchReversalUntil
	if o.Status == AwaitingDeposit {
		dueAt = latest(o.lapseAt(), o.WaitingSince)
	}
	if dueAt.IsZero() || c.now.Sub(dueAt) < unsettledAfter {
		c.moot(o.Unanswered)
		o.Unanswered = ""
	} else if o.Unanswered == "" {
		o.Unanswered = Cause(fmt.Sprint("unanswered ", o.Version))
		c.open(Case{Kind: PaymentUnsettled, Cause: o.Unanswered, Summary: fmt.Sprintf(
			"For 30 minutes Toss has not said whether the virtual account of payment %s holds a deposit.", o.PaymentKey)})
	}
}

func (r Refusal) at(now time.Time) *Refusal {
	r.At = now
	return &r
}

func (c *Change) pay() {
	o := c.Order
	if o.PaidAt.IsZero() {
		o.PaidAt = c.now
	}
	o.LastFailure = nil
	status := Paid
	if o.lastRefund(o.counts) != nil { // deposited again after a reversal
		status = PartiallyRefunded
	}
	c.enter(status, Event{Type: OrderPaid, Cash: o.Amount, TaxFree: o.ChargedTaxFree()})
}

// followPayment walks the order's own payment in the order in which things can have happened.
func (c *Change) followPayment(own Attempt, lookedUpAt time.Time) {
	o, payment := c.Order, own.Payment
	o.Payment = payment
	unbooked := o.unbooked(own.Cancels)

	if o.Status == AwaitingDeposit && (payment.State == MoneyArrived || len(unbooked) > 0) {
		c.deposit()
	}
	for _, cancel := range unbooked {
		c.bookCancel(own.PaymentKey, cancel)
	}
	if o.Status != AwaitingDeposit && payment.State != MoneyArrived && !o.Unfunded {
		c.reverseDeposit()
	}
	if o.Unfunded && payment.State == MoneyArrived {
		o.Unfunded = false
		c.emit(Event{Type: UnwantedPaymentReceived, Cash: o.Amount, TaxFree: o.ChargedTaxFree()})
	}
	if o.Status == AwaitingDeposit {
		c.endWait(lookedUpAt)
	}
	if !lookedUpAt.Before(o.WatchReversalUntil) {
		o.WatchReversalUntil = time.Time{}
	}
}

func (c *Change) deposit() {
	o := c.Order
	if o.Closing != nil && o.Closing.PaymentKey == o.PaymentKey {
		o.Closing = nil // the deposit got there first
	}
	o.WatchReversalUntil = c.now.Add(reversalWindow)
	c.pay()
	c.moot(closeFailed(o.PaymentKey))
}

func (c *Change) reverseDeposit() {
	o := c.Order
	reversal := Case{Kind: DepositReversed, Summary: "The bank reversed the deposit, so the order is unpaid again."}
	if len(o.Refunds) > 0 {
		reversal.Summary += fmt.Sprintf(" %d won had been refunded; no further refund is sent.", o.RefundedAmount())
	}
	o.WatchReversalUntil = time.Time{}
	if o.Status == Refunded { // Nothing is left to suspend, but the books must show the money gone.
		o.Unfunded = true
		c.emit(Event{Type: UnwantedPaymentReversed, Cash: -o.Amount, TaxFree: -o.ChargedTaxFree()})
	} else {
		c.enter(AwaitingDeposit, Event{Type: OrderDepositReversed, Cash: -o.Amount, TaxFree: -o.ChargedTaxFree()})
	}
	reversal.Cause = Cause(fmt.Sprint("reversed ", o.Version))
	c.open(reversal)
}

// endWait ends an order whose account can take no deposit any more. No money moved, so it is no refund.
func (c *Change) endWait(lookedUpAt time.Time) {
	o := c.Order
	outcome := Expired
	switch {
	case o.Payment.State == AccountClosed:
		outcome = Canceled
	case !o.Payment.lapsed(lookedUpAt):
		return
	}
	if o.Closing != nil && o.Closing.PaymentKey == o.PaymentKey {
		outcome, o.CancelReason, o.Closing = o.Closing.Outcome, o.Closing.Reason, nil
	}
	event := Event{Type: OrderCanceled}
	if outcome == Expired {
		event.Type = OrderExpired
	}
	c.enter(outcome, event)
	c.moot(closeFailed(o.PaymentKey))
}

// lapsed reports whether a lookup made after the due time found the account empty. Our clock alone
// cannot say so: a deposit in the last second may not have been announced yet.
func (p *Payment) lapsed(lookedUpAt time.Time) bool {
	return p.State == AccountOpen && !lookedUpAt.Before(p.Account.DueAt.Add(clockSkew))
}

// followClosing drops a closing that has ended without ending the order.
func (c *Change) followClosing(s *Snapshot) {
	closing := c.Order.Closing
	if closing == nil {
		return
	}
	payment, intent := s.attempt(closing.PaymentKey).Payment, s.intent(closing.ID, 1)
	switch {
	case payment != nil && payment.State != AccountOpen:
		c.Order.Closing = nil
	case intent.Refusal != nil || intent.Stalled:
		// The account lapses by itself at its due time, and a deposit before that is still noticed.
		c.Order.Closing = nil
		c.open(Case{Kind: CloseFailed, Cause: closeFailed(closing.PaymentKey),
			Summary: fmt.Sprintf("The virtual account of payment %s could not be closed: %s", closing.PaymentKey, intent.trouble())})
	}
	if failure := c.Order.Failure(closing.PaymentKey); failure != nil && intent.Reply != "" {
		failure.CancelReply = intent.Reply
	}
}

// watchBankRefunds keeps the order due while a refund is on its way by bank transfer, because Toss
// sends no webhook if it bounces.
func (c *Change) watchBankRefunds(s *Snapshot) {
	o := c.Order
	onItsWay := func(a Attempt) bool { return a.bankRefund() == BankRefundPending }
	o.WatchBankUntil = time.Time{}
	if slices.ContainsFunc(s.Attempts, onItsWay) {
		for i := range o.Refunds {
			if until := o.Refunds[i].CompletedAt.Add(bankRefundWindow); until.After(c.now) && until.After(o.WatchBankUntil) {
				o.WatchBankUntil = until
			}
		}
	}
	for _, attempt := range s.Attempts {
		if attempt.bankRefund() == BankRefundBounced {
			c.open(Case{Kind: RefundBounced, Cause: Cause(fmt.Sprint("bounced ", attempt.PaymentKey, " ", len(attempt.Cancels))),
				Summary: fmt.Sprintf("The bank did not deliver a refund of payment %s to the buyer's account.", attempt.PaymentKey)})
		}
	}
}

func (a Attempt) bankRefund() BankRefund {
	if a.Payment == nil || a.Payment.Account == nil {
		return ""
	}
	return a.Payment.Account.BankRefund
}
