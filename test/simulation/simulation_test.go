// Package simulation runs the real order, payment and webhook services through seeded storms of
// faults, on a controlled clock, and checks the invariants against the Toss simulator's books.
// docs/audit.md describes it.
package simulation

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// This many seeds reach every situation.
	usualSeeds  = 500
	maxFailures = 20
)

var (
	seeds     = flag.Uint64("seeds", defaultSeeds, "how many seeds to run")
	firstSeed = flag.Uint64("from", 1, "the first seed")
	oneSeed   = flag.Uint64("seed", 0, "run this seed alone, and print its trace")
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(logTracer{}))
	os.Exit(m.Run())
}

func startMachine(t *testing.T) *machine {
	t.Helper()
	m, err := newMachine()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.close()) })
	return m
}

func verdict(seed uint64, w *world) string {
	return fmt.Sprintf("seed %d fails (make simulate SEED=%[1]d prints its trace):\n%s", seed, strings.Join(w.failures, "\n"))
}

func TestSeeds(t *testing.T) { //nolint:paralleltest // It uses every processor.
	if *oneSeed != 0 {
		m := startMachine(t)
		m.verbose = true
		w := m.simulate(*oneSeed)
		fmt.Println(strings.Join(w.trace, "\n"))
		if len(w.failures) > 0 {
			t.Error(verdict(*oneSeed, w))
		}
		return
	}

	var (
		workers sync.WaitGroup
		begun   atomic.Uint64
		results = make(chan *result)
	)
	for range runtime.GOMAXPROCS(0) {
		m := startMachine(t)
		workers.Go(func() {
			for n := begun.Add(1); n <= *seeds; n = begun.Add(1) {
				results <- &result{*firstSeed + n - 1, m.simulate(*firstSeed + n - 1)}
			}
		})
	}
	go func() {
		workers.Wait()
		close(results)
	}()

	total, began := summary{times: map[situation]int{}, seeds: map[situation]int{}}, time.Now()
	for r := range results {
		if total.add(r.world); len(r.world.failures) > 0 {
			t.Error(verdict(r.seed, r.world))
		}
		if total.failed >= maxFailures {
			begun.Store(*seeds)
		}
		if total.run%1000 == 0 {
			t.Logf("%d seeds in %s, %d failed", total.run, time.Since(began).Round(time.Second), total.failed)
		}
	}
	t.Logf("%s\n%d seeds, %d orders, %d failed, in %s", total.table(), total.run, total.orders, total.failed, time.Since(began).Round(time.Second))
	for _, s := range requiredSituations() {
		if total.run >= usualSeeds && total.times[s] == 0 {
			t.Errorf("no seed reached %q, so nothing is known about it", s)
		}
	}
}

type result struct {
	seed  uint64
	world *world
}

type summary struct {
	run, failed, orders int
	times, seeds        map[situation]int
}

func (s *summary) add(w *world) {
	s.run++
	s.orders += len(w.errands)
	s.failed += min(len(w.failures), 1)
	for reached, times := range w.reached {
		s.times[reached] += times
		s.seeds[reached]++
	}
}

func (s *summary) table() string {
	var table strings.Builder
	fmt.Fprintf(&table, "\n%8s %7s  reached\n", "times", "seeds")
	for _, reached := range requiredSituations() {
		fmt.Fprintf(&table, "%8d %7d  %s\n", s.times[reached], s.seeds[reached], reached)
	}
	return table.String()
}

func TestASeedRepeatsExactly(t *testing.T) {
	t.Parallel()
	const count = 8
	// The second machine takes the seeds in the other order, so nothing may carry over between them.
	first, second := startMachine(t), startMachine(t)
	first.verbose, second.verbose = true, true
	var traces [count][]string
	for seed := range uint64(count) {
		traces[seed] = first.simulate(seed).trace
	}
	for seed := uint64(count - 1); seed < count; seed-- {
		require.Equal(t, traces[seed], second.simulate(seed).trace, "seed %d", seed)
	}
	require.NotEqual(t, traces[0], traces[1])
}
