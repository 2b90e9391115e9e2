// Package rpc holds what the services' gRPC servers and clients have in common.
package rpc

import (
	"context"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// Local makes unary calls inside the process, for a service's own gateway and
// pages and for simulations. Outgoing metadata becomes incoming metadata;
// context values, the deadline and the peer are kept. Messages are copied, so
// caller and handler share no memory. Register every service before the first call.
type Local struct {
	interceptor grpc.UnaryServerInterceptor
	methods     map[string]localMethod
}

type localMethod struct {
	service any
	handler grpc.MethodHandler
}

var (
	_ grpc.ServiceRegistrar    = (*Local)(nil)
	_ grpc.ClientConnInterface = (*Local)(nil)
)

// NewLocal returns a Local whose calls pass through interceptors, outermost first.
func NewLocal(interceptors ...grpc.UnaryServerInterceptor) *Local {
	return &Local{interceptor: chain(interceptors), methods: map[string]localMethod{}}
}

// RegisterService implements grpc.ServiceRegistrar.
func (l *Local) RegisterService(desc *grpc.ServiceDesc, service any) {
	for _, method := range desc.Methods {
		l.methods["/"+desc.ServiceName+"/"+method.MethodName] = localMethod{service, method.Handler}
	}
}

// Invoke implements grpc.ClientConnInterface.
func (l *Local) Invoke(ctx context.Context, name string, request, reply any, options ...grpc.CallOption) error {
	method, ok := l.methods[name]
	if !ok {
		return status.Errorf(codes.Unimplemented, "unknown method %s", name)
	}
	if err := ctx.Err(); err != nil {
		return status.FromContextError(err).Err()
	}
	if parent := trace.SpanFromContext(ctx); parent.IsRecording() {
		var span trace.Span
		ctx, span = parent.TracerProvider().Tracer("hanbeon/rpc").Start(ctx, strings.TrimPrefix(name, "/"))
		defer span.End()
	}
	sent, _ := metadata.FromOutgoingContext(ctx)
	stream := &localStream{method: name}
	// The caller's credential must not travel on with the handler's own calls.
	ctx = metadata.NewOutgoingContext(ctx, nil)
	ctx = grpc.NewContextWithServerTransportStream(metadata.NewIncomingContext(ctx, sent), stream)

	result, err := method.handler(method.service, ctx, func(into any) error { return copyMessage(into, request) }, l.interceptor)
	stream.deliver(options)
	if err == nil {
		return copyMessage(reply, result)
	}
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	return status.FromContextError(err).Err()
}

// NewStream implements grpc.ClientConnInterface. Streams need a real connection.
func (*Local) NewStream(_ context.Context, _ *grpc.StreamDesc, name string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, status.Errorf(codes.Unimplemented, "%s is a stream and cannot be called in process", name)
}

func copyMessage(into, from any) error {
	target, targetOK := into.(proto.Message)
	source, sourceOK := from.(proto.Message)
	if !targetOK || !sourceOK {
		return status.Errorf(codes.Internal, "cannot copy %T into %T", from, into)
	}
	proto.Reset(target)
	proto.Merge(target, source)
	return nil
}

func chain(interceptors []grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		for _, interceptor := range slices.Backward(interceptors) {
			next := handler
			handler = func(ctx context.Context, request any) (any, error) { return interceptor(ctx, request, info, next) }
		}
		return handler(ctx, request)
	}
}

// localStream collects what a handler passes to grpc.SetHeader and grpc.SetTrailer.
type localStream struct {
	method          string
	header, trailer metadata.MD
}

func (s *localStream) Method() string { return s.method }

func (s *localStream) SetHeader(md metadata.MD) error {
	s.header = metadata.Join(s.header, md)
	return nil
}

func (s *localStream) SendHeader(md metadata.MD) error { return s.SetHeader(md) }

func (s *localStream) SetTrailer(md metadata.MD) error {
	s.trailer = metadata.Join(s.trailer, md)
	return nil
}

func (s *localStream) deliver(options []grpc.CallOption) {
	for _, option := range options {
		switch option := option.(type) {
		case grpc.HeaderCallOption:
			*option.HeaderAddr = s.header
		case grpc.TrailerCallOption:
			*option.TrailerAddr = s.trailer
		}
	}
}
