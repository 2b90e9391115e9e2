package payment_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

func limitedTo(perSecond float64, burst int) option {
	return func(config *payment.Config, _ *payment.Deps) {
		config.Rate = ratelimit.Rate{PerSecond: perSecond, Burst: burst}
	}
}

func TestABurstIsDelayedAndNotLost(t *testing.T) {
	t.Parallel()
	const limit, burst, orders = 10, 5, 500
	s := newShop(t, testenv.SQLite(t), limitedTo(limit, burst))
	s.configure(func(settings *tosssim.Settings) { settings.RateLimit, settings.RateBurst = limit, burst })

	type waiter struct {
		*sale
		number int
		due    time.Time
	}
	start := s.now()
	var waiting []waiter
	for i := range orders { // Ten times the limit.
		waiting = append(waiting, waiter{s.card(), i, start.Add(time.Duration(i) * time.Second / (10 * limit))})
	}
	steps := 0
	for served := 0; len(waiting) > 0; steps++ {
		slices.SortStableFunc(waiting, func(a, b waiter) int { return a.due.Compare(b.due) })
		next := &waiting[0]
		s.pass(next.due.Sub(s.now()))
		step := next.confirm()
		if next.in(step).GetState() == approved {
			require.InDelta(t, served, next.number, burst, "roughly oldest first")
			waiting, served = waiting[1:], served+1
			continue
		}
		require.Equal(t, "LOCAL_RATE_LIMIT_EXCEEDED", step.GetRetryReason())
		lateness := time.Duration(steps%7) * 20 * time.Millisecond
		next.due = s.now().Add(step.GetRetryAfter().AsDuration() + lateness)
	}
	require.Equal(t, orders, s.toss.Totals().Calls.API())
	require.Zero(t, s.toss.Totals().Throttled)
	require.Greater(t, orders/s.now().Sub(start).Seconds(), 0.95*limit)
	require.Less(t, steps, orders*21/10, "two steps an order")
}

func TestBackgroundWorkNeverStarvesConfirms(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.paidCard()
		s.pass(time.Minute)
		poll := func() *paymentv1.Step {
			step, err := s.Refresh(t.Context(), &paymentv1.RefreshRequest{OrderId: v.orderID, Background: true})
			require.NoError(t, err)
			return step
		}
		for range 50 {
			poll()
		}
		require.Equal(t, 5, v.books().Calls.Lookup)
		for range 5 {
			s.paidCard()
		}
		for range 20 {
			s.card().confirm()
		}
		s.pass(15 * time.Second) // The bucket is full again, but confirms hold tickets.
		require.Nil(t, poll().GetLookupTime())
		require.NotNil(t, v.refresh().GetLookupTime())
	}, limitedTo(1, 10))
}

func TestRefreshOfManyAttemptsFitsASmallBucket(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v := s.card()
		for range 3 {
			v.fault(confirmFault(tosssim.Fault{Code: "REJECT_CARD_PAYMENT"}))
			require.Equal(t, declined, v.anotherCard().confirmFor(time.Minute).GetState())
		}
		step := s.repeat(time.Minute, v.refresh, func(step *paymentv1.Step) bool { return step.GetLookupTime() != nil })
		require.NotNil(t, step.GetLookupTime())
		require.Equal(t, 3, v.books().Calls.Lookup)
	}, limitedTo(1, 1))
}

func TestNewcomersAreRefusedOnceTheBacklogIsOld(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.paidCard()
		first, second, third := s.card(), s.card(), s.card()
		for _, v := range []*sale{first, second, third} {
			require.Equal(t, pending, v.in(v.confirm()).GetState())
		}
		require.Equal(t, "BACKLOG_TOO_OLD", s.card().confirmFor(0).GetRefusal().GetCode(), "its slot is beyond Toss's window")
		s.pass(time.Second)
		require.False(t, s.status().GetFlowing())
		require.EqualValues(t, 3, s.status().GetBacklog())

		s.pass(5 * time.Minute)
		first.mustApprove()
		refused := s.card()
		require.Equal(t, paymentv1.RefusalKind_REFUSAL_KIND_UNAVAILABLE, refused.confirmFor(0).GetRefusal().GetKind())
		require.Zero(t, refused.books().Calls.API())

		s.replica = s.start(limitedTo(10, 1)) // Those who wait have no ticket here, and are not turned away.
		s.status()
		require.Equal(t, approved, second.confirmFor(time.Minute).GetState())
		require.Equal(t, approved, third.confirmFor(time.Minute).GetState())
		s.pass(time.Second)
		s.paidCard()
		require.Equal(t, approved, s.card().confirmFor(time.Minute).GetState())
		require.True(t, s.status().GetFlowing())
	}, limitedTo(1.0/180, 1))
}

func TestTossPausesEveryReplica(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]tosssim.Fault{
		"seconds":        {Reply: tosssim.ReplyThrottled, RetryAfter: 200},
		"a date":         {Reply: tosssim.ReplyThrottled, RetryAfter: 200, RetryAfterAsDate: true},
		"too repetitive": {Code: "FORBIDDEN_CONSECUTIVE_REQUEST", RetryAfter: 200},
	} {
		client := testenv.Redis(t)
		shared := func(_ *payment.Config, deps *payment.Deps) { deps.Redis = client }
		s := newShop(t, testenv.SQLite(t), shared)
		v := s.card()
		v.fault(confirmFault(fault))
		require.InDelta(t, 200, v.confirm().GetRetryAfter().AsDuration().Seconds(), 1, name)

		s.replica = s.start(shared)
		require.Equal(t, "PROVIDER_PAUSED", s.card().confirm().GetRetryReason(), name)
		require.Equal(t, 1, s.toss.Totals().Calls.API(), name)
		require.NotNil(t, s.status().GetPauseEndTime())
		require.False(t, s.status().GetFlowing())
	}
}

func TestOutagesOpenTheBreakerAndDeclinesDoNot(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.SQLite(t), func(_ *payment.Config, deps *payment.Deps) { deps.NoBreaker = false })
	for range 100 {
		v := s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
		require.Equal(t, declined, v.confirmFor(0).GetState())
	}
	_, err := s.toss.Inject(tosssim.Outage())
	require.NoError(t, err)
	for range 10 {
		require.Empty(t, s.card().confirm().GetRetryReason())
	}
	step := s.card().confirm()
	require.Equal(t, "BREAKER_OPEN", step.GetRetryReason())
	require.LessOrEqual(t, step.GetRetryAfter().AsDuration(), 15*time.Second)
	require.Equal(t, 110, s.toss.Totals().Calls.API())
	require.Equal(t, "open", s.status().GetBreaker())
}

func TestCallsInFlightAreBounded(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		second := s.card()
		s.beforeReply(http.MethodPost, func() { require.Equal(t, "TOO_MANY_IN_FLIGHT", second.confirm().GetRetryReason()) })
		s.paidCard()
		second.mustApprove()
	}, func(config *payment.Config, _ *payment.Deps) { config.MaxInFlight = 1 })
}
