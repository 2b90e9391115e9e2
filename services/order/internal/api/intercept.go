package api

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"net/netip"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

const (
	authorizationKey  = "authorization"
	idempotencyKey    = "idempotency-key"
	maxIdempotencyKey = 300
)

// UnaryInterceptors returns what every call passes through, outermost first. Nothing is looked up for
// a request until it has been admitted and is valid.
func (s *Server) UnaryInterceptors() []grpc.UnaryServerInterceptor {
	return []grpc.UnaryServerInterceptor{s.guard, s.confine, s.record, s.idempotent}
}

// StreamInterceptors is the same for streams.
func (s *Server) StreamInterceptors() []grpc.StreamServerInterceptor {
	return []grpc.StreamServerInterceptor{func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
		if isInfrastructure(info.FullMethod) {
			return handle(service, stream)
		}
		ctx, err := s.authorize(stream.Context(), info.FullMethod)
		if err == nil {
			err = handle(service, validatedStream{&middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx}})
		}
		return publicError(ctx, err)
	}}
}

// guard lets in only valid requests of callers who may make them, and lets out only public errors.
func (s *Server) guard(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (reply any, err error) {
	if isInfrastructure(info.FullMethod) {
		return handle(ctx, request)
	}
	if id := orderIDOf(request); ids.IsOrder(id) {
		ctx = telemetry.WithOrderID(ctx, id)
	}
	if ctx, err = s.authorize(ctx, info.FullMethod); err == nil {
		err = validate(request)
	}
	if err == nil {
		reply, err = handle(ctx, request)
	}
	if err != nil {
		return nil, publicError(ctx, err)
	}
	return reply, nil
}

// An HTTP request's context says where it came from and, for REST, that it has been admitted.
type (
	addressKey  struct{}
	admittedKey struct{}
)

func (s *Server) authorize(ctx context.Context, name string) (context.Context, error) {
	if ctx.Value(admittedKey{}) == nil {
		address, overHTTP := ctx.Value(addressKey{}).(netip.Addr)
		if !overHTTP {
			address = s.config.Proxies.FromPeer(ctx)
		}
		caller, err := s.admit(ctx, name == orderv1.OrderService_CreateOrder_FullMethodName, rpc.Incoming(ctx, authorizationKey), address)
		if err != nil {
			return ctx, err
		}
		ctx = auth.With(ctx, caller)
	}
	return ctx, auth.Authorize(auth.From(ctx), s.methods[name].access)
}

func (s *Server) admit(ctx context.Context, newOrder bool, authorization string, address netip.Addr) (auth.Caller, error) {
	if newOrder {
		if err := s.turnstile.check(); err != nil {
			return auth.Caller{}, err
		}
	}
	return s.deps.Gate.Admit(ctx, authorization, address)
}

// confine keeps buyers and token holders to their own orders and their own customerId, whatever the method.
func (s *Server) confine(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	caller, orderID := auth.From(ctx), orderIDOf(request)
	if caller.Kind != auth.Buyer && caller.Kind != auth.Holder {
		return handle(ctx, request)
	}
	if named, ok := request.(interface{ GetCustomerId() string }); ok && named.GetCustomerId() != "" && named.GetCustomerId() != caller.CustomerID {
		return nil, problem.New(problem.PermissionDenied, "a buyer may name only their own customerId")
	}
	if orderID == "" {
		return handle(ctx, request)
	}
	owns := caller.OrderID == orderID
	if caller.Kind == auth.Buyer {
		order, err := orderdb.Get(ctx, s.deps.DB, orderID)
		if err != nil {
			return nil, err
		}
		owns = order.CustomerID == caller.CustomerID
	}
	if !owns {
		return nil, orderdb.NotFound()
	}
	return handle(ctx, request)
}

// idempotent applies a POST's Idempotency-Key. A preview stores nothing, so its key stays free for the real request.
func (s *Server) idempotent(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	key, caller := rpc.Incoming(ctx, idempotencyKey), auth.From(ctx)
	message, _ := request.(proto.Message)
	preview, _ := request.(interface{ GetValidateOnly() bool })
	switch {
	case key == "", !s.methods[info.FullMethod].post, caller.Kind == auth.Anonymous, preview != nil && preview.GetValidateOnly():
		return handle(ctx, request)
	case len(key) > maxIdempotencyKey:
		return nil, problem.Invalid("Idempotency-Key", "it may have %d characters", maxIdempotencyKey)
	}
	input, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(info.FullMethod+"\x00"), message)
	if err != nil {
		return nil, err
	}
	// Keyed, because it is stored for good and the input may hold a password or an account number.
	digest := hmac.New(sha256.New, s.config.CustomerKeySalt)
	digest.Write(input)
	return idempotency.Run(ctx, s.deps.DB, idempotency.Request{Caller: caller.Name, Key: key, Digest: digest.Sum(nil), At: s.deps.Now()},
		func(ctx context.Context) (any, error) { return handle(ctx, request) })
}

func orderIDOf(request any) string {
	if named, ok := request.(interface{ GetOrderId() string }); ok {
		return named.GetOrderId()
	}
	return ""
}
