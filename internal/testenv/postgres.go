package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// PostgreSQL refuses to run as root, so root runs it as nobody.
const nobody = 65534

// Durable is the setting for StartPostgres that restores PostgreSQL's default durability.
// Without it commits survive a crash of the server but not of the machine.
const Durable = "fsync=on"

// PostgresServer is a private PostgreSQL that a test may break.
type PostgresServer struct {
	Addr string
	// URL reaches the database "postgres", which starts empty, as a superuser.
	URL string
	// Bin is the folder of PostgreSQL's programs, such as pg_dump and pgbench.
	Bin string

	dir       string
	settings  []string
	process   *Process
	databases atomic.Int64
}

// StartPostgres starts a server that stops with the test, with settings written
// as "name=value". It skips the test if PostgreSQL is not installed.
func StartPostgres(t testing.TB, settings ...string) *PostgresServer {
	t.Helper()
	s, err := startPostgres(postgresBin(t), settings)
	require.NoError(t, err)
	t.Cleanup(s.remove)
	return s
}

// postgresBin finds the server's programs, which Debian keeps off the PATH.
func postgresBin(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		return filepath.Dir(Program(t, "initdb"))
	}
	return filepath.Dir(slices.Max(found))
}

func startPostgres(bin string, settings []string) (*PostgresServer, error) {
	addr, err := freeAddr()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "hanbeon-postgres-")
	if err != nil {
		return nil, err
	}
	s := &PostgresServer{Addr: addr, Bin: bin, dir: dir, settings: settings}
	s.URL = s.databaseURL("postgres")
	if err = s.initialize(); err == nil {
		err = s.start()
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *PostgresServer) start() error {
	host, port, err := net.SplitHostPort(s.Addr)
	if err != nil {
		return err
	}
	args := []string{"-D", s.dir, "-h", host, "-p", port, "-k", ""}
	for _, setting := range append([]string{"fsync=off", "max_connections=500"}, s.settings...) {
		args = append(args, "-c", setting)
	}
	if s.process, err = s.spawn("postgres", args...); err != nil {
		return err
	}
	return s.process.Await(func() error { return s.exec("SELECT 1") })
}

func (s *PostgresServer) spawn(program string, args ...string) (*Process, error) {
	cmd := exec.CommandContext(context.Background(), filepath.Join(s.Bin, program), args...)
	cmd.Dir = s.dir
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return Spawn(cmd)
}

func (s *PostgresServer) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

func (s *PostgresServer) databaseURL(name string) string {
	return fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", s.Addr, name)
}

// NewDatabase creates an empty database and returns its URL.
func (s *PostgresServer) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", s.databases.Add(1))
	require.NoError(t, s.exec("CREATE DATABASE "+name))
	return s.databaseURL(name)
}

// Start starts a stopped server again, with its data and on the same port.
func (s *PostgresServer) Start(t testing.TB) {
	t.Helper()
	require.NoError(t, s.start())
}

// Stop shuts the server down in good order, ending its sessions.
func (s *PostgresServer) Stop() { s.process.End(syscall.SIGINT) }

// Kill crashes the server: every process exits at once, and the next Start recovers from the log.
func (s *PostgresServer) Kill() {
	s.Thaw()
	s.process.End(syscall.SIGQUIT)
}

// Freeze hangs the server: connections stay open and nothing is answered.
func (s *PostgresServer) Freeze() { s.signalAll(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (s *PostgresServer) Thaw() { s.signalAll(syscall.SIGCONT) }

// signalAll signals the server and, on Linux, its sessions, which each lead their own process group.
func (s *PostgresServer) signalAll(signal syscall.Signal) {
	s.process.Signal(signal)
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", s.process.PID()))
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, signal)
		}
	}
}

func (s *PostgresServer) remove() {
	if s.process != nil {
		s.Kill()
	}
	_ = os.RemoveAll(s.dir)
}
