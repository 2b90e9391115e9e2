package inbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
)

// A scrape must not hang with the database.
const measureTimeout = 2 * time.Second

func (in *Inbox) registerGauges() (metric.Registration, error) {
	meter := otel.Meter("hanbeon/webhook")
	size, sizeErr := meter.Int64ObservableGauge("hanbeon.webhook.inbox.size",
		metric.WithDescription("Orders that are owed a lookup after a webhook."))
	age, ageErr := meter.Float64ObservableGauge("hanbeon.webhook.inbox.oldest_age", metric.WithUnit("s"),
		metric.WithDescription("How long the oldest of them has waited."))
	if err := errors.Join(sizeErr, ageErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, measureTimeout)
		defer cancel()
		row, err := in.queries.Measure(ctx)
		if err != nil {
			return fmt.Errorf("measure the webhook inbox: %w", err)
		}
		var waited time.Duration
		if row.Size > 0 {
			waited = in.deps.Now().Sub(time.UnixMicro(row.Oldest))
		}
		observer.ObserveInt64(size, row.Size)
		observer.ObserveFloat64(age, waited.Seconds())
		return nil
	}, size, age)
}
