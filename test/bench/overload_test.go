package bench

import (
	"testing"
	"time"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// BenchmarkOverload offers ten times the peak rate of checkouts. The crowd is large enough that its
// queue outlasts OVERLOAD_WAIT, and a buyer who is turned away comes back in time to keep the rate up.
func BenchmarkOverload(b *testing.B) {
	const crowdSize = 8000
	r := newRig(b, harness.Options{})
	peak := steady(b, r.restBuyers(b, buyers), anyProduct)().rate()
	crowd, pause := r.restBuyers(b, crowdSize), time.Duration(crowdSize/(10*peak)*float64(time.Second))

	total := drive(b, crowd, anyProduct, 3**span, pause)
	offered := float64(len(total.checkouts)+len(total.refusals)) / total.elapsed.Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(offered/peak, "offered/peak")
	b.ReportMetric(total.rate()/peak, "completed/peak")
	b.ReportMetric(quantile(total.refusals, 0.5).Seconds()*1000, "429-p50-ms")
	b.ReportMetric(quantile(total.refusals, 0.95).Seconds()*1000, "429-p95-ms")
	b.ReportMetric(quantile(total.checkouts, 0.5).Seconds()*1000, "checkout-p50-ms")
}
