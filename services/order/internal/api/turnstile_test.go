package api

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// crowd plays new orders at a turnstile whose slots are all taken, on the test's own clock.
type crowd struct {
	*turnstile
	t *testing.T
}

func newCrowd(t *testing.T) crowd {
	t.Helper()
	c := crowd{newTurnstile(3 * time.Second), t}
	for range turnstileSlots {
		c.expect(0, "")
	}
	return c
}

// expect sends one order, and checks how long it waits and how that ends.
func (c crowd) expect(wait time.Duration, code problem.Code) {
	c.t.Helper()
	began := time.Now()
	got := problem.CodeOf(c.enter(c.t.Context()))
	require.Equal(c.t, []any{wait, code}, []any{time.Since(began), got})
}

// queue has count orders join the queue, and returns what makes them give up.
func (c crowd) queue(count int) (giveUp func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	for range count {
		go func() { _ = c.enter(ctx) }()
	}
	synctest.Wait()
	return func() {
		cancel()
		synctest.Wait()
	}
}

func TestTurnstileQueuesABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(t)
		giveUp := c.queue(burstQueue - 1)
		require.NoError(t, c.check())
		time.AfterFunc(time.Second, giveUp)
		time.AfterFunc(2*time.Second, c.leave)
		c.expect(2*time.Second, "")
	})
}

func TestTurnstileShedsAnOverloadAtOnce(t *testing.T) {
	for name, overload := range map[string]func(crowd){
		"somebody queues in vain": func(c crowd) { c.expect(3*time.Second, problem.RateLimited) },
		"the queue overflows": func(c crowd) {
			defer c.queue(burstQueue)()
			c.expect(0, problem.RateLimited)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := newCrowd(t)
				overload(c)
				defer c.queue(overloadQueue)()
				c.expect(0, problem.RateLimited)
				require.Error(t, c.check())

				time.Sleep(calmAfter)
				require.NoError(t, c.check())
			})
		})
	}
}
