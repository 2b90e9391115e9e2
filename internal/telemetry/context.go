// Package telemetry sets up logs, traces and metrics, and carries the ids that
// tie a piece of work together across them.
package telemetry

import (
	"context"
	"crypto/rand"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const (
	scope = "hanbeon"

	traceparent = "traceparent"
	maxIDLength = 64
)

type (
	requestIDKey struct{}
	orderIDKey   struct{}
)

// NewRequestID makes the id of one request or background step.
func NewRequestID() string { return "req_" + rand.Text() }

// AdoptRequestID returns the id that a caller offered if it is fit for logs and headers, and otherwise a new one.
func AdoptRequestID(offered string) string {
	if IsPlainID(offered) {
		return offered
	}
	return NewRequestID()
}

// IsPlainID reports whether id is 1 to 64 letters, digits and marks out of "-_.:=".
func IsPlainID(id string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:="
	return id != "" && len(id) <= maxIDLength && strings.Trim(id, plain) == ""
}

// WithRequestID makes logs and calls to other services under ctx carry id.
func WithRequestID(ctx context.Context, id string) context.Context {
	return withID(ctx, requestIDKey{}, "hanbeon.request_id", id)
}

// RequestID returns the request id of ctx, or "".
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(requestIDKey{}).(string)
	return id
}

// WithOrderID makes logs and calls to other services under ctx carry id.
func WithOrderID(ctx context.Context, id string) context.Context {
	return withID(ctx, orderIDKey{}, "hanbeon.order_id", id)
}

// OrderID returns the order id of ctx, or "".
func OrderID(ctx context.Context) string {
	id, _ := ctx.Value(orderIDKey{}).(string)
	return id
}

func withID(ctx context.Context, key any, name attribute.Key, id string) context.Context {
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		span.SetAttributes(name.String(id))
	}
	return context.WithValue(ctx, key, id)
}

// TraceLink returns the W3C traceparent of the span in ctx if it is sampled,
// and otherwise "". Store it with unfinished work, for StartBackground.
func TraceLink(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceparent]
}

// StartBackground begins one background step: a new request id, and a new trace
// linked to the request that left the work behind. The caller ends the span.
func StartBackground(ctx context.Context, name, traceLink string) (context.Context, trace.Span) {
	options := []trace.SpanStartOption{trace.WithNewRoot()}
	if traceLink != "" {
		origin := propagation.TraceContext{}.Extract(trace.ContextWithSpanContext(ctx, trace.SpanContext{}), propagation.MapCarrier{traceparent: traceLink})
		options = append(options, trace.WithLinks(trace.LinkFromContext(origin)))
	}
	ctx, span := otel.Tracer(scope).Start(ctx, name, options...)
	return WithRequestID(ctx, NewRequestID()), span
}
