// Package gate decides whether a call to the provider may be made now: it bounds the calls in flight,
// and holds the circuit breaker and the outbound token bucket. Nothing waits in it.
package gate

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Lane says how a claim stands towards others.
type Lane string

// The lanes.
const (
	// Queued is for confirms: while there is a queue, they join it.
	Queued Lane = "queued"
	// Direct competes for the next token. It is for refunds, and for finishing what a step began.
	Direct Lane = "direct"
	// Spare gets a token only when nobody is queued and half the bucket is left.
	Spare Lane = "spare"
	// Prepaid takes no token, because an earlier claim's Calls covered it.
	Prepaid Lane = "prepaid"
)

// Claim asks to make a call.
type Claim struct {
	Lane Lane
	// OrderID names the ticket that a held claim gets, and that it holds when it comes back.
	OrderID string
	// Calls is the number of tokens to take, if more than one.
	Calls int
	// MaxWait is the furthest slot that a Queued newcomer takes a ticket for.
	MaxWait time.Duration
}

func (c Claim) cost() int { return max(c.Calls, 1) }

// Reason is why a claim was held.
type Reason string

// The reasons.
const (
	RateLimited     Reason = "LOCAL_RATE_LIMIT_EXCEEDED"
	Paused          Reason = "PROVIDER_PAUSED"
	BreakerOpen     Reason = "BREAKER_OPEN"
	TooManyInFlight Reason = "TOO_MANY_IN_FLIGHT"
)

// Calls end at the rate they began, so room is never far away.
const inFlightWait = 500 * time.Millisecond

// Hold tells a caller when to come back.
type Hold struct {
	Reason Reason
	Wait   time.Duration
	// Unticketed means that the next free slot lay beyond the claim's MaxWait.
	Unticketed bool
}

// Config sets the gate's limits.
type Config struct {
	// Redis shares the bucket and pauses between replicas. It may be nil.
	Redis       redis.UniversalClient
	Rate        ratelimit.Rate
	Replicas    int
	MaxInFlight int
	// BreakerOpenFor is zero for no breaker.
	BreakerOpenFor time.Duration
	Now            func() time.Time
}

// Gate admits calls.
type Gate struct {
	config   Config
	budget   *budget
	breaker  *breaker
	inFlight atomic.Int64
	held     metric.Int64Counter
}

// New returns an open gate with a full bucket.
func New(config Config) *Gate {
	g := &Gate{config: config, budget: newBudget(config.Redis, config.Rate, config.Replicas)}
	if config.BreakerOpenFor > 0 {
		g.breaker = newBreaker(config.BreakerOpenFor)
	}
	g.held, _ = otel.Meter("hanbeon/toss").Int64Counter("hanbeon.toss.held",
		metric.WithDescription("Calls to Toss that were put off, by reason."))
	for _, reason := range []Reason{RateLimited, Paused, BreakerOpen, TooManyInFlight} {
		g.countHeld(context.Background(), reason, 0)
	}
	return g
}

// Admit returns a pass for one call, or else a hold.
func (g *Gate) Admit(ctx context.Context, claim Claim) (*Pass, Hold) {
	pass := &Pass{gate: g, report: func(error) {}}
	hold := g.admit(ctx, claim, pass)
	if hold.Reason == "" {
		return pass, hold
	}
	pass.Release()
	g.countHeld(ctx, hold.Reason, 1)
	return nil, hold
}

// admit takes the token last, because it is the one thing that cannot be given back.
func (g *Gate) admit(ctx context.Context, claim Claim, pass *Pass) Hold {
	if g.inFlight.Add(1) > int64(g.config.MaxInFlight) {
		return Hold{Reason: TooManyInFlight, Wait: inFlightWait}
	}
	report, wait := g.breaker.allow()
	if report == nil {
		return Hold{Reason: BreakerOpen, Wait: wait}
	}
	pass.report = report

	switch turn := g.budget.take(ctx, g.config.Now(), claim, 0); {
	case turn.wait <= 0:
		return Hold{}
	case turn.paused > 0:
		return Hold{Reason: Paused, Wait: max(turn.wait, turn.paused), Unticketed: turn.unticketed}
	default:
		return Hold{Reason: RateLimited, Wait: turn.wait, Unticketed: turn.unticketed}
	}
}

func (g *Gate) countHeld(ctx context.Context, reason Reason, n int64) {
	g.held.Add(ctx, n, metric.WithAttributes(attribute.String("reason", string(reason))))
}

// Status is what a call would meet now.
type Status struct {
	Breaker  gobreaker.State
	Paused   time.Duration
	Queued   time.Duration
	InFlight int64
}

// Status takes nothing.
func (g *Gate) Status(ctx context.Context) Status {
	turn := g.budget.take(ctx, g.config.Now(), Claim{Lane: Prepaid}, 0)
	return Status{Breaker: g.breaker.state(), Paused: turn.paused, Queued: turn.queued, InFlight: g.inFlight.Load()}
}

// Pass is the right to make one call.
type Pass struct {
	gate   *Gate
	report func(error)
}

// Done reports how the call ended. If the provider asked us to slow down, every replica pauses,
// and the hold says for how long.
func (p *Pass) Done(ctx context.Context, reply provider.Reply) Hold {
	switch {
	case reply.Outage:
		p.end(errOutage)
	case reply.Outcome == provider.Throttled:
		p.end(errExcluded)
		turn := p.gate.budget.take(ctx, p.gate.config.Now(), Claim{Lane: Prepaid}, reply.RetryAfter)
		return Hold{Reason: Paused, Wait: turn.paused}
	default:
		p.end(nil)
	}
	return Hold{}
}

// Release gives up a pass that was not used. It does nothing to one that was, or to nil.
func (p *Pass) Release() {
	if p != nil {
		p.end(errExcluded)
	}
}

func (p *Pass) end(result error) {
	if p.report != nil {
		p.report(result)
		p.report = nil
		p.gate.inFlight.Add(-1)
	}
}
