package lifecycle

import (
	"strconv"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// maxRefunds keeps an order's document small: two refunds for each line of the largest order.
const maxRefunds = 1000

// maxBuyerRefunds stops a buyer from trying out bank accounts, and from growing the document without end.
const maxBuyerRefunds = 10

// RefundRequest names exactly one of Everything, Amount and Lines.
type RefundRequest struct {
	Everything bool
	Amount     int64
	TaxFree    *int64
	Lines      []pricing.Pick
	Fee        int64
	// ExpectedBalance, if set, is the cash that the caller believes to be left.
	ExpectedBalance *int64
	RefundTerms
}

// RequestRefund adds a refund, which is the last of the changed order's. It is complete at once if
// Toss has no part in it, and pending otherwise.
func RequestRefund(o *Order, request RefundRequest, now time.Time) (*Change, error) {
	portion, err := o.plan(request, now)
	if err != nil {
		return nil, err
	}
	if len(o.Refunds) >= maxRefunds && !request.Everything {
		return nil, problem.New(problem.RefundRejected, "the order has %d refunds; cancel it with refundIfPaid to refund the rest", maxRefunds)
	}
	if request.Everything && !o.FulfilledAt.IsZero() { // A cancel cannot say whether shipped goods have come back.
		request.Restock = false
	}
	c := begin(o, now)
	refund := c.addRefund(o.PaymentKey, portion, request.RefundTerms)
	if refund.Manual || refund.Cash == 0 {
		c.complete(refund)
	} else {
		c.send(refund)
	}
	return c, nil
}

// PreviewRefund returns what RequestRefund would give back if it succeeded.
func PreviewRefund(o *Order, request RefundRequest, now time.Time) (*Refund, error) {
	portion, err := o.plan(request, now)
	if err != nil {
		return nil, err
	}
	return &Refund{PaymentKey: o.PaymentKey, Portion: o.Balance().Settle(portion), RefundTerms: request.RefundTerms}, nil
}

// RetryRefund starts another round of a failed or stalled refund. The change is empty for any other.
func RetryRefund(o *Order, refundID string, account *BankAccount, now time.Time) (*Change, error) {
	c := begin(o, now)
	refund := c.Order.Refund(refundID)
	switch {
	case refund == nil:
		return nil, noRefund(refundID)
	case refund.Status == RefundSucceeded, refund.Status == RefundPending && !refund.Stalled:
		return c, nil
	}
	if account != nil {
		refund.Account = account
	}
	if refund.Status == RefundFailed {
		if err := o.stillFits(refund, now); err != nil {
			return nil, err
		}
	}
	c.mootRefund(refund)
	refund.Status, refund.Stalled, refund.Refusal = RefundPending, false, nil
	refund.Round++
	if failure := c.Order.Failure(refund.PaymentKey); failure != nil {
		failure.CancelStatus = RefundPending
	}
	c.send(refund)
	return c, nil
}

// RefundOutcome answers the request for a refund: with the refund, or with why it failed.
func (o *Order) RefundOutcome(refundID string) (*Refund, error) {
	refund, code := o.Refund(refundID), problem.RefundRejected
	switch {
	case refund == nil:
		return nil, noRefund(refundID)
	case refund.Status != RefundFailed:
		return refund, nil
	case refund.Refusal.Kind == AccountNeeded && refund.Account == nil:
		code = problem.RefundAccountRequired
	case refund.Refusal.Kind == Misconfigured:
		code = problem.ProviderMisconfigured
	}
	refusal := refund.Refusal
	if refund.Origin == ByBuyer {
		refusal = refund.RefusalForBuyer()
	}
	return nil, refusal.problem(code).With("refundId", refundID)
}

// RefusalForBuyer is the refund's refusal, if it has one, without Toss's words about the shop's keys or contract.
func (r *Refund) RefusalForBuyer() *Refusal {
	if r.Refusal == nil || r.Refusal.Kind != Misconfigured {
		return r.Refusal
	}
	plain := *r.Refusal
	plain.Message = "The shop cannot make this refund at the moment."
	return &plain
}

func noRefund(id string) error {
	return problem.New(problem.NotFound, "the order has no refund %q", id)
}

// stillFits checks that no other refund has returned, or may have returned, what a failed one was to.
func (o *Order) stillFits(refund *Refund, now time.Time) error {
	if refund.Origin == Automatic {
		if failure := o.Failure(refund.PaymentKey); failure.RefundID != refund.ID || failure.CancelStatus == RefundSucceeded {
			return problem.New(problem.RefundExceedsBalance, "that money has been returned in another way")
		}
		return nil
	}
	if o.FulfilledAt.After(refund.CreatedAt) {
		return problem.New(problem.RefundRejected, "the order has been fulfilled since this refund was asked for; if the buyer is still owed, make a new refund")
	}
	again := RefundRequest{Amount: refund.Cash, TaxFree: &refund.TaxFree, Fee: refund.Fee, RefundTerms: refund.RefundTerms}
	again.Origin = ByMerchant // who retries, and is not held to the buyer's window
	for _, units := range refund.Units {
		again.Lines = append(again.Lines, pricing.Pick{LineID: pricing.LineID(units.Line), Quantity: units.Quantity})
	}
	switch portion, err := o.plan(again, now); {
	case err != nil:
		return err
	case portion.Cash != refund.Cash || portion.TaxFree != refund.TaxFree || portion.Points != refund.Points:
		return problem.New(problem.RefundExceedsBalance, "other refunds have changed what this one comes to; make a new refund")
	}
	later := false
	for i := range o.Refunds {
		other := &o.Refunds[i]
		if o.counts(other) && (later || other.CompletedAt.After(refund.CreatedAt)) {
			return problem.New(problem.RefundRejected, "refund %s has been made since, perhaps in place of this one; if the buyer is still owed, make a new refund", other.ID)
		}
		later = later || other.ID == refund.ID
	}
	return nil
}

// plan works out what a request returns, and refuses what Toss would refuse.
func (o *Order) plan(request RefundRequest, now time.Time) (portion pricing.Portion, err error) {
	switch {
	case o.Status == Refunded:
		return portion, problem.New(problem.RefundExceedsBalance, "the order has been refunded in full")
	case !o.Status.IsPaid():
		return portion, notPaid(o.Status)
	case o.PendingRefund() != nil:
		return portion, errRefundInProgress()
	case request.Origin == ByBuyer && !now.Before(o.BuyerCancelUntil()):
		return portion, problem.New(problem.PermissionDenied, "the buyer cannot cancel this order, or no longer can; ask the shop")
	case request.Origin == ByBuyer && o.buyerRefunds() >= maxBuyerRefunds:
		return portion, problem.New(problem.PermissionDenied, "the refund has been refused %d times; ask the shop", maxBuyerRefunds)
	}

	balance := o.Balance()
	switch {
	case request.ExpectedBalance != nil && *request.ExpectedBalance != balance.Cash:
		err = problem.New(problem.RefundRejected, "%d won is left, not %d: another refund has been made", balance.Cash, *request.ExpectedBalance).
			With("balance", strconv.FormatInt(balance.Cash, 10))
	case request.Everything: // an amount that empties the balance takes the units and points with it; 0 won cannot
		if portion = balance.Rest(); portion.Cash > 0 {
			portion.Units, portion.Points = nil, 0
		}
	case len(request.Lines) > 0:
		portion, err = balance.ByLines(request.Lines, request.Fee)
	default:
		portion, err = balance.ByAmount(request.Amount, request.TaxFree)
	}
	if err != nil || request.Manual || portion.Cash == 0 {
		return portion, err
	}
	return portion, o.Payment.allows(portion.Cash < o.Amount, request.Account, now)
}

// buyerRefunds counts the buyer's tries. They ask for everything, so on a paid order none has succeeded.
func (o *Order) buyerRefunds() (count int) {
	for i := range o.Refunds {
		if o.Refunds[i].Origin == ByBuyer {
			count++
		}
	}
	return count
}

func (p *Payment) allows(partial bool, account *BankAccount, now time.Time) error {
	const byHand = "; pay the buyer in another way and record it as a manual refund"
	switch {
	case partial && !p.PartialRefundable:
		return problem.New(problem.RefundRejected, "this payment can only be refunded in full"+byHand)
	case p.Account != nil: // its deadline differs by shop, so that is left to Toss
		if account == nil && p.Account.RefundAccount == nil {
			return problem.New(problem.RefundAccountRequired, "a deposit is refunded to the buyer's bank account; give refundAccount")
		}
	case !p.RefundableUntil.IsZero() && now.After(p.RefundableUntil):
		return problem.New(problem.RefundRejected, "this payment could be refunded until %s"+byHand, kst.Date(p.RefundableUntil.Add(-time.Second)))
	}
	return nil
}

func errRefundInProgress() error {
	return problem.New(problem.RefundInProgress, "a refund of this order is still pending; try again once it has settled")
}
