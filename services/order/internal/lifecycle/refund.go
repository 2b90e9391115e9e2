package lifecycle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// RefundStatus is the state of a refund.
type RefundStatus string

// The states of a refund.
const (
	RefundPending   RefundStatus = "PENDING"
	RefundSucceeded RefundStatus = "SUCCEEDED"
	RefundFailed    RefundStatus = "FAILED"
)

// Origin says who wanted a refund.
type Origin string

// The origins of a refund.
const (
	ByMerchant Origin = "MERCHANT"
	ByBuyer    Origin = "BUYER"
	Automatic  Origin = "AUTOMATIC"
	External   Origin = "EXTERNAL"
)

// Refund is money, points or units going back. It changes no balance until it has succeeded.
type Refund struct {
	ID         string       `json:"id"`
	PaymentKey string       `json:"paymentKey,omitempty"`
	Status     RefundStatus `json:"status"`
	pricing.Portion
	RefundTerms

	Round          int32     `json:"round"` // raised by each retry that a person asks for
	Stalled        bool      `json:"stalled,omitempty"`
	Refusal        *Refusal  `json:"refusal,omitempty"`
	TransactionKey string    `json:"transactionKey,omitempty"`
	CreatedAt      time.Time `json:"createdAt"`
	CompletedAt    time.Time `json:"completedAt,omitzero"`
	ExpectedAt     time.Time `json:"expectedAt,omitzero"`
}

// RefundTerms are who asked for a refund, and how.
type RefundTerms struct {
	Origin      Origin       `json:"origin"`
	RequestedBy string       `json:"requestedBy,omitempty"`
	Reason      string       `json:"reason,omitempty"`
	Restock     bool         `json:"restock,omitempty"`
	Manual      bool         `json:"manual,omitempty"`
	Account     *BankAccount `json:"account,omitempty"` // the full number is in the vault
}

// Refund returns the refund with an id, or nil.
func (o *Order) Refund(id string) *Refund {
	return o.lastRefund(func(r *Refund) bool { return r.ID == id })
}

// PendingRefund returns the refund to work on, or nil. A stalled one waits behind any other.
func (o *Order) PendingRefund() *Refund {
	if moving := o.lastRefund(func(r *Refund) bool { return r.Status == RefundPending && !r.Stalled }); moving != nil {
		return moving
	}
	return o.lastRefund(func(r *Refund) bool { return r.Status == RefundPending })
}

func (o *Order) lastRefund(match func(*Refund) bool) *Refund {
	for i := range slices.Backward(o.Refunds) {
		if match(&o.Refunds[i]) {
			return &o.Refunds[i]
		}
	}
	return nil
}

// newID is unique because only one change can commit at each version. The time keeps it so after a
// restore has wound the version back, when Toss would answer the old id with the old refund.
func (c *Change) newID(prefix string) string {
	return fmt.Sprintf("%s%s_%d_%s", prefix, strings.TrimPrefix(c.Order.ID, ids.OrderPrefix), c.Order.Version+1, strconv.FormatInt(c.now.Unix(), 36))
}

func (c *Change) addRefund(paymentKey string, portion pricing.Portion, terms RefundTerms) *Refund {
	c.Order.Refunds = append(c.Order.Refunds, Refund{
		ID: c.newID("rf_"), PaymentKey: paymentKey, Status: RefundPending, Portion: portion, RefundTerms: terms, Round: 1, CreatedAt: c.now,
	})
	return &c.Order.Refunds[len(c.Order.Refunds)-1]
}

// send leaves a refund for the payment service to carry out.
func (c *Change) send(refund *Refund) {
	c.Order.WaitingSince = c.now
	c.emit(Event{Type: RefundRequested, RefundID: refund.ID})
}

// unbooked returns the cancels that no refund stands for yet.
func (o *Order) unbooked(cancels []Cancel) []Cancel {
	if len(cancels) == 0 {
		return nil
	}
	booked := make(map[string]bool, len(o.Refunds))
	for i := range o.Refunds {
		booked[o.Refunds[i].TransactionKey] = true
	}
	return slices.DeleteFunc(slices.Clone(cancels), func(cancel Cancel) bool { return booked[cancel.TransactionKey] })
}

// bookCancel books money that Toss has returned: as the refund that asked for it, or else as a new one.
func (c *Change) bookCancel(paymentKey string, cancel Cancel) {
	refund := c.Order.Refund(cancel.RefundID)
	switch {
	case refund == nil || refund.Status == RefundSucceeded || refund.Cash != cancel.Cash:
		refund = c.addRefund(paymentKey, pricing.Portion{Cash: cancel.Cash}, RefundTerms{Origin: External, Reason: cancel.Reason, Restock: c.Order.FulfilledAt.IsZero()})
	case refund.Status == RefundFailed: // Toss has the last word, but another refund may have taken its units since
		refund.Portion, refund.Refusal = pricing.Portion{Cash: cancel.Cash}, nil
	}
	refund.TaxFree, refund.TransactionKey, refund.ExpectedAt = cancel.TaxFree, cancel.TransactionKey, cancel.ExpectedAt
	c.complete(refund)
}

// complete is the only place where a refund changes the order's books.
func (c *Change) complete(refund *Refund) {
	o := c.Order
	event := Event{Type: UnwantedPaymentRefunded, RefundID: refund.ID, Cash: -refund.Cash, TaxFree: -refund.TaxFree}
	balance := o.Balance()
	refund.Status, refund.Stalled, refund.CompletedAt = RefundSucceeded, false, c.now
	c.mootRefund(refund)
	if refund.PaymentKey != o.PaymentKey || !o.Status.Accepted() {
		c.emit(event)
		return
	}

	excess := refund.Cash - balance.Cash
	refund.Portion = balance.Settle(refund.Portion)
	balance.Deduct(refund.Portion)
	status := PartiallyRefunded
	event.Type = OrderPartiallyRefunded
	if balance.Empty() {
		status, event.Type = Refunded, OrderRefunded
		c.mootRefused()
	}
	c.enter(status, event)
	if excess > 0 {
		c.open(Case{Kind: OverRefunded, Cause: Cause("excess " + refund.ID), Summary: fmt.Sprintf(
			"With the refunds paid by hand, the buyer has been refunded %d won more than they paid.", excess)})
	}
}

// followRefunds notes the pending refunds that have failed or stalled. Success comes as a cancel.
func (c *Change) followRefunds(s *Snapshot) {
	for i := range c.Order.Refunds {
		refund := &c.Order.Refunds[i]
		if refund.Status != RefundPending {
			continue
		}
		intent := s.intent(refund.ID, refund.Round)
		trouble := Case{RefundID: refund.ID, Summary: fmt.Sprintf("A refund of %d won has not been made: %s", refund.Cash, intent.trouble())}
		switch {
		case intent.Refusal != nil:
			refund.Status, refund.Stalled, refund.Refusal = RefundFailed, false, intent.Refusal.at(c.now)
			c.emit(Event{Type: RefundRefused, RefundID: refund.ID, Code: intent.Refusal.Code})
			c.moot(refund.cause(RefundStalled))
			owed := refund.PaymentKey != c.Order.PaymentKey || c.Order.Status != Refunded
			if owed && (!s.Attended || !refund.leftToCaller()) {
				trouble.Kind, trouble.Cause = RefundRejected, refund.cause(RefundRejected)
				c.open(trouble)
			}
		case intent.Stalled:
			refund.Stalled = true
			trouble.Kind, trouble.Cause = RefundStalled, refund.cause(RefundStalled)
			c.open(trouble)
		}
	}
}

// leftToCaller reports whether telling the caller of a refusal is enough. A buyer can mend nothing but
// their account, and a retry may have ended the case that kept the refund in somebody's sight.
func (r *Refund) leftToCaller() bool {
	return r.Round == 1 && (r.Origin == ByMerchant || r.Origin == ByBuyer && r.Refusal.Kind == AccountNeeded)
}

func (i Intent) trouble() string {
	if i.Refusal == nil {
		return "Toss has not settled it for 15 minutes."
	}
	return fmt.Sprintf("%s (%s)", i.Refusal.Message, i.Refusal.Code)
}

func (r *Refund) cause(kind CaseKind) Cause { return Cause(fmt.Sprint(kind, " ", r.ID, " ", r.Round)) }

func (c *Change) mootRefund(refund *Refund) {
	c.moot(refund.cause(RefundStalled))
	c.moot(refund.cause(RefundRejected))
}

// mootRefused ends the cases of the order's own failed refunds, which would have a person pay the buyer again.
func (c *Change) mootRefused() {
	for i := range c.Order.Refunds {
		if refund := &c.Order.Refunds[i]; refund.Status == RefundFailed && refund.PaymentKey == c.Order.PaymentKey {
			c.mootRefund(refund)
		}
	}
}

// RefundingEverything reports whether a refund of the whole balance is pending.
func (o *Order) RefundingEverything() bool {
	refund := o.PendingRefund()
	return refund != nil && refund.PaymentKey == o.PaymentKey && refund.Cash == o.Balance().Cash
}
