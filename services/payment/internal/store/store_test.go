package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var now = time.Date(2027, 3, 1, 3, 0, 0, 0, time.UTC)

func eachStore(t *testing.T, test func(t *testing.T, s *store.Store)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		s, err := store.Open(t.Context(), db)
		require.NoError(t, err)
		test(t, s)
	})
}

// present reads the record and adds an attempt to it, without saving.
func present(t *testing.T, s *store.Store, paymentKey string) *ledger.Record {
	t.Helper()
	record, err := s.Load(t.Context(), "ord_1")
	require.NoError(t, err)
	record.Present(paymentKey, 5_000, now)
	return record
}

func TestAStaleRecordIsNotWritten(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		for _, key := range []string{"inserted", "updated"} {
			winner, loser := present(t, s, key), present(t, s, "lost")
			require.NoError(t, s.Save(t.Context(), winner))
			require.ErrorIs(t, s.Save(t.Context(), loser), store.ErrConflict)
			require.ErrorIs(t, s.SaveResealed(t.Context(), loser), store.ErrConflict)
			stored, err := s.Load(t.Context(), "ord_1")
			require.NoError(t, err)
			require.Equal(t, winner.Stored, stored.Stored)
		}
	})
}

func TestAMarkStaysUntilItsVersionIsAcknowledged(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		for _, key := range []string{"first", "marked", "third"} {
			record := present(t, s, key)
			record.Marked = key == "marked"
			require.NoError(t, s.Save(t.Context(), record))
		}
		for _, step := range []struct{ acknowledged, left int64 }{{1, 1}, {2, 0}} {
			require.NoError(t, s.ClearMark(t.Context(), "ord_1", step.acknowledged))
			left, err := s.CountMarked(t.Context())
			require.NoError(t, err)
			require.Equal(t, step.left, left)
		}
	})
}

func TestARunningCancelIsIndexedOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		record := present(t, s, "a")
		record.Attempts[0].Payment = &ledger.Payment{Cancels: []ledger.Cancel{{TransactionKey: "tx", State: provider.CancelRunning}}}
		require.NoError(t, s.Save(t.Context(), record))
		require.NoError(t, s.Save(t.Context(), present(t, s, "b")))
		orderID, err := s.OrderOfCancel(t.Context(), "tx")
		require.NoError(t, err)
		require.Equal(t, "ord_1", orderID)
	})
}

func TestRepeatedAndLateWebhooksChangeNothing(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		for _, at := range []time.Time{now, now.Add(-time.Second)} {
			require.NoError(t, s.NoteWebhook(t.Context(), "ord_1", store.WebhookNote{Status: "DONE", Time: at}))
			require.NoError(t, s.SetLastWebhook(t.Context(), at))
		}
		notes, err := s.WebhookNotes(t.Context(), "ord_1")
		require.NoError(t, err)
		require.Equal(t, []store.WebhookNote{{Status: "DONE", Time: now}}, notes)
		backlog, err := s.Backlog(t.Context(), now)
		require.NoError(t, err)
		require.Equal(t, now, backlog.LastWebhook)
	})
}

func queue(t *testing.T, s *store.Store, id, slot string) (*store.Run, bool) {
	t.Helper()
	run := &store.Run{ID: id, Date: "2027-03-01", Slot: slot, DueTime: now, CreateTime: now}
	queued, err := s.InsertRun(t.Context(), run)
	require.NoError(t, err)
	return run, queued
}

func TestARunIsQueuedOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		for _, slot := range []string{"noon", ""} {
			_, first := queue(t, s, "first "+slot, slot)
			_, second := queue(t, s, "second "+slot, slot)
			require.Equal(t, [2]bool{true, false}, [2]bool{first, second}, "slot %q", slot)
		}
	})
}

var unexplained = []store.Finding{{ID: "f", Kind: store.Unexplained}}

func requireNoOpenFinding(t *testing.T, s *store.Store) {
	t.Helper()
	open, err := s.OpenFindings(t.Context(), "", 10)
	require.NoError(t, err)
	require.Empty(t, open)
}

func TestAReplicaThatLostItsRunWritesNothing(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		run, _ := queue(t, s, "run", "")
		stale := *run
		require.NoError(t, s.SaveRun(t.Context(), run, nil, nil))
		require.ErrorIs(t, s.SaveRun(t.Context(), &stale, unexplained, nil), store.ErrConflict)
		requireNoOpenFinding(t, s)
	})
}

func TestAFindingIsRaisedAndCountedOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, s *store.Store) {
		run, _ := queue(t, s, "run", "")
		require.NoError(t, s.SaveRun(t.Context(), run, unexplained, nil))
		require.NoError(t, s.CloseFinding(t.Context(), "f"))
		require.NoError(t, s.SaveRun(t.Context(), run, unexplained, nil))
		require.EqualValues(t, 1, run.Unexplained)
		requireNoOpenFinding(t, s)
	})
}
