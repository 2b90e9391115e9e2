package harness

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Reconcile runs a reconciliation of a Korean date, or of today if it is empty, and returns the finished run.
func (d *Deployment) Reconcile(t testing.TB, date string) *Reply {
	t.Helper()
	run := d.REST.OK(t, "POST", "/v1/reconciliations", JSON{"date": date})
	for deadline := time.Now().Add(Patience); !run.Get("done").Bool(); time.Sleep(Poll) {
		require.True(t, time.Now().Before(deadline), "the reconciliation has not finished: %s", run)
		run = d.REST.OK(t, "GET", "/v1/reconciliations/"+run.Text("reconciliationId"), nil)
	}
	return run
}
