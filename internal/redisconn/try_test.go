package redisconn

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// probed stands in for Redis in the one command that a Client sends by itself.
type probed struct {
	redis.UniversalClient
	up atomic.Bool
}

func (p *probed) Set(context.Context, string, any, time.Duration) *redis.StatusCmd {
	if p.up.Load() {
		return redis.NewStatusResult("OK", nil)
	}
	return redis.NewStatusResult("", errors.New("down"))
}

func replyAfter(delay time.Duration) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		select {
		case <-time.After(delay):
			return "reply", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func TestOnlyTheFirstCallerWaitsForAHungServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &probed{}
		client, start := Wrap(server), time.Now()
		for range 100 {
			_, err := Wrap(client).Try(t.Context(), replyAfter(time.Hour))
			require.ErrorIs(t, err, ErrAway)
		}
		require.Equal(t, 80*time.Millisecond, time.Since(start))

		time.Sleep(time.Minute)
		require.True(t, client.Away())
		server.up.Store(true)
		time.Sleep(2 * probeEvery)
		reply, err := client.Try(t.Context(), replyAfter(time.Millisecond))
		require.NoError(t, err)
		require.Equal(t, "reply", reply)
	})
}

func TestSlowCallIsAwaitedWhileOthersAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := Wrap(&probed{})
		go func() {
			for range 10 {
				_, _ = client.Try(t.Context(), replyAfter(45*time.Millisecond))
			}
		}()
		_, err := client.Try(t.Context(), replyAfter(500*time.Millisecond))
		require.NoError(t, err)
	})
}

func TestCanceledCallerDoesNotMarkRedisAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := Wrap(&probed{}).Try(gone, replyAfter(time.Millisecond))
		require.NoError(t, err)
	})
}

func TestBadURLIsNotQuoted(t *testing.T) {
	_, err := Open("redis://:hunter2@127.0.0.1:port")
	require.ErrorIs(t, err, ErrBadURL)
	require.NotContains(t, err.Error(), "hunter2")
}
