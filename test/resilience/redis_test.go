package resilience_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestSalesContinueWithoutRedis(t *testing.T) {
	takeTurn(t)
	s := openShop(t, harness.Options{Layout: harness.Split, Settings: harness.Settings{"REDIS_PATIENCE": "", "TOSS_RATE": ""}})
	s.configure(t, func(settings *tosssim.Settings) { settings.AllowSecondApproval = true })

	for _, test := range []struct {
		name          string
		fail, restore func(t *testing.T)
		noticed       bool
	}{
		{"flushed", func(t *testing.T) { s.Redis.Flush(t) }, func(*testing.T) {}, false},
		{"hung", func(*testing.T) { s.Redis.Freeze() }, func(*testing.T) { s.Redis.Thaw() }, true},
		{"killed", func(*testing.T) { s.Redis.Kill() }, func(t *testing.T) { s.Redis.Start(t) }, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			before, during, inFlight := s.beginMany(t, 20), s.beginMany(t, 20), s.beginMany(t, 2)
			usual := measure(len(before), func(i int) { s.confirm(t, before[i]) })
			releaseUncharged := s.holdInToss(t, s.Orders[0].REST(), inFlight[0], false)
			releaseCharged := s.holdInToss(t, s.Orders[0].REST(), inFlight[1], true)

			test.fail(t)
			degraded := measure(len(during), func(i int) { s.confirm(t, during[i]) })
			t.Logf("confirm: %v (with Redis: %v)", degraded, usual)
			require.Less(t, degraded.median(), usual.median()+time.Second)
			if test.noticed {
				require.Positive(t, sum(t, s.Orders, "hanbeon_lock_wait_seconds_count", `outcome="without_redis"`))
			}

			// No lock keeps the other replica away from the orders in flight now.
			for _, p := range inFlight {
				confirmAndForget(t, s.Orders[1].REST(), p)
				confirmAndForget(t, s.Orders[1].REST(), s.anotherCard(t, p))
			}
			contested := s.raceTwoCards(t)
			releaseUncharged()
			releaseCharged()
			s.requireSoldOnce(t, slices.Concat(before, during, inFlight, contested)...)

			test.restore(t)
			await(t, "Redis is used again", func() bool {
				s.Pay(t, oneMug)
				return sum(t, s.Orders, "hanbeon_redis_away")+sum(t, s.Payments, "hanbeon_redis_away") == 0
			})
		})
	}
}

// raceTwoCards confirms several orders, each with two cards on both replicas at once.
func (s shop) raceTwoCards(t *testing.T) []harness.Purchase {
	t.Helper()
	purchases := s.beginMany(t, 10)
	for _, p := range purchases {
		cards := []harness.Purchase{p, s.anotherCard(t, p)}
		inParallel(t, 8, 8, func(i int) error {
			reply, err := cards[i/2%2].Confirm(t.Context(), s.Orders[i%2].REST())
			if err == nil && !slices.Contains([]string{"", "ORDER_BUSY", "ORDER_CLOSED", "UNAVAILABLE"}, reply.Text("code")) {
				err = fmt.Errorf("confirm %s: %s", p.OrderID, reply)
			}
			return err
		})
	}
	return purchases
}
