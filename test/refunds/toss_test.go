package refunds_test

import (
	"context"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

// at does something to the sale's payment at Toss, such as s.Toss.Deposit.
func (s *sale) at(action func(context.Context, string) (tosssim.Payment, error)) tosssim.Payment {
	s.t.Helper()
	payment, err := action(s.t.Context(), s.PaymentKey)
	require.NoError(s.t, err)
	return payment
}

func (s *sale) atToss() tosssim.Payment { return s.at(s.Toss.Payment) }

func (s *sale) books() tosssim.Books {
	s.t.Helper()
	books, err := s.Toss.Books(s.t.Context(), s.OrderID)
	require.NoError(s.t, err)
	return books
}

// inject strikes this order's calls only, until remove is called.
func (s *sale) inject(fault tosssim.Fault) (id int, remove func()) {
	s.t.Helper()
	fault.OrderID = s.OrderID
	id, err := s.Toss.Inject(s.t.Context(), fault)
	require.NoError(s.t, err)
	return id, func() { require.NoError(s.t, s.Toss.Clear(s.t.Context(), id)) }
}

// hold parks this order's next call of one kind inside Toss.
func (s *sale) hold(fault tosssim.Fault) (awaitHeld, release func()) {
	s.t.Helper()
	fault.Hold, fault.Times = true, 1
	id, release := s.inject(fault)
	return func() { require.NoError(s.t, s.Toss.AwaitHeld(s.t.Context(), id, 1)) }, release
}

func (s *sale) withoutWebhooks() *sale {
	s.inject(tosssim.Fault{Operation: tosssim.OpWebhook, Reply: tosssim.ReplyLost})
	return s
}

// depositCallback is the event that Toss sends about a virtual account.
func (s *sale) depositCallback(status tosssim.Status, secret string) object {
	return object{
		"createdAt": "2026-03-04T15:05:12.483920", "orderId": s.OrderID, "status": status,
		"secret": secret, "transactionKey": s.atToss().LastTransactionKey,
	}
}

// statusChanged is an event that anyone who knows the order's ids could write.
func (s *sale) statusChanged(status tosssim.Status) object {
	return object{"eventType": "PAYMENT_STATUS_CHANGED", "createdAt": "2026-03-04T10:15:31.20417", "data": object{
		"orderId": s.OrderID, "paymentKey": s.PaymentKey, "status": status, "lastTransactionKey": unique("tx"), "secret": nil,
	}}
}

// acceptedWebhooks counts the simulator's deliveries for this order that were answered with 200.
func (s *sale) acceptedWebhooks() int {
	s.t.Helper()
	deliveries, err := s.Toss.Requests(s.t.Context(), s.OrderID, tosssim.OpWebhook)
	require.NoError(s.t, err)
	return len(slices.DeleteFunc(deliveries, func(r tosssim.Request) bool { return r.Status != http.StatusOK }))
}

// resendWebhooks has Toss announce the payment's state again, and waits until that is accepted.
func (s *sale) resendWebhooks() {
	s.t.Helper()
	before := s.acceptedWebhooks()
	s.at(s.Toss.ResendWebhooks)
	s.await("the webhook is accepted", func() bool { return s.acceptedWebhooks() > before })
}

// settle waits for the lookups that webhooks asked for, then brings the order level with what they found.
func (s *sale) settle() {
	s.t.Helper()
	s.awaitEmptyInbox()
	s.REST.OK(s.t, http.MethodPost, s.path(":refresh"), object{})
}

func (s *sale) awaitEmptyInbox() {
	s.t.Helper()
	s.await("the inbox is empty", func() bool { return s.count("webhook.inbox WHERE order_id = $1", s.OrderID) == 0 })
}
