package lifecycle

import (
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// maxDeclines stops an order from being used to try out stolen cards.
const maxDeclines = 10

// Confirmation is a request to charge a payment that the buyer has authenticated.
type Confirmation struct {
	PaymentKey string
	Amount     int64
	ByMerchant bool
}

// Check refuses a confirmation that no state of the order could accept. The browser chooses the
// amount that the buyer authenticates, so this is what keeps a tampered one from Toss.
func (c Confirmation) Check(o *Order) error {
	switch {
	case o.MerchantConfirms && !c.ByMerchant:
		return problem.New(problem.PermissionDenied, "only the merchant may confirm this order")
	case c.Amount != o.Amount && o.Amount > 0 && o.Knows(c.PaymentKey): // AMOUNT_MISMATCH would promise that it was not charged
		return problem.Invalid("amount", "this payment was already presented for the order's %d won, not %d; read the order", o.Amount, c.Amount)
	case c.Amount != o.Amount:
		return problem.New(problem.AmountMismatch, "the order is for %d won, not %d", o.Amount, c.Amount)
	case c.Amount > 0 && c.PaymentKey == "":
		return problem.Invalid("paymentKey", "value is required")
	}
	return nil
}

// Confirm starts charging a paymentKey. The change is empty if that key was presented before.
func Confirm(o *Order, confirmation Confirmation, now time.Time) (*Change, error) {
	if err := confirmation.Check(o); err != nil {
		return nil, err
	}
	c := begin(o, now)
	switch {
	case o.Knows(confirmation.PaymentKey):
	case o.Status == Confirming:
		return nil, problem.New(problem.OrderBusy, "another payment for this order is being confirmed; read the order in a moment")
	case o.Status != Pending:
		return nil, closed(o.Status)
	case !now.Before(o.ExpiresAt):
		return nil, closed(Expired)
	case o.Amount == 0:
		c.pay()
	default:
		c.Order.PaymentKey, c.Order.LastFailure = confirmation.PaymentKey, nil
		c.enter(Confirming, Event{Type: OrderConfirming})
	}
	return c, nil
}

// Knows reports whether a confirm with this paymentKey repeats an earlier one.
func (o *Order) Knows(paymentKey string) bool {
	if o.Amount == 0 {
		return o.Status.Accepted()
	}
	return o.PaymentKey == paymentKey || o.Decline(paymentKey) != nil || o.Failure(paymentKey) != nil
}

// ConfirmOutcome is the error, if any, that answers a confirm with a paymentKey that the order knows.
func (o *Order) ConfirmOutcome(paymentKey string) error {
	if failure := o.Failure(paymentKey); failure != nil {
		return problem.New(problem.OrderFailed, "the payment could not be accepted, and is refunded automatically").
			With("cancelStatus", "CANCEL_STATUS_"+string(failure.CancelStatus))
	}
	refusal := o.Decline(paymentKey)
	if refusal == nil {
		return nil
	}
	switch refusal.Kind {
	case Misconfigured:
		return refusal.problem(problem.ProviderMisconfigured)
	case Unavailable:
		return refusal.problem(problem.PaymentsUnavailable)
	default:
		return refusal.problem(problem.PaymentDeclined)
	}
}

func (r *Refusal) problem(code problem.Code) *problem.Error {
	return problem.New(code, "%s", r.Message).With("providerCode", r.Code)
}

// CancelUnpaid cancels a pending order, or asks for its virtual account to be closed. The change is
// empty if the order is over already.
func CancelUnpaid(o *Order, reason string, now time.Time) (*Change, error) {
	c := begin(o, now)
	switch {
	case o.Status == Pending:
		c.Order.CancelReason = reason
		c.enter(Canceled, Event{Type: OrderCanceled})
	case o.Status == Confirming:
		return nil, errConfirming()
	case o.Status == AwaitingDeposit && o.Closing == nil:
		c.close(o.PaymentKey, Canceled, reason)
	case o.Status == AwaitingDeposit && o.Closing.PaymentKey != o.PaymentKey:
		return nil, problem.New(problem.OrderBusy, "another account of this order is being closed; try again in a moment")
	case o.Status.IsPaid():
		return nil, problem.New(problem.AlreadyPaid, "the order is paid; cancel it with refundIfPaid to refund it")
	}
	return c.end(), nil
}

// PassDeadlines expires a pending order, or asks for the account of one whose own deposit deadline
// has passed to be closed. That order expires only once Toss agrees, since a deposit may be on its way.
func PassDeadlines(o *Order, now time.Time) *Change {
	c := begin(o, now)
	if o.Status == Pending && !now.Before(o.ExpiresAt) {
		c.enter(Expired, Event{Type: OrderExpired})
	} else if deadline := o.closeAt(); !deadline.IsZero() && !now.Before(deadline) {
		c.close(o.PaymentKey, Expired, "입금 기한 만료")
	}
	return c.end()
}

// closeAt is when the order's account has to be closed by us; zero if it does not.
func (o *Order) closeAt() time.Time {
	if o.Status != AwaitingDeposit || o.Closing != nil || o.hasCase(closeFailed(o.PaymentKey)) ||
		!o.DepositDeadline.Before(o.Payment.Account.DueAt.Add(-clockSkew)) {
		return time.Time{}
	}
	return o.DepositDeadline
}

func (c *Change) close(paymentKey string, outcome Status, reason string) {
	c.Order.Closing = &Closing{ID: c.newID("cl_"), PaymentKey: paymentKey, Outcome: outcome, Reason: reason}
	c.Order.WaitingSince = c.now
}

// Fulfill marks a paid order as shipped or used.
func Fulfill(o *Order, now time.Time) (*Change, error) {
	c := begin(o, now)
	switch {
	case !o.FulfilledAt.IsZero():
	case !o.Status.IsPaid():
		return nil, notPaid(o.Status)
	case o.PendingRefund() != nil:
		return nil, errRefundInProgress()
	default:
		c.Order.FulfilledAt = now
		c.emit(Event{Type: OrderFulfilled})
	}
	return c, nil
}

// ReportFailure records what failUrl said. It may be forged or stale, so it changes nothing else.
func ReportFailure(o *Order, code, message string, now time.Time) *Change {
	c := begin(o, now)
	if last := o.LastFailure; o.Status == Pending && (last == nil || last.Code != code) {
		c.Order.LastFailure = &Refusal{Kind: Reported, Code: code, Message: message, At: now}
	}
	return c.end()
}

// ForgetBuyer notes that the buyer's details are erased, so that a failed refund's retry needs an account again.
func ForgetBuyer(o *Order, now time.Time) (*Change, error) {
	c := begin(o, now)
	c.Order.HasBuyer = false
	for i := range c.Order.Refunds {
		if refund := &c.Order.Refunds[i]; refund.Status == RefundFailed {
			refund.Account = nil
		}
	}
	return c.end(), nil
}

func closed(status Status) error {
	return problem.New(problem.OrderClosed, "the order is %s, and takes no further payment", status.words())
}

func notPaid(status Status) error {
	if status == Confirming {
		return errConfirming()
	}
	return problem.New(problem.NotPaid, "the order is %s, not paid", status.words())
}

func errConfirming() error {
	return problem.New(problem.OrderBusy, "a payment for this order is being confirmed; try again once it has settled")
}

func (s Status) words() string { return strings.ToLower(strings.ReplaceAll(string(s), "_", " ")) }
