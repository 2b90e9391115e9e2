package resilience_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// A replica is frozen with two calls to Toss in flight. By the time it wakes, both
// answers are stale: the approved order has been refunded, and the declined one
// has been paid with another card.
func TestFrozenHolderWakesAndChangesNothing(t *testing.T) {
	t.Parallel()
	for name, replicasOf := range map[string]func(shop) []*harness.Process{
		"order":   func(s shop) []*harness.Process { return s.Orders },
		"payment": func(s shop) []*harness.Process { return s.Payments },
	} {
		t.Run(name, func(t *testing.T) {
			takeTurn(t)
			s := openShop(t, harness.Options{Layout: harness.Split})
			sleeper, successor := replicasOf(s)[0], replicasOf(s)[1]
			require.Zero(t, successor.Stop()) // So that both calls go through the sleeper.

			approved := s.begin(t)
			declined, err := s.Begin(t.Context(), oneMug, tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
			require.NoError(t, err)
			releaseApproved := s.holdInToss(t, s.REST, approved, true)
			releaseDeclined := s.holdInToss(t, s.REST, declined, true)
			successor.Start(t)
			sleeper.Freeze()
			frozen := time.Now()
			releaseApproved()
			releaseDeclined()

			awake := s
			awake.Deployment = new(*s.Deployment)
			awake.REST = s.Orders[1].REST()
			awake.awaitPaid(t, approved)
			t.Logf("the other replica took over after %v", time.Since(frozen).Round(time.Millisecond))
			awake.REST.OK(t, http.MethodPost, "/v1/orders/"+approved.OrderID+":cancel", harness.JSON{"reason": "반품", "refundIfPaid": true})
			awake.AwaitStatus(t, approved.OrderID, "REFUNDED")
			awake.AwaitStatus(t, declined.OrderID, "PENDING")
			awake.confirm(t, s.anotherCard(t, declined))
			awake.awaitPaid(t, declined)

			state := func() []any {
				order := func(p harness.Purchase) any {
					return awake.REST.OK(t, http.MethodGet, "/v1/orders/"+p.OrderID, nil).Get("[status,version,refundedAmount]").Raw
				}
				return []any{order(approved), order(declined), s.events(t), awake.unitsSold(t), s.totals(t).Money, s.paymentRows(t)}
			}
			settled := state()
			sleeper.Thaw()
			require.Zero(t, sleeper.Stop()) // A graceful stop finishes the work in flight.
			require.Equal(t, settled, state())
			require.Equal(t, 1, awake.unitsSold(t))
			require.Equal(t, tosssim.Money{Charges: 2, Charged: 2 * price, Refunds: 1, Refunded: price, Balance: price}, s.totals(t).Money)
			require.NotContains(t, s.events(t)[approved.OrderID], "case.opened")
		})
	}
}
