package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

func TestAReplyThatApprovesOverridesADecline(t *testing.T) {
	start := time.Date(2027, 3, 1, 3, 0, 0, 0, time.UTC)
	record := &ledger.Record{OrderID: "ord_1"}
	attempt, _ := record.Present("card", 5_000, start)
	_, receipt := record.CountConfirm(attempt, start)

	// Its sender is frozen, and another replica gives up.
	late := start.Add(ledger.GiveUpAfter)
	record.Observe(attempt, nil, late)
	require.Equal(t, ledger.Failed, attempt.State)

	record.AnswerConfirm(attempt, ledger.Answer{
		Receipt: receipt, Overtaken: true, Reply: provider.Reply{Outcome: provider.OK},
		Payment: &provider.Payment{OrderID: "ord_1", PaymentKey: "card", Amount: 5_000, Status: provider.StatusPaid},
	}, late)
	require.Equal(t, ledger.Succeeded, attempt.State)
	require.True(t, record.Marked, "order has to hear of it")
}
