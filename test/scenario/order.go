package scenario

import (
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// The ways in which a buyer may fill in the payment window.
var (
	Card           = tosssim.Checkout{}
	DeclinedCard   = tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"}
	VirtualAccount = tosssim.Checkout{Method: tosssim.MethodVirtualAccount}
)

// Order is an order that a scenario has created. The embedded reply is create's.
type Order struct {
	*harness.Reply
	ID, Path, Token string
	Amount          int64
	// PaymentKey is the last one that Authenticate gave.
	PaymentKey string

	shop *Shop
}

// Create creates an order as the merchant, from the fields of all the bodies.
func (s *Shop) Create(body JSON, more ...JSON) *Order {
	s.t.Helper()
	return s.CreateAs(s.REST, With(body, more...))
}

// CreateAs creates an order through client.
func (s *Shop) CreateAs(client *harness.Client, body JSON) *Order {
	s.t.Helper()
	return s.Adopt(client.Call(s.t, http.MethodPost, "/v1/orders", body))
}

// CreateDue creates an order with a deadline, such as "expireTime", that is about to pass.
func (s *Shop) CreateDue(body JSON, deadline string) *Order {
	s.t.Helper()
	for wait := 500 * time.Millisecond; ; wait *= 2 {
		// On a stalled machine the deadline may pass before the request arrives.
		if created := s.Try(body, JSON{deadline: In(wait)}); Fact(created, "field") != deadline || wait > harness.Patience {
			return s.Adopt(created)
		}
	}
}

// Adopt takes up the order in a reply to create.
func (s *Shop) Adopt(created *harness.Reply) *Order {
	s.t.Helper()
	Expect(s.t, "PENDING", created)
	id := created.Text("orderId")
	return &Order{Reply: created, ID: id, Path: "/v1/orders/" + id, Token: created.Text("orderToken"), Amount: created.Get("amount").Int(), shop: s}
}

// Try asks for an order as the merchant, whatever the answer.
func (s *Shop) Try(body JSON, more ...JSON) *harness.Reply {
	s.t.Helper()
	return s.Post("/v1/orders", With(body, more...))
}

// Authenticate goes through the payment window with what the order gives the SDK, and returns the paymentKey.
func (o *Order) Authenticate(window tosssim.Checkout) string {
	t := o.shop.t
	t.Helper()
	window.OrderID, window.OrderName = o.Text("checkout.orderId"), o.Text("checkout.orderName")
	window.Amount, window.TaxFreeAmount = o.Get("checkout.amount").Int(), o.Get("checkout.taxFreeAmount").Int()
	payment, err := o.shop.Toss.Authenticate(t.Context(), window)
	require.NoError(t, err)
	o.PaymentKey = payment.PaymentKey
	return o.PaymentKey
}

// Confirmation is the call that confirms a paymentKey as the merchant.
func (o *Order) Confirmation(paymentKey string) Call {
	return Call{o.shop.REST, o.Path + ":confirm", JSON{"paymentKey": paymentKey, "amount": o.Amount}}
}

// Confirm confirms a paymentKey as the merchant, whatever the answer.
func (o *Order) Confirm(paymentKey string) *harness.Reply {
	o.shop.t.Helper()
	return o.Confirmation(paymentKey).Send(o.shop.t)
}

// Attempt authenticates and confirms, whatever the answer.
func (o *Order) Attempt(window tosssim.Checkout) *harness.Reply {
	o.shop.t.Helper()
	return o.Confirm(o.Authenticate(window))
}

// Pay pays the order by card.
func (o *Order) Pay() *Order {
	o.shop.t.Helper()
	Expect(o.shop.t, "PAID", o.Attempt(Card))
	return o
}

// Do calls a custom method of the order, such as "cancel", as the merchant.
func (o *Order) Do(verb string, body any) *harness.Reply {
	o.shop.t.Helper()
	return o.shop.Post(o.Path+":"+verb, body)
}

// Refund asks for a refund under a new Idempotency-Key, whatever the answer.
func (o *Order) Refund(body JSON) *harness.Reply {
	o.shop.t.Helper()
	return Call{o.shop.REST, o.Path + "/refunds", body}.Keyed(Name("refund")).Send(o.shop.t)
}

// RefundUnits refunds some units of the line at an index.
func (o *Order) RefundUnits(line, quantity int, more ...JSON) *harness.Reply {
	o.shop.t.Helper()
	lineID := o.Get("lines.#.lineId").Array()[line].String()
	refund := o.Refund(With(Of(JSON{"lineId": lineID, "quantity": quantity}), more...))
	Expect(o.shop.t, "SUCCEEDED", refund)
	return refund
}

// RefundAll cancels the paid order.
func (o *Order) RefundAll() {
	o.shop.t.Helper()
	Expect(o.shop.t, "REFUNDED", o.Do("cancel", JSON{"refundIfPaid": true, "reason": "단순 변심"}))
}

// Read returns the order as it is now.
func (o *Order) Read() *harness.Reply {
	o.shop.t.Helper()
	return o.shop.Get(o.Path)
}

// Books returns what Toss knows of the order.
func (o *Order) Books() tosssim.Books {
	o.shop.t.Helper()
	books, err := o.shop.Toss.Books(o.shop.t.Context(), o.ID)
	require.NoError(o.shop.t, err)
	return books
}

// Events returns the types of the order's events, oldest first.
func (o *Order) Events() []string {
	o.shop.t.Helper()
	return Texts(o.shop.Get(o.Path+"/timeline"), `entries.#(kind=="event")#.subject`)
}
