package simulation

import (
	"time"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// errand is one order, and what its buyer and the staff have been told and have done about it.
type errand struct {
	*world
	id      string
	created *orderv1.Order
	keys    []string // every payment that the buyer authenticated for it

	// What the checks need to know. The maps are only looked into, never walked.
	approvedLate map[string]bool
	declined     map[string]bool
	refundIDs    map[string]string // by Idempotency-Key
	seen         []*orderv1.Order
}

// goShopping is one buyer's story, with what the staff, the bank and Toss then do.
func (w *world) goShopping() {
	basket, client := w.basket(), w.keyed().orders()
	var created *orderv1.Order
	w.insist(func() (err error) {
		created, err = client.CreateOrder(w.ctx, basket)
		return err
	})
	if created == nil {
		return
	}
	e := &errand{world: w, id: created.GetOrderId(), created: created, approvedLate: map[string]bool{}, declined: map[string]bool{}, refundIDs: map[string]string{}}
	w.errands = append(w.errands, e)
	w.sleep(w.between(500*time.Millisecond, 5*time.Second))
	e.pay()
	for range 2 + w.IntN(7) {
		if w.chance(0.6) {
			w.tickAfter(w.between(10*time.Millisecond, 20*time.Second))
		}
		w.sleep(w.between(20*time.Millisecond, 40*time.Minute))
		act := pick(&w.scheduler, e.choices()...)
		if w.chance(0.35) { // Two people act at once.
			w.spawn("rival", w.between(time.Millisecond, 200*time.Millisecond), pick(&w.scheduler, e.choices()...))
		}
		act()
	}
}

// insist repeats a request whose outcome is not known, as a merchant's backend would.
func (w *world) insist(request func() error) {
	for range 3 {
		err := request()
		if code := problem.CodeOf(err); err != errUnavailable && code != problem.Unavailable && code != problem.OrderBusy { //nolint:errorlint // It is never wrapped.
			return
		}
		w.sleep(w.between(10*time.Millisecond, 30*time.Second))
	}
}

// look reads the order as it is now.
func (e *errand) look() (order *orderv1.Order) {
	e.quietly(func() { order = must(e.front().orders().GetOrder(e.ctx, &orderv1.GetOrderRequest{OrderId: e.id})) })
	e.told(order)
	return order
}

// choices returns what might be done next; the likelier things are there more often.
func (e *errand) choices() []func() {
	choices := []func(){e.approveLate, e.cancel, e.refresh}
	order := e.look()
	switch order.GetStatus() {
	case orderv1.OrderStatus_ORDER_STATUS_PENDING:
		choices = append(choices, e.pay, e.pay, e.pay, e.pay, e.reportFailure)
	case orderv1.OrderStatus_ORDER_STATUS_CONFIRMING:
		choices = append(choices, e.pay, e.deposit, e.cancelInDashboard)
	case orderv1.OrderStatus_ORDER_STATUS_AWAITING_DEPOSIT:
		choices = append(choices, e.deposit, e.deposit, e.deposit, e.deposit, e.deposit, e.cancel, e.cancelInDashboard)
	case orderv1.OrderStatus_ORDER_STATUS_PAID, orderv1.OrderStatus_ORDER_STATUS_PARTIALLY_REFUNDED:
		choices = append(choices, e.refund, e.refund, e.refund, e.refund, e.refund, e.cancelInDashboard, e.cancelInDashboard, e.fulfill, e.pay)
	default:
		choices = append(choices, e.deposit, e.cancelInDashboard, e.pay)
	}
	if order.GetPayment().GetVirtualAccount() != nil {
		choices = append(choices, e.reverseDeposit, e.reverseDeposit, e.bounceRefund)
	}
	for _, refund := range order.GetRefunds() {
		if refund.GetStalled() || refund.GetStatus() == orderv1.RefundStatus_REFUND_STATUS_FAILED {
			retry := func() { e.retryRefund(refund.GetRefundId()) }
			choices = append(choices, retry, retry, retry, retry)
		}
	}
	return choices
}

func (e *errand) pay() {
	amount := e.created.GetAmount()
	if amount == 0 {
		e.confirm("", 0)
		return
	}
	key := e.authenticate(amount)
	e.keys = append(e.keys, key)
	soon := e.between(time.Millisecond, 3*time.Second)
	switch roll := e.Float64(); {
	case roll < 0.25:
		e.reach(doubleClick)
		e.spawn("double click", soon, func() { e.confirm(key, amount) })
	case roll < 0.45:
		e.reach(secondKey)
		other := e.authenticate(amount)
		e.keys = append(e.keys, other)
		e.spawn("second tab", soon, func() { e.confirm(other, amount) })
	case roll < 0.5:
		e.reach(forgedConfirm)
		e.confirm(e.authenticate(200), pick(&e.scheduler, 200, amount))
	case roll < 0.55:
		if other := pick(&e.scheduler, e.errands...); other != e && len(other.keys) > 0 {
			e.reach(forgedConfirm)
			e.confirm(other.keys[0], amount)
		}
	case roll < 0.6: // The buyer closes the tab.
		return
	}
	e.confirm(key, amount)
}

var buyersAccount = tosssim.BankAccount{Bank: "88", AccountNumber: "110123456789", HolderName: "김민아"}

func (e *errand) authenticate(amount int64) string {
	checkout := tosssim.Checkout{OrderID: e.id, Amount: amount, TaxFreeAmount: min(e.created.GetTaxFreeAmount(), amount), Method: pick(&e.scheduler,
		tosssim.MethodCard, tosssim.MethodCard, tosssim.MethodEasyPay, tosssim.MethodTransfer, tosssim.MethodMobilePhone,
		tosssim.MethodVirtualAccount, tosssim.MethodVirtualAccount, tosssim.MethodVirtualAccount)}
	if checkout.Method == tosssim.MethodVirtualAccount {
		checkout.DueDate = e.now.Add(e.between(15*time.Minute, 3*time.Hour))
		if e.chance(0.6) {
			checkout.RefundAccount = &buyersAccount
		}
	} else if e.chance(0.2) {
		checkout.Decline = "REJECT_CARD_PAYMENT"
	}
	key := must(e.toss.Authenticate(checkout)).PaymentKey
	e.notef("%s authenticates %s by %s for %d won", e.id, key, checkout.Method, amount)
	return key
}

func (e *errand) confirm(key string, amount int64) {
	client := pick(&e.scheduler, e.front(), e.keyed()).orders()
	e.insist(func() error {
		order, err := client.ConfirmOrder(e.ctx, &orderv1.ConfirmOrderRequest{OrderId: e.id, PaymentKey: key, Amount: amount})
		e.told(order)
		if code := problem.CodeOf(err); code != "" {
			e.reached[situation("confirm: "+code)]++
			e.declined[key] = e.declined[key] || code == problem.PaymentDeclined || code == problem.ProviderMisconfigured
		}
		return err
	})
}

func (e *errand) reportFailure() {
	_, _ = e.front().orders().ReportCheckoutFailure(e.ctx, &orderv1.ReportCheckoutFailureRequest{OrderId: e.id, Code: "PAY_PROCESS_CANCELED"})
}

func (e *errand) deposit() { e.atToss(deposited, e.toss.Deposit) }

func (e *errand) reverseDeposit() { e.atToss(depositReversed, e.toss.ReverseDeposit) }

func (e *errand) bounceRefund() { e.atToss("bank: refund bounced", e.toss.BounceRefund) }

// approveLate has Toss approve a payment that nobody is confirming any more.
func (e *errand) approveLate() {
	e.atToss("toss: late approval", func(key string) (tosssim.Payment, error) {
		payment, err := e.toss.Approve(key)
		e.approvedLate[key] = e.approvedLate[key] || err == nil
		return payment, err
	})
}

// atToss does something behind the shop's back, to one of the order's payments that allows it.
func (e *errand) atToss(what situation, act func(paymentKey string) (tosssim.Payment, error)) {
	for _, i := range e.Perm(len(e.keys)) {
		if payment, err := act(e.keys[i]); err == nil {
			e.reach(what)
			e.notef("%s %s is %s with %d won refunded", e.id, payment.PaymentKey, payment.Status, payment.Refunded())
			return
		}
	}
}
