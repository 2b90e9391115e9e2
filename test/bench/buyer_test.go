package bench

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// errThrottled is a 429.
var errThrottled = errors.New("throttled")

// A buyer makes one checkout of one line at a time, and says how long its confirm took.
type buyer func(product string) (confirm time.Duration, err error)

func anyProduct() string  { return productID(rand.IntN(products)) }
func anyCustomer() string { return "c" + strconv.Itoa(rand.IntN(customers)) }

// wire is one HTTP connection with none of a client's goroutines, as pgbench is for the floor.
type wire struct {
	net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

func dial(b *testing.B, addr string) *wire {
	b.Helper()
	conn, err := new(net.Dialer).DialContext(b.Context(), "tcp", addr)
	require.NoError(b, err)
	b.Cleanup(func() { _ = conn.Close() })
	return &wire{Conn: conn, reader: bufio.NewReader(conn)}
}

// post returns the body of a 200, which is good until the next call.
func (w *wire) post(path, body string) ([]byte, error) {
	const request = "POST %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer " + harness.APIKey + "\r\nContent-Length: %d\r\n\r\n%s"
	if _, err := fmt.Fprintf(w, request, path, len(body), body); err != nil {
		return nil, err
	}
	reply, err := http.ReadResponse(w.reader, nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	w.body.Reset()
	_, err = w.body.ReadFrom(reply.Body)
	switch {
	case reply.StatusCode == http.StatusTooManyRequests:
		return nil, errThrottled
	case reply.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%s: %s", reply.Status, w.body.Bytes())
	}
	return w.body.Bytes(), err
}

// checkOut creates an order of one line over REST, pays for it and confirms it.
func (r *rig) checkOut(w *wire, product string, method tosssim.Method) (paymentKey, status string, confirm time.Duration, err error) {
	order, err := w.post("/v1/orders", `{"customerId":"`+anyCustomer()+`","lines":[{"productId":"`+product+`","quantity":1}]}`)
	if err != nil {
		return "", "", 0, err
	}
	payment, err := r.toss.Authenticate(tosssim.Checkout{OrderID: gjson.GetBytes(order, "orderId").String(), Amount: price, Method: method})
	if err != nil {
		return "", "", 0, err
	}
	began := time.Now()
	order, err = w.post("/v1/orders/"+payment.OrderID+":confirm", `{"paymentKey":"`+payment.PaymentKey+`","amount":`+strconv.Itoa(price)+`}`)
	return payment.PaymentKey, gjson.GetBytes(order, "status").String(), time.Since(began), err
}

func (r *rig) restBuyers(b *testing.B, count int) (crowd []buyer) {
	b.Helper()
	for range count {
		w := dial(b, r.Orders[0].HTTPAddr)
		crowd = append(crowd, func(product string) (time.Duration, error) {
			_, status, confirm, err := r.checkOut(w, product, "")
			return confirm, paid(status, err)
		})
	}
	return crowd
}

func (r *rig) grpcBuyers(b *testing.B, count int) (crowd []buyer) {
	b.Helper()
	orders, ctx := orderv1.NewOrderServiceClient(r.Orders[0].GRPC(b)), harness.Bearer(context.Background(), harness.APIKey)
	for range count {
		crowd = append(crowd, func(product string) (time.Duration, error) {
			order, err := orders.CreateOrder(ctx, &orderv1.CreateOrderRequest{CustomerId: anyCustomer(), Lines: []*orderv1.LineInput{{ProductId: product}}})
			if err != nil {
				return 0, err
			}
			paymentKey, err := r.authenticate(order.GetOrderId(), price)
			if err != nil {
				return 0, err
			}
			began := time.Now()
			order, err = orders.ConfirmOrder(ctx, &orderv1.ConfirmOrderRequest{OrderId: order.GetOrderId(), PaymentKey: paymentKey, Amount: price})
			return time.Since(began), paid(order.GetStatus().String(), err)
		})
	}
	return crowd
}

// paid lets a checkout count only if confirm itself answered that the order is paid.
func paid(status string, err error) error {
	if err == nil && status != orderv1.OrderStatus_ORDER_STATUS_PAID.String() {
		return fmt.Errorf("confirm answered %s", status)
	}
	return err
}
