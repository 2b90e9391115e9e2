// Package testenv gives tests real storage: private PostgreSQL and Redis servers
// on loopback when they are installed, and the embedded kinds always.
//
// A package that uses it needs
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
)

// NoSkipVariable turns a missing program from a skip into a failure when it is 1.
const NoSkipVariable = "HANBEON_TEST_NO_SKIP"

// shared is the PostgreSQL server that the tests of one process have their databases on.
var shared struct {
	once   sync.Once
	server *PostgresServer
	err    error
}

// Main runs a package's tests and then stops the server they shared.
func Main(m *testing.M) {
	m.Run()
	if shared.server != nil {
		shared.server.remove()
	}
}

// Program returns the path of a program, and skips the test if it is not installed.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

func missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv(NoSkipVariable) == "1" {
		t.Fatalf("%s is not installed, and %s forbids skipping", name, NoSkipVariable)
	}
	t.Skipf("%s is not installed", name)
}

// EachDatabase runs test as the subtests "sqlite" and "postgres", each on a fresh, empty database.
func EachDatabase(t *testing.T, test func(t *testing.T, db *database.DB)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite opens a fresh, empty SQLite database.
func SQLite(t testing.TB) *database.DB {
	t.Helper()
	db, err := embedded.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.ExecContext(t.Context(), "PRAGMA synchronous = OFF")
	require.NoError(t, err)
	return db
}

// Postgres opens a fresh, empty PostgreSQL database.
func Postgres(t testing.TB) *database.DB {
	t.Helper()
	db, err := database.OpenPostgres(t.Context(), PostgresURL(t), "public")
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// PostgresURL creates a fresh, empty database on the server that this process's tests share.
func PostgresURL(t testing.TB) string {
	t.Helper()
	bin := postgresBin(t)
	shared.once.Do(func() { shared.server, shared.err = startPostgres(bin, nil) })
	require.NoError(t, shared.err)
	return shared.server.NewDatabase(t)
}

// RedisURL starts a Redis server for this test alone.
func RedisURL(t testing.TB) string {
	t.Helper()
	return StartRedis(t).URL
}

// Redis connects to a server for this test alone: a real one when it is installed, else the embedded one.
func Redis(t testing.TB) redis.UniversalClient {
	t.Helper()
	if _, err := exec.LookPath(redisProgram); err == nil {
		return RedisClient(t, RedisURL(t))
	}
	server, err := embedded.StartRedis()
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return RedisClient(t, server.URL)
}

// RedisClient connects to url as the services do. Each client stands for one process.
// It waits longer for a silent server, so that a stall of the machine does not pass for an outage.
func RedisClient(t testing.TB, url string) redis.UniversalClient {
	t.Helper()
	client, err := redisconn.Open(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client.WithPatience(redisconn.CallTimeout)
}
