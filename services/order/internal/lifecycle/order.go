// Package lifecycle is the order and its transitions. It is pure: each transition takes an order
// and the time, and returns a Change for the caller to commit.
package lifecycle

import (
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// Status is the state of an order.
type Status string

// The states of an order; docs/architecture.md draws them.
const (
	Pending           Status = "PENDING"
	Confirming        Status = "CONFIRMING"
	AwaitingDeposit   Status = "AWAITING_DEPOSIT"
	Paid              Status = "PAID"
	PartiallyRefunded Status = "PARTIALLY_REFUNDED"
	Refunded          Status = "REFUNDED"
	Canceled          Status = "CANCELED"
	Expired           Status = "EXPIRED"
	Failed            Status = "FAILED"
)

// IsPaid reports whether the buyer has paid and still keeps something.
func (s Status) IsPaid() bool { return s == Paid || s == PartiallyRefunded }

// Accepted reports whether the order has taken a payment as its own.
func (s Status) Accepted() bool { return s == AwaitingDeposit || s.IsPaid() || s == Refunded }

// Live reports whether the order is a sale in progress or in force.
func (s Status) Live() bool { return s == Confirming || s == AwaitingDeposit || s.IsPaid() }

// Order is stored as one JSON document. What its pointers point to is replaced, never changed, so
// that copies can share it.
type Order struct {
	ID      string `json:"id"`
	Version int64  `json:"version"`
	Status  Status `json:"status"`
	pricing.Bill
	Terms

	UpdatedAt    time.Time `json:"updatedAt"`
	PaidAt       time.Time `json:"paidAt,omitzero"` // the first time
	FulfilledAt  time.Time `json:"fulfilledAt,omitzero"`
	CancelReason string    `json:"cancelReason,omitempty"`

	// PaymentKey is the attempt in flight, or the one that the order ended up with.
	PaymentKey  string    `json:"paymentKey,omitempty"`
	Payment     *Payment  `json:"payment,omitempty"`
	Declines    []Decline `json:"declines,omitempty"`
	LastFailure *Refusal  `json:"lastFailure,omitempty"`
	// EndedWith is the empty account that the order was canceled or expired with, once a late approval has taken its place.
	EndedWith string `json:"endedWith,omitempty"`
	// SeenVersion is the version of the last payment snapshot that was applied.
	SeenVersion int64 `json:"seenVersion,omitempty"`

	Refunds  []Refund  `json:"refunds,omitempty"`
	Closing  *Closing  `json:"closing,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	Causes   []Cause   `json:"causes,omitempty"` // of the cases opened so far
	Fault    *Fault    `json:"fault,omitempty"`
	// Unanswered is the cause of the case about an overdue lookup, while there is one.
	Unanswered Cause `json:"unanswered,omitempty"`
	// Unfunded means that the bank has taken back the deposit of an order that was refunded in full.
	Unfunded bool `json:"unfunded,omitempty"`
	// Stranded is what a failed order could not give back.
	Stranded []Holding `json:"stranded,omitempty"`
	// Gone is what had been shipped or written off when the order ended unpaid, after a reversal.
	Gone []Holding `json:"gone,omitempty"`

	// WaitingSince is when the order began to wait for what it now waits for; backoff grows from it.
	WaitingSince       time.Time `json:"waitingSince,omitzero"`
	WatchReversalUntil time.Time `json:"watchReversalUntil,omitzero"`
	WatchBankUntil     time.Time `json:"watchBankUntil,omitzero"`
	// TraceLink ties background steps to the request that left the order unfinished.
	TraceLink string `json:"traceLink,omitempty"`

	// HasCart is read with the order and not stored: for a customer with no cart, it saves the paid
	// transaction a round trip. A cart that is started during the call to Toss is left alone.
	HasCart bool `json:"-"`
}

// Terms are what is settled when an order is created.
type Terms struct {
	Name             string            `json:"name"`
	CustomerID       string            `json:"customerId,omitempty"`
	Reference        string            `json:"reference,omitempty"`
	Coupon           string            `json:"coupon,omitempty"`
	Metadata         map[string]string `json:"metadata,omitempty"`
	ReturnURL        string            `json:"returnUrl,omitempty"`
	MerchantConfirms bool              `json:"merchantConfirms,omitempty"`
	HasBuyer         bool              `json:"hasBuyer,omitempty"` // the details themselves are in the vault
	CashReceipt      string            `json:"cashReceipt,omitempty"`
	Escrow           bool              `json:"escrow,omitempty"`
	EarnDelay        time.Duration     `json:"earnDelay,omitempty"`
	CreatedAt        time.Time         `json:"createdAt"`
	ExpiresAt        time.Time         `json:"expiresAt"`
	DepositDeadline  time.Time         `json:"depositDeadline,omitzero"`
	// DepositWait is how long after ExpiresAt the deadline is, if none is given.
	DepositWait time.Duration `json:"-"`
}

// Decline is an attempt that was not charged.
type Decline struct {
	PaymentKey string  `json:"paymentKey"`
	Refusal    Refusal `json:"refusal"`
}

// Closing is a request to close a virtual account that holds no money.
type Closing struct {
	ID         string `json:"id"`
	PaymentKey string `json:"paymentKey"`
	Outcome    Status `json:"outcome,omitempty"` // of the order, if the account is its own
	Reason     string `json:"reason,omitempty"`
}

// ChargedTaxFree is the tax-free part of the order's own payment. It differs from the order's only if the
// browser told Toss another figure, and Toss checks refunds against its own.
func (o *Order) ChargedTaxFree() int64 {
	if o.Payment != nil {
		return o.Payment.TaxFree
	}
	return o.TaxFree
}

// Balance is what is left of the order after its refunds.
func (o *Order) Balance() *pricing.Balance {
	balance := o.Bill.Balance()
	balance.TaxFree = o.ChargedTaxFree()
	for i := range o.Refunds {
		if refund := &o.Refunds[i]; o.counts(refund) {
			balance.Deduct(refund.Portion)
		}
	}
	return balance
}

// RefundedAmount is the cash returned from the order's own payment.
func (o *Order) RefundedAmount() (cash int64) {
	for i := range o.Refunds {
		if refund := &o.Refunds[i]; o.counts(refund) {
			cash += refund.Cash
		}
	}
	return cash
}

func (o *Order) counts(refund *Refund) bool {
	return refund.Status == RefundSucceeded && refund.PaymentKey == o.PaymentKey
}

// Decline returns why a paymentKey was declined, or nil if it was not.
func (o *Order) Decline(paymentKey string) *Refusal {
	for i := range o.Declines {
		if o.Declines[i].PaymentKey == paymentKey {
			return &o.Declines[i].Refusal
		}
	}
	return nil
}

// DepositDue is the last moment for a deposit into the order's virtual account.
func (o *Order) DepositDue() time.Time { return earliest(o.Payment.Account.DueAt, o.DepositDeadline) }

// BuyerCancelUntil is the end of the time in which the buyer may cancel the paid order; zero if they may not.
func (o *Order) BuyerCancelUntil() time.Time {
	keepsFee := func(r *Refund) bool { return o.counts(r) && r.Fee > 0 } // which a full refund would hand back
	if !o.Status.IsPaid() || !o.FulfilledAt.IsZero() || o.lastRefund(keepsFee) != nil {
		return time.Time{}
	}
	return o.cancelWindowEnd()
}

// EarningsSpendableAt is never within the buyer's window, or they could spend the points and then cancel what earned them.
func (o *Order) EarningsSpendableAt() time.Time {
	return latest(o.PaidAt.Add(o.EarnDelay), o.cancelWindowEnd())
}

func (o *Order) cancelWindowEnd() (until time.Time) {
	for i := range o.Lines {
		line := &o.Lines[i]
		if line.Kind == pricing.Shipping {
			continue
		}
		if line.CancelWindow == 0 {
			return time.Time{}
		}
		until = earliest(until, o.PaidAt.Add(line.CancelWindow), line.Arrival())
	}
	return until
}

// earliest returns the earliest of the times that are set.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
