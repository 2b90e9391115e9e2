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

const (
	outboundRate = 5 // calls a second, and the bucket's capacity
	overload     = 10
)

// Ten times the limit for 10 s takes 100 s to drain, whatever the limit. A burst
// a fifth as long runs beside it, to compare the work done for each order.
func TestBurstIsDelayedAndNotLost(t *testing.T) {
	t.Parallel() // It sets the package's running time, so it does not wait for a turn.
	lengths := []time.Duration{2 * time.Second, 10 * time.Second}
	if testing.Short() {
		lengths = []time.Duration{time.Second, 3 * time.Second}
	}
	steps := make([]float64, len(lengths))
	inParallel(t, len(lengths), len(lengths), func(i int) error {
		t.Run(lengths[i].String(), func(t *testing.T) { steps[i] = runBurst(t, lengths[i]) })
		return nil
	})
	if !slices.Contains(steps, 0) { // Both ran to their end.
		require.Less(t, steps[1], steps[0]+1, "steps for each order must not grow with the backlog")
	}
}

// runBurst returns the mean number of times that order asked payment to step a confirm.
func runBurst(t *testing.T, length time.Duration) float64 {
	limit := fmt.Sprint(outboundRate)
	s := openShop(t, harness.Options{Layout: harness.Split, Settings: harness.Settings{"TOSS_RATE": limit, "TOSS_BURST": limit}})
	s.turnOnWebhooks(t) // Whatever lookups they cause come out of the same bucket.
	purchases := s.beginMany(t, overload*outboundRate*int(length.Seconds()))

	start := time.Now()
	inParallel(t, len(purchases), len(purchases), func(i int) error {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / (overload * outboundRate))))
		return accepted(t, s.REST, purchases[i])
	})
	for charges := 0; charges < len(purchases); {
		await(t, "the backlog shrinks", func() bool { return s.totals(t).Charges > charges })
		charges = s.totals(t).Charges
	}
	s.requireSoldOnce(t, purchases...)

	calls := s.calls(t, "")
	confirms := slices.DeleteFunc(slices.Clone(calls), func(r tosssim.Request) bool { return r.Operation != tosssim.OpConfirm })
	require.Len(t, confirms, len(purchases))

	excess := worstExcess(calls)
	draining := confirms[outboundRate:] // The first few found the bucket full.
	share := float64(len(draining)-1) / draining[len(draining)-1].Time.Sub(draining[0].Time).Seconds() / outboundRate
	moved := placesMoved(s.orderOfArrival(t), confirms)
	steps := sum(t, s.Payments, "rpc_server_call_duration_seconds_count", `PaymentService/Confirm"`) / float64(len(purchases))
	t.Logf("%d orders drained at %.1f%% of the limit; Toss saw %.2f calls above it; places moved in the queue: median %d, most %d; %.2f steps an order",
		len(purchases), 100*share, excess, moved[len(moved)/2], moved[len(moved)-1], steps)

	// A call that a busy machine holds up between the bucket and Toss arrives among later ones.
	require.LessOrEqual(t, excess, 2.0*outboundRate)
	require.Greater(t, share, 0.7)
	require.Less(t, moved[len(moved)/2], len(purchases)/5, "in a random order it would be nearly a third")
	require.Positive(t, steps)
	return steps
}

// worstExcess is the most calls by which any stretch of time went over the bucket's capacity and refill.
func worstExcess(calls []tosssim.Request) (worst float64) {
	for i, first := range calls {
		for count, last := range calls[i:] {
			allowed := outboundRate + outboundRate*last.Time.Sub(first.Time).Seconds()
			worst = max(worst, float64(count+1)-allowed)
		}
	}
	return worst
}

// orderOfArrival lists the orders as their confirms were taken in, which on a busy machine is not as they were sent.
func (s shop) orderOfArrival(t *testing.T) (orderIDs []string) {
	t.Helper()
	const query = `SELECT array_agg(order_id ORDER BY created_at) FROM "order".events WHERE type = 'order.confirming'`
	require.NoError(t, s.sql(t).QueryRow(t.Context(), query).Scan(&orderIDs))
	return orderIDs
}

// placesMoved says, in rising order, how far each order's turn at Toss was from its turn at our door.
func placesMoved(arrived []string, sent []tosssim.Request) []int {
	moved := make([]int, len(sent))
	for turn, call := range sent {
		place := slices.Index(arrived, call.OrderID)
		moved[turn] = max(turn-place, place-turn)
	}
	slices.Sort(moved)
	return moved
}

func TestThrottlingByTossPausesEveryReplica(t *testing.T) {
	takeTurn(t)
	s := openShop(t, harness.Options{Layout: harness.Split})

	for _, test := range []struct {
		name  string
		fault tosssim.Fault
		pause time.Duration
	}{
		{"Retry-After in seconds", tosssim.Fault{Reply: tosssim.ReplyThrottled, RetryAfter: 3}, 3 * time.Second},
		{"Retry-After as a date", tosssim.Fault{Reply: tosssim.ReplyThrottled, RetryAfter: 3, RetryAfterAsDate: true}, 3 * time.Second},
		{"no Retry-After", tosssim.Fault{Reply: tosssim.ReplyThrottled}, time.Second},
		{"FORBIDDEN_CONSECUTIVE_REQUEST", tosssim.Fault{Code: "FORBIDDEN_CONSECUTIVE_REQUEST"}, time.Second},
	} {
		t.Run(test.name, func(t *testing.T) {
			purchases := s.beginMany(t, 9)
			throttled := purchases[0]
			test.fault.Operation, test.fault.OrderID, test.fault.Times = tosssim.OpConfirm, throttled.OrderID, 1
			s.inject(t, test.fault)
			s.confirm(t, throttled)
			await(t, "the pause shows, or is over", func() bool {
				return s.status(t).Text("pauseEndTime") != "" || s.books(t, throttled).Charges > 0
			})
			s.confirmAll(t, purchases[1:]) // Spread over both replicas.
			s.requireSoldOnce(t, purchases...)

			calls := s.calls(t, "")
			refused := slices.IndexFunc(calls, func(r tosssim.Request) bool { return r.OrderID == throttled.OrderID })
			quiet := calls[refused+1].Time.Sub(calls[refused].Time)
			t.Logf("Toss was left alone for %v", quiet.Round(time.Millisecond))
			require.GreaterOrEqual(t, quiet, test.pause-10*time.Millisecond)
		})
	}
}

func TestTossWithALowerLimitThanOursLosesNoSale(t *testing.T) {
	takeTurn(t)
	s := openShop(t, harness.Options{Layout: harness.Split})
	s.configure(t, func(settings *tosssim.Settings) { settings.RateLimit = 5 })
	purchases := s.beginMany(t, 40)
	s.confirmAll(t, purchases)
	s.requireSoldOnce(t, purchases...)
	totals := s.totals(t)
	t.Logf("%d orders took %d calls, of which Toss refused %d", len(purchases), totals.Calls.API(), totals.Throttled)
}
