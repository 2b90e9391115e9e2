package gate

import (
	"context"
	_ "embed"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
)

// The braces keep both keys of the script on one node of a cluster.
const (
	scheduleKey  = "hanbeon:{toss}:schedule"
	ticketPrefix = "hanbeon:{toss}:ticket:"
)

//go:embed budget.lua
var budgetSource string

// budget is the schedule that all replicas share in Redis. While Redis is away, each has one of its
// own, with its share of the rate.
type budget struct {
	rate, share ratelimit.Rate
	redis       *redisconn.Client // Nil when there is only this process.
	script      *redis.Script

	mu    sync.Mutex
	local schedule
}

func newBudget(client redis.UniversalClient, rate ratelimit.Rate, replicas int) *budget {
	b := &budget{rate: rate, share: rate, script: redis.NewScript(budgetSource), local: schedule{tickets: map[string]time.Time{}}}
	if client != nil {
		b.redis = redisconn.Wrap(client)
		b.share = ratelimit.Rate{PerSecond: rate.PerSecond / float64(replicas), Burst: rate.Burst / replicas}
	}
	return b
}

// take answers a claim, after starting a pause if one is given.
func (b *budget) take(ctx context.Context, now time.Time, claim Claim, pause time.Duration) turn {
	shared, ok := b.takeShared(ctx, claim, pause)

	b.mu.Lock()
	defer b.mu.Unlock()
	local := paceOf(b.share, claim)
	if !ok {
		return b.local.take(now, local, claim, pause)
	}
	// Losing Redis must neither end a pause nor bring a fresh burst.
	b.local.pause(now, shared.paused)
	if shared.wait == 0 && claim.Lane != Prepaid {
		spent := latest(b.local.fullAt, now).Add(local.interval).Sub(now)
		b.local.fullAt = now.Add(min(spent, local.slack+local.interval))
	}
	return shared
}

func (b *budget) takeShared(ctx context.Context, claim Claim, pause time.Duration) (turn, bool) {
	if b.redis == nil {
		return turn{}, false
	}
	p := paceOf(b.rate, claim)
	reply, err := b.redis.Try(ctx, func(ctx context.Context) ([]int64, error) {
		return b.script.Run(ctx, b.redis, []string{scheduleKey, ticketPrefix + claim.OrderID},
			string(claim.Lane), p.interval.Microseconds(), p.gap.Microseconds(), p.slack.Microseconds(), claim.cost(),
			claim.MaxWait.Microseconds(), pause.Microseconds(), spareSpread.Microseconds(), ticketLife.Microseconds(),
		).Int64Slice()
	})
	if err != nil {
		return turn{}, false
	}
	micros := func(n int64) time.Duration { return time.Duration(n) * time.Microsecond }
	return turn{wait: micros(reply[0]), unticketed: reply[1] == 1, paused: micros(reply[2]), queued: micros(reply[3])}, true
}
