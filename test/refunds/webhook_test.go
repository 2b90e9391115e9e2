package refunds_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// jobPutOff selects an order's row in the inbox once its job has run and stepped aside.
const jobPutOff = "webhook.inbox WHERE order_id = $1 AND due_at > received_at"

func threeDoorsShareOneLock(s *shop) {
	sale := s.begin(card())
	awaitHeld, release := sale.hold(tosssim.Fault{Operation: tosssim.OpConfirm, AfterCharge: true})
	confirm := s.inBackground(s.REST, sale.path(":confirm"), sale.confirmation())
	awaitHeld()
	redis := testenv.RedisClient(s.t, s.Redis.URL)
	holder := redis.Get(s.t.Context(), "PAYMENT_PROCESS::"+sale.OrderID).Val()
	require.NotEmpty(s.t, holder)

	cancel := s.inBackground(s.REST, sale.path(":cancel"), object{"refundIfPaid": true})
	require.Equal(s.t, http.StatusOK, s.postWebhook(sale.statusChanged(tosssim.StatusDone)), "the answer does not wait for the lock")
	s.await("the webhook's job has stepped aside for a second", func() bool { return s.count(jobPutOff+" + 1000000", sale.OrderID) == 1 })

	require.Equal(s.t, holder, redis.Get(s.t.Context(), "PAYMENT_PROCESS::"+sale.OrderID).Val())
	require.Equal(s.t, 1, sale.books().Calls.API(), "only the confirm has reached Toss")
	sale.requireStatus("CONFIRMING")
	release()

	require.Equal(s.t, http.StatusOK, confirm().Status)
	canceled := cancel()
	require.Equal(s.t, "ORDER_STATUS_REFUNDED", canceled.Text("status"), canceled.String())
	sale.settle()
	sale.requireRefunded(price)
	sale.requireEvents("paid", "refunded")
}

func tenWebhooksGrantOnce(s *shop) {
	sale := s.begin(virtualAccount()).withoutWebhooks().issue()
	// Holding the order makes all ten news, however slowly this machine delivers them.
	release, err := orderlock.New(testenv.RedisClient(s.t, s.Redis.URL)).Lock(s.t.Context(), sale.OrderID)
	require.NoError(s.t, err)
	before := sale.books().Calls.Lookup
	callback := sale.depositCallback(tosssim.StatusDone, sale.at(s.Toss.Deposit).Secret)
	var senders sync.WaitGroup
	for range 10 {
		senders.Go(func() { assert.Equal(s.t, http.StatusOK, s.postWebhook(callback)) })
	}
	senders.Wait()
	release()

	sale.awaitStatus("PAID")
	sale.awaitEmptyInbox()
	require.LessOrEqual(s.t, sale.books().Calls.Lookup-before, 2, "one for the ten events, and perhaps the order's own poll")
	sale.requirePurchase("ACTIVE")
	sale.requireEvents("awaiting_deposit", "paid")
}

func ourOwnRefundsWebhookBooksNothing(s *shop) {
	sale := s.begin(card()).pay()
	awaitHeld, release := sale.hold(tosssim.Fault{Operation: tosssim.OpCancel, AfterCharge: true})
	refund := s.inBackground(s.withNewKey(), sale.path("/refunds"), object{"amount": 3000})
	awaitHeld()
	sale.resendWebhooks() // before the reply
	release()
	require.Equal(s.t, http.StatusOK, refund().Status)
	sale.resendWebhooks() // and after it

	sale.settle()
	sale.requireRefunded(3000)
	sale.requireEvents("paid", "partially_refunded")
}

func aDashboardRefundIsBookedOnce(s *shop) {
	sale := s.begin(card()).pay()
	sale.inject(tosssim.Fault{Operation: tosssim.OpWebhook, Duplicates: 3})
	refundInDashboard := func() {
		_, err := s.Toss.Refund(s.t.Context(), tosssim.DashboardRefund{PaymentKey: sale.PaymentKey, Amount: 2000})
		require.NoError(s.t, err)
	}
	refundInDashboard()
	require.Equal(s.t, "REFUND_ORIGIN_EXTERNAL", sale.awaitStatus("PARTIALLY_REFUNDED").Text("refunds.0.origin"))
	sale.resendWebhooks()
	sale.settle()
	sale.requireRefunded(2000)

	refundInDashboard() // The status stays the same, and the event is still news.
	s.await("the second is booked", func() bool { return sale.read().Get("refunds.#").Int() > 1 })
	sale.refundEverything()
	sale.requireRefunded(2000, 2000, 6000)
}

func staleEventsDoNotUnpayAnOrder(s *shop) {
	for _, statuses := range [][]tosssim.Status{{tosssim.StatusDone, tosssim.StatusAborted}, {tosssim.StatusAborted, tosssim.StatusDone}} {
		sale := s.begin(card()).withoutWebhooks().pay()
		for _, status := range statuses {
			require.Equal(s.t, http.StatusOK, s.postWebhook(sale.statusChanged(status)))
			sale.settle()
			sale.requireStatus("PAID")
		}
		sale.requireEvents("paid")
	}
}

func forgedCallbacksChangeNothing(s *shop) {
	sale := s.begin(virtualAccount()).withoutWebhooks().issue()
	secret := sale.atToss().Secret
	for _, wrong := range []string{"", "guess", secret + "0", secret[:len(secret)-1]} {
		require.Equal(s.t, http.StatusForbidden, s.postWebhook(sale.depositCallback(tosssim.StatusDone, wrong)), "secret %q", wrong)
	}
	require.Zero(s.t, s.count("webhook.inbox WHERE order_id = $1", sale.OrderID))

	require.Equal(s.t, http.StatusOK, s.postWebhook(sale.depositCallback(tosssim.StatusDone, secret)))
	require.Equal(s.t, http.StatusOK, s.postWebhook(sale.statusChanged(tosssim.StatusDone)))
	require.Equal(s.t, http.StatusOK, s.postWebhook(object{"orderId": "another-system-1", "status": "DONE", "secret": "theirs"}))
	sale.settle()
	sale.requireEvents("awaiting_deposit")
	require.Empty(s.t, sale.purchases().Array())
}

func aCallbackForARefundedOrderIsAccepted(s *shop) {
	sale := s.begin(virtualAccount()).pay()
	late := sale.depositCallback(tosssim.StatusDone, sale.atToss().Secret)
	sale.refundEverything()

	require.Equal(s.t, http.StatusOK, s.postWebhook(late))
	sale.settle()
	sale.requireEvents("awaiting_deposit", "paid", "refunded")
}

func TestForgedEventsLeaveTheConfirmsTheirBudget(t *testing.T) {
	t.Parallel()
	// The bucket does not refill during the test, so whatever the flood takes is gone.
	const budget, victims, buyers = 60, 10, 15
	eachLayout(t, harness.Settings{"TOSS_RATE": "0.001", "TOSS_BURST": "60"}, func(s *shop) {
		var sales []*sale
		for range victims {
			sales = append(sales, s.begin(virtualAccount()).withoutWebhooks().issue())
		}
		// Each round's lookups are made, or put off for want of budget, before the next round.
		for range budget / victims {
			for _, sale := range sales {
				for range 5 {
					require.Contains(s.t, []int{http.StatusOK, http.StatusTooManyRequests}, s.postWebhook(sale.statusChanged(tosssim.StatusDone)))
				}
			}
			s.await("every job has run", func() bool { return s.count("webhook.inbox WHERE due_at <= received_at") == 0 })
		}
		require.Positive(s.t, s.count("webhook.inbox"), "the flood wanted more than it was given")

		for range buyers {
			require.Equal(s.t, "ORDER_STATUS_PAID", s.begin(card()).withoutWebhooks().confirm().Text("status"))
		}

		s.Redis.Flush(s.t) // Refills the bucket, for the audit's calls to Toss.
	})
}
