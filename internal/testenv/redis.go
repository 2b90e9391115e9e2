package testenv

import (
	"context"
	"net"
	"os/exec"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const redisProgram = "redis-server"

// RedisServer is a private Redis that a test may break. It keeps nothing on disk.
type RedisServer struct {
	Addr string
	URL  string

	program, dir string
	process      *Process
}

// StartRedis starts a server that stops with the test. It skips the test if Redis is not installed.
func StartRedis(t testing.TB) *RedisServer {
	t.Helper()
	addr := FreeAddr(t)
	s := &RedisServer{Addr: addr, URL: "redis://" + addr, program: Program(t, redisProgram), dir: t.TempDir()}
	t.Cleanup(s.Kill)
	s.Start(t)
	return s
}

// Start starts a stopped server again, empty and on the same port.
func (s *RedisServer) Start(t testing.TB) {
	t.Helper()
	host, port, err := net.SplitHostPort(s.Addr)
	require.NoError(t, err)
	s.process, err = Spawn(exec.CommandContext(context.Background(), s.program, "--bind", host, "--port", port, "--dir", s.dir, "--save", ""))
	require.NoError(t, err)
	require.NoError(t, s.process.Await(func() error {
		conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", s.Addr)
		if err != nil {
			return err
		}
		return conn.Close()
	}))
}

// Stop shuts the server down in good order.
func (s *RedisServer) Stop() { s.process.End(syscall.SIGTERM) }

// Kill is kill -9.
func (s *RedisServer) Kill() {
	if s.process != nil {
		s.process.End(syscall.SIGKILL)
	}
}

// Freeze hangs the server: connections stay open and nothing is answered.
func (s *RedisServer) Freeze() { s.process.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (s *RedisServer) Thaw() { s.process.Signal(syscall.SIGCONT) }

// Flush drops every key and cached script.
func (s *RedisServer) Flush(t testing.TB) {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: s.Addr})
	defer func() { _ = client.Close() }()
	require.NoError(t, client.FlushAll(t.Context()).Err())
	require.NoError(t, client.ScriptFlush(t.Context()).Err())
}
