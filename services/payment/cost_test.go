package payment_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

// commandCounter counts a Redis client's round trips.
type commandCounter struct{ atomic.Int64 }

func (*commandCounter) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*commandCounter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (c *commandCounter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		c.Add(1)
		return next(ctx, command)
	}
}

func TestTheUsualConfirmCostsTwoStatementsAndOneRedisCall(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	tracing := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	otel.SetTracerProvider(tracing)
	defer func() { require.NoError(t, tracing.Shutdown(t.Context())) }()

	var commands commandCounter
	client := testenv.Redis(t)
	client.AddHook(&commands)
	s := newShop(t, testenv.Postgres(t), limitedTo(1, 10), func(_ *payment.Config, deps *payment.Deps) { deps.Redis = client })
	s.paidCard() // It loads the script.
	spans.Reset()
	commands.Store(0)

	ctx, root := tracing.Tracer("test").Start(t.Context(), "checkout")
	defer root.End()
	_, err := s.Confirm(ctx, s.card().confirmRequest())
	require.NoError(t, err)

	var work []string
	for _, span := range spans.Ended() {
		if span.Name() == "toss.confirm" {
			work = append(work, span.Name())
		}
		for _, attribute := range span.Attributes() {
			if attribute.Key == "db.query.text" && !strings.HasPrefix(span.Name(), "prepare") {
				work = append(work, strings.Fields(attribute.Value.AsString())[2])
			}
		}
	}
	require.Equal(t, []string{"InsertRecord", "toss.confirm", "UpdateRecord"}, work)
	require.EqualValues(t, 1, commands.Load())
}
