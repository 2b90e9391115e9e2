package lifecycle

import (
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// FailureType says why an order could not accept a payment.
type FailureType string

// The types of failure.
const (
	DatabaseError  FailureType = "DATABASE_ERROR"
	LateApproval   FailureType = "LATE_APPROVAL"
	SecondApproval FailureType = "SECOND_APPROVAL"
)

// Failure is an entry of the failure log: a payment that Toss approved and the order could not accept.
type Failure struct {
	PaymentKey     string      `json:"paymentKey"`
	ApprovalNumber string      `json:"approvalNumber,omitempty"`
	Type           FailureType `json:"type"`
	Message        string      `json:"message"`
	CreatedAt      time.Time   `json:"createdAt"`
	Received       bool        `json:"received,omitempty"` // its money has arrived

	// How giving it back is going; failed means that a person has to act.
	CancelStatus RefundStatus `json:"cancelStatus"`
	CancelReply  string       `json:"cancelReply,omitempty"`
	RefundID     string       `json:"refundId,omitempty"`
}

// Failure returns the failure log's entry for a paymentKey, or nil.
func (o *Order) Failure(paymentKey string) *Failure {
	for i := range o.Failures {
		if o.Failures[i].PaymentKey == paymentKey {
			return &o.Failures[i]
		}
	}
	return nil
}

// returnUnwanted sees to it that every approved payment but the order's own is on its way back.
func (c *Change) returnUnwanted(s *Snapshot) {
	o := c.Order
	for _, attempt := range s.Attempts {
		own := attempt.PaymentKey == o.PaymentKey
		if attempt.Payment == nil || (own && o.Status.Accepted()) {
			continue
		}
		if own {
			o.Payment = attempt.Payment
		}
		if o.Failure(attempt.PaymentKey) == nil {
			if (own || attempt.PaymentKey == o.EndedWith) && attempt.Payment.State != MoneyArrived {
				continue // the account that the order was canceled or expired with
			}
			c.logUnwanted(attempt)
		}
		c.giveBackMoney(attempt, s)
	}
}

func (c *Change) logUnwanted(attempt Attempt) {
	o := c.Order
	if !o.Status.Accepted() && o.Status != Failed {
		c.fail(attempt, LateApproval, fmt.Sprintf("Toss approved the payment when the order was already %s.", o.Status.words()))
		return
	}
	message := fmt.Sprintf("Toss approved %s, a second payment for the order.", attempt.PaymentKey)
	c.logFailure(attempt, SecondApproval, message)
	c.open(Case{Kind: ApprovedTwice, Cause: Cause("second " + attempt.PaymentKey), Summary: message})
}

func (c *Change) fail(attempt Attempt, kind FailureType, message string) {
	o := c.Order
	if o.PaymentKey != attempt.PaymentKey {
		o.EndedWith = o.PaymentKey
	}
	o.PaymentKey, o.Payment, o.WatchReversalUntil = attempt.PaymentKey, attempt.Payment, time.Time{}
	c.logFailure(attempt, kind, message)
	c.enter(Failed, Event{Type: OrderFailed})
}

func (c *Change) logFailure(attempt Attempt, kind FailureType, message string) {
	c.Order.Failures = append(c.Order.Failures, Failure{
		PaymentKey: attempt.PaymentKey, ApprovalNumber: attempt.Payment.ApprovalNumber,
		Type: kind, Message: message, CreatedAt: c.now, CancelStatus: RefundPending,
	})
}

// giveBackMoney takes the next step with an unwanted payment: close its account, or refund what it holds.
func (c *Change) giveBackMoney(attempt Attempt, s *Snapshot) {
	o, payment, failure := c.Order, attempt.Payment, c.Order.Failure(attempt.PaymentKey)
	c.bookUnwanted(attempt, failure)
	held := pricing.Portion{Cash: o.Amount, TaxFree: payment.TaxFree}
	for _, cancel := range attempt.Cancels {
		held.Cash -= cancel.Cash
		held.TaxFree -= cancel.TaxFree
	}
	last := o.Refund(failure.RefundID)
	if last != nil && s.intent(last.ID, last.Round).Reply != "" {
		failure.CancelReply = s.intent(last.ID, last.Round).Reply
	}

	if payment.State != MoneyArrived && held.Cash < o.Amount {
		c.open(Case{Kind: DepositReversed, Cause: Cause("reversed " + attempt.PaymentKey), Summary: fmt.Sprintf(
			"The bank reversed the deposit of payment %s, of which %d won had been refunded.", attempt.PaymentKey, o.Amount-held.Cash)})
	}

	// Only a lookup shows that an account has lapsed, and a later snapshot that comes without one must not undo that.
	lapsed := payment.lapsed(s.LookedUpAt) || payment.State == AccountOpen && failure.CancelStatus == RefundSucceeded
	failure.CancelStatus = RefundPending
	switch {
	case payment.State == AccountClosed, lapsed, held.Cash <= 0:
		failure.CancelStatus = RefundSucceeded
		c.moot(closeFailed(attempt.PaymentKey))
		if last != nil {
			c.mootRefund(last)
		}
	case payment.State == AccountOpen && o.hasCase(closeFailed(attempt.PaymentKey)):
		failure.CancelStatus = RefundFailed
	case payment.State == AccountOpen:
		if o.Closing == nil {
			c.close(attempt.PaymentKey, "", automaticReason)
		}
	case last == nil, last.Status == RefundSucceeded, last.Status == RefundFailed && last.Cash != held.Cash:
		refund := c.addRefund(attempt.PaymentKey, held, RefundTerms{Origin: Automatic, Reason: automaticReason})
		failure.RefundID = refund.ID
		if last != nil {
			c.mootRefund(last)
		}
		c.send(refund)
	case last.Status == RefundFailed, last.Stalled:
		failure.CancelStatus = RefundFailed
	}
}

// bookUnwanted gives each movement of an unwanted payment's money its event, so that the export adds up.
func (c *Change) bookUnwanted(attempt Attempt, failure *Failure) {
	o, payment, unbooked := c.Order, attempt.Payment, c.Order.unbooked(attempt.Cancels)
	if !failure.Received && (payment.State == MoneyArrived || len(unbooked) > 0) {
		failure.Received = true
		c.emit(Event{Type: UnwantedPaymentReceived, Cash: o.Amount, TaxFree: payment.TaxFree})
	}
	for _, cancel := range unbooked {
		c.bookCancel(attempt.PaymentKey, cancel)
	}
	if failure.Received && payment.State != MoneyArrived {
		failure.Received = false
		c.emit(Event{Type: UnwantedPaymentReversed, Cash: -o.Amount, TaxFree: -payment.TaxFree})
	}
}

// automaticReason is what the buyer sees on Toss's receipt.
const automaticReason = "주문 처리 실패로 자동 취소"
