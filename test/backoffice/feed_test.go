// Package backoffice tests what a shop's staff and other services use: events, reconciliation,
// roles, the audit trail and the export.
package backoffice

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func openStream(ctx context.Context, t *testing.T, conn *grpc.ClientConn, credential, after string) grpc.ServerStreamingClient[orderv1.Event] {
	t.Helper()
	stream, err := orderv1.NewEventServiceClient(conn).StreamEvents(harness.Bearer(ctx, credential), &orderv1.StreamEventsRequest{After: after})
	assert.NoError(t, err)
	return stream
}

func TestWith64WritersReadersMissNothingAndSeeNothingTwice(t *testing.T) {
	t.Parallel()
	const writers, checkouts, total = 64, 4, 64 * 4 * 3
	d := harness.Start(t, harness.Options{Layout: harness.Split})
	conns := []*grpc.ClientConn{d.Orders[0].GRPC(t), d.Orders[1].GRPC(t)}
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()

	var group sync.WaitGroup
	var orders sync.Map
	for range writers {
		group.Go(func() {
			for range checkouts {
				purchase, err := d.Checkout(ctx, harness.OneLine(15000))
				assert.NoError(t, err)
				orders.Store(purchase.OrderID, true)
			}
		})
	}
	var polled, streamed []*orderv1.Event
	var cursor string
	group.Go(func() { // The load balancer sends each page to another replica.
		for len(polled) < total {
			var page orderv1.ListEventsResponse
			reply, err := d.REST.Do(ctx, "GET", "/v1/events?pageSize=37&after="+cursor, nil)
			if !assert.NoError(t, err) || !assert.Equal(t, 200, reply.Status, reply) || !assert.NoError(t, reply.Into(&page)) {
				return
			}
			polled, cursor = append(polled, page.GetEvents()...), page.GetNextCursor()
		}
	})
	group.Go(func() { // Hangs up after each hundred events, and resumes on the other replica.
		for after := ""; len(streamed) < total; after = streamed[len(streamed)-1].GetCursor() {
			call, hangUp := context.WithCancel(ctx)
			stream := openStream(call, t, conns[len(streamed)/100%2], harness.APIKey, after)
			for range min(100, total-len(streamed)) {
				event, err := stream.Recv()
				if !assert.NoError(t, err) {
					hangUp()
					return
				}
				streamed = append(streamed, event)
			}
			hangUp()
		}
	})
	group.Wait()

	require.Len(t, polled, total)
	require.Len(t, streamed, total)
	types := map[string][]string{}
	for i, event := range polled {
		require.Equal(t, event.GetId(), streamed[i].GetId())
		types[event.GetOrderId()] = append(types[event.GetOrderId()], event.GetType())
	}
	for id := range orders.Range {
		assert.Equal(t, []string{"order.created", "order.confirming", "order.paid"}, types[id.(string)])
	}
	assert.Empty(t, d.REST.OK(t, "GET", "/v1/events?after="+cursor, nil).Get("events").Array())

	overview := d.REST.OK(t, "GET", "/v1/overview", nil)
	assert.EqualValues(t, writers*checkouts*15000, overview.Get("total.salesAmount").Int(), "two sequencers counted each sale once")
}

func TestAStreamEndsWithItsKey(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{})
	key := d.REST.OK(t, "POST", "/v1/apiKeys", harness.JSON{"name": "warehouse", "role": "ROLE_VIEWER"}).Text("secret")
	conn := d.Orders[0].GRPC(t)

	_, err := openStream(t.Context(), t, conn, "", "").Recv()
	assert.Equal(t, problem.Unauthenticated, problem.CodeOf(err))
	_, err = openStream(t.Context(), t, conn, key, "yesterday").Recv()
	assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err))

	stream := openStream(t.Context(), t, conn, key, "")
	order := d.REST.OK(t, "POST", "/v1/orders", withBuyer(harness.OneLine(1000)))
	event, err := stream.Recv()
	require.NoError(t, err)
	assert.Equal(t, order.Text("orderId"), event.GetOrder().GetOrderId())
	assert.NotContains(t, event.String(), order.Text("orderToken"))
	assert.NotContains(t, event.String(), buyerEmail)

	d.REST.OK(t, "POST", "/v1/apiKeys/warehouse:revoke", harness.JSON{})
	d.REST.OK(t, "POST", "/v1/orders", harness.OneLine(1000))
	_, err = stream.Recv()
	assert.Equal(t, problem.Unauthenticated, problem.CodeOf(err))
}

func TestTimeline(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Split, Replicas: 1})
	id := d.Pay(t, harness.OneLine(15000)).OrderID
	refund(t, d.REST, id, 5000)

	timeline := d.REST.OK(t, "GET", "/v1/orders/"+id+"/timeline", nil)
	events := `["order.created","order.confirming","order.paid","refund.requested","order.partially_refunded"]`
	assert.JSONEq(t, events, timeline.Get(`entries.#(kind=="event")#.subject`).Raw)
	assert.JSONEq(t, `["event","event","attempt"]`, timeline.Get("[entries.0.kind,entries.1.kind,entries.2.kind]").Raw)
	assert.True(t, timeline.Get(`entries.#(kind=="cancel")`).Exists())
	assert.Equal(t, 404, d.REST.Call(t, "GET", "/v1/orders/nothing/timeline", nil).Status)

	d.Payments[0].Kill()
	timeline = d.REST.OK(t, "GET", "/v1/orders/"+id+"/timeline", nil)
	assert.JSONEq(t, events, timeline.Get("entries.#.subject").Raw)
	assert.True(t, timeline.Get("partial").Bool())
}
