package bench

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// call is one request, as both interfaces send it.
type call struct {
	rpc, verb, path string
	request, reply  proto.Message
}

func createCall(request *orderv1.CreateOrderRequest) call {
	return call{orderv1.OrderService_CreateOrder_FullMethodName, "POST", "/v1/orders", request, new(orderv1.Order)}
}

func (r *rig) confirmCall(b *testing.B, request *orderv1.CreateOrderRequest) (*orderv1.Order, call) {
	b.Helper()
	order := new(orderv1.Order)
	require.NoError(b, r.REST.OK(b, "POST", "/v1/orders", request).Into(order))
	paymentKey, err := r.authenticate(order.GetOrderId(), order.GetAmount())
	require.NoError(b, err)
	confirm := &orderv1.ConfirmOrderRequest{OrderId: order.GetOrderId(), PaymentKey: paymentKey, Amount: order.GetAmount()}
	return order, call{orderv1.OrderService_ConfirmOrder_FullMethodName, "POST", "/v1/orders/" + order.GetOrderId() + ":confirm", confirm, new(orderv1.Order)}
}

func (r *rig) paidOrder(b *testing.B, request *orderv1.CreateOrderRequest) *orderv1.Order {
	b.Helper()
	order, confirm := r.confirmCall(b, request)
	r.REST.OK(b, confirm.verb, confirm.path, confirm.request)
	return order
}

func refundCall(order *orderv1.Order) call {
	request := &orderv1.CreateRefundRequest{OrderId: order.GetOrderId()}
	for _, line := range order.GetLines() {
		request.Lines = append(request.Lines, &orderv1.RefundLine{LineId: line.GetLineId(), Quantity: 1})
	}
	return call{orderv1.OrderService_CreateRefund_FullMethodName, "POST", "/v1/orders/" + order.GetOrderId() + "/refunds", request, new(orderv1.Refund)}
}

// timeCall reports the median time of a call over REST and over gRPC, each with a new Idempotency-Key. prepare is not timed.
func (r *rig) timeCall(b *testing.B, name string, prepare func(*testing.B) call) {
	b.Helper()
	const samples = 21
	b.Run(name, func(b *testing.B) {
		conn := r.Orders[0].GRPC(b)
		var overREST, overGRPC []time.Duration
		for range samples {
			c, body := prepare(b), any(nil)
			if c.verb != "GET" {
				body = c.request
			}
			began := time.Now()
			r.REST.With("Idempotency-Key", rand.Text()).OK(b, c.verb, c.path, body)
			overREST = append(overREST, time.Since(began))

			c, ctx := prepare(b), metadata.AppendToOutgoingContext(harness.Bearer(b.Context(), harness.APIKey), "idempotency-key", rand.Text())
			began = time.Now()
			require.NoError(b, conn.Invoke(ctx, c.rpc, c.request, c.reply))
			overGRPC = append(overGRPC, time.Since(began))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(quantile(overREST, 0.5).Seconds()*1000, "REST-ms")
		b.ReportMetric(quantile(overGRPC, 0.5).Seconds()*1000, "gRPC-ms")
	})
}

// BenchmarkCalls times single calls on small and large inputs.
func BenchmarkCalls(b *testing.B) {
	r := newRig(b, harness.Options{})
	r.REST.OK(b, "PUT", "/v1/products/room", harness.JSON{"name": "별채", "kind": "PRODUCT_KIND_STAY", "price": 90_000, "stock": 1000})
	r.REST.OK(b, "PUT", "/v1/coupons/TEN", harness.JSON{"percentOff": 10})
	r.REST.OK(b, "POST", "/v1/customers/regular/points:adjust", harness.JSON{"delta": 10_000_000})

	goods := func(count int) *orderv1.CreateOrderRequest {
		request := &orderv1.CreateOrderRequest{CustomerId: anyCustomer()}
		for i := range count {
			request.Lines = append(request.Lines, &orderv1.LineInput{ProductId: productID(i), Quantity: new(int32(2))})
		}
		return request
	}
	stay := func(nights int) *orderv1.CreateOrderRequest {
		arrival := time.Now().Add(7 * kst.Day)
		return &orderv1.CreateOrderRequest{CustomerId: anyCustomer(), Lines: []*orderv1.LineInput{
			{ProductId: "room", CheckIn: kst.Date(arrival), CheckOut: kst.Date(arrival.AddDate(0, 0, nights))},
		}}
	}
	discounted := func(count int) *orderv1.CreateOrderRequest {
		request := goods(count)
		request.CustomerId, request.CouponCode, request.Points, request.Buyer = "regular", "ten", 1000, &orderv1.Buyer{Name: "구매자"}
		return request
	}
	for _, shape := range []struct {
		name  string
		order func(int) *orderv1.CreateOrderRequest
		sizes []int
	}{{"lines", goods, []int{1, 50, 500}}, {"nights", stay, []int{1, 30}}, {"discounted", discounted, []int{3}}} {
		for _, size := range shape.sizes {
			name := fmt.Sprintf("%s=%d/", shape.name, size)
			r.timeCall(b, name+"create", func(*testing.B) call { return createCall(shape.order(size)) })
			r.timeCall(b, name+"confirm", func(b *testing.B) call {
				_, confirm := r.confirmCall(b, shape.order(size))
				return confirm
			})
			r.timeCall(b, name+"refund", func(b *testing.B) call { return refundCall(r.paidOrder(b, shape.order(size))) })
			id := r.paidOrder(b, shape.order(size)).GetOrderId()
			r.timeCall(b, name+"get", func(*testing.B) call {
				return call{orderv1.OrderService_GetOrder_FullMethodName, "GET", "/v1/orders/" + id, &orderv1.GetOrderRequest{OrderId: id}, new(orderv1.Order)}
			})
		}
	}

	cursor := r.REST.OK(b, "GET", "/v1/events?after=now", nil).Text("nextCursor")
	drive(b, r.restBuyers(b, buyers), anyProduct, warmUp, 0)
	for _, size := range []int32{10, 500} {
		r.timeCall(b, fmt.Sprint("page=", size, "/orders"), func(*testing.B) call {
			request := &orderv1.ListOrdersRequest{PageSize: size}
			return call{orderv1.OrderService_ListOrders_FullMethodName, "GET", fmt.Sprint("/v1/orders?pageSize=", size), request, new(orderv1.ListOrdersResponse)}
		})
		r.timeCall(b, fmt.Sprint("page=", size, "/events"), func(*testing.B) call {
			request, path := &orderv1.ListEventsRequest{After: cursor, PageSize: size}, fmt.Sprint("/v1/events?after=", cursor, "&pageSize=", size)
			return call{orderv1.EventService_ListEvents_FullMethodName, "GET", path, request, new(orderv1.ListEventsResponse)}
		})
	}
}
