package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

const (
	requestIDKey = "x-request-id"
	orderIDKey   = "x-order-id"
)

func adoptPublicIDs(ctx context.Context) context.Context {
	id := telemetry.AdoptRequestID(Incoming(ctx, requestIDKey))
	_ = grpc.SetHeader(ctx, metadata.Pairs(requestIDKey, id)) // Fails only after the headers are sent.
	return telemetry.WithRequestID(ctx, id)
}

func adoptInternalIDs(ctx context.Context) context.Context {
	if id := Incoming(ctx, orderIDKey); telemetry.IsPlainID(id) {
		ctx = telemetry.WithOrderID(ctx, id)
	}
	return telemetry.WithRequestID(ctx, telemetry.AdoptRequestID(Incoming(ctx, requestIDKey)))
}

// outgoing replaces the metadata of ctx, so that nothing a public caller sent
// travels on. An id that is not fit for a header is left out: it would fail the call.
func outgoing(ctx context.Context, credential string) context.Context {
	md := metadata.MD{authorizationKey: {bearer + credential}}
	if id := telemetry.RequestID(ctx); telemetry.IsPlainID(id) {
		md[requestIDKey] = []string{id}
	}
	if id := telemetry.OrderID(ctx); telemetry.IsPlainID(id) {
		md[orderIDKey] = []string{id}
	}
	return metadata.NewOutgoingContext(ctx, md)
}

// Incoming returns the first value that the caller sent under a metadata key, or "".
func Incoming(ctx context.Context, key string) string {
	if values := metadata.ValueFromIncomingContext(ctx, key); len(values) > 0 {
		return values[0]
	}
	return ""
}
