package ratelimit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

// One token an hour: nothing refills while a test runs.
var hourly = Rate{PerSecond: 1.0 / 3600, Burst: 10}

// eachRedis runs test with two replicas of one bucket, on the real server and on the embedded one.
func eachRedis(t *testing.T, test func(t *testing.T, a, b *Shared)) {
	run := func(t *testing.T, url string) {
		client := testenv.RedisClient(t, url)
		test(t, NewShared(client, "toss", hourly, 2), NewShared(client, "toss", hourly, 2))
	}
	t.Run("real", func(t *testing.T) { run(t, testenv.RedisURL(t)) })
	t.Run("embedded", func(t *testing.T) {
		server, err := embedded.StartRedis()
		require.NoError(t, err)
		t.Cleanup(server.Close)
		run(t, server.URL)
	})
}

func drain(take func() time.Duration) (granted int) {
	for take() == 0 {
		granted++
	}
	return granted
}

func TestReplicasShareOneBucket(t *testing.T) {
	eachRedis(t, func(t *testing.T, a, b *Shared) {
		require.Equal(t, 6, drain(func() time.Duration { return a.TakeSpare(t.Context(), epoch, 4) }))
		require.Equal(t, 4, drain(func() time.Duration { return b.Take(t.Context(), epoch) }))
		require.InDelta(t, time.Hour, a.Take(t.Context(), epoch), float64(time.Minute))
	})
}

func TestPauseReachesEveryReplicaAndIsNeverShortened(t *testing.T) {
	eachRedis(t, func(t *testing.T, a, b *Shared) {
		require.Zero(t, b.PausedFor(t.Context(), epoch))
		a.Pause(t.Context(), epoch, time.Hour)
		a.Pause(t.Context(), epoch, time.Second)
		require.InDelta(t, time.Hour, b.Take(t.Context(), epoch), float64(time.Minute))
		require.InDelta(t, time.Hour, b.PausedFor(t.Context(), epoch), float64(time.Minute))
	})
}

func TestWithoutRedisAReplicaHasWhatIsLeftOfItsShare(t *testing.T) {
	server := testenv.StartRedis(t)
	bucket := NewShared(testenv.RedisClient(t, server.URL), "toss", hourly, 2)
	require.Zero(t, bucket.Take(t.Context(), epoch))
	server.Kill()

	require.Equal(t, 4, drain(func() time.Duration { return bucket.Take(t.Context(), epoch) }))
	require.InDelta(t, 2*time.Hour, bucket.Take(t.Context(), epoch), float64(time.Second))

	later := epoch.Add(24 * time.Hour)
	bucket.Pause(t.Context(), later, time.Minute)
	require.Equal(t, time.Minute, bucket.Take(t.Context(), later))
	require.Zero(t, bucket.Take(t.Context(), later.Add(time.Minute)))
}

func TestWithNoClientTheProcessHasTheWholeRate(t *testing.T) {
	bucket := NewShared(nil, "toss", hourly, 2)
	require.Equal(t, 10, drain(func() time.Duration { return bucket.Take(t.Context(), epoch) }))
}
