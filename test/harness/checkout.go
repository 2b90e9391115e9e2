package harness

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

const (
	// Patience bounds every wait for a condition. It is only ever reached by a failing test.
	Patience = 90 * time.Second
	// Poll is how often a condition is checked.
	Poll = 25 * time.Millisecond
)

// OneLine is the body of an order for one item that the merchant prices.
func OneLine(amount int64) JSON {
	return JSON{"lines": []JSON{{"name": "머그컵", "unitPrice": amount, "quantity": 1}}}
}

// Purchase is an order whose buyer has authenticated a payment.
type Purchase struct {
	OrderID, OrderToken, PaymentKey string
	Amount                          int64
}

// Begin creates an order and authenticates a payment for it. Of payment, only
// Method and Options are read: the zero value is a good card.
func (d *Deployment) Begin(ctx context.Context, order any, payment tosssim.Checkout) (Purchase, error) {
	created, err := d.REST.Do(ctx, http.MethodPost, "/v1/orders", order)
	if err != nil {
		return Purchase{}, err
	}
	if created.Status != http.StatusOK {
		return Purchase{}, fmt.Errorf("create an order: %s", created)
	}
	p := Purchase{OrderID: created.Text("orderId"), OrderToken: created.Text("orderToken"), Amount: created.Get("amount").Int()}
	payment.OrderID, payment.Amount, payment.TaxFreeAmount = p.OrderID, p.Amount, created.Get("taxFreeAmount").Int()
	authenticated, err := d.Toss.Authenticate(ctx, payment)
	p.PaymentKey = authenticated.PaymentKey
	return p, err
}

// Confirm confirms the purchase through client.
func (p Purchase) Confirm(ctx context.Context, client *Client) (*Reply, error) {
	return client.Do(ctx, http.MethodPost, "/v1/orders/"+p.OrderID+":confirm", JSON{"paymentKey": p.PaymentKey, "amount": p.Amount})
}

// Checkout is Begin and Confirm with a card. It fails unless confirm answers 200, which may mean "confirming".
func (d *Deployment) Checkout(ctx context.Context, order any) (Purchase, error) {
	p, err := d.Begin(ctx, order, tosssim.Checkout{})
	if err != nil {
		return p, err
	}
	confirmed, err := p.Confirm(ctx, d.REST)
	if err == nil && confirmed.Status != http.StatusOK {
		err = fmt.Errorf("confirm %s: %s", p.OrderID, confirmed)
	}
	return p, err
}

// Pay is Checkout that waits until the order is paid.
func (d *Deployment) Pay(t testing.TB, order any) Purchase {
	t.Helper()
	p, err := d.Checkout(t.Context(), order)
	require.NoError(t, err)
	d.AwaitStatus(t, p.OrderID, "PAID")
	return p
}

// AwaitStatus waits until an order has a status such as "PAID", and returns the order.
func (d *Deployment) AwaitStatus(t testing.TB, orderID, status string) *Reply {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	var last *Reply
	for ; ctx.Err() == nil; time.Sleep(Poll) {
		if order, err := d.REST.Do(ctx, http.MethodGet, "/v1/orders/"+orderID, nil); err == nil {
			if last = order; order.Text("status") == "ORDER_STATUS_"+status {
				return order
			}
		}
	}
	require.FailNow(t, "the order never became "+status, "%v", last)
	return nil
}
