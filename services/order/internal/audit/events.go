package audit

import (
	"slices"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

type statuses = []lifecycle.Status

// transitions says from where each event of a state change may come, and where it leads. It is
// written apart from the life cycle's code, so that a mistake there does not explain itself away.
var transitions = map[lifecycle.EventType]struct {
	from statuses
	to   lifecycle.Status
}{
	lifecycle.OrderCreated:           {statuses{""}, lifecycle.Pending},
	lifecycle.OrderConfirming:        {statuses{lifecycle.Pending}, lifecycle.Confirming},
	lifecycle.OrderPaymentDeclined:   {statuses{lifecycle.Confirming}, lifecycle.Pending},
	lifecycle.OrderAwaitingDeposit:   {statuses{lifecycle.Confirming}, lifecycle.AwaitingDeposit},
	lifecycle.OrderPaid:              {statuses{lifecycle.Pending, lifecycle.Confirming, lifecycle.AwaitingDeposit}, lifecycle.Paid},
	lifecycle.OrderDepositReversed:   {statuses{lifecycle.Paid, lifecycle.PartiallyRefunded}, lifecycle.AwaitingDeposit},
	lifecycle.OrderPartiallyRefunded: {statuses{lifecycle.Paid, lifecycle.PartiallyRefunded}, lifecycle.PartiallyRefunded},
	// Toss's dashboard can return money that has already been refunded by hand.
	lifecycle.OrderRefunded: {statuses{lifecycle.Paid, lifecycle.PartiallyRefunded, lifecycle.Refunded}, lifecycle.Refunded},
	lifecycle.OrderCanceled: {statuses{lifecycle.Pending, lifecycle.AwaitingDeposit}, lifecycle.Canceled},
	lifecycle.OrderExpired:  {statuses{lifecycle.Pending, lifecycle.AwaitingDeposit}, lifecycle.Expired},
	lifecycle.OrderFailed: {
		statuses{lifecycle.Pending, lifecycle.Confirming, lifecycle.AwaitingDeposit, lifecycle.Canceled, lifecycle.Expired}, lifecycle.Failed,
	},
}

// checkEvents is I6: replaying the events leads to the order as it is stored.
func (f *file) checkEvents(found *findings) {
	o := f.order
	if f.row.Status != string(o.Status) || f.row.Version != o.Version {
		found.add(oneEventEach, o.ID, "it is filed as %s at version %d, and is %s at version %d", f.row.Status, f.row.Version, o.Status, o.Version)
	}
	var status lifecycle.Status
	for _, e := range f.events {
		step, changesState := transitions[lifecycle.EventType(e.Type)]
		if !changesState {
			continue
		}
		if !slices.Contains(step.from, status) || (step.to == lifecycle.Paid && status == lifecycle.Pending && o.Amount > 0) {
			found.add(oneEventEach, o.ID, "event %s cannot follow the status %q, so one is missing or repeated", e.Type, status)
			return
		}
		status = step.to
	}
	// A deposit that is made again after a reversal pays an order that may have refunds already.
	if status != o.Status && (status != lifecycle.Paid || o.Status != lifecycle.PartiallyRefunded) {
		found.add(oneEventEach, o.ID, "it is %s, and its events lead to %q", o.Status, status)
		return
	}
	f.countEvents(found)
}

// countEvents finds the missing and repeated events that leave the status as it is.
func (f *file) countEvents(found *findings) {
	o := f.order
	counts, completions := map[lifecycle.EventType]int{}, map[string][]int64{}
	for _, e := range f.events {
		kind := lifecycle.EventType(e.Type)
		counts[kind]++
		if kind == lifecycle.OrderPartiallyRefunded || kind == lifecycle.OrderRefunded || kind == lifecycle.UnwantedPaymentRefunded {
			completions[e.RefundID] = append(completions[e.RefundID], -e.Amount)
		}
	}
	expect := func(kind lifecycle.EventType, want int) {
		if counts[kind] != want {
			found.add(oneEventEach, o.ID, "it has %d events %s, and should have %d", counts[kind], kind, want)
		}
	}
	expect(lifecycle.OrderPaymentDeclined, len(o.Declines))
	expect(lifecycle.CaseOpened, len(o.Causes))
	if o.FulfilledAt.IsZero() {
		expect(lifecycle.OrderFulfilled, 0)
	} else {
		expect(lifecycle.OrderFulfilled, 1)
	}
	for i := range o.Refunds {
		refund := &o.Refunds[i]
		var want []int64
		if refund.Status == lifecycle.RefundSucceeded {
			want = []int64{refund.Cash}
		}
		if got := completions[refund.ID]; !slices.Equal(got, want) {
			found.add(oneEventEach, o.ID, "refund %s of %d won is %s, and its events return %v won", refund.ID, refund.Cash, refund.Status, got)
		}
	}
}
