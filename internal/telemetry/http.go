package telemetry

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// RequestIDHeader carries a request's id, in HTTP and in gRPC metadata.
const RequestIDHeader = "X-Request-Id"

// HTTP gives each request an id, a span and a duration sample. It stands in for
// otelhttp, which records the URL: ours hold tokens and payment keys.
func HTTP(next http.Handler) http.Handler {
	tracer := otel.Tracer(scope)
	durations, _ := otel.Meter(scope).Float64Histogram("http.server.request.duration",
		metric.WithUnit("s"),
		metric.WithDescription("Duration of HTTP requests."),
		metric.WithExplicitBucketBoundaries(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, method := time.Now(), knownMethod(r.Method)
		ctx := otel.GetTextMapPropagator().Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := tracer.Start(ctx, method, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		id := AdoptRequestID(r.Header.Get(RequestIDHeader))
		w.Header().Set(RequestIDHeader, id)

		recorder := &statusRecorder{ResponseWriter: w}
		next.ServeHTTP(recorder, r.WithContext(WithRequestID(ctx, id)))

		status := cmp.Or(recorder.status, http.StatusOK)
		labels := outcome{method, status}.labels()
		durations.Record(ctx, time.Since(start).Seconds(), metric.WithAttributeSet(*labels))
		if span.IsRecording() {
			span.SetAttributes(labels.ToSlice()...)
		}
		if status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
	})
}

type outcome struct {
	method string
	status int
}

// Building a set of labels is a tenth of what a 429 costs, and there are few of them.
var labelSets sync.Map

func (o outcome) labels() *attribute.Set {
	set, known := labelSets.Load(o)
	if !known {
		set = new(attribute.NewSet(attribute.String("http.request.method", o.method), attribute.Int("http.response.status_code", o.status)))
		labelSets.Store(o, set)
	}
	return set.(*attribute.Set)
}

// knownMethod keeps a caller from inventing metric labels.
func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions:
		return method
	default:
		return "_OTHER"
	}
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
