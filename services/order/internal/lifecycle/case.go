package lifecycle

import (
	"slices"
	"time"
)

// CaseKind says what needs a person.
type CaseKind string

// The kinds of case.
const (
	RefundRejected         CaseKind = "REFUND_FAILED"
	RefundStalled          CaseKind = "REFUND_STALLED"
	RefundBounced          CaseKind = "REFUND_BOUNCED"
	CloseFailed            CaseKind = "CLOSE_FAILED"
	DepositReversed        CaseKind = "DEPOSIT_REVERSED"
	ApprovedTwice          CaseKind = "SECOND_APPROVAL"
	GiveBackFailed         CaseKind = "GIVE_BACK_FAILED"
	TaxMismatch            CaseKind = "TAX_MISMATCH"
	OverRefunded           CaseKind = "OVER_REFUNDED"
	UnexplainedTransaction CaseKind = "UNEXPLAINED_TRANSACTION"
	OrderStuck             CaseKind = "ORDER_STUCK"
	PaymentUnsettled       CaseKind = "PAYMENT_UNSETTLED"
)

var actions = map[CaseKind]string{
	RefundRejected: "Remove the cause (often the buyer's bank account) and retry the refund. " +
		"If Toss cannot make it, pay the buyer in another way and, on a paid order, record a manual refund.",
	RefundStalled: "Find the payment in Toss's dashboard. If the cancel is not there, retry the refund. " +
		"Do not pay the buyer in another way while it is pending.",
	RefundBounced:   "Ask the buyer for a working account and have Toss support send the refund to it. Do not refund again here.",
	CloseFailed:     "Cancel the virtual account in Toss's dashboard, or tell the buyer not to deposit.",
	DepositReversed: "Stop any shipment and ask the buyer to deposit again. Recover goods or refunds that have already gone out.",
	ApprovedTwice:   "The second payment is refunded automatically. Check it in the failure log, and tell the buyer.",
	GiveBackFailed:  "Fix the database error, then resolve this case: that gives everything back.",
	TaxMismatch:     "The buyer's receipt shows the wrong VAT. Refund the order and have it paid again, or correct the VAT return.",
	OverRefunded:    "Ask the buyer to return the difference, or write it off.",
	UnexplainedTransaction: "Find the transaction in Toss's dashboard. Deliver what it paid for or refund it there, " +
		"and note which.",
	PaymentUnsettled: "Run hanbeon doctor, and ask Toss support why the payment cannot be looked up. The order keeps its goods " +
		"and settles by itself once Toss answers; until then, do not have the buyer pay again.",
	OrderStuck: "Fix the database error. The order is retried until it goes through, and this case then resolves itself.",
}

// Action says what a person should do about a case of this kind.
func (k CaseKind) Action() string { return actions[k] }

// Cause tells apart the cases of one order, so that each trouble opens one case, once.
type Cause string

func closeFailed(paymentKey string) Cause { return Cause("close " + paymentKey) }

// Case is something that needs a person.
type Case struct {
	Kind     CaseKind
	Cause    Cause
	RefundID string
	Summary  string
}

// OpenCase opens a case that was found outside the order's own life.
func OpenCase(o *Order, found Case, now time.Time) *Change {
	c := begin(o, now)
	c.open(found)
	return c
}

func (o *Order) hasCase(cause Cause) bool { return slices.Contains(o.Causes, cause) }

func (c *Change) open(opened Case) {
	if c.Order.hasCase(opened.Cause) {
		return
	}
	c.Order.Causes = append(c.Order.Causes, opened.Cause)
	c.Opened = append(c.Opened, opened)
	c.emit(Event{Type: CaseOpened, Cause: opened.Cause, RefundID: opened.RefundID})
}

func (c *Change) moot(cause Cause) {
	if c.Order.hasCase(cause) {
		c.Mooted = append(c.Mooted, cause)
	}
}
