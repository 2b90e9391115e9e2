package bench

import (
	"testing"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// steady warms a crowd up, and returns a function that measures it.
func steady(b *testing.B, crowd []buyer, product func() string) func() tally {
	b.Helper()
	drive(b, crowd, product, warmUp, 0)
	return func() tally { return drive(b, crowd, product, *span, 0) }
}

func BenchmarkCheckout(b *testing.B) {
	b.Run("REST", func(b *testing.B) {
		r := newRig(b, harness.Options{})
		compare(b, steady(b, r.restBuyers(b, buyers), anyProduct), "floor", r.floor(b))
		b.ReportMetric(r.mebibytes(b, "VmHWM"), "peak-MiB")
	})
	b.Run("gRPC", func(b *testing.B) {
		r := newRig(b, harness.Options{})
		compare(b, steady(b, r.grpcBuyers(b, buyers), anyProduct), "floor", r.floor(b))
	})
	b.Run("ThreeProcesses", func(b *testing.B) {
		r := newRig(b, harness.Options{Layout: harness.Split, Replicas: 1})
		compare(b, steady(b, r.restBuyers(b, buyers), anyProduct), "floor", r.floor(b))
		b.ReportMetric(r.mebibytes(b, "VmHWM"), "peak-MiB")
	})
	b.Run("OneProduct", func(b *testing.B) {
		r := newRig(b, harness.Options{})
		crowd := r.restBuyers(b, buyers)
		spread := steady(b, crowd, anyProduct)
		compare(b, steady(b, crowd, func() string { return productID(0) }), "spread", func() float64 { return spread().rate() })
	})
	b.Run("OneBuyer", func(b *testing.B) {
		r := newRig(b, harness.Options{})
		b.ReportMetric(0, "ns/op")
		reportLatency(b, "confirm", steady(b, r.restBuyers(b, 1), anyProduct)().confirms)
	})
}
