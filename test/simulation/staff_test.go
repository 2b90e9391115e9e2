package simulation

import (
	"time"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

func (e *errand) refundAccount() *orderv1.RefundAccount {
	if e.chance(0.2) {
		return nil
	}
	return &orderv1.RefundAccount{Bank: buyersAccount.Bank, AccountNumber: buyersAccount.AccountNumber, HolderName: buyersAccount.HolderName}
}

// someCash favours the same few amounts, so that refunds are easily mistaken for one another.
func (e *errand) someCash() int64 {
	return max(1, pick(&e.scheduler, 500, 500, 1000, e.created.GetAmount()/2, e.created.GetAmount()))
}

func (e *errand) refund() {
	caller := e.keyed()
	// The reason names the request, so that the checks can count what came of it.
	request := &orderv1.CreateRefundRequest{
		OrderId: e.id, Reason: caller.idempotencyKey, Restock: new(e.chance(0.8)), Manual: e.chance(0.15), RefundAccount: e.refundAccount(),
	}
	if e.chance(0.5) {
		request.Amount = new(e.someCash())
	} else {
		line := pick(&e.scheduler, e.created.GetLines()...)
		request.Lines = []*orderv1.RefundLine{{LineId: line.GetLineId(), Quantity: 1 + e.Int32N(line.GetQuantity())}}
		request.Fee = pick[int64](&e.scheduler, 0, 0, 0, 300)
	}
	send := func() error {
		refund, err := caller.orders().CreateRefund(e.ctx, request)
		e.toldOfRefund(caller.idempotencyKey, refund)
		return err
	}
	if e.chance(0.3) {
		e.spawn("double click", e.between(time.Millisecond, time.Minute), func() { _ = send() })
	}
	e.insist(send)
}

func (e *errand) retryRefund(refundID string) {
	caller := pick(&e.scheduler, e.front(), e.keyed())
	request := &orderv1.RetryRefundRequest{OrderId: e.id, RefundId: refundID, RefundAccount: e.refundAccount()}
	e.reach(refundRetried)
	e.insist(func() error {
		refund, err := caller.orders().RetryRefund(e.ctx, request)
		e.toldOfRefund("retry of "+refundID, refund)
		return err
	})
}

func (e *errand) cancel() {
	client := pick(&e.scheduler, e.front(), e.keyed()).orders()
	request := &orderv1.CancelOrderRequest{OrderId: e.id, RefundIfPaid: e.chance(0.7), RefundAccount: e.refundAccount()}
	e.insist(func() error {
		order, err := client.CancelOrder(e.ctx, request)
		e.told(order)
		return err
	})
}

func (e *errand) refresh() {
	order, _ := e.front().orders().RefreshOrder(e.ctx, &orderv1.RefreshOrderRequest{OrderId: e.id})
	e.told(order)
}

func (e *errand) fulfill() {
	order, _ := e.front().orders().FulfillOrder(e.ctx, &orderv1.FulfillOrderRequest{OrderId: e.id})
	e.told(order)
}

func (e *errand) cancelInDashboard() {
	amount := pick(&e.scheduler, 0, e.someCash(), e.someCash())
	e.atToss(dashboardCancel, func(key string) (tosssim.Payment, error) {
		return e.toss.Refund(tosssim.DashboardRefund{PaymentKey: key, Amount: amount})
	})
}
