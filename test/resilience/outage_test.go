package resilience_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	breakerState = "hanbeon_toss_breaker_state"
	breakerOpen  = 2
)

func TestTossDownAndBack(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]tosssim.Fault{
		"dropping connections": tosssim.Outage(),
		"hanging":              {Hold: true, InTransit: true},
	} {
		t.Run(name, func(t *testing.T) {
			takeTurn(t)
			s := openShop(t, harness.Options{Layout: harness.Split, Settings: harness.Settings{"TOSS_TIMEOUT": "3s"}})
			purchases := s.beginMany(t, 60)
			early, late := purchases[:40], purchases[40:]
			read := func(i int) { s.REST.OK(t, http.MethodGet, "/v1/orders/"+purchases[i].OrderID, nil) }
			readsBefore := measure(len(purchases), read)
			require.True(t, s.status(t).Get("flowing").Bool())

			fault := s.inject(t, outage)
			s.confirmAll(t, early)
			await(t, "both breakers open", func() bool { return sum(t, s.Payments, breakerState) == 2*breakerOpen })
			await(t, "the status says so", func() bool {
				status := s.status(t)
				return !status.Get("flowing").Bool() && status.Text("breaker") == "open"
			})

			opened, callsBefore := time.Now(), s.totals(t).Calls.API()
			confirms := measure(len(late), func(i int) { s.confirm(t, late[i]) })
			reads := measure(len(purchases), read)
			time.Sleep(time.Until(opened.Add(16 * time.Second))) // Long enough for a probe to fail.
			calls, watched := s.totals(t).Calls.API()-callsBefore, time.Since(opened)
			t.Logf("while open: %d calls in %v; confirm %v; reads %v (before: %v)", calls, watched.Round(time.Second), confirms, reads, readsBefore)
			require.Less(t, float64(calls), watched.Seconds(), "only probes, with %d orders waiting", len(purchases))
			require.Less(t, confirms.median(), 2*time.Second, "confirm waits neither for Toss nor out its 10 s")
			require.Less(t, reads.median(), readsBefore.median()+time.Second)

			back := time.Now()
			require.NoError(t, s.Toss.Clear(t.Context(), fault))
			s.awaitPaid(t, purchases...)
			t.Logf("the backlog was paid %v after Toss came back", time.Since(back).Round(time.Millisecond))
			require.Less(t, time.Since(back), 45*time.Second+slack)
			s.requireSoldOnce(t, purchases...)
			await(t, "payments flow again", func() bool { return s.status(t).Get("flowing").Bool() })
		})
	}
}

func TestDeclinesDoNotOpenTheBreaker(t *testing.T) {
	takeTurn(t)
	const cards = 1000
	s := openShop(t, harness.Options{Layout: harness.Serve})
	codes := []string{"REJECT_CARD_PAYMENT", "INVALID_STOPPED_CARD", "FDS_ERROR"}
	inParallel(t, cards, 4, func(i int) error {
		p, err := s.Begin(t.Context(), oneMug, tosssim.Checkout{Decline: codes[i%len(codes)]})
		if err != nil {
			return err
		}
		reply, err := p.Confirm(t.Context(), s.REST)
		if err == nil && reply.Text("code") != "PAYMENT_DECLINED" {
			err = fmt.Errorf("card %d: %s", i, reply)
		}
		return err
	})
	require.Equal(t, cards, s.totals(t).Calls.Confirm)
	require.Zero(t, sum(t, s.Payments, "hanbeon_toss_held_total", `reason="BREAKER_OPEN"`))
	require.Equal(t, "closed", s.status(t).Text("breaker"))

	good := s.begin(t)
	s.confirm(t, good)
	s.requireSoldOnce(t, good)
}
