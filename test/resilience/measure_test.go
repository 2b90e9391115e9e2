package resilience_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func inParallel(t *testing.T, count, atOnce int, do func(i int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	require.NoError(t, group.Wait())
}

// await polls on the test's own goroutine, so that condition may use require.
func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(harness.Patience); !condition(); time.Sleep(4 * harness.Poll) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// latencies are the times of a series of calls.
type latencies []time.Duration

func measure(count int, call func(i int)) latencies {
	times := make(latencies, count)
	for i := range times {
		start := time.Now()
		call(i)
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times
}

func (l latencies) median() time.Duration { return l[len(l)/2] }

func (l latencies) String() string {
	return fmt.Sprintf("median %v, slowest %v", l.median().Round(100*time.Microsecond), l[len(l)-1].Round(100*time.Microsecond))
}

// sum adds up a metric over replicas.
func sum(t *testing.T, replicas []*harness.Process, name string, labels ...string) (total float64) {
	t.Helper()
	for _, replica := range replicas {
		total += replica.Metric(t, name, labels...)
	}
	return total
}
