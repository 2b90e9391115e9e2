package harness

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Metrics returns the process's /metrics page.
func (p *Process) Metrics(t testing.TB) string {
	t.Helper()
	return string(NewClient("http://"+p.OpsAddr, "").OK(t, http.MethodGet, "/metrics", nil).Body)
}

// Metric sums the samples called name that have all the given labels, each written as `key="value"`.
func (p *Process) Metric(t testing.TB, name string, labels ...string) (sum float64) {
	t.Helper()
	for line := range strings.Lines(p.Metrics(t)) {
		matches := strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")
		for _, label := range labels {
			matches = matches && strings.Contains(line, label)
		}
		if matches {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			require.NoError(t, err)
			sum += value
		}
	}
	return sum
}
