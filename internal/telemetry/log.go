package telemetry

import (
	"context"
	"io"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
)

// NewLogger returns a logger that writes JSON or text, and adds to each record
// the request, order and trace ids of its context.
func NewLogger(w io.Writer, level slog.Level, json bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if json {
		return slog.New(idHandler{slog.NewJSONHandler(w, options)})
	}
	return slog.New(idHandler{slog.NewTextHandler(w, options)})
}

type idHandler struct{ slog.Handler }

func (h idHandler) Handle(ctx context.Context, record slog.Record) error {
	addID(&record, "requestId", RequestID(ctx))
	addID(&record, "orderId", OrderID(ctx))
	if span := trace.SpanContextFromContext(ctx); span.IsSampled() {
		addID(&record, "traceId", span.TraceID().String())
	}
	return h.Handler.Handle(ctx, record)
}

// addID leaves out an id that the caller has logged itself: JSON readers disagree about a repeated key.
func addID(record *slog.Record, key, id string) {
	missing := id != ""
	record.Attrs(func(attr slog.Attr) bool {
		missing = missing && attr.Key != key
		return missing
	})
	if missing {
		record.AddAttrs(slog.String(key, id))
	}
}

func (h idHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return idHandler{h.Handler.WithAttrs(attrs)}
}

func (h idHandler) WithGroup(name string) slog.Handler {
	return idHandler{h.Handler.WithGroup(name)}
}

// WarningsOnly returns the default logger without its lower levels, for a library that reports its every step.
func WarningsOnly() *slog.Logger { return slog.New(warningsOnly{slog.Default().Handler()}) }

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
