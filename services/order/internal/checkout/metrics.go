package checkout

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

const meterName = "hanbeon/order"

type metrics struct{ transitions metric.Int64Counter }

func newMetrics() metrics {
	transitions, _ := otel.Meter(meterName).Int64Counter("hanbeon.order.transitions", metric.WithDescription("Orders that entered a status."))
	// An alert on an increase needs to have seen the zero.
	transitions.Add(context.Background(), 0, withStatus(lifecycle.Failed))
	return metrics{transitions}
}

func withStatus(status lifecycle.Status) metric.MeasurementOption {
	return metric.WithAttributes(attribute.String("status", string(status)))
}

// report counts and logs a committed change.
func (m metrics) report(ctx context.Context, change *lifecycle.Change) {
	var status lifecycle.Status
	if change.Before != nil {
		status = change.Before.Status
	}
	for _, event := range change.Events {
		if event.Order.Status != status {
			status = event.Order.Status
			m.transitions.Add(ctx, 1, withStatus(status))
		}
		slog.Log(ctx, levelOf(event.Type), "order changed", "event", event.Type, "version", event.Order.Version)
	}
}

func levelOf(event lifecycle.EventType) slog.Level {
	switch event {
	case lifecycle.OrderCreated, lifecycle.OrderConfirming:
		return slog.LevelDebug
	case lifecycle.OrderFailed, lifecycle.CaseOpened, lifecycle.OrderDepositReversed, lifecycle.RefundRefused:
		return slog.LevelWarn
	default:
		return slog.LevelInfo
	}
}

// observe reports the database's gauges until the registration is ended.
func (s *Service) observe() (metric.Registration, error) {
	meter := otel.Meter(meterName)
	openCases, _ := meter.Int64ObservableGauge("hanbeon.order.open_cases", metric.WithDescription("Cases that wait for a person."))
	overdue, _ := meter.Float64ObservableGauge("hanbeon.order.overdue_age", metric.WithUnit("s"),
		metric.WithDescription("How far the due loop is behind."))

	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		count, err := orderdb.CountOpenCases(ctx, s.deps.DB)
		if err != nil {
			return err
		}
		observer.ObserveInt64(openCases, count)
		now := s.now()
		due, err := orderdb.ListDue(ctx, s.deps.DB, now, 1)
		if err != nil {
			return err
		}
		var behind float64
		if len(due) > 0 {
			behind = now.Sub(due[0].At).Seconds()
		}
		observer.ObserveFloat64(overdue, behind)
		return nil
	}, openCases, overdue)
}
