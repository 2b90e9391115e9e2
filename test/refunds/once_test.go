package refunds_test

import (
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func aRepeatedRequestRefundsOnce(s *shop) {
	sale := s.begin(card()).pay()
	client := s.withNewKey()
	var replies []func() *harness.Reply
	for range 5 {
		replies = append(replies, s.inBackground(client, sale.path("/refunds"), object{"amount": 3000}))
	}
	for _, await := range replies {
		reply := await()
		require.Equal(s.t, http.StatusOK, reply.Status, reply.String())
		require.Equal(s.t, sale.read().Text("refunds.0.refundId"), reply.Text("refundId"))
	}
	s.requireRefused(client.Call(s.t, http.MethodPost, sale.path("/refunds"), object{"amount": 4000}), http.StatusBadRequest, "IDEMPOTENCY_KEY_REUSED")
	sale.requireRefunded(3000)
}

func twoRefundsCannotSpendOneBalance(s *shop) {
	sale := s.begin(card()).pay()
	awaitHeld, release := sale.hold(tosssim.Fault{Operation: tosssim.OpCancel})
	first := s.inBackground(s.withNewKey(), sale.path("/refunds"), object{"amount": 6000})
	second := s.inBackground(s.withNewKey(), sale.path("/refunds"), object{"amount": 6000})
	awaitHeld()
	release()

	require.ElementsMatch(s.t, []string{"", "REFUND_EXCEEDS_BALANCE"}, []string{first().Text("code"), second().Text("code")})
	sale.requireRefunded(6000)
	require.Equal(s.t, 1, sale.books().Calls.Cancel, "the loser is refused before Toss")
}

func aLostRefundReplyRefundsOnce(s *shop) {
	sale := s.begin(card()).withoutWebhooks().pay()
	client, body := s.withNewKey(), object{"amount": 3000}
	// Nothing can learn of the refund before the restart.
	_, restoreLookups := sale.inject(tosssim.Fault{Operation: tosssim.OpLookup, Reply: tosssim.ReplyLost})
	_, restoreCancels := sale.inject(tosssim.Fault{Operation: tosssim.OpCancel, AfterCharge: true, Reply: tosssim.ReplyLost})
	pending := client.OK(s.t, http.MethodPost, sale.path("/refunds"), body)
	require.Equal(s.t, "REFUND_STATUS_PENDING", pending.Text("status"))
	require.EqualValues(s.t, 3000, sale.books().Refunded)
	require.Zero(s.t, sale.read().Get("refundedAmount").Int())

	for _, process := range s.Processes() {
		process.Kill()
	}
	restoreLookups()
	restoreCancels()
	s.Redis.Flush(s.t) // Spares the wait for a dead holder's lock to lapse.
	start(s.t, s.Deployment)

	require.Equal(s.t, pending.Text("refundId"), client.OK(s.t, http.MethodPost, sale.path("/refunds"), body).Text("refundId"))
	sale.awaitStatus("PARTIALLY_REFUNDED")
	require.EqualValues(s.t, 7000, sale.books().Balance)

	sale.refund(body)
	sale.requireRefunded(3000, 3000)
}
