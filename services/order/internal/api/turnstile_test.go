package api

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

func TestTurnstileQueuesABurstAndShedsAnOverload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := newTurnstile(3 * time.Second)
		enter := func() (time.Duration, problem.Code) {
			began := time.Now()
			err := gate.enter(t.Context())
			return time.Since(began), problem.CodeOf(err)
		}
		expect := func(wait time.Duration, code problem.Code) {
			t.Helper()
			waited, got := enter()
			require.Equal(t, []any{wait, code}, []any{waited, got})
		}
		for range turnstileSlots {
			expect(0, "")
		}
		time.AfterFunc(2*time.Second, gate.leave)
		expect(2*time.Second, "")
		require.NoError(t, gate.check())

		expect(3*time.Second, problem.RateLimited)
		expect(0, problem.RateLimited)
		require.Error(t, gate.check())
		gate.leave()
		expect(0, "")

		time.Sleep(calmAfter) // on the test's own clock
		require.NoError(t, gate.check())
	})
}
