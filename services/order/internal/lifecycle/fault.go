package lifecycle

import (
	"fmt"
	"time"
)

// lastingFaults is how many times in a row the same database error shows that it will not pass.
const lastingFaults = 5

// Fault counts the failures in a row to commit a change to the order.
type Fault struct {
	Message string `json:"message"`
	Count   int    `json:"count"`
	Cause   Cause  `json:"cause,omitempty"` // of its case, once it has one
}

// Lasts reports whether one more fault with this message makes it a lasting one.
func (o *Order) Lasts(message string) bool {
	return o.Fault != nil && o.Fault.Message == message && o.Fault.Count >= lastingFaults-1
}

// NoteFault counts a database error. A lasting one opens a case, and the order goes on being retried.
func NoteFault(o *Order, message string, now time.Time) *Change {
	c := begin(o, now)
	fault := Fault{Message: message}
	if o.Fault != nil {
		if fault.Cause = o.Fault.Cause; fault.Cause != "" {
			return c
		}
		if o.Fault.Message == message {
			fault.Count = o.Fault.Count
		}
	}
	fault.Count++
	c.Order.Fault = &fault
	if fault.Count >= lastingFaults {
		fault.Cause = Cause(fmt.Sprint("stuck ", o.Version))
		c.open(Case{Kind: OrderStuck, Cause: fault.Cause, Summary: "The database keeps refusing a change to this order: " + message})
	}
	return c.end()
}

func (c *Change) clearFault() {
	if fault := c.Order.Fault; fault != nil {
		c.Order.Fault = nil
		c.moot(fault.Cause)
	}
}

// Fail gives up on an order whose paid transaction cannot commit, and starts the automatic refund.
// With strand, the order keeps what it holds, for when giving that back cannot commit either.
func Fail(o *Order, s *Snapshot, message string, strand bool, now time.Time) *Change {
	c := begin(o, now)
	c.Order.SeenVersion = s.Version
	c.clearFault()
	c.fail(s.attempt(o.PaymentKey), DatabaseError, message)
	if strand {
		c.Order.Stranded = o.Holdings()
		c.open(Case{Kind: GiveBackFailed, Cause: "stranded", Summary: "The failed order could not give back its stock, nights, coupon or points: " + message})
	}
	c.followIntents(s)
	return c
}

// ReleaseStranded gives back what a failed order still holds.
func ReleaseStranded(o *Order, now time.Time) *Change {
	c := begin(o, now)
	c.Order.Stranded = nil
	return c.end()
}
