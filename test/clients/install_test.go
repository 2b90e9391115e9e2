// Package clients_test uses the product as a newcomer does: installed outside the checkout, and
// called through tools that know only its OpenAPI file or gRPC reflection.
package clients_test

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	module = "github.com/hanbeon-pay/hanbeon"
	// These tests ask whether every file is there, and compiling without optimization halves their time.
	quickly = "-gcflags=" + module + "/...=-N -l"
)

// shell runs programs in one folder, outside the workspace, with extra environment variables.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), testenv.Program(s.t, program), args...)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stderr = s.dir, &complaints
	cmd.Env = append(append(cmd.Environ(), "GOWORK=off"), s.env...)
	output, err := cmd.Output()
	require.NoError(s.t, err, "%s %s\n%s%s", program, strings.Join(args, " "), output, &complaints)
	return strings.TrimSpace(string(output))
}

// checkout is a shell in the repository. What is installed from it is the last commit, as for a user.
func checkout(t *testing.T) shell {
	t.Helper()
	if _, err := os.Stat(filepath.Join(harness.Root(t), ".git")); err != nil {
		t.Skip("the source is not a git checkout")
	}
	return shell{t: t, dir: harness.Root(t)}
}

func requireTakesAPayment(t *testing.T, binary string) {
	t.Helper()
	d := harness.Start(t, harness.Options{Layout: harness.Dev, Unstarted: true})
	d.Orders[0].Path = binary
	d.Orders[0].Start(t)

	books, err := d.Toss.Books(t.Context(), d.Pay(t, harness.OneLine(15000)).OrderID)
	require.NoError(t, err)
	require.EqualValues(t, 15000, books.Balance)
}

func TestBuildFromAnArchive(t *testing.T) {
	t.Parallel()
	outside := shell{t: t, dir: t.TempDir()}
	archive := filepath.Join(t.TempDir(), "hanbeon.tar")
	checkout(t).run("git", "archive", "--output="+archive, "HEAD")
	outside.run("tar", "-xf", archive)

	require.Contains(t, shell{t: t, dir: outside.dir, env: []string{"GOWORK="}}.run("go", "list", "-m"), module+"/test", "its go.work is whole")
	outside.run("go", "build", quickly, "-ldflags=-w", "-o", "hanbeon", "./cmd/hanbeon")
	requireTakesAPayment(t, filepath.Join(outside.dir, "hanbeon"))
}

// Compiled packages are cached by their folder, so in a module cache of its own the install would
// compile every dependency again. Go therefore fetches the module from git into a private cache, which
// then serves it as a proxy to an install in the user's cache.
func TestGoInstall(t *testing.T) {
	t.Parallel()
	version := "v0.0.1-test" + strings.ToLower(rand.Text())
	home := t.TempDir()
	fetch := shell{t: t, dir: home, env: []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"), "GOMODCACHE=" + home + "/modules", "GOFLAGS=-modcacherw",
		"GONOPROXY=" + module, "GONOSUMDB=" + module,
	}}
	fetch.run("git", "config", "--global", "url.file://"+home+"/.insteadOf", "https://"+path.Dir(module)+"/")
	checkout(t).run("git", "clone", "--quiet", "--bare", "--no-tags", ".", filepath.Join(home, path.Base(module)))
	fetch.run("git", "--git-dir="+path.Base(module), "tag", version, "HEAD")
	fetch.run("go", "mod", "download", module+"@"+version)

	install := shell{t: t, dir: home}
	cache, proxy := install.run("go", "env", "GOMODCACHE"), install.run("go", "env", "GOPROXY")
	t.Cleanup(func() { forget(t, cache, version) })
	install.env = []string{"GOBIN=" + home + "/bin", "GOPROXY=file://" + home + "/modules/cache/download," + proxy, "GONOPROXY=none", "GONOSUMDB=" + module}
	install.run("go", "install", quickly, "-ldflags=-w", "-modcacherw", module+"/cmd/hanbeon@"+version)

	binary := filepath.Join(home, "bin", "hanbeon")
	require.Contains(t, install.run(binary, "version"), version)
	requireTakesAPayment(t, binary)
}

// forget removes a made-up version of this module from a module cache.
func forget(t *testing.T, cache, version string) {
	t.Helper()
	source, downloads := filepath.Join(cache, module+"@"+version), filepath.Join(cache, "cache", "download", module, "@v")
	files, err := filepath.Glob(filepath.Join(downloads, version+".*"))
	require.NoError(t, err)
	// Go writes the list of versions again when it next downloads one.
	for _, leftover := range append(files, source, filepath.Join(downloads, "list")) {
		require.NoError(t, os.RemoveAll(leftover))
	}
	for _, dir := range []string{filepath.Dir(source), downloads, filepath.Dir(downloads), filepath.Dir(filepath.Dir(downloads))} {
		_ = os.Remove(dir) // Only if it is empty.
	}
}
