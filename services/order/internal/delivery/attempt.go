package delivery

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/delivery/sqlgen"
)

const (
	connectTimeout = 5 * time.Second
	attemptTimeout = 15 * time.Second
	// An answer is read only so that its connection can be used again.
	maxResponseBytes = 64 << 10

	firstRetry   = 4 * time.Second
	longestRetry = 6 * time.Hour
	retryPeriod  = 3 * 24 * time.Hour
)

// attempt sends a delivery once and records the result. It returns how long to wait before the next
// attempt, or 0 if none is due. An error is our own fault, and does not count against the endpoint.
func (c *Courier) attempt(ctx context.Context, job deliveryJob) (time.Duration, error) {
	row, err := c.queries.GetDelivery(ctx, job.DeliveryID)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, fmt.Errorf("read a delivery: %w", err)
	}
	delivery, endpoint := row.Delivery, row.Endpoint
	if delivery.Round != job.Round || delivery.Status != pending {
		return 0, nil // replayed since, or its endpoint is gone
	}
	ctx, span := telemetry.StartBackground(ctx, "deliver event", "")
	defer span.End()
	ctx = telemetry.WithOrderID(ctx, delivery.OrderID)

	request, err := c.signedRequest(ctx, endpoint, delivery.EventID)
	if err != nil {
		return 0, err
	}
	status, refusal := c.send(request)

	now := c.deps.Now()
	result := sqlgen.RecordAttemptParams{ID: delivery.ID, Round: job.Round, Status: succeeded, ResponseStatus: int64(status), LastAttemptAt: stored(now)}
	var wait time.Duration
	if refusal != nil {
		result.Status, result.Error = failed, strings.ToValidUTF8(fmt.Sprintf("%.300s", refusal), "")
		if wait = c.retryAfter(now.Sub(time.UnixMicro(delivery.QueuedAt))); wait > 0 {
			result.Status, result.NextAttemptAt = pending, stored(now.Add(wait))
		}
	}
	if err := c.queries.RecordAttempt(ctx, result); err != nil {
		return 0, fmt.Errorf("record an attempt: %w", err)
	}
	c.noteHealth(ctx, endpoint, refusal)
	return wait, nil
}

func (c *Courier) signedRequest(ctx context.Context, endpoint sqlgen.Endpoint, eventID string) (*http.Request, error) {
	body, err := c.deps.Payload(ctx, eventID)
	if err != nil {
		return nil, fmt.Errorf("read event %s: %w", eventID, err)
	}
	secret, err := c.deps.Vault.Get(ctx, c.deps.DB, secretName(endpoint.ID))
	if err != nil {
		return nil, fmt.Errorf("read the secret of %s: %w", endpoint.ID, err)
	}
	signer, err := standardwebhooks.NewWebhookRaw(secret)
	if err != nil {
		return nil, err
	}
	now := c.deps.Now()
	signature, err := signer.Sign(eventID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.Url, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Hanbeon")
	request.Header.Set(standardwebhooks.HeaderWebhookID, eventID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

func (c *Courier) send(request *http.Request) (status int, refusal error) {
	response, err := c.client.Do(request)
	if err != nil {
		return 0, withoutURL(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes)

	switch status = response.StatusCode; status / 100 {
	case 2:
		return status, nil
	case 3:
		return status, fmt.Errorf("the endpoint answered %d, and redirects are not followed", status)
	default:
		return status, fmt.Errorf("the endpoint answered %d", status)
	}
}

// withoutURL keeps a token in the endpoint's path or query out of logs.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// retryAfter waits about as long as the delivery has waited already, so the gaps double.
func (c *Courier) retryAfter(age time.Duration) time.Duration {
	if age >= retryPeriod {
		return 0
	}
	var random uint16
	_ = binary.Read(c.deps.Rand, binary.BigEndian, &random) // Without it there is only less jitter.
	wait := min(max(age, firstRetry), longestRetry)
	return wait - wait/4/(1<<16)*time.Duration(random)
}

// noteHealth writes and logs only when an endpoint starts or stops failing.
func (c *Courier) noteHealth(ctx context.Context, endpoint sqlgen.Endpoint, refusal error) {
	if endpoint.FailingSince.Valid == (refusal != nil) {
		return
	}
	health := sqlgen.SetFailingSinceParams{ID: endpoint.ID}
	if refusal != nil {
		health.FailingSince = stored(c.deps.Now())
		slog.WarnContext(ctx, "an endpoint is failing", "endpointId", endpoint.ID, "error", refusal)
	}
	if err := c.queries.SetFailingSince(ctx, health); err != nil {
		slog.WarnContext(ctx, "could not record an endpoint's health", "endpointId", endpoint.ID, "error", err)
	}
}

func stored(t time.Time) sql.NullInt64 { return sql.NullInt64{Int64: t.UnixMicro(), Valid: true} }
