package lifecycle

import (
	"fmt"
	"time"
)

// lastingFaults is how many refusals in a row by the database show that a fault will not pass.
const lastingFaults = 5

// Fault counts the database's refusals in a row to commit a change to the order.
type Fault struct {
	Count int   `json:"count"`
	Cause Cause `json:"cause,omitempty"` // of its case, once it has one
}

// FaultLasts reports whether one more refusal makes the fault a lasting one.
func (o *Order) FaultLasts() bool { return o.Fault != nil && o.Fault.Count >= lastingFaults-1 }

// NoteFault counts a refusal. A lasting fault opens a case, and the order goes on being retried.
func NoteFault(o *Order, message string, now time.Time) *Change {
	c := begin(o, now)
	switch {
	case o.Fault == nil:
		c.Order.Fault = &Fault{Count: 1}
	case !o.FaultLasts():
		c.Order.Fault = &Fault{Count: o.Fault.Count + 1}
	case o.Fault.Cause == "":
		c.Order.Fault = &Fault{Count: lastingFaults, Cause: Cause(fmt.Sprint("stuck ", o.Version))}
		c.open(Case{Kind: OrderStuck, Cause: c.Order.Fault.Cause, Summary: "The database keeps refusing a change to this order: " + message})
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
func ReleaseStranded(o *Order, now time.Time) (*Change, error) {
	c := begin(o, now)
	c.Order.Stranded = nil
	return c.end(), nil
}
