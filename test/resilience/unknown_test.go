package resilience_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestUnknownOutcomeEndsPaid(t *testing.T) {
	takeTurn(t)
	const tossTimeout = 3 * time.Second
	s := openShop(t, harness.Options{Layout: harness.Split, Replicas: 1, Settings: harness.Settings{
		"TOSS_TIMEOUT": tossTimeout.String(), "CONFIRM_WAIT": "1s",
	}})
	s.configure(t, func(settings *tosssim.Settings) { settings.HideUnapproved = true })

	// Toss replays every one of these errors for as long as the same key is sent.
	for _, test := range []struct {
		name  string
		fault tosssim.Fault
	}{
		{"charged, reply lost", tosssim.Fault{AfterCharge: true, Reply: tosssim.ReplyLost}},
		{"charged, reply late", tosssim.Fault{AfterCharge: true, Delay: tossTimeout + time.Second}},
		{"charged, JSON cut off", tosssim.Fault{AfterCharge: true, Reply: tosssim.ReplyCutOff}},
		{"charged, HTML 502", tosssim.Fault{AfterCharge: true, Reply: tosssim.ReplyBadGateway}},
		{"charged, 500", tosssim.Fault{AfterCharge: true, Code: "FAILED_INTERNAL_SYSTEM_PROCESSING"}},
		{"charged, PROVIDER_ERROR", tosssim.Fault{AfterCharge: true, Code: "PROVIDER_ERROR"}},
		{"charged, ALREADY_PROCESSED_PAYMENT", tosssim.Fault{AfterCharge: true, Code: "ALREADY_PROCESSED_PAYMENT"}},
		{"charged, a new code", tosssim.Fault{AfterCharge: true, Code: "REJECT_FOR_A_NEW_REASON", Status: 403}},
		{"charged after we gave up", tosssim.Fault{Delay: tossTimeout + time.Second}},
		{"request lost", tosssim.Fault{Reply: tosssim.ReplyLost}},
		{"not charged, 500", tosssim.Fault{Code: "FAILED_INTERNAL_SYSTEM_PROCESSING"}},
		{"not charged, PROVIDER_ERROR", tosssim.Fault{Code: "PROVIDER_ERROR"}},
		{"not charged, a new code", tosssim.Fault{Code: "REJECT_FOR_A_NEW_REASON"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := s.begin(t)
			test.fault.Operation, test.fault.OrderID, test.fault.Times = tosssim.OpConfirm, p.OrderID, 1
			s.inject(t, test.fault)

			start := time.Now()
			s.confirm(t, p)
			s.awaitPaid(t, p)
			t.Logf("paid after %v with %d calls to Toss", time.Since(start).Round(time.Millisecond), s.books(t, p).Calls.API())
			s.requireSoldOnce(t, p)
		})
	}
}

// If any layer under the due loop retried, calls would come in bursts and their number would be a multiple.
func TestRetriesDoNotMultiply(t *testing.T) {
	takeTurn(t)
	s := openShop(t, harness.Options{Layout: harness.Split})

	const (
		failures        = 4
		shortestBackoff = 150 * time.Millisecond
	)
	for _, test := range []struct {
		name  string
		fault tosssim.Fault
		keys  int
	}{
		{"dropped connections", tosssim.Fault{Reply: tosssim.ReplyLost}, 1},
		{"errors", tosssim.Fault{Code: "COMMON_ERROR"}, failures + 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			// net/http resends by itself only on a connection that has been used before.
			for _, p := range s.beginMany(t, 4) {
				s.confirm(t, p)
			}
			p := s.begin(t)
			test.fault.Operation, test.fault.OrderID, test.fault.Times = tosssim.OpConfirm, p.OrderID, failures
			s.inject(t, test.fault)
			s.confirm(t, p)
			s.requireSoldOnce(t, p)

			confirms, err := s.Toss.Requests(t.Context(), p.OrderID, tosssim.OpConfirm)
			require.NoError(t, err)
			require.Len(t, confirms, failures+1)
			keys := map[string]bool{}
			for i, confirm := range confirms {
				keys[confirm.IdempotencyKey] = true
				if i > 0 {
					require.Greater(t, confirm.Time.Sub(confirms[i-1].Time), shortestBackoff)
				}
			}
			require.Len(t, keys, test.keys)
			calls := s.books(t, p).Calls
			require.LessOrEqual(t, calls.Lookup, failures+1, "one for each step at most")
			t.Logf("%d failures cost %d confirms and %d lookups", failures, calls.Confirm, calls.Lookup)
		})
	}
}

func TestSlowCallOutlivesTheBrowserAndTheLease(t *testing.T) {
	takeTurn(t)
	s := openShop(t, harness.Options{Layout: harness.Split, Settings: harness.Settings{"CONFIRM_WAIT": "1s"}})
	p := s.begin(t)
	hold := s.inject(t, tosssim.Fault{Operation: tosssim.OpConfirm, Hold: true})
	browser, closeBrowser := context.WithCancel(t.Context())
	go func() { _, _ = p.Confirm(browser, s.Orders[0].REST()) }()
	require.NoError(t, s.Toss.AwaitHeld(t.Context(), hold, 1))
	closeBrowser()

	// The buyer reloads on the other replica for longer than one lease lasts.
	const pastTheLease = 12 * time.Second
	redis := testenv.RedisClient(t, s.Redis.URL)
	owner := func() string { return redis.Get(t.Context(), orderlock.Key(p.OrderID)).Val() }
	first := owner()
	require.NotEmpty(t, first)
	for start := time.Now(); time.Since(start) < pastTheLease; time.Sleep(time.Second) {
		require.NoError(t, accepted(t, s.Orders[1].REST(), p))
	}
	require.Equal(t, first, owner())

	require.NoError(t, s.Toss.Clear(t.Context(), hold))
	s.requireSoldOnce(t, p)
	require.Equal(t, 1, s.books(t, p).Calls.Confirm)
}

func TestCallsInFlightAreBounded(t *testing.T) {
	takeTurn(t)
	const bound = 4
	s := openShop(t, harness.Options{Layout: harness.Serve, Settings: harness.Settings{"TOSS_MAX_IN_FLIGHT": "4", "CONFIRM_WAIT": "1s"}})
	hold := s.inject(t, tosssim.Fault{Operation: tosssim.OpConfirm, Hold: true})
	purchases := s.beginMany(t, 3*bound)
	s.confirmAll(t, purchases)
	require.NoError(t, s.Toss.AwaitHeld(t.Context(), hold, bound))
	await(t, "the others are held back", func() bool {
		return sum(t, s.Payments, "hanbeon_toss_held_total", `reason="TOO_MANY_IN_FLIGHT"`) >= 2*bound
	})
	require.Equal(t, bound, s.totals(t).Calls.Confirm)

	require.NoError(t, s.Toss.Clear(t.Context(), hold))
	s.requireSoldOnce(t, purchases...)
}
