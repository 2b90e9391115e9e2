package bench

import (
	"testing"
	"time"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// BenchmarkOverload offers ten times the peak rate of checkouts, from a crowd too large to queue.
func BenchmarkOverload(b *testing.B) {
	const crowdSize = 8000
	r := newRig(b, harness.Options{})
	measurePeak, crowd := steady(b, r.restBuyers(b, buyers), anyProduct), []buyer(nil)
	var (
		offered, completed  []float64
		refusals, checkouts []time.Duration
	)
	for range *rounds {
		peak := measurePeak().rate()
		if crowd == nil { // Not sooner: the server closes a connection that sends nothing at first.
			crowd = r.restBuyers(b, crowdSize)
		}
		total := drive(b, crowd, anyProduct, 2**span, time.Duration(crowdSize/(10*peak)*float64(time.Second)))
		offered = append(offered, float64(len(total.checkouts)+len(total.refusals))/total.elapsed.Seconds()/peak)
		completed = append(completed, total.rate()/peak)
		refusals, checkouts = append(refusals, total.refusals...), append(checkouts, total.checkouts...)
		time.Sleep(2 * time.Second) // for the shedding to end
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(quantile(offered, 0.5), "offered/peak")
	b.ReportMetric(quantile(completed, 0.5), "completed/peak")
	b.ReportMetric(r.mebibytes(b, "VmHWM"), "peak-MiB")
	reportLatency(b, "429", refusals)
	reportLatency(b, "checkout", checkouts)
}
