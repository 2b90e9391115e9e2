package toss

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

const scope = "hanbeon/toss"

// instruments give each call a span, a measurement and, if it went wrong, a log line.
type instruments struct {
	tracer    trace.Tracer
	duration  metric.Float64Histogram
	keyErrors metric.Int64Counter
}

func newInstruments() instruments {
	meter := otel.Meter(scope)
	duration, _ := meter.Float64Histogram("hanbeon.toss.call_duration", metric.WithUnit("s"),
		metric.WithDescription("Calls to Toss, by operation and outcome."),
		metric.WithExplicitBucketBoundaries(0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60))
	keyErrors, _ := meter.Int64Counter("hanbeon.toss.key_errors",
		metric.WithDescription("Calls that Toss refused because of our secret key."))
	keyErrors.Add(context.Background(), 0)
	return instruments{tracer: otel.Tracer(scope), duration: duration, keyErrors: keyErrors}
}

func (i instruments) start(ctx context.Context, op operation) (context.Context, func(response, provider.Reply)) {
	began := time.Now()
	ctx, span := i.tracer.Start(ctx, "toss."+string(op), trace.WithSpanKind(trace.SpanKindClient))
	return ctx, func(got response, reply provider.Reply) {
		defer span.End()
		outcome := attribute.String("outcome", string(reply.Outcome))
		i.duration.Record(ctx, time.Since(began).Seconds(), metric.WithAttributes(attribute.String("operation", string(op)), outcome))
		if span.IsRecording() {
			span.SetAttributes(outcome, attribute.Int("http.response.status_code", got.status),
				attribute.String("toss.code", reply.Code), attribute.String("toss.trace_id", got.traceID()))
		}
		level := levelOf(reply)
		if level >= slog.LevelWarn {
			span.SetStatus(otelcodes.Error, reply.Code)
		}
		if reply.BadKey {
			i.keyErrors.Add(ctx, 1)
		}
		if reply.Outcome != provider.OK {
			slog.Log(ctx, level, "Toss did not say yes", "operation", op, "outcome", reply.Outcome,
				"httpStatus", got.status, "code", reply.Code, "detail", reply.Message, "tossTraceId", got.traceID())
		}
	}
}

func levelOf(reply provider.Reply) slog.Level {
	switch reply.Outcome {
	case provider.OK, provider.NotFound:
		return slog.LevelDebug
	case provider.Refused, provider.AccountNeeded, provider.Outdated:
		return slog.LevelInfo
	case provider.Misconfigured:
		return slog.LevelError
	default:
		return slog.LevelWarn
	}
}
