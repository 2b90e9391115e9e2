package gate

import (
	"log/slog"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	testenv.Main(m)
}

// One token in 100 s, so that the time a test takes does not show.
const (
	interval = 100 * time.Second
	gap      = interval + interval/50
)

var slow = ratelimit.Rate{PerSecond: 1 / interval.Seconds(), Burst: 4}

// bench is two replicas of one budget, and a way to move its time.
type bench struct {
	t        *testing.T
	replicas [2]*budget
	calls    int
	now      time.Time
	client   redis.UniversalClient
}

// eachBudget holds the script and the local schedule to the same behaviour.
func eachBudget(t *testing.T, test func(*bench)) {
	t.Parallel()
	t.Run("local", func(t *testing.T) {
		one := newBudget(nil, slow, 1)
		test(&bench{t: t, replicas: [2]*budget{one, one}, now: time.Now()})
	})
	t.Run("redis", func(t *testing.T) {
		client := testenv.Redis(t)
		test(&bench{t: t, replicas: [2]*budget{newBudget(client, slow, 2), newBudget(client, slow, 2)}, now: time.Now(), client: client})
	})
}

// pass moves the clock or, since Redis has its own, every stored time the other way.
func (b *bench) pass(d time.Duration) {
	b.now = b.now.Add(d)
	if b.client == nil {
		return
	}
	ctx := b.t.Context()
	for _, field := range b.client.HKeys(ctx, scheduleKey).Val() {
		require.NoError(b.t, b.client.HIncrBy(ctx, scheduleKey, field, -d.Microseconds()).Err())
	}
	for _, ticket := range b.client.Keys(ctx, ticketPrefix+"*").Val() {
		require.NoError(b.t, b.client.DecrBy(ctx, ticket, d.Microseconds()).Err())
	}
}

func (b *bench) take(claim Claim, pause time.Duration) turn {
	b.calls++
	return b.replicas[b.calls%2].take(b.t.Context(), b.now, claim, pause)
}

func (b *bench) expect(lane Lane, orderID string, wait time.Duration) {
	b.t.Helper()
	got := b.take(Claim{Lane: lane, OrderID: orderID, MaxWait: 100 * interval}, 0).wait
	require.Equal(b.t, wait == 0, got == 0, "wait %s", got)
	require.InDelta(b.t, wait.Seconds(), got.Seconds(), 15)
}

func (b *bench) drain() {
	for i := range slow.Burst {
		b.expect(Queued, "early"+strconv.Itoa(i), 0)
	}
}

func TestTicketsKeepTheOrderOfArrival(t *testing.T) {
	eachBudget(t, func(b *bench) {
		b.drain()
		b.expect(Queued, "a", interval)
		b.expect(Queued, "b", interval+gap)
		b.expect(Queued, "a", interval) // Asking again takes no second slot.
		require.True(b.t, b.take(Claim{Lane: Queued, OrderID: "impatient", MaxWait: interval}, 0).unticketed)

		b.pass(interval)
		b.expect(Queued, "c", 2*gap) // There is a token, but it is a's turn.
		b.expect(Queued, "a", 0)
		b.expect(Queued, "a", 3*gap) // A ticket is good for one token.
	})
}

func TestLateHoldersCannotExceedTheLimit(t *testing.T) {
	eachBudget(t, func(b *bench) {
		b.drain()
		for i := range 20 {
			b.expect(Queued, strconv.Itoa(i), interval+time.Duration(i)*gap)
		}
		b.pass(7 * gap)
		for i := range slow.Burst {
			b.expect(Queued, strconv.Itoa(i), 0)
		}
		b.expect(Queued, "4", interval) // Not behind number 19.
		b.expect(Queued, "5", interval+gap)
		b.expect(Direct, "refund", interval+2*gap)
	})
}

func TestSpareLeavesHalfTheBucket(t *testing.T) {
	eachBudget(t, func(b *bench) {
		b.expect(Spare, "", 0)
		b.expect(Spare, "", 0)
		b.expect(Spare, "", interval)
		b.expect(Spare, "", interval+spareSpread)
		require.Zero(b.t, b.take(Claim{Lane: Direct, OrderID: "a", Calls: 2}, 0).wait)
		b.expect(Prepaid, "", 0)
		b.expect(Queued, "b", interval)
	})
}

func TestAPauseHoldsEveryLane(t *testing.T) {
	eachBudget(t, func(b *bench) {
		b.take(Claim{Lane: Prepaid}, interval)
		b.take(Claim{Lane: Prepaid}, time.Second) // It is never shortened.
		b.expect(Prepaid, "", interval)
		b.expect(Spare, "", interval)
		b.expect(Direct, "a", interval)
		b.expect(Queued, "b", interval+gap)
		b.pass(interval)
		b.expect(Direct, "a", 0)
	})
}

func TestWithoutRedisAReplicaUsesWhatIsLeftOfItsShare(t *testing.T) {
	t.Parallel()
	server := testenv.StartRedis(t)
	one := newBudget(testenv.RedisClient(t, server.URL), slow, 2)
	b := &bench{t: t, replicas: [2]*budget{one, one}, now: time.Now()}
	b.expect(Queued, "a", 0)
	b.take(Claim{Lane: Prepaid}, time.Minute)
	server.Kill()

	b.expect(Prepaid, "", time.Minute)
	b.pass(time.Minute)
	b.expect(Queued, "b", 0)
	b.expect(Queued, "c", 2*interval-time.Minute)
}

var (
	outage    = provider.Reply{Outcome: provider.NoReply, Outage: true}
	answered  = provider.Reply{Outcome: provider.Refused}
	throttled = provider.Reply{Outcome: provider.Throttled}
)

// withBreaker runs on synctest's clock, which gobreaker then reads.
func withBreaker(t *testing.T, test func(t *testing.T, g *Gate, call func(provider.Reply) bool)) {
	synctest.Test(t, func(t *testing.T) {
		g := New(Config{MaxInFlight: 100, BreakerOpenFor: OpenFor, Now: time.Now})
		test(t, g, func(reply provider.Reply) bool {
			pass, _ := g.Admit(t.Context(), Claim{Lane: Direct})
			if pass != nil {
				pass.Done(t.Context(), reply)
			}
			return pass != nil
		})
	})
}

func TestBreakerOpensWhenHalfOfRecentCallsFail(t *testing.T) {
	withBreaker(t, func(t *testing.T, _ *Gate, call func(provider.Reply) bool) {
		for range 100 {
			require.True(t, call(throttled))
		}
		for range 25 {
			require.True(t, call(answered))
			require.True(t, call(outage))
		}
		require.False(t, call(answered))
	})
}

func TestBreakerProbesAgainWhileAProbeHangs(t *testing.T) {
	withBreaker(t, func(t *testing.T, g *Gate, call func(provider.Reply) bool) {
		for range tripInARow {
			require.True(t, call(outage))
		}
		_, hold := g.Admit(t.Context(), Claim{Lane: Queued})
		require.Equal(t, Hold{Reason: BreakerOpen, Wait: OpenFor}, hold)

		time.Sleep(OpenFor + time.Millisecond)
		require.True(t, call(outage))
		require.False(t, call(answered), "a failed probe opens it again")

		time.Sleep(OpenFor + time.Millisecond)
		unused, _ := g.Admit(t.Context(), Claim{Lane: Direct})
		unused.Release()
		hanging, _ := g.Admit(t.Context(), Claim{Lane: Direct})
		require.NotNil(t, hanging)
		require.False(t, call(answered), "one probe at a time")

		time.Sleep(OpenFor + time.Millisecond)
		require.True(t, call(answered))
		hanging.Done(t.Context(), outage)
		require.Equal(t, Status{Breaker: gobreaker.StateClosed}, g.Status(t.Context()))
	})
}
