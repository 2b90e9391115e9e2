package orderlock

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

// Under this timing no key expires during a test, so one that is gone was deleted.
var endless = timing{wait: time.Minute, lease: time.Hour, maxHold: time.Hour}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}

// lockInRedis locks "o1" and makes sure that Redis has the key, which it may
// not if the machine stalled at that moment.
func lockInRedis(t *testing.T, l *locker) (release func()) {
	t.Helper()
	eventually(t, func() bool {
		var result outcome
		if release, result = l.acquire(t.Context(), "o1", t.Context().Done()); result == withoutRedis {
			release()
		}
		return result == acquired
	})
	return release
}

func keyExists(t *testing.T, client redis.UniversalClient) bool {
	t.Helper()
	count, err := client.Exists(t.Context(), "PAYMENT_PROCESS::o1").Result()
	assert.NoError(t, err)
	return count == 1
}

func TestWaitersInOneProcessTakeTurnsInOrderWithNoDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		locks, start := New(nil), time.Now()
		var order []int
		var waiters sync.WaitGroup
		for i := range 5 {
			waiters.Go(func() {
				release, err := locks.Lock(t.Context(), "o1")
				assert.NoError(t, err)
				order = append(order, i)
				time.Sleep(5 * time.Millisecond)
				release()
				release()
			})
			synctest.Wait()
		}
		waiters.Wait()
		require.Equal(t, []int{0, 1, 2, 3, 4}, order)
		require.Equal(t, 25*time.Millisecond, time.Since(start))
		require.Empty(t, locks.(*locker).queues.byOrder)
	})
}

func TestWaitingAndHoldingAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		locks, start := New(nil), time.Now()
		holder, leave := context.WithCancel(t.Context())
		lateRelease, err := locks.Lock(holder, "o1")
		require.NoError(t, err)
		leave()

		_, err = locks.TryLock(t.Context(), "o1")
		require.ErrorIs(t, err, ErrBusy, "the end of the holder's context does not release")
		other, err := locks.TryLock(t.Context(), "o2")
		require.NoError(t, err)
		other()

		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = locks.Lock(hurried, "o1")
		require.ErrorIs(t, err, ErrBusy)
		_, err = locks.Lock(t.Context(), "o1")
		require.ErrorIs(t, err, ErrBusy)
		require.Equal(t, 31*time.Second, time.Since(start))

		time.Sleep(90 * time.Second)
		release, err := locks.TryLock(t.Context(), "o1")
		require.NoError(t, err, "a stuck holder loses the lock after 120 s")
		defer release()
		lateRelease()
		_, err = locks.TryLock(t.Context(), "o1")
		require.ErrorIs(t, err, ErrBusy, "and cannot release its successor's")
	})
}

func TestProcessesExcludeEachOther(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	replicas := []*locker{newLocker(client, endless), newLocker(client, endless)}

	var holders atomic.Int32
	var workers sync.WaitGroup
	for i := range 20 {
		workers.Go(func() {
			defer lockInRedis(t, replicas[i%2])()
			assert.Equal(t, int32(1), holders.Add(1))
			assert.True(t, keyExists(t, client))
			holders.Add(-1)
		})
	}
	workers.Wait()
	eventually(t, func() bool { return !keyExists(t, client) })
}

func TestLeaseIsRenewedEvenAfterAFlush(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	release := lockInRedis(t, newLocker(client, timing{wait: time.Minute, lease: 600 * time.Millisecond, maxHold: time.Hour}))
	for range 2 {
		require.NoError(t, client.FlushAll(t.Context()).Err())
		eventually(t, func() bool { return keyExists(t, client) })
	}
	release()
	eventually(t, func() bool { return !keyExists(t, client) })
}

func TestDeadHoldersKeyIsWaitedOut(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	locks := newLocker(client, endless)
	require.NoError(t, client.Set(t.Context(), Key("o1"), "dead", time.Hour).Err())
	eventually(t, func() bool {
		release, err := locks.TryLock(t.Context(), "o1")
		if err == nil {
			release()
		}
		return err != nil
	})

	require.NoError(t, client.PExpire(t.Context(), Key("o1"), 100*time.Millisecond).Err())
	defer lockInRedis(t, locks)()
	require.NotEqual(t, "dead", client.Get(t.Context(), Key("o1")).Val())
}

func TestReleaseLeavesASuccessorsKeyAlone(t *testing.T) {
	t.Parallel()
	client := testenv.Redis(t)
	release := lockInRedis(t, newLocker(client, endless))
	require.NoError(t, client.Set(t.Context(), Key("o1"), "successor", time.Hour).Err())
	release()
	require.Equal(t, "successor", client.Get(t.Context(), Key("o1")).Val())
}

func TestWithoutRedisTheLockHoldsWithinTheProcess(t *testing.T) {
	t.Parallel()
	server := testenv.StartRedis(t)
	locks := newLocker(testenv.RedisClient(t, server.URL), endless)
	server.Kill()

	release, result := locks.acquire(t.Context(), "o1", t.Context().Done())
	require.Equal(t, withoutRedis, result)
	_, err := locks.TryLock(t.Context(), "o1")
	require.ErrorIs(t, err, ErrBusy)
	release()

	server.Start(t)
	lockInRedis(t, locks)()
}

func TestHungRedisLeavesNoKeyBehind(t *testing.T) {
	t.Parallel()
	// Each case hangs Redis at one point of a holder's life, and returns once it is thawed and the holder is gone.
	for name, live := range map[string]func(t *testing.T, server *testenv.RedisServer, locks *locker){
		"granted late": func(t *testing.T, server *testenv.RedisServer, locks *locker) {
			server.Freeze()
			release, result := locks.acquire(t.Context(), "o1", t.Context().Done())
			require.Equal(t, withoutRedis, result)
			server.Thaw()
			eventually(t, func() bool { return keyExists(t, locks.redis) })
			release()
		},
		"granted after the call timed out": func(t *testing.T, server *testenv.RedisServer, locks *locker) {
			server.Freeze()
			release, err := locks.Lock(t.Context(), "o1")
			require.NoError(t, err)
			release()
			longer, cancel := context.WithTimeout(t.Context(), redisconn.CallTimeout)
			defer cancel()
			require.Error(t, locks.redis.Ping(longer).Err())
			server.Thaw()
		},
		"hung at release": func(t *testing.T, server *testenv.RedisServer, locks *locker) {
			release := lockInRedis(t, locks)
			server.Freeze()
			_, err := locks.redis.Try(t.Context(), func(ctx context.Context) (string, error) { return locks.redis.Ping(ctx).Result() })
			require.ErrorIs(t, err, redisconn.ErrAway)
			release()
			server.Thaw()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testenv.StartRedis(t)
			locks := newLocker(redisconn.Wrap(testenv.RedisClient(t, server.URL)).WithPatience(80*time.Millisecond), endless)
			lockInRedis(t, locks)()
			eventually(t, func() bool { return !locks.redis.Away() && !keyExists(t, locks.redis) })

			live(t, server, locks)

			eventually(t, func() bool { return !locks.redis.Away() && !keyExists(t, locks.redis) })
		})
	}
}
