package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

var transactionsPerSecond = regexp.MustCompile(`tps = ([0-9.]+)`)

// floor returns a function that measures the bare SQL of a checkout on the rig's own PostgreSQL.
func (r *rig) floor(b *testing.B) func() float64 {
	b.Helper()
	url := r.Postgres.NewDatabase(b)
	run := func(program string, args ...string) []byte {
		output, err := exec.CommandContext(b.Context(), filepath.Join(r.Postgres.Bin, program), append(args, url)...).CombinedOutput()
		require.NoError(b, err, "%s", output)
		return output
	}
	run("psql", "-v", "ON_ERROR_STOP=1", "-f", "testdata/floor-schema.sql")
	return func() float64 {
		output := run("pgbench", "-n", "-M", "prepared", "-c", fmt.Sprint(buyers), "-T", fmt.Sprint(int(span.Seconds())), "-f", "testdata/floor.sql")
		rate, err := strconv.ParseFloat(string(transactionsPerSecond.FindSubmatch(output)[1]), 64)
		require.NoError(b, err)
		return rate
	}
}
