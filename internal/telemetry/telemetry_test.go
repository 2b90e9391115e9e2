package telemetry

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

func recordSpans() *tracetest.SpanRecorder {
	recorder := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)))
	return recorder
}

func TestLogsCarryEachIDOnce(t *testing.T) {
	var out bytes.Buffer
	ctx := WithOrderID(WithRequestID(t.Context(), "req_1"), "ord_1")
	logger := NewLogger(&out, slog.LevelInfo, true).With("service", "order")
	logger.InfoContext(ctx, "paid")
	logger.InfoContext(ctx, "paid", "orderId", "ord_1")
	require.Equal(t, 2, strings.Count(out.String(), `"requestId":"req_1"`))
	require.Equal(t, 2, strings.Count(out.String(), `"orderId":"ord_1"`))
}

func TestBackgroundStepIsANewTraceLinkedToItsOrigin(t *testing.T) {
	spans := recordSpans()
	require.Empty(t, TraceLink(t.Context()))
	ctx, origin := otel.Tracer("test").Start(WithRequestID(t.Context(), "req_1"), "confirm")

	background, step := StartBackground(ctx, "step", TraceLink(ctx))
	step.End()
	_, unlinked := StartBackground(ctx, "step", "not a traceparent")
	unlinked.End()

	require.NotEqual(t, "req_1", RequestID(background))
	require.NotEqual(t, origin.SpanContext().TraceID(), step.SpanContext().TraceID())
	require.Equal(t, origin.SpanContext().SpanID(), spans.Ended()[0].Links()[0].SpanContext.SpanID())
	require.Empty(t, spans.Ended()[1].Links())
}

func TestHTTPAdoptsOnlyAPlainRequestIDAndRecordsNoURL(t *testing.T) {
	spans := recordSpans()
	handler := HTTP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, RequestID(r.Context())) }))
	for offered, adopted := range map[string]bool{"shop-42": true, "": false, "a b\"c": false, strings.Repeat("a", 65): false} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/checkout/hunter2?paymentKey=hunter2", nil)
		request.Header.Set(RequestIDHeader, offered)
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, request)
		require.Equal(t, adopted, reply.Body.String() == offered, offered)
		require.Equal(t, reply.Body.String(), reply.Header().Get(RequestIDHeader))
	}
	require.Len(t, spans.Ended(), 4)
	for _, span := range spans.Ended() {
		require.NotContains(t, fmt.Sprint(span.Name(), span.Attributes()), "hunter2")
	}
}

func TestTracingFollowsTheStandardVariables(t *testing.T) {
	const collector = "http://127.0.0.1:1" // Never dialed: no span is made.
	for _, c := range []struct{ endpoint, exporter, protocol, disabled, want string }{
		{want: "tracing is off"},
		{endpoint: collector},
		{endpoint: collector, protocol: "grpc"},
		{endpoint: collector, exporter: "none", want: "tracing is off"},
		{endpoint: collector, disabled: "TRUE", want: "tracing is off"},
		{endpoint: collector, exporter: "zipkin", want: "OTEL_TRACES_EXPORTER"},
		{endpoint: collector, protocol: "http/json", want: "OTEL_EXPORTER_OTLP_PROTOCOL"},
	} {
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", c.endpoint)
		t.Setenv("OTEL_TRACES_EXPORTER", c.exporter)
		t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", c.protocol)
		t.Setenv("OTEL_SDK_DISABLED", c.disabled)
		exporter, err := newSpanExporter(t.Context())
		if c.want != "" {
			require.ErrorContains(t, err, c.want)
			continue
		}
		require.NoError(t, err)
		require.NoError(t, exporter.Shutdown(t.Context()))
	}
}
