package testenv

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// Generous, because a loaded machine is slow and a healthy start does not wait for it.
	startTimeout = 90 * time.Second
	startPoll    = 10 * time.Millisecond
)

// Process is a child that does not outlive the test process. It keeps what the child printed.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Spawn starts cmd in a process group of its own.
func Spawn(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	cmd.WaitDelay = time.Second // A killed server's children may hold its output open.
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	dieWithParent(cmd.SysProcAttr)
	forks.RLock()
	defer forks.RUnlock()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Write collects the child's output.
func (p *Process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(b)
}

// Output returns what the child has printed so far.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// PID returns the child's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal. It does nothing once the child has exited.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait waits for the child and returns its exit code, or -1 if a signal ended it.
func (p *Process) Wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// End sends a signal, wakes the child in case it is frozen, and waits for it.
func (p *Process) End(signal syscall.Signal) int {
	p.Signal(signal)
	p.Signal(syscall.SIGCONT)
	return p.Wait()
}

// Await polls until ready returns nil. It fails if the child exits first.
func (p *Process) Await(ready func() error) error {
	timeout := time.After(startTimeout)
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(startPoll):
			continue
		case <-p.exited:
			err = errors.New("it exited")
		case <-timeout:
		}
		return fmt.Errorf("%s is not ready: %w\n%s", p.cmd.Path, err, p.Output())
	}
}
