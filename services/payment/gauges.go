package payment

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/steps"
)

const gaugeTimeout = 3 * time.Second

// reading is what one scrape reads.
type reading struct {
	*steps.Report
	marked, staleSeals int64
	lastReconciled     time.Time
}

func (r reading) age(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(r.Time.Sub(t).Seconds(), 0)
}

var gauges = []struct {
	name, unit, description string
	value                   func(reading) float64
}{
	{"hanbeon.payment.oldest_unknown_age", "s", "Age of the oldest attempt that was sent and has no known outcome.",
		func(r reading) float64 { return r.age(r.OldestSent) }},
	{"hanbeon.payment.oldest_unsent_age", "s", "Age of the oldest attempt that is waiting to be sent.",
		func(r reading) float64 { return r.age(r.OldestUnsent) }},
	{"hanbeon.payment.backlog", "", "Attempts that are waiting to be sent or settled.",
		func(r reading) float64 { return float64(r.Pending) }},
	{"hanbeon.payment.marked_changes", "", "Changes that the order service has not acknowledged.",
		func(r reading) float64 { return float64(r.marked) }},
	{"hanbeon.payment.stale_seals", "", "Above 0 until every payment secret is sealed under the current key.",
		func(r reading) float64 { return float64(r.staleSeals) }},
	{"hanbeon.toss.breaker_state", "", "0 closed, 1 half-open, 2 open.",
		func(r reading) float64 { return float64(r.Breaker) }},
	{"hanbeon.toss.queue_wait", "s", "How long a confirm made now would wait for a token.",
		func(r reading) float64 { return r.Queued.Seconds() }},
	{"hanbeon.toss.pause", "s", "What is left of the pause that Toss asked for.",
		func(r reading) float64 { return r.Paused.Seconds() }},
	{"hanbeon.toss.in_flight", "", "This replica's calls to Toss.",
		func(r reading) float64 { return float64(r.InFlight) }},
	{"hanbeon.reconciliation.last_success_age", "s", "Time since a reconciliation run finished.",
		func(r reading) float64 { return r.age(r.lastReconciled) }},
}

func (s *Service) registerGauges() (metric.Registration, error) {
	meter := otel.Meter("hanbeon/payment")
	instruments := make([]metric.Float64ObservableGauge, len(gauges))
	observables := make([]metric.Observable, len(gauges))
	for i, gauge := range gauges {
		instrument, err := meter.Float64ObservableGauge(gauge.name, metric.WithUnit(gauge.unit), metric.WithDescription(gauge.description))
		if err != nil {
			return nil, err
		}
		instruments[i], observables[i] = instrument, instrument
	}
	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		now, err := s.read(ctx)
		if err != nil {
			// Returning the error could cost the scrape its other metrics. A missing gauge says enough.
			otel.Handle(err)
			return nil
		}
		for i, gauge := range gauges {
			observer.ObserveFloat64(instruments[i], gauge.value(now))
		}
		return nil
	}, observables...)
}

func (s *Service) read(ctx context.Context) (reading, error) {
	ctx, cancel := context.WithTimeout(ctx, gaugeTimeout)
	defer cancel()
	report, reportErr := s.engine.Health.Report(ctx)
	marked, markedErr := s.engine.Store.CountMarked(ctx)
	reconciled, runErr := s.engine.Store.LastRunSuccess(ctx)
	return reading{Report: report, marked: marked, staleSeals: s.staleSeals.Load(), lastReconciled: reconciled},
		errors.Join(reportErr, markedErr, runErr)
}
