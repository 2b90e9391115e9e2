package rpc

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/metric/noop"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/dns"
	"google.golang.org/grpc/resolver/manual"
)

const (
	maxInternalReply = 64 << 20

	// A replica that has stopped answering is dropped after pingAfter + pingTimeout.
	pingAfter   = 10 * time.Second
	pingTimeout = 5 * time.Second

	// gRPC's own ceiling is two minutes, for which a restarted payment would stand idle.
	firstReconnect = 50 * time.Millisecond
	lastReconnect  = 500 * time.Millisecond
	connectTimeout = 5 * time.Second
)

// By default a name is looked up every 30 s at most, and a rollout can replace
// every replica in less. gRPC allows this setting only at initialization.
func init() { dns.SetMinResolutionInterval(time.Second) }

// Dial connects to an internal server and spreads calls over its replicas:
// every address of one host:port, or each of several. Calls fail at once while
// none is reachable, and are not retried.
func Dial(addrs []string, credential string, transport credentials.TransportCredentials) (*grpc.ClientConn, error) {
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = firstReconnect, lastReconnect
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: connectTimeout}),
		grpc.WithIdleTimeout(0),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout, PermitWithoutStream: true}),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxInternalReply)),
		grpc.WithStatsHandler(otelgrpc.NewClientHandler(otelgrpc.WithMeterProvider(noop.NewMeterProvider()))),
		grpc.WithUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			return invoke(outgoing(ctx, credential), method, request, reply, conn, options...)
		}),
	}

	target := "dns:///" + addrs[0]
	if len(addrs) > 1 {
		var state resolver.State
		for _, addr := range addrs {
			state.Addresses = append(state.Addresses, resolver.Address{Addr: addr, ServerName: addr})
		}
		list := manual.NewBuilderWithScheme("list")
		list.InitialState(state)
		target, options = "list:///"+addrs[0], append(options, grpc.WithResolvers(list))
	}
	conn, err := grpc.NewClient(target, options...)
	if err != nil {
		return nil, fmt.Errorf("dial %v: %w", addrs, err)
	}
	conn.Connect()
	return conn, nil
}
