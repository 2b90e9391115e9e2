package rpc

import (
	"context"
	"log/slog"
	"runtime/debug"
	"time"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc/filters"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
)

const (
	maxPublicRequest = 1 << 20

	// Fixed windows spare a ping after every message, and standing workers the growth of a new stack for every call.
	streamWindow     = 1 << 20
	connectionWindow = 8 << 20
	streamWorkers    = 64

	// Clients look a name up again only when a connection ends, so this is how
	// soon they find a new replica. Calls in flight finish on the old connection.
	internalConnectionAge = time.Minute
)

// Server is a gRPC server with health, reflection, tracing and panic recovery.
type Server struct {
	*grpc.Server

	health     *health.Server
	endStreams context.CancelFunc
}

// NewPublicServer returns the server that merchants call. The interceptors run
// after the request has its id.
func NewPublicServer(unary []grpc.UnaryServerInterceptor, stream []grpc.StreamServerInterceptor) *Server {
	return newServer(adoptPublicIDs,
		grpc.MaxRecvMsgSize(maxPublicRequest),
		grpc.ChainUnaryInterceptor(unary...),
		grpc.ChainStreamInterceptor(stream...))
}

// NewInternalServer returns a server for the other services, which lets in only what guard allows.
func NewInternalServer(guard *Guard, transport credentials.TransportCredentials) *Server {
	return newServer(adoptInternalIDs,
		grpc.Creds(transport),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: internalConnectionAge}),
		grpc.ChainUnaryInterceptor(guard.unary),
		grpc.ChainStreamInterceptor(guard.stream))
}

func newServer(adoptIDs func(context.Context) context.Context, options ...grpc.ServerOption) *Server {
	stopping, endStreams := context.WithCancel(context.Background())
	recovered := recovery.WithRecoveryHandlerContext(func(ctx context.Context, cause any) error {
		slog.ErrorContext(ctx, "panic in a gRPC handler", "panic", cause, "stack", string(debug.Stack()))
		return status.Error(codes.Internal, "internal error")
	})
	unary := func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		return handler(adoptIDs(ctx), request)
	}
	stream := func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		ctx, cancel := context.WithCancel(adoptIDs(stream.Context()))
		defer cancel()
		defer context.AfterFunc(stopping, cancel)()
		err := handler(service, &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx})
		if stopping.Err() != nil {
			return status.Error(codes.Unavailable, "the server is shutting down; connect again")
		}
		return err
	}

	s := &Server{health: health.NewServer(), endStreams: endStreams}
	s.Server = grpc.NewServer(append([]grpc.ServerOption{
		grpc.StatsHandler(otelgrpc.NewServerHandler(otelgrpc.WithFilter(filters.Not(filters.HealthCheck())))),
		grpc.ChainUnaryInterceptor(unary, recovery.UnaryServerInterceptor(recovered)),
		grpc.ChainStreamInterceptor(stream, recovery.StreamServerInterceptor(recovered)),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingAfter / 2, PermitWithoutStream: true}),
	}, options...)...)
	healthv1.RegisterHealthServer(s, s.health)
	reflection.Register(s)
	return s
}

// Drain makes health checks answer NOT_SERVING. Calls are still served.
func (s *Server) Drain() { s.health.Shutdown() }

// Shutdown ends streams and lets calls in flight finish, until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error {
	s.endStreams()
	defer context.AfterFunc(ctx, s.Stop)()
	s.GracefulStop()
	return ctx.Err()
}
