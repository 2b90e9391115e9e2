package rpc_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

const token, oldToken = "token-0123456789abcdefghijklmnopqrstuv", "older-0123456789abcdefghijklmnopqrstuv"

// refresher is a service whose one method the test supplies.
type refresher struct {
	paymentv1.UnimplementedPaymentServiceServer
	refresh func(context.Context, *paymentv1.RefreshRequest) error
}

func (r refresher) Refresh(ctx context.Context, request *paymentv1.RefreshRequest) (*paymentv1.Step, error) {
	return &paymentv1.Step{RetryReason: request.GetOrderId()}, r.refresh(ctx, request)
}

func succeed(context.Context, *paymentv1.RefreshRequest) error { return nil }

func serve(t *testing.T, addr string, refresh func(context.Context, *paymentv1.RefreshRequest) error) *rpc.Server {
	t.Helper()
	guard := rpc.NewGuard(token, oldToken).Allow(rpc.Order).Allow(rpc.Webhook, paymentv1.PaymentService_Refresh_FullMethodName)
	server := rpc.NewInternalServer(guard, insecure.NewCredentials())
	paymentv1.RegisterPaymentServiceServer(server, refresher{refresh: refresh})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", addr)
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return server
}

func dial(t *testing.T, credential string, addrs ...string) *grpc.ClientConn {
	t.Helper()
	conn, err := rpc.Dial(addrs, credential, insecure.NewCredentials())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func refresh(ctx context.Context, conn grpc.ClientConnInterface, options ...grpc.CallOption) error {
	_, err := paymentv1.NewPaymentServiceClient(conn).Refresh(ctx, &paymentv1.RefreshRequest{}, options...)
	return err
}

func TestEachCredentialOpensOnlyItsOwnMethods(t *testing.T) {
	addr := testenv.FreeAddr(t)
	serve(t, addr, succeed)
	narrow := rpc.Webhook.Credential(token)
	require.Equal(t, narrow, rpc.Webhook.Credential(narrow))

	// Confirm is not implemented here, so Unimplemented means that the guard let it through.
	for credential, want := range map[string]struct{ refresh, confirm codes.Code }{
		rpc.Order.Credential(token):                    {codes.OK, codes.Unimplemented},
		rpc.Order.Credential(oldToken):                 {codes.OK, codes.Unimplemented},
		narrow:                                         {codes.OK, codes.PermissionDenied},
		rpc.Order.Credential(narrow):                   {codes.Unauthenticated, codes.Unauthenticated},
		strings.Replace(narrow, "webhook", "order", 1): {codes.Unauthenticated, codes.Unauthenticated},
		"": {codes.Unauthenticated, codes.Unauthenticated},
	} {
		conn := dial(t, credential, addr)
		require.Equal(t, want.refresh, status.Code(refresh(t.Context(), conn)), credential)
		_, err := paymentv1.NewPaymentServiceClient(conn).Confirm(t.Context(), &paymentv1.ConfirmRequest{})
		require.Equal(t, want.confirm, status.Code(err), credential)
		_, err = healthv1.NewHealthClient(conn).Check(t.Context(), &healthv1.HealthCheckRequest{})
		require.NoError(t, err, "probes carry no credential")
	}
}

func TestIDsCrossTheCallAndOtherMetadataDoesNot(t *testing.T) {
	addr := testenv.FreeAddr(t)
	seen := make(chan []string, 1)
	serve(t, addr, func(ctx context.Context, _ *paymentv1.RefreshRequest) error {
		seen <- append([]string{telemetry.RequestID(ctx), telemetry.OrderID(ctx)}, metadata.ValueFromIncomingContext(ctx, "cookie")...)
		return nil
	})
	conn := dial(t, rpc.Order.Credential(token), addr)
	ctx := telemetry.WithRequestID(metadata.AppendToOutgoingContext(t.Context(), "cookie", "buyer's"), "req_1")

	require.NoError(t, refresh(telemetry.WithOrderID(ctx, "ord_1"), conn))
	require.Equal(t, []string{"req_1", "ord_1"}, <-seen)
	require.NoError(t, refresh(telemetry.WithOrderID(ctx, "주문\n"), conn))
	require.Equal(t, []string{"req_1", ""}, <-seen)
}

func TestPanicFailsOneCallAndRevealsNothing(t *testing.T) {
	addr := testenv.FreeAddr(t)
	serve(t, addr, func(context.Context, *paymentv1.RefreshRequest) error { panic("hunter2") })
	err := refresh(t.Context(), dial(t, rpc.Order.Credential(token), addr))
	require.Equal(t, codes.Internal, status.Code(err))
	require.NotContains(t, err.Error(), "hunter2")
}

func TestARestartedReplicaGetsCallsAgain(t *testing.T) {
	addrs := []string{testenv.FreeAddr(t), testenv.FreeAddr(t)}
	serve(t, addrs[0], succeed)
	conn := dial(t, rpc.Order.Credential(token), addrs...)
	for range 2 {
		var calls atomic.Int32
		second := serve(t, addrs[1], func(context.Context, *paymentv1.RefreshRequest) error {
			calls.Add(1)
			return nil
		})
		require.Eventually(t, func() bool { return assert.NoError(t, refresh(t.Context(), conn)) && calls.Load() > 0 }, time.Minute, 5*time.Millisecond)
		require.NoError(t, second.Shutdown(t.Context()))
	}
}

func TestShutdownFinishesCallsAndEndsStreams(t *testing.T) {
	addr := testenv.FreeAddr(t)
	entered, finish := make(chan struct{}), make(chan struct{})
	server := serve(t, addr, func(ctx context.Context, _ *paymentv1.RefreshRequest) error {
		close(entered)
		<-finish
		return ctx.Err()
	})
	credential := rpc.Order.Credential(token)
	conn := dial(t, credential, addr)
	watch, err := healthv1.NewHealthClient(conn).Watch(metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+credential), &healthv1.HealthCheckRequest{})
	require.NoError(t, err)
	_, err = watch.Recv()
	require.NoError(t, err)

	results := make(chan error, 2)
	go func() { results <- refresh(t.Context(), conn) }()
	<-entered
	go func() { results <- server.Shutdown(t.Context()) }()
	_, err = watch.Recv()
	require.Equal(t, codes.Unavailable, status.Code(err))

	close(finish)
	require.NoError(t, errors.Join(<-results, <-results))
}

func TestLocalBehavesLikeAConnection(t *testing.T) {
	var order []string
	note := func(name string) grpc.UnaryServerInterceptor {
		return func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			order = append(order, name)
			return next(ctx, request)
		}
	}
	local := rpc.NewLocal(note("outer"), note("inner"))
	paymentv1.RegisterPaymentServiceServer(local, refresher{refresh: func(ctx context.Context, request *paymentv1.RefreshRequest) error {
		if request.GetOrderId() == "" {
			return errors.New("plain")
		}
		request.OrderId = "changed"
		onward, _ := metadata.FromOutgoingContext(ctx)
		assert.Empty(t, onward)
		assert.Equal(t, []string{"key"}, metadata.ValueFromIncomingContext(ctx, "authorization"))
		return grpc.SetHeader(ctx, metadata.Pairs("id", telemetry.RequestID(ctx)))
	}})

	var header metadata.MD
	request := &paymentv1.RefreshRequest{OrderId: "ord_1"}
	ctx := telemetry.WithRequestID(metadata.AppendToOutgoingContext(t.Context(), "authorization", "key"), "req_1")
	step, err := paymentv1.NewPaymentServiceClient(local).Refresh(ctx, request, grpc.Header(&header))
	require.NoError(t, err)
	require.Equal(t, "ord_1", step.GetRetryReason())
	require.Equal(t, "ord_1", request.GetOrderId())
	require.Equal(t, []string{"req_1"}, header.Get("id"))
	require.Equal(t, []string{"outer", "inner"}, order)

	require.Equal(t, codes.Unknown, status.Code(refresh(t.Context(), local)))
	require.Equal(t, codes.Unimplemented, status.Code(refresh(t.Context(), rpc.NewLocal())))
}
