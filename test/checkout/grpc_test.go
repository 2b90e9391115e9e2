package checkout_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func requireStatus(t *testing.T, err error, code codes.Code, reason string) {
	t.Helper()
	refusal := status.Convert(err)
	require.Equal(t, code, refusal.Code(), "%v", err)
	require.NotEmpty(t, refusal.Details(), "%v", err)
	info, _ := refusal.Details()[0].(*errdetails.ErrorInfo)
	require.Equal(t, reason, info.GetReason())
}

func (suite) GRPCIsTheSameAPI(t *testing.T, s *Shop) {
	orders, ctx := orderv1.NewOrderServiceClient(s.Orders[0].GRPC(t)), harness.Bearer(t.Context(), harness.APIKey)
	mug, key := s.Product(JSON{"stock": 1}), Name("key")
	request := &orderv1.CreateOrderRequest{Lines: []*orderv1.LineInput{{ProductId: mug}}}
	created, err := orders.CreateOrder(metadata.AppendToOutgoingContext(ctx, "idempotency-key", key), request)
	require.NoError(t, err)
	o := s.Adopt(Call{Client: s.REST, Path: "/v1/orders", Body: request}.Keyed(key).Send(t))
	require.Equal(t, created.GetOrderId(), o.ID, "one key serves both protocols")

	confirm := func(window tosssim.Checkout, amount int64) (*orderv1.Order, error) {
		return orders.ConfirmOrder(harness.Bearer(t.Context(), created.GetOrderToken()),
			&orderv1.ConfirmOrderRequest{OrderId: o.ID, PaymentKey: o.Authenticate(window), Amount: amount})
	}
	_, err = confirm(Card, 100)
	requireStatus(t, err, codes.InvalidArgument, "AMOUNT_MISMATCH")
	_, err = confirm(DeclinedCard, 10000)
	requireStatus(t, err, codes.FailedPrecondition, "PAYMENT_DECLINED")
	paid, err := confirm(Card, 10000)
	require.NoError(t, err)
	require.Equal(t, orderv1.OrderStatus_ORDER_STATUS_PAID, paid.GetStatus())
	_, err = orders.CreateOrder(ctx, request)
	requireStatus(t, err, codes.FailedPrecondition, "OUT_OF_STOCK")

	var overREST orderv1.Order
	require.NoError(t, o.Read().Into(&overREST))
	require.True(t, proto.Equal(paid, &overREST), "%v\n%v", paid, &overREST)
	require.Equal(t, 2, o.Books().Calls.Confirm)
	require.Equal(t, 1, o.Books().Charges)
}

func (suite) GRPCRefusesBadInput(t *testing.T, s *Shop) {
	orders, ctx := orderv1.NewOrderServiceClient(s.Orders[0].GRPC(t)), harness.Bearer(t.Context(), harness.APIKey)
	customer := s.Customer(0)
	order := func(name string, price int64) *orderv1.CreateOrderRequest {
		return &orderv1.CreateOrderRequest{CustomerId: customer, Lines: []*orderv1.LineInput{{Name: name, UnitPrice: &price}}}
	}
	fromANewerClient := order("머그컵", 1000)
	fromANewerClient.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1))

	for _, request := range []*orderv1.CreateOrderRequest{{}, order("머그컵", -1), order("a\x00b", 1000), fromANewerClient} {
		_, err := orders.CreateOrder(ctx, request)
		requireStatus(t, err, codes.InvalidArgument, "INVALID_ARGUMENT")
	}
	_, err := orders.CreateOrder(ctx, order(strings.Repeat("a", 1<<20), 1000))
	require.Equal(t, codes.ResourceExhausted, status.Code(err))
	ExpectFields(t, s.Get("/v1/orders?customerId="+customer), JSON{"orders.#": 0})
}

func (suite) GRPCHasHealthAndReflection(t *testing.T, s *Shop) {
	conn := s.Orders[0].GRPC(t)
	health, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	require.NoError(t, err)
	require.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, health.GetStatus())

	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}))
	listed, err := stream.Recv()
	require.NoError(t, err)
	require.Contains(t, listed.String(), "hanbeon.order.v1.OrderService")
	require.NotContains(t, listed.String(), "hanbeon.payment.", "the payment service is not on the public port")
}
