package embedded_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

func TestRedisKeysExpire(t *testing.T) {
	server, err := embedded.StartRedis()
	require.NoError(t, err)
	defer server.Close()
	client := testenv.RedisClient(t, server.URL)

	require.NoError(t, client.Set(t.Context(), "brief", 1, 100*time.Millisecond).Err())
	require.NoError(t, client.Set(t.Context(), "lasting", 1, time.Hour).Err())
	require.Eventually(t, func() bool { return client.Exists(t.Context(), "brief", "lasting").Val() == 1 }, time.Minute, 10*time.Millisecond)
}

func TestSQLitePathIsTakenLiterally(t *testing.T) {
	path := filepath.Join(t.TempDir(), "내 가게 #1?100%.db")
	db, err := embedded.OpenSQLite(t.Context(), path)
	require.NoError(t, err)
	defer db.Close()
	require.FileExists(t, path)

	var mode string
	require.NoError(t, db.QueryRowContext(t.Context(), "PRAGMA journal_mode").Scan(&mode))
	require.Equal(t, "wal", mode)
}
