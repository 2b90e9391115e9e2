package tosssim_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

func TestStateSurvivesARestart(t *testing.T) {
	shop := &inbox{status: http.StatusOK}
	config := shop.config()
	config.StateFile = filepath.Join(t.TempDir(), "toss", "state.jsonl")
	const transactions = "/v1/transactions?startDate=2027-03-30&endDate=2027-04-01"

	before := setup(t, config) // Never closed before the restart, as if killed.
	paid, unconfirmed := before.card(), before.card()
	reply := before.confirm(paid, "a")
	before.DeliverWebhooks(t.Context())
	before.cancel(paid, `,"cancelAmount":3000`)
	before.Advance(5 * time.Minute)

	after := setup(t, config)
	require.Equal(t, before.Totals().Money, after.Totals().Money)
	require.Equal(t, before.lookUp(paid).body, after.lookUp(paid).body)
	require.Equal(t, before.get(transactions).body, after.get(transactions).body)
	require.Equal(t, reply.body, after.confirm(paid, "a").body)

	after.Advance(5 * time.Minute)
	require.Equal(t, "200 EXPIRED", after.lookUp(unconfirmed).outcome())
	after.DeliverWebhooks(t.Context())
	require.Equal(t, []any{"DONE", "PARTIAL_CANCELED", "EXPIRED"}, shop.statuses())
}

func TestStepCutShortNeverHappened(t *testing.T) {
	config := tosssim.Config{StateFile: filepath.Join(t.TempDir(), "state.jsonl")}
	killed := setup(t, config)
	payment := killed.card()
	killed.confirm(payment, "a")
	saved, err := os.Stat(config.StateFile)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(config.StateFile, saved.Size()-10))

	restarted := setup(t, config)
	require.Zero(t, restarted.Totals().Charges)
	require.Equal(t, "200 DONE", restarted.confirm(payment, "a").outcome())
	require.Equal(t, 1, setup(t, config).Totals().Charges)
}

func TestDamagedStateIsReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.jsonl")
	require.NoError(t, os.WriteFile(path, []byte("[]\nnot JSON\n"), 0o600))
	_, err := tosssim.New(tosssim.Config{StateFile: path})
	require.ErrorContains(t, err, "line 2")
}
