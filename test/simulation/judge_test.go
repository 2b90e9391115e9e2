package simulation

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

// The checks read the product through its API, and Toss through the simulator's books. They share no
// code with the product.

const everything = 100 // as a page size

func (w *world) operations() orderv1.OperationsServiceClient {
	return orderv1.NewOperationsServiceClient(w.front())
}

func (w *world) cases() []*orderv1.Case {
	return must(w.operations().ListCases(w.ctx, &orderv1.ListCasesRequest{PageSize: everything})).GetCases()
}

func hasOpen(cases []*orderv1.Case, orderID string, kinds ...orderv1.CaseKind) bool {
	return slices.ContainsFunc(cases, func(c *orderv1.Case) bool {
		return c.GetOrderId() == orderID && c.GetStatus() == orderv1.CaseStatus_CASE_STATUS_OPEN && slices.Contains(kinds, c.GetKind())
	})
}

// restless returns the orders that are still being worked on, and have no open case to say why.
func (w *world) restless() (orderIDs []string) {
	for _, row := range w.storage[orderService].mustQuery(`SELECT id FROM orders WHERE due_at IS NOT NULL AND id NOT IN (
		SELECT order_id FROM cases WHERE resolved_at IS NULL AND kind = 'REFUND_STALLED') ORDER BY id`) {
		id, _ := row[0].(string)
		orderIDs = append(orderIDs, id)
	}
	return orderIDs
}

func (w *world) judge() {
	w.quiet = true
	cases := w.cases()
	for _, c := range cases {
		w.reached[situation(c.GetKind().String())]++
		if hasOpen([]*orderv1.Case{c}, c.GetOrderId(), orderv1.CaseKind_CASE_KIND_GIVE_BACK_FAILED) {
			must(w.operations().ResolveCase(w.ctx, &orderv1.ResolveCaseRequest{CaseId: c.GetCaseId(), Note: "The database is mended."}))
		}
		// Every transaction here is of a payment for the order's own amount, so a lookup that answers explains it.
		if c.GetKind() == orderv1.CaseKind_CASE_KIND_UNEXPLAINED_TRANSACTION && !strings.Contains(c.GetSummary(), "does not answer a lookup") {
			w.failf("I7: %s needs a person for no reason: %s", c.GetOrderId(), c.GetSummary())
		}
	}
	for _, failure := range must(w.operations().ListFailures(w.ctx, &orderv1.ListFailuresRequest{PageSize: everything})).GetFailures() {
		w.reached[situation("failure: "+failure.GetErrorType())]++
		w.checkFailure(failure, cases)
	}
	events := w.feed()
	for _, e := range w.errands {
		order := e.look()
		w.notef("%s ends with Toss holding %d won", brief(order), w.toss.Books(e.id).Balance)
		w.reached[situation(order.GetStatus().String())]++
		w.reached[situation(order.GetPayment().GetMethod().String())]++
		e.checkCharges(order, cases)
		e.checkRefunds(order)
		e.checkEvents(order, events[e.id])
		e.checkAtRest(order, cases)
	}
	w.checkHoldings()
	w.checkNothingIsLeft()
	if err := w.replica(orderService).auditor.Audit(&orderv1.AuditRequest{}, auditReader{world: w}); err != nil {
		w.failf("the audit did not finish: %v", err)
	}
}

// checkAtRest is I7.
func (e *errand) checkAtRest(order *orderv1.Order, cases []*orderv1.Case) {
	switch order.GetStatus() {
	case orderv1.OrderStatus_ORDER_STATUS_PENDING, orderv1.OrderStatus_ORDER_STATUS_CONFIRMING, orderv1.OrderStatus_ORDER_STATUS_AWAITING_DEPOSIT:
		e.failf("I7: %s is still %s", e.id, order.GetStatus())
	default:
	}
	for _, refund := range order.GetRefunds() {
		if refund.GetStatus() == orderv1.RefundStatus_REFUND_STATUS_PENDING && !hasOpen(cases, e.id, orderv1.CaseKind_CASE_KIND_REFUND_STALLED) {
			e.failf("I7: refund %s is still pending, with no case", refund.GetRefundId())
		}
	}
}

func (w *world) checkNothingIsLeft() {
	for _, orderID := range w.restless() {
		w.failf("I7: %s does not come to rest", orderID)
	}
	for _, row := range w.storage[paymentService].mustQuery(`
		SELECT order_id, 'marked or unsettled' FROM records WHERE marked_version IS NOT NULL OR pending_since IS NOT NULL
		UNION ALL SELECT order_id, 'in an open finding' FROM findings WHERE is_open`) {
		w.failf("I7: the payment service still has %s %s", row[0], row[1])
	}
	for _, row := range w.storage[webhookService].mustQuery("SELECT order_id FROM inbox") {
		w.failf("I7: %s is still in the webhook inbox", row[0])
	}
}

func (w *world) feed() map[string][]*orderv1.Event {
	byOrder := map[string][]*orderv1.Event{}
	for request := (&orderv1.ListEventsRequest{PageSize: everything}); ; {
		page := must(orderv1.NewEventServiceClient(w.front()).ListEvents(w.ctx, request))
		for _, event := range page.GetEvents() {
			byOrder[event.GetOrderId()] = append(byOrder[event.GetOrderId()], event)
			w.reached[situation(event.GetType())]++
		}
		if request.After = page.GetNextCursor(); len(page.GetEvents()) < everything {
			return byOrder
		}
	}
}

// entering names the statuses that each event may announce. No other event may change the status.
var entering = map[string]string{
	"order.created": "PENDING", "order.payment_declined": "PENDING", "order.confirming": "CONFIRMING",
	"order.awaiting_deposit": "AWAITING_DEPOSIT", "order.deposit_reversed": "AWAITING_DEPOSIT", "order.paid": "PAID PARTIALLY_REFUNDED",
	"order.partially_refunded": "PARTIALLY_REFUNDED", "order.refunded": "REFUNDED",
	"order.canceled": "CANCELED", "order.expired": "EXPIRED", "order.failed": "FAILED",
}

// checkEvents is I6: the feed tells the same story as everything that was ever seen of the order.
func (e *errand) checkEvents(order *orderv1.Order, events []*orderv1.Event) {
	var last *orderv1.Order
	completed := map[string]int{}
	for _, event := range events {
		now, statuses := event.GetOrder(), entering[event.GetType()]
		changed, isRefund := now.GetStatus() != last.GetStatus(), strings.HasSuffix(event.GetType(), "refunded")
		if isRefund {
			completed[event.GetRefundId()]++
		}
		switch {
		case now.GetVersion() <= last.GetVersion():
			e.failf("I6: %s has version %d after %d in the feed", e.id, now.GetVersion(), last.GetVersion())
		case changed && !slices.Contains(strings.Fields(statuses), strings.TrimPrefix(now.GetStatus().String(), "ORDER_STATUS_")):
			e.failf("I6: %s became %s with the event %s", e.id, now.GetStatus(), event.GetType())
		case !changed && statuses != "" && !isRefund:
			e.failf("I6: %s has the event %s twice", e.id, event.GetType())
		}
		last = now
	}
	for _, seen := range e.seen {
		var told *orderv1.Order
		for _, event := range events {
			if event.GetOrder().GetVersion() <= seen.GetVersion() {
				told = event.GetOrder()
			}
		}
		if told.GetStatus() != seen.GetStatus() || told.GetRefundedAmount() != seen.GetRefundedAmount() {
			e.failf("I6: %s was seen, and the feed has %s", brief(seen), brief(told))
		}
	}
	for _, refund := range order.GetRefunds() {
		if count := completed[refund.GetRefundId()]; count > 1 || succeeded(refund) != (count == 1) {
			e.failf("I6: %s has %d events of its success", brief(refund), count)
		}
	}
}

// auditReader is the caller's end of the audit's stream.
type auditReader struct {
	grpc.ServerStream
	world *world
}

func (a auditReader) Context() context.Context { return a.world.ctx }

func (a auditReader) Send(report *orderv1.AuditResponse) error {
	if v := report.GetViolation(); v != nil {
		a.world.failf("audit: %s: %s: %s", v.GetInvariant(), v.GetSubject(), v.GetDetail())
	}
	return nil
}
