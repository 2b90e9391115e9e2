package simulation

import (
	"slices"
	"strings"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

func isPaid(order *orderv1.Order) bool {
	return order.GetStatus() == orderv1.OrderStatus_ORDER_STATUS_PAID || order.GetStatus() == orderv1.OrderStatus_ORDER_STATUS_PARTIALLY_REFUNDED
}

func succeeded(refund *orderv1.Refund) bool {
	return refund.GetStatus() == orderv1.RefundStatus_REFUND_STATUS_SUCCEEDED
}

// approved reports whether Toss has charged a payment or issued its account.
func approved(p *tosssim.Payment) bool { return p.Charged() > 0 || p.VirtualAccount != nil }

// told checks an order at the moment when somebody is shown it. Only a deposit can be taken back.
func (e *errand) told(order *orderv1.Order) {
	if order == nil {
		return
	}
	e.seen = append(e.seen, order)
	if isPaid(order) && order.GetAmount() > 0 {
		payment := must(e.toss.Payment(order.GetPayment().GetPaymentKey()))
		if payment.OrderID != e.id || payment.Amount != order.GetAmount() || !approved(&payment) {
			e.failf("I3: %s is shown, and Toss has %s as %s", brief(order), payment.PaymentKey, payment.Status)
		}
	}
}

// toldOfRefund checks a refund at the moment when its caller is answered.
func (e *errand) toldOfRefund(request string, refund *orderv1.Refund) {
	if refund == nil {
		return
	}
	if first := e.refundIDs[request]; first != "" && first != refund.GetRefundId() {
		e.failf("I4: %s was answered with %s and with %s", request, first, refund.GetRefundId())
	}
	e.refundIDs[request] = refund.GetRefundId()
	if succeeded(refund) && !refund.GetManual() && refund.GetAmount() > 0 {
		made := func(c tosssim.Cancel) bool { return c.TransactionKey == refund.GetTransactionKey() }
		if !slices.ContainsFunc(must(e.toss.Payment(refund.GetPaymentKey())).Cancels, made) {
			e.failf("I4: %s is shown, and Toss has not made it", brief(refund))
		}
	}
}

var refundCases = []orderv1.CaseKind{orderv1.CaseKind_CASE_KIND_REFUND_FAILED, orderv1.CaseKind_CASE_KIND_REFUND_STALLED}

// checkCharges is I1, I2 and I3.
func (e *errand) checkCharges(order *orderv1.Order, cases []*orderv1.Case) {
	var confirmed, charged, byHand int64
	for _, refund := range order.GetRefunds() {
		if refund.GetManual() {
			byHand += refund.GetAmount()
		}
	}
	for _, p := range e.toss.Books(e.id).Payments {
		if !approved(&p) {
			continue
		}
		if p.Amount != e.created.GetAmount() {
			e.failf("I1: %s is for %d won, and Toss approved %d", e.id, e.created.GetAmount(), p.Amount)
		}
		if !e.approvedLate[p.PaymentKey] {
			if confirmed++; confirmed > 1 {
				e.failf("I1: %s had a second payment confirmed, %s", e.id, p.PaymentKey)
			}
			if e.declined[p.PaymentKey] {
				e.failf("I1: the buyer of %s was told that %s was not charged, and it was", e.id, p.PaymentKey)
			}
		}
		own, held := p.PaymentKey == order.GetPayment().GetPaymentKey(), p.Charged()-p.Refunded()
		if own {
			charged = p.Charged()
		}
		switch {
		case held < 0 && !hasOpen(cases, e.id, orderv1.CaseKind_CASE_KIND_DEPOSIT_REVERSED):
			e.failf("I7: %d won of %s were refunded and never deposited, and %s has no case", -held, p.PaymentKey, e.id)
		case held <= 0, own && isPaid(order):
		case own && order.GetStatus() == orderv1.OrderStatus_ORDER_STATUS_REFUNDED && held <= byHand:
		case !hasOpen(cases, e.id, refundCases...):
			e.failf("I2: Toss holds %d won of %s, and %s has no case", held, p.PaymentKey, brief(order))
		}
	}
	refundedAndReversed := order.GetStatus() == orderv1.OrderStatus_ORDER_STATUS_REFUNDED && !hasOpen(cases, e.id, orderv1.CaseKind_CASE_KIND_DEPOSIT_REVERSED)
	if (isPaid(order) || refundedAndReversed) && charged != order.GetAmount() {
		e.failf("I3: %s, and Toss charged %d", brief(order), charged)
	}
}

// checkRefunds is I4: our refunds and Toss's cancels pair off, and each request made one refund at most.
func (e *errand) checkRefunds(order *orderv1.Order) {
	booked, requests := map[string]*orderv1.Refund{}, map[string]bool{}
	var total int64
	for _, refund := range order.GetRefunds() {
		if reason := refund.GetReason(); strings.HasPrefix(reason, "request-") {
			if requests[reason] {
				e.failf("I4: %s made a second refund, %s", reason, brief(refund))
			}
			requests[reason] = true
		}
		switch key := refund.GetTransactionKey(); {
		case !succeeded(refund), refund.GetAmount() == 0:
		case refund.GetManual():
			if refund.GetPaymentKey() == order.GetPayment().GetPaymentKey() { // A failed order has a later payment for its own.
				total += refund.GetAmount()
			}
		case booked[key] != nil:
			e.failf("I4: %s books transaction %s again", brief(refund), key)
		default:
			booked[key] = refund
		}
	}
	for _, p := range e.toss.Books(e.id).Payments {
		for _, cancel := range p.Cancels {
			if cancel.BeforeDeposit {
				continue
			}
			refund := booked[cancel.TransactionKey]
			delete(booked, cancel.TransactionKey)
			// A cancel of ours that is booked as somebody else's is a failed refund, or one made twice.
			external := refund.GetOrigin() == orderv1.RefundOrigin_REFUND_ORIGIN_EXTERNAL
			if refund.GetAmount() != cancel.Amount || refund.GetTaxFreeAmount() != cancel.TaxFreeAmount || external != cancel.FromDashboard {
				e.failf("I4: Toss returned %d won of %s for %q, and %s books it as %s by %s", cancel.Amount, p.PaymentKey, cancel.Reason, e.id, brief(refund), refund.GetOrigin())
			}
			if p.PaymentKey == order.GetPayment().GetPaymentKey() {
				total += cancel.Amount
			}
		}
	}
	if len(booked) > 0 {
		e.failf("I4: %s has %d refunds that Toss did not make", e.id, len(booked))
	}
	if total != order.GetRefundedAmount() {
		e.failf("I4: %s shows %d won as refunded, and %d were", e.id, order.GetRefundedAmount(), total)
	}
}

// checkFailure holds the failure log to its word.
func (w *world) checkFailure(failure *orderv1.Failure, cases []*orderv1.Case) {
	payment := must(w.toss.Payment(failure.GetPaymentKey()))
	switch held := payment.Charged() - payment.Refunded(); {
	case failure.GetCancelStatus() == orderv1.CancelStatus_CANCEL_STATUS_SUCCEEDED && held > 0:
		w.failf("I2: the failure log says that %s is refunded, and Toss holds %d won", payment.PaymentKey, held)
	case failure.GetCancelStatus() != orderv1.CancelStatus_CANCEL_STATUS_SUCCEEDED &&
		!hasOpen(cases, failure.GetOrderId(), append(refundCases, orderv1.CaseKind_CASE_KIND_CLOSE_FAILED)...):
		w.failf("I7: the failure log has %s of %s as %s, with no case", payment.PaymentKey, failure.GetOrderId(), failure.GetCancelStatus())
	}
}
