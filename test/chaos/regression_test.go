package chaos_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// A storm cannot be repeated exactly, so what one has found is staged here or beside its cause.

func TestTwoCancelsWithNoLockBothSucceed(t *testing.T) {
	d := harness.Start(t, harness.Options{Layout: harness.Serve, Replicas: 2, Settings: harness.Settings{"CONFIRM_WAIT": "60s"}})
	paid := d.Pay(t, harness.OneLine(price))
	d.Redis.Kill()

	// Holding the order's row lets both replicas read it as paid before either can write.
	db, err := database.OpenPostgres(t.Context(), d.Postgres.URL, "order")
	require.NoError(t, err)
	defer db.Close()
	holder, err := db.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { _ = holder.Rollback() }()
	_, err = holder.ExecContext(t.Context(), "SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM orders FOR UPDATE")
	require.NoError(t, err)

	replies := make(chan *harness.Reply, len(d.Orders))
	for _, p := range d.Orders {
		go func() {
			reply, _ := p.REST().Do(t.Context(), http.MethodPost, "/v1/orders/"+paid.OrderID+":cancel", JSON{"refundIfPaid": true})
			replies <- reply
		}()
	}
	require.Eventually(t, func() bool {
		var waiting int
		err := db.QueryRowContext(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE wait_event IN ('transactionid', 'tuple')").Scan(&waiting)
		return err == nil && waiting >= len(d.Orders)
	}, harness.Patience, harness.Poll)
	require.NoError(t, holder.Commit())

	for range d.Orders {
		reply := <-replies
		require.NotNil(t, reply)
		assert.Equal(t, http.StatusOK, reply.Status, "%s", reply)
	}
	require.EqualValues(t, 1, d.AwaitStatus(t, paid.OrderID, "REFUNDED").Get("refunds.#").Int())
}
