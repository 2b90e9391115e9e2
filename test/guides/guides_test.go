// Package guides_test runs the shell blocks of the README and the guides against `hanbeon dev`, and
// holds the API's reference pages to the API.
//
// The ```sh blocks of a page run in order, in one shell. A block that runs make, git or go is left
// out, but the settings before its `make run` are used. A comment `# => text` is a line that the
// commands between it and the previous such comment must print.
package guides_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const checkpoint = "--- checkpoint ---"

var (
	shellBlock  = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	buildsOrRun = regexp.MustCompile(`(?m)(^|&& )(\w+=\S+ +)*(make|git|go) `)
	setting     = regexp.MustCompile(`HANBEON_(\w+)=(\S+)`)
	expectation = regexp.MustCompile(`(?m)^# => (.*)$`)
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPagesRun(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob(filepath.Join(harness.Root(t), "docs", "guides", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, guides)
	for _, path := range append(guides, filepath.Join(harness.Root(t), "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			for _, program := range []string{"curl", "jq", "openssl"} {
				testenv.Program(t, program)
			}
			script, settings := scriptOf(read(t, path))
			d := harness.Start(t, harness.Options{Settings: harness.Settings{"CONFIRM_WAIT": "60s", "JWT_SECRET": ""}.With(settings)})
			output := run(t, d, expectation.ReplaceAllString(script, "echo; echo "+checkpoint))

			printed := strings.Split(output, checkpoint)
			for i, expected := range expectation.FindAllStringSubmatch(script, -1) {
				require.Contains(t, strings.Split(printed[i], "\n"), expected[1], output)
			}
			totals, err := d.Toss.Totals(t.Context())
			require.NoError(t, err)
			require.Equal(t, 1, totals.Charges, output)
		})
	}
}

func scriptOf(page string) (script string, settings harness.Settings) {
	settings = harness.Settings{}
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		if !buildsOrRun.MatchString(block[1]) {
			script += block[1]
			continue
		}
		for line := range strings.Lines(block[1]) {
			if before, _, found := strings.Cut(line, "make run"); found {
				for _, pair := range setting.FindAllStringSubmatch(before, -1) {
					settings[pair[1]] = pair[2]
				}
			}
		}
	}
	return script, settings
}

// run runs a script in a folder like the one that `make run` leaves, with the deployment's ports for the default ones.
func run(t *testing.T, d *harness.Deployment, script string) string {
	t.Helper()
	script = strings.NewReplacer("http://127.0.0.1:8080", d.URL, "http://127.0.0.1:8090", d.TossURL).Replace(script)
	require.NotRegexp(t, `:(8080|8090|9090|9100)\b`, script, "the script would call another program's port")

	shell := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-euo", "pipefail", "-c", script)
	shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
	require.NoError(t, os.Mkdir(filepath.Join(shell.Dir, ".hanbeon"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(shell.Dir, ".hanbeon", "api-key"), []byte(harness.APIKey+"\n"), 0o600))
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}
