package chaos_test

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

const partOfIt = 5000 // Small enough to be refunded twice.

// story is what becomes of one order once it has been created.
type story struct {
	name  string
	share int // Of the 200 in a deck.
	play  func(*buyer, context.Context) error
	// eventful stories go on after the confirm. One that repeatsKey has two confirms of one key in flight.
	eventful, repeatsKey bool
}

var stories = []*story{
	{name: "pays by card", share: 124, play: (*buyer).payByCard},
	{name: "closes the tab", share: 20, play: (*buyer).closeTab},
	{name: "clicks twice", share: 10, play: (*buyer).clickTwice, repeatsKey: true},
	{name: "pays in two tabs", share: 8, play: (*buyer).payInTwoTabs},
	{name: "tries another card", share: 6, play: (*buyer).tryAnotherCard},
	{name: "cancels while paying", share: 4, play: (*buyer).cancelWhilePaying},
	{name: "is approved after a decline", share: 2, play: (*buyer).beApprovedLate, eventful: true},
	{name: "gets some money back", share: 5, play: (*buyer).getAmountBack, eventful: true},
	{name: "returns a unit", share: 3, play: (*buyer).returnUnit, eventful: true},
	{name: "cancels after paying", share: 4, play: (*buyer).cancelAfterPaying, eventful: true},
	{name: "has a refund rejected", share: 1, play: (*buyer).haveRefundRejected, eventful: true},
	{name: "is refunded in the dashboard", share: 3, play: (*buyer).beRefundedInDashboard, eventful: true},
	{name: "deposits", share: 4, play: (*buyer).depositAndLeave, eventful: true},
	{name: "has a deposit reversed", share: 2, play: (*buyer).haveDepositReversed, eventful: true},
	{name: "has a deposit refunded", share: 2, play: (*buyer).haveDepositRefunded, eventful: true},
	{name: "deposits as the account is closed", share: 2, play: (*buyer).depositWhileClosing, eventful: true},
}

var (
	card           = tosssim.Checkout{}
	badCard        = tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"}
	virtualAccount = tosssim.Checkout{Method: tosssim.MethodVirtualAccount}
)

func (b *buyer) payByCard(ctx context.Context) error {
	_, err := b.pay(ctx, card)
	return err
}

// closeTab sends one confirm and never looks at the answer, so whatever it leaves is the product's to finish.
func (b *buyer) closeTab(ctx context.Context) error {
	paymentKey, err := b.authenticate(ctx, card)
	if err == nil {
		_, _ = b.send(ctx, http.MethodPost, b.path(":confirm"), b.confirmation(paymentKey))
	}
	return err
}

func (b *buyer) clickTwice(ctx context.Context) error {
	paymentKey, err := b.authenticate(ctx, card)
	if err != nil {
		return err
	}
	return twice(func() error { return b.confirm(ctx, paymentKey) })
}

func (b *buyer) payInTwoTabs(ctx context.Context) error {
	return twice(func() error {
		_, err := b.pay(ctx, card, "ORDER_CLOSED")
		return err
	})
}

func (b *buyer) tryAnotherCard(ctx context.Context) error {
	if _, err := b.pay(ctx, badCard, "PAYMENT_DECLINED"); err != nil {
		return err
	}
	return b.payByCard(ctx)
}

func (b *buyer) cancelWhilePaying(ctx context.Context) error {
	paymentKey, err := b.authenticate(ctx, card)
	if err != nil {
		return err
	}
	return together(func() error { return b.confirm(ctx, paymentKey, "ORDER_CLOSED") }, func() error { return b.cancelUnpaid(ctx) })
}

func (b *buyer) cancelUnpaid(ctx context.Context) error {
	_, err := b.post(ctx, b.path(":cancel"), JSON{"reason": "단순 변심"}, "ALREADY_PAID")
	return err
}

func (b *buyer) beApprovedLate(ctx context.Context) error {
	paymentKey, err := b.pay(ctx, badCard, "PAYMENT_DECLINED")
	if err != nil {
		return err
	}
	b.notCharged, b.refundDue = nil, b.amount()
	_, err = b.run.Toss.Approve(ctx, paymentKey)
	return err
}

// refund sends the same request twice at once, and leaves a pending refund to finish by itself.
func (b *buyer) refund(ctx context.Context, request JSON) error {
	return twice(func() error {
		reply, err := b.post(ctx, b.path("/refunds"), request)
		if err == nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.refundDue = reply.Get("amount").Int()
		}
		return err
	})
}

func (b *buyer) getAmountBack(ctx context.Context) error {
	if err := b.payByCard(ctx); err != nil {
		return err
	}
	return b.refund(ctx, JSON{"amount": partOfIt, "reason": "배송 지연"})
}

func (b *buyer) returnUnit(ctx context.Context) error {
	if err := b.payByCard(ctx); err != nil {
		return err
	}
	b.restocked = 1
	return b.refund(ctx, JSON{"lines": []JSON{{"lineId": b.lineID, "quantity": 1}}, "reason": "파손"})
}

func (b *buyer) cancelAfterPaying(ctx context.Context) error {
	if err := b.payByCard(ctx); err != nil {
		return err
	}
	b.refundDue = b.amount()
	return twice(func() error {
		_, err := b.post(ctx, b.path(":cancel"), JSON{"refundIfPaid": true})
		return err
	})
}

// haveRefundRejected can end either way: a refusal is not believed after an earlier send, and the next send goes through.
func (b *buyer) haveRefundRejected(ctx context.Context) error {
	if err := b.payByCard(ctx); err != nil {
		return err
	}
	b.mayOpen = "CASE_KIND_REFUND_FAILED"
	if err := b.inject(ctx, tosssim.Fault{Operation: tosssim.OpCancel, Times: 1, Code: "REFUND_REJECTED", NotReplayed: true}); err != nil {
		return err
	}
	var err error
	gaveUp := poll(ctx, func() bool {
		reply, failed := b.post(ctx, b.path("/refunds"), JSON{"amount": partOfIt, "reason": "배송 지연"}, "REFUND_REJECTED")
		if err = failed; err == nil && reply.Text("status") == "REFUND_STATUS_SUCCEEDED" {
			b.refundDue = partOfIt
		}
		return err != nil || reply.Text("status") != "REFUND_STATUS_PENDING"
	})
	return errors.Join(err, gaveUp)
}

func (b *buyer) beRefundedInDashboard(ctx context.Context) error {
	paymentKey, err := b.pay(ctx, card)
	if err != nil {
		return err
	}
	b.refundDue = pick(b.random, []int64{partOfIt, b.amount()})
	_, err = b.run.Toss.Refund(ctx, tosssim.DashboardRefund{PaymentKey: paymentKey, Amount: b.refundDue})
	return err
}

func (b *buyer) deposit(ctx context.Context) (paymentKey string, err error) {
	if paymentKey, err = b.pay(ctx, virtualAccount); err == nil {
		_, err = b.run.Toss.Deposit(ctx, paymentKey)
	}
	return paymentKey, err
}

func (b *buyer) depositAndLeave(ctx context.Context) error {
	_, err := b.deposit(ctx)
	return err
}

// haveDepositReversed waits for nobody, so the product may see all, some or none of the steps.
func (b *buyer) haveDepositReversed(ctx context.Context) error {
	paymentKey, err := b.deposit(ctx)
	if err != nil {
		return err
	}
	b.mayOpen = "CASE_KIND_DEPOSIT_REVERSED"
	b.dawdle()
	if _, err = b.run.Toss.ReverseDeposit(ctx, paymentKey); err == nil && b.random.IntN(2) == 0 {
		b.dawdle()
		_, err = b.run.Toss.Deposit(ctx, paymentKey)
	}
	return err
}

func (b *buyer) dawdle() { time.Sleep(time.Duration(b.random.Int64N(int64(lag)))) }

func (b *buyer) haveDepositRefunded(ctx context.Context) error {
	if err := b.depositAndLeave(ctx); err != nil {
		return err
	}
	if err := b.awaitChange(ctx, "AWAITING_DEPOSIT"); err != nil {
		return err
	}
	account := JSON{"bank": "20", "accountNumber": "1002123456789", "holderName": "구매자"}
	return b.refund(ctx, JSON{"amount": partOfIt, "reason": "배송 지연", "refundAccount": account})
}

func (b *buyer) depositWhileClosing(ctx context.Context) error {
	paymentKey, err := b.pay(ctx, virtualAccount)
	if err != nil {
		return err
	}
	return together(func() error { return b.cancelUnpaid(ctx) }, func() error {
		b.dawdle()
		_, err := b.run.Toss.Deposit(ctx, paymentKey)
		if _, closed := errors.AsType[*tosssim.Error](err); closed {
			return nil
		}
		return err
	})
}
