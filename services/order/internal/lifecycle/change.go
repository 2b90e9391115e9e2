package lifecycle

import (
	"reflect"
	"slices"
	"time"
)

// Change is one transaction's worth of an order's life: the order afterwards, and the effects to
// commit with it. What it takes and gives back is Moves.
type Change struct {
	Before *Order // nil for a new order
	Order  *Order
	Events []Event
	Opened []Case
	Mooted []Cause // of open cases that no longer need a person

	now time.Time
}

// EventType names a change in the merchant's feed.
type EventType string

// The types of event; docs/events.md describes each.
const (
	OrderCreated           EventType = "order.created"
	OrderConfirming        EventType = "order.confirming"
	OrderPaymentDeclined   EventType = "order.payment_declined"
	OrderAwaitingDeposit   EventType = "order.awaiting_deposit"
	OrderPaid              EventType = "order.paid"
	OrderDepositReversed   EventType = "order.deposit_reversed"
	OrderPartiallyRefunded EventType = "order.partially_refunded"
	OrderRefunded          EventType = "order.refunded"
	OrderCanceled          EventType = "order.canceled"
	OrderExpired           EventType = "order.expired"
	OrderFailed            EventType = "order.failed"
	OrderFulfilled         EventType = "order.fulfilled"
	// UnwantedPaymentReceived is money that the order cannot accept; UnwantedPaymentRefunded is its return.
	UnwantedPaymentReceived EventType = "unwanted_payment.received"
	UnwantedPaymentRefunded EventType = "unwanted_payment.refunded"
	UnwantedPaymentReversed EventType = "unwanted_payment.reversed"
	RefundRequested         EventType = "refund.requested"
	RefundRefused           EventType = "refund.failed"
	CaseOpened              EventType = "case.opened"
)

// EventTypes lists every type.
var EventTypes = []EventType{
	OrderCreated, OrderConfirming, OrderPaymentDeclined, OrderAwaitingDeposit, OrderPaid, OrderDepositReversed,
	OrderPartiallyRefunded, OrderRefunded, OrderCanceled, OrderExpired, OrderFailed, OrderFulfilled,
	UnwantedPaymentReceived, UnwantedPaymentRefunded, UnwantedPaymentReversed, RefundRequested, RefundRefused, CaseOpened,
}

// Event is one change, with the order as it stood right after it.
type Event struct {
	Type     EventType
	Order    *Order
	RefundID string
	Cause    Cause  // of the case that it opened
	Code     string // why a payment or refund was refused
	// The cash that it moved; negative towards the buyer.
	Cash, TaxFree int64
}

func begin(o *Order, now time.Time) *Change { return &Change{Before: o, Order: o.clone(), now: now} }

// end gives a change that made no event its version.
func (c *Change) end() *Change {
	if len(c.Events) == 0 && !reflect.DeepEqual(c.Before, c.Order) {
		c.touch()
	}
	return c
}

// Empty reports whether there is nothing to write.
func (c *Change) Empty() bool { return c.Before != nil && c.Before.Version == c.Order.Version }

// Has reports whether the change includes an event of some type.
func (c *Change) Has(kind EventType) bool {
	return slices.ContainsFunc(c.Events, func(e Event) bool { return e.Type == kind })
}

// enter is the only way into a status, so that each state change has its one event.
func (c *Change) enter(status Status, event Event) {
	if c.Order.Status == AwaitingDeposit && !status.Accepted() {
		c.Order.Gone = c.Order.gone()
	}
	c.Order.Status = status
	c.Order.WaitingSince = c.now
	c.emit(event)
}

func (c *Change) emit(event Event) {
	c.touch()
	event.Order = c.Order.clone()
	c.Events = append(c.Events, event)
}

func (c *Change) touch() {
	c.Order.Version++
	c.Order.UpdatedAt = c.now
}

func (o *Order) clone() *Order {
	twin := *o
	twin.Declines = slices.Clone(o.Declines)
	twin.Refunds = slices.Clone(o.Refunds)
	twin.Failures = slices.Clone(o.Failures)
	twin.Causes = slices.Clone(o.Causes)
	return &twin
}
