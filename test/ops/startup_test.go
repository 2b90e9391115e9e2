package ops

import (
	"debug/buildinfo"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestSixProcessesStartingTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Split, Unstarted: true})
	harness.StartAll(t, d.Processes()...)

	for _, replicas := range [][]*harness.Process{d.Orders, d.Payments, d.Webhooks} {
		require.Equal(t, 1, strings.Count(replicas[0].Logs()+replicas[1].Logs(), "migrated the database"), replicas[0].Name)
	}
	d.Pay(t, harness.OneLine(15000))
}

func TestAMissingOrShortSecretStopsStartUpByName(t *testing.T) {
	t.Parallel()
	// No check that is tested here comes after a connection, so nothing listens at these addresses.
	const nowhere = "127.0.0.1:1"
	good := harness.Settings{
		"DATABASE_URL": "postgres://" + nowhere, "REDIS_URL": "redis://" + nowhere, "PAYMENT_ADDR": nowhere, "TOSS_URL": "http://" + nowhere,
		"HTTP_ADDR": "127.0.0.1:0", "GRPC_ADDR": "127.0.0.1:0", "OPS_ADDR": "127.0.0.1:0",
		"API_KEY": harness.APIKey, "ENCRYPTION_KEY": harness.EncryptionKey, "INTERNAL_TOKEN": harness.InternalToken,
		"TOSS_SECRET_KEY": "test_sk_a", "TOSS_CLIENT_KEY": "test_ck_a",
	}
	for command, secrets := range map[string][]string{
		"hanbeon serve":   {"API_KEY", "ENCRYPTION_KEY", "INTERNAL_TOKEN", "TOSS_SECRET_KEY"},
		"hanbeon-order":   {"API_KEY", "ENCRYPTION_KEY", "INTERNAL_TOKEN"},
		"hanbeon-payment": {"ENCRYPTION_KEY", "INTERNAL_TOKEN", "TOSS_SECRET_KEY"},
		"hanbeon-webhook": {"INTERNAL_TOKEN"},
	} {
		args := strings.Fields(command)
		for _, secret := range secrets {
			for _, value := range []string{"", "hunter2"} {
				output, code := harness.Run(t, good.With(harness.Settings{secret: value}), args[0], args[1:]...)
				require.NotZero(t, code, output)
				require.Contains(t, output, "HANBEON_"+secret)
				require.Equal(t, 1, strings.Count(output, "HANBEON_"), output)
				require.NotContains(t, output, "hunter2")
			}
		}
	}
}

func TestServiceBinariesLinkNothingOfTheDevkit(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{"hanbeon": true, "hanbeon-order": false, "hanbeon-payment": false, "hanbeon-webhook": false} {
		path := harness.Binary(t, name)
		info, err := buildinfo.ReadFile(path)
		require.NoError(t, err)
		for _, module := range []string{"modernc.org/sqlite", "riversqlite", "miniredis"} {
			require.Equal(t, want, strings.Contains(info.String(), module), "%s links %s", name, module)
		}
		binary, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, strings.Contains(string(binary), "hanbeon-pay/hanbeon/devkit/"), "%s links devkit", name)
	}
}

func TestVersion(t *testing.T) {
	t.Parallel()
	output, code := harness.Run(t, nil, "hanbeon", "version")
	require.Zero(t, code)
	require.Regexp(t, `^hanbeon \S+ go1\.`, output)
}
