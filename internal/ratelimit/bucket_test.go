package ratelimit

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var epoch = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func TestBucketGivesItsBurstAndThenTheExactWait(t *testing.T) {
	bucket := NewBucket(Rate{PerSecond: 10, Burst: 3})
	for _, now := range []time.Time{epoch, epoch.Add(time.Hour)} {
		for range 3 {
			require.Zero(t, bucket.Take(now))
		}
		require.Equal(t, 100*time.Millisecond, bucket.Take(now))
		require.Equal(t, time.Millisecond, bucket.Take(now.Add(99*time.Millisecond)), "a refusal costs nothing")
		require.Zero(t, bucket.Take(now.Add(100*time.Millisecond)))
	}
}

func TestClocksReadOutOfOrderMintNoTokens(t *testing.T) {
	bucket, granted := NewBucket(Rate{PerSecond: 10, Burst: 20}), 0
	for i := range 1000 {
		if bucket.Take(epoch.Add(time.Duration(i%2)*time.Second)) == 0 {
			granted++
		}
	}
	require.LessOrEqual(t, granted, 20+10)
}

func TestZeroRateIsUnlimited(t *testing.T) {
	bucket := NewBucket(Rate{})
	for range 1000 {
		require.Zero(t, bucket.Take(epoch))
	}
}

func TestRetryAfterRoundsUp(t *testing.T) {
	require.Equal(t, "1", RetryAfter(time.Millisecond))
	require.Equal(t, "1", RetryAfter(time.Second))
	require.Equal(t, "2", RetryAfter(1001*time.Millisecond))
}

func TestKeyedRemembersAnActiveCallerAmongEndlessNewOnes(t *testing.T) {
	keyed := NewKeyed(Rate{PerSecond: 1, Burst: 1})
	require.Zero(t, keyed.Take("eager", epoch))
	for i := range 2 * maxKeys {
		if keyed.Take(strconv.Itoa(i), epoch) != 0 {
			t.Fatalf("caller %d was charged for another's request", i)
		}
		if i%1000 == 0 {
			require.Equal(t, time.Second, keyed.Take("eager", epoch))
		}
	}
	require.Equal(t, maxKeys, keyed.fullAt.Len())
}
