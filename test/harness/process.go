package harness

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

const logTail = 60 // Lines of each process's output shown when a test fails.

// Settings are a process's environment, named without HANBEON_. Names that begin
// with OTEL_ or GO are passed as they are. An empty value unsets the setting.
type Settings map[string]string

// With returns a copy of s, overridden by each of others in turn.
func (s Settings) With(others ...Settings) Settings {
	merged := Settings{}
	for _, settings := range append([]Settings{s}, others...) {
		maps.Copy(merged, settings)
	}
	return merged
}

// environ inherits nothing, so that a developer's own HANBEON_ variables cannot reach a test.
func (s Settings) environ() []string {
	env := []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range s {
		if !strings.HasPrefix(name, "OTEL_") && !strings.HasPrefix(name, "GO") {
			name = "HANBEON_" + name
		}
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Process is one program of a deployment. It keeps its ports and its output across restarts.
type Process struct {
	Name                        string // Such as "order-1".
	HTTPAddr, GRPCAddr, OpsAddr string
	// Settings are read at each start, so a test may change them before a restart.
	Settings Settings
	// Path is the binary that the next start runs.
	Path string

	dir      string
	args     []string
	readyURL string

	mu   sync.Mutex
	runs []*testenv.Process
}

func newProcess(t testing.TB, name, binary string, args ...string) *Process {
	t.Helper()
	p := &Process{Name: name, Path: Binary(t, binary), args: args, dir: t.TempDir()}
	t.Cleanup(func() {
		p.Kill()
		logs := p.Logs()
		for _, sign := range []string{"DATA RACE", "panic: ", "panic serving", "panic in a "} {
			if at := strings.Index(logs, sign); at >= 0 {
				t.Errorf("%s: %s", name, logs[at:min(at+4000, len(logs))])
			}
		}
		if lines := strings.SplitAfter(logs, "\n"); t.Failed() {
			t.Logf("--- output of %s\n%s", name, strings.Join(lines[max(0, len(lines)-logTail):], ""))
		}
	})
	return p
}

// Run runs a binary to its end, and returns its output and exit code.
func Run(t testing.TB, settings Settings, binary string, args ...string) (output string, code int) {
	t.Helper()
	p := newProcess(t, binary, binary, args...)
	p.Settings = settings
	p.Launch(t)
	code = p.Wait()
	return p.Logs(), code
}

// Launch starts the process and does not wait for it to be ready.
func (p *Process) Launch(t testing.TB) {
	t.Helper()
	cmd := exec.CommandContext(context.Background(), p.Path, p.args...)
	cmd.Dir, cmd.Env = p.dir, p.Settings.environ()
	run, err := testenv.Spawn(cmd)
	require.NoError(t, err)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.runs = append(p.runs, run)
}

// AwaitReady waits until /readyz answers 200.
func (p *Process) AwaitReady(t testing.TB) {
	t.Helper()
	require.NoError(t, p.current().Await(func() error { return p.Ready(t.Context()) }))
}

// Ready asks /readyz once.
func (p *Process) Ready(ctx context.Context) error {
	reply, err := NewClient(p.readyURL, "").Do(ctx, http.MethodGet, "", nil)
	if err == nil && reply.Status != http.StatusOK {
		return fmt.Errorf("%s is not ready: %s", p.Name, reply)
	}
	return err
}

// Start starts a stopped process, and waits until it is ready.
func (p *Process) Start(t testing.TB) {
	t.Helper()
	p.Launch(t)
	p.AwaitReady(t)
}

// Restart stops the process with SIGTERM, requires a clean exit, and starts it again.
func (p *Process) Restart(t testing.TB) {
	t.Helper()
	require.Zero(t, p.Stop(), "exit code of %s", p.Name)
	p.Start(t)
}

// Stop sends SIGTERM and returns the exit code.
func (p *Process) Stop() int { return p.current().End(syscall.SIGTERM) }

// Kill is kill -9. It returns once the process is gone.
func (p *Process) Kill() {
	if run := p.current(); run != nil {
		run.End(syscall.SIGKILL)
	}
}

// Freeze sends SIGSTOP.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw sends SIGCONT.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Signal sends a signal and does not wait.
func (p *Process) Signal(signal syscall.Signal) { p.current().Signal(signal) }

// Wait waits for the process to exit, and returns its exit code.
func (p *Process) Wait() int { return p.current().Wait() }

// PID returns the id of the latest run.
func (p *Process) PID() int { return p.current().PID() }

func (p *Process) current() *testenv.Process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.runs) == 0 {
		return nil
	}
	return p.runs[len(p.runs)-1]
}

// Logs returns what all runs of the process have printed.
func (p *Process) Logs() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var logs strings.Builder
	for _, run := range p.runs {
		logs.WriteString(run.Output())
	}
	return logs.String()
}

// REST returns a client of this replica alone, with the API key.
func (p *Process) REST() *Client { return NewClient("http://"+p.HTTPAddr, APIKey) }

// GRPC connects to this replica in plain text. Give each call a credential with Bearer.
func (p *Process) GRPC(t testing.TB) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(p.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}
