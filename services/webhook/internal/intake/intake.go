// Package intake decides what becomes of each event. It neither calls Toss nor takes an order's
// lock, so its answer is quick whatever those are doing.
package intake

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	webhookv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/webhook/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/inbox"
)

const (
	// Toss waits 10 s for the answer.
	answerTimeout = 5 * time.Second

	// Anyone who knows an orderId can forge an unvouched event for it. No real order changes this often.
	unvouchedPerOrderPerSecond = 0.1
	unvouchedPerOrderBurst     = 20
)

// outcome labels the events counter.
type outcome string

const (
	queued          outcome = "queued"
	queuedUnvouched outcome = "queued_unvouched"
	nothingNew      outcome = "nothing_new"
	foreign         outcome = "foreign"
	unusedType      outcome = "unused_type"
	malformed       outcome = "malformed"
	wrongSecret     outcome = "wrong_secret"
	wrongSource     outcome = "wrong_source"
	rateLimited     outcome = "rate_limited"
	failed          outcome = "failed"
)

// Config limits who may post events, and how fast. A zero Rate is unlimited.
type Config struct {
	// Inbound is this process's bucket for all events. One address may use half of it.
	Inbound ratelimit.Rate
	// Unvouched limits the events that ask for a lookup with no stored secret to vouch for them.
	Unvouched ratelimit.Rate
	// AllowedSources are the networks that may post. Empty, the default, allows any.
	AllowedSources []netip.Prefix
	// TrustedProxies are the networks whose X-Forwarded-For is believed.
	TrustedProxies ratelimit.Proxies
}

// Intake receives events over HTTP and gRPC.
type Intake struct {
	webhookv1.UnimplementedWebhookServiceServer

	config    Config
	payments  paymentv1.PaymentServiceClient
	inbox     *inbox.Inbox
	now       func() time.Time
	inbound   limit
	unvouched limit
	events    metric.Int64Counter
}

// New returns an Intake that stores news in box.
func New(ctx context.Context, config Config, payments paymentv1.PaymentServiceClient, box *inbox.Inbox, now func() time.Time) (*Intake, error) {
	events, err := otel.Meter("hanbeon/webhook").Int64Counter("hanbeon.webhook.events",
		metric.WithDescription("Webhooks received, by outcome."))
	if err != nil {
		return nil, fmt.Errorf("register the webhook counter: %w", err)
	}
	in := &Intake{
		config: config, payments: payments, inbox: box, now: now, events: events,
		inbound:   newLimit(config.Inbound, ratelimit.Rate{PerSecond: config.Inbound.PerSecond / 2, Burst: (config.Inbound.Burst + 1) / 2}),
		unvouched: newLimit(config.Unvouched, ratelimit.Rate{PerSecond: unvouchedPerOrderPerSecond, Burst: unvouchedPerOrderBurst}),
	}
	// An alert on a counter's increase misses its first step unless the series starts at zero.
	for _, rejected := range []outcome{malformed, wrongSecret, wrongSource, rateLimited, failed} {
		events.Add(ctx, 0, rejected.label())
	}
	return in, nil
}

func (o outcome) label() metric.AddOption {
	return metric.WithAttributes(attribute.String("outcome", string(o)))
}

// ReceiveEvent implements the gRPC service.
func (in *Intake) ReceiveEvent(ctx context.Context, request *webhookv1.ReceiveEventRequest) (*webhookv1.ReceiveEventResponse, error) {
	response, refusal := in.receive(ctx, in.config.TrustedProxies.FromPeer(ctx), func() ([]byte, error) { return request.GetBody(), nil })
	if refusal != nil {
		return nil, refusal
	}
	return response, nil
}

// receive calls readBody only once the sender has been admitted.
func (in *Intake) receive(ctx context.Context, source netip.Addr, readBody func() ([]byte, error)) (*webhookv1.ReceiveEventResponse, *problem.Error) {
	result, err := in.admit(source)
	if err == nil {
		result, err = in.judge(ctx, readBody)
	}
	in.events.Add(ctx, 1, result.label())
	if result == failed {
		slog.ErrorContext(ctx, "could not take in a webhook; Toss will send it again", "error", err)
		return nil, problem.New(problem.Internal, "the event was not stored; send it again")
	}
	if err != nil {
		return nil, problem.From(err)
	}
	return &webhookv1.ReceiveEventResponse{Queued: result == queued || result == queuedUnvouched}, nil
}

func (in *Intake) admit(source netip.Addr) (outcome, error) {
	allowed := in.config.AllowedSources
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, func(network netip.Prefix) bool { return network.Contains(source) }) {
		return wrongSource, problem.New(problem.PermissionDenied, "webhooks are not accepted from %s", source)
	}
	if wait := in.inbound.take(ratelimit.AddressKey(source), in.now()); wait > 0 {
		return rateLimited, problem.Throttled(wait)
	}
	return "", nil
}

func (in *Intake) judge(ctx context.Context, readBody func() ([]byte, error)) (outcome, error) {
	body, err := readBody()
	if err != nil {
		return malformed, err
	}
	claim, err := event.Parse(body)
	if errors.Is(err, event.ErrUnused) {
		return unusedType, nil
	}
	if err != nil {
		return malformed, problem.New(problem.InvalidArgument, "not an event from Toss: %v", err)
	}

	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	answer, err := in.payments.VerifyEvent(ctx, claim)
	if err != nil {
		return failed, fmt.Errorf("verify the event: %w", err)
	}
	return in.act(telemetry.WithOrderID(ctx, answer.GetOrderId()), answer)
}

func (in *Intake) act(ctx context.Context, answer *paymentv1.VerifyEventResponse) (outcome, error) {
	result := queued
	switch verdict := answer.GetVerdict(); verdict {
	case paymentv1.Verdict_VERDICT_FOREIGN:
		return foreign, nil
	case paymentv1.Verdict_VERDICT_NOTHING_NEW:
		return nothingNew, nil
	case paymentv1.Verdict_VERDICT_WRONG_SECRET:
		return wrongSecret, problem.New(problem.PermissionDenied, "the secret is not this payment's")
	case paymentv1.Verdict_VERDICT_UNVOUCHED:
		// Refused rather than dropped: if the event is real, Toss sends it again.
		if wait := in.unvouched.take(answer.GetOrderId(), in.now()); wait > 0 {
			return rateLimited, problem.Throttled(wait)
		}
		result = queuedUnvouched
	case paymentv1.Verdict_VERDICT_VOUCHED:
	default:
		return failed, fmt.Errorf("verify the event: unknown verdict %v", verdict)
	}
	if err := in.inbox.Add(ctx, answer.GetOrderId(), result == queued); err != nil {
		return failed, err
	}
	return result, nil
}
