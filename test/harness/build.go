package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	// BinVariable names a folder of binaries to test instead of building them.
	BinVariable = "HANBEON_TEST_BIN"
	// RaceVariable builds the binaries with the race detector when it is 1.
	RaceVariable = "HANBEON_TEST_RACE"
)

var (
	findRoot = sync.OnceValues(func() (string, error) {
		dir, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/hanbeon-pay/hanbeon").Output()
		return strings.TrimSpace(string(dir)), err
	})
	buildOnce = sync.OnceValues(build)
)

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	require.NoError(t, err)
	return root
}

// Binary returns the path of hanbeon, hanbeon-order, hanbeon-payment or hanbeon-webhook.
func Binary(t testing.TB, name string) string {
	t.Helper()
	dir, err := buildOnce()
	require.NoError(t, err)
	return filepath.Join(dir, name)
}

// build compiles the product as users do, outside the workspace. Test packages
// take turns at one folder, so all but the first find the binaries up to date.
func build() (string, error) {
	if dir := os.Getenv(BinVariable); dir != "" {
		return dir, nil
	}
	root, err := findRoot()
	if err != nil {
		return "", err
	}
	// Writing debug information takes most of the time of a link, and stack traces and profiles do without it.
	dir, args := filepath.Join(root, ".cache", "testbin"), []string{"build", "-buildvcs=false", "-ldflags=-w"}
	if os.Getenv(RaceVariable) == "1" {
		dir, args = dir+"-race", append(args, "-race")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}

	cmd := exec.CommandContext(context.Background(), "go", append(args, "-o", dir+"/", "./cmd/...")...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the binaries: %w\n%s", err, output)
	}
	return dir, nil
}
