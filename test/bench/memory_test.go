package bench

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long BenchmarkSoak lasts")

// mebibytes sums a figure of Linux's, such as VmRSS, over the product's processes.
func (r *rig) mebibytes(b *testing.B, figure string) (sum float64) {
	b.Helper()
	for _, process := range r.Processes() {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID()))
		require.NoError(b, err)
		kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		require.NoError(b, err)
		sum += kibibytes / 1024
	}
	return sum
}

// BenchmarkCrowd is 2,000 buyers at once, with Toss taking 300 ms.
func BenchmarkCrowd(b *testing.B) {
	r := newRig(b, harness.Options{})
	_, err := r.toss.Inject(tosssim.Fault{Operation: tosssim.OpConfirm, Delay: 300 * time.Millisecond})
	require.NoError(b, err)
	total := drive(b, r.restBuyers(b, 2000), anyProduct, 2**span, time.Second)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.rate(), "checkouts/s")
	b.ReportMetric(r.mebibytes(b, "VmHWM"), "peak-MiB")
	reportLatency(b, "checkout", total.checkouts)
}

// BenchmarkSoak reports memory at full load after each fifth of a long run.
func BenchmarkSoak(b *testing.B) {
	r := newRig(b, harness.Options{})
	crowd := r.restBuyers(b, buyers)
	var checkouts int
	for fifth := 1; fifth <= 5; fifth++ {
		checkouts += len(drive(b, crowd, anyProduct, *soak/5, 0).checkouts)
		b.ReportMetric(r.mebibytes(b, "VmRSS"), fmt.Sprintf("MiB-at-%d/5", fifth))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(checkouts), "checkouts")
}
