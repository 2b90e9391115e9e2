package bench

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const warmUp = 2 * time.Second

// tally is what a crowd of buyers got done.
type tally struct {
	elapsed             time.Duration
	checkouts, confirms []time.Duration
	refusals            []time.Duration
}

func (t tally) rate() float64 { return float64(len(t.checkouts)) / t.elapsed.Seconds() }

// drive has every buyer check out again and again for some time. With no period, a buyer starts again as
// soon as they are done, and a 429 is a failure. With one, the buyers set out evenly over it and each tries
// at most once a period, however the last try ended.
func drive(b *testing.B, crowd []buyer, product func() string, lasts, period time.Duration) (total tally) {
	b.Helper()
	var (
		running sync.WaitGroup
		mu      sync.Mutex
		failure error
	)
	start := time.Now()
	for place, checkOut := range crowd {
		running.Go(func() {
			for due := period * time.Duration(place) / time.Duration(len(crowd)); max(due, time.Since(start)) < lasts; {
				time.Sleep(due - time.Since(start))
				began := time.Now()
				due = began.Sub(start) + period
				confirm, err := checkOut(product())
				took := time.Since(began)
				mu.Lock()
				switch {
				case err == nil:
					total.checkouts, total.confirms = append(total.checkouts, took), append(total.confirms, confirm)
				case errors.Is(err, errThrottled) && period > 0:
					total.refusals = append(total.refusals, took)
				default:
					failure = err
				}
				failed := failure != nil
				mu.Unlock()
				if failed {
					return
				}
			}
		})
	}
	running.Wait()
	total.elapsed = time.Since(start)
	require.NoError(b, failure)
	return total
}

func quantile[T cmp.Ordered](values []T, q float64) T {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func reportLatency(b *testing.B, name string, samples []time.Duration) {
	b.Helper()
	b.ReportMetric(quantile(samples, 0.5).Seconds()*1000, name+"-p50-ms")
	b.ReportMetric(quantile(samples, 0.99).Seconds()*1000, name+"-p99-ms")
}

// compare measures a load and its yardstick in turn, so that both see the same machine, and reports the medians.
func compare(b *testing.B, load func() tally, yardstickName string, yardstick func() float64) {
	b.Helper()
	var (
		rates, yardsticks, ratios []float64
		checkouts                 []time.Duration
	)
	for range *rounds {
		theirs, ours := yardstick(), load()
		rates, yardsticks, ratios = append(rates, ours.rate()), append(yardsticks, theirs), append(ratios, ours.rate()/theirs)
		checkouts = append(checkouts, ours.checkouts...)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(quantile(rates, 0.5), "checkouts/s")
	b.ReportMetric(quantile(yardsticks, 0.5), yardstickName+"/s")
	b.ReportMetric(quantile(ratios, 0.5), "of-"+yardstickName)
	reportLatency(b, "checkout", checkouts)
}
