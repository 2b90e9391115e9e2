// Package guards shows that the tests can fail. It removes each guard of the product, one at a time,
// and requires the tests that are named for it to notice. The files on disk are never changed.
package guards

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var remove = flag.Bool("remove", false, "remove each guard and run its tests, as `make guards` does")

// Paths in the tables are relative to this folder.
const services = "../../services"

// broken matches a failure that says nothing about the guard.
var broken = regexp.MustCompile(`\[(build|setup) failed]|SQL logic error|SQLSTATE 42|expected \d+ arguments`)

// guard is switched off by writing replacement in place of text, which occurs once in file.
type guard struct {
	name, file        string
	text, replacement string
	caughtBy          tests
}

// tests are some of a package's tests, and the database to run them on if they take one.
type tests struct {
	pkg, database string
	names         []string
}

func in(pkg, database string) func(names ...string) tests {
	return func(names ...string) tests { return tests{pkg, database, names} }
}

func everyGuard() []guard {
	guards := slices.Concat(orderSQL, paymentSQL, webhookSQL)
	for _, rule := range rules {
		guards = append(guards, rule...)
	}
	return guards
}

func TestTheTablesMatchTheCode(t *testing.T) {
	for _, g := range everyGuard() {
		assert.Equal(t, 1, strings.Count(read(t, filepath.Join(services, g.file)), g.text), "%s: occurrences of %q in %s", g.name, g.text, g.file)
		assert.NotEmpty(t, g.caughtBy.names, g.name)
		files, err := filepath.Glob(filepath.Join(services, g.caughtBy.pkg, "*_test.go"))
		require.NoError(t, err)
		for _, name := range g.caughtBy.names {
			declares := func(file string) bool { return strings.Contains(read(t, file), "\nfunc "+name+"(") }
			assert.True(t, slices.ContainsFunc(files, declares), "%s: %s has no %s", g.name, g.caughtBy.pkg, name)
		}
	}
	t.Logf("%d rules, %d guards in all", len(rules), len(everyGuard()))
}

// A test that fails anyway would seem to catch every removal.
func TestWithEveryGuard(t *testing.T) {
	if !*remove {
		return
	}
	byPackage := map[string][]string{}
	for _, g := range everyGuard() {
		byPackage[g.caughtBy.pkg] = append(byPackage[g.caughtBy.pkg], g.caughtBy.names...)
	}
	for _, pkg := range slices.Sorted(maps.Keys(byPackage)) {
		t.Run(pkg, func(t *testing.T) {
			t.Parallel()
			output, err := tests{pkg: pkg, names: byPackage[pkg]}.run(t)
			require.NoError(t, err, output)
		})
	}
}

func TestWithout(t *testing.T) {
	if !*remove {
		return
	}
	for _, g := range everyGuard() {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			output, _ := g.caughtBy.run(t, "-overlay="+g.overlay(t))
			require.NotRegexp(t, broken, output, "the replacement must be valid Go and SQL")
			for _, name := range g.caughtBy.names {
				assert.Contains(t, output, "--- FAIL: "+name+" ", "%s did not notice", name)
			}
		})
	}
}

// overlay returns a file that has the go command read the source without the guard.
func (g guard) overlay(t *testing.T) string {
	t.Helper()
	original, err := filepath.Abs(filepath.Join(services, g.file))
	require.NoError(t, err)
	dir := t.TempDir()
	changed, overlay := filepath.Join(dir, filepath.Base(original)), filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(changed, []byte(strings.Replace(read(t, original), g.text, g.replacement, 1)), 0o600))
	encoded, err := json.Marshal(map[string]any{"Replace": map[string]string{original: changed}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, encoded, 0o600))
	return overlay
}

func (s tests) run(t *testing.T, flags ...string) (string, error) {
	t.Helper()
	pattern := "^(" + strings.Join(s.names, "|") + ")$/" + s.database
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"test", ".", "-vet=off", "-count=1", "-timeout=5m", "-run=" + pattern}, flags...)...)
	cmd.Dir = filepath.Join(services, s.pkg)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
