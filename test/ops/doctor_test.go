package ops

import (
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestDoctorBeforeTheFirstStart(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve, Unstarted: true})
	closed := testenv.FreeAddr(t)
	for _, c := range []struct {
		changes harness.Settings
		code    int
		want    []string
	}{
		{nil, 0, []string{`ok +settings`, `warn +database .*fsync`, `redis +answers`, `ok +toss mode +test keys`, `ok +toss keys`, `warn +webhooks`}},
		{harness.Settings{"TOSS_SECRET_KEY": "test_gsk_hunter2"}, 1, []string{`FAIL +toss keys .*UNAUTHORIZED_KEY`}},
		{harness.Settings{"TOSS_CLIENT_KEY": tosssim.APIClientKey}, 1, []string{`FAIL +settings .*not a pair`}},
		{harness.Settings{"TOSS_CLIENT_KEY": "live_gck_a"}, 1, []string{`FAIL +settings .*test key and the other a live key`}},
		{harness.Settings{"TOSS_URL": "http://" + closed}, 1, []string{`FAIL +toss keys`}},
		{harness.Settings{"DATABASE_URL": "postgres://shop:hunter2@" + closed, "REDIS_URL": "redis://:hunter2@" + closed}, 1, []string{`FAIL +database`, `FAIL +redis`, `ok +toss keys`}},
	} {
		output, code := harness.Run(t, d.Orders[0].Settings.With(c.changes), "hanbeon", "doctor")
		require.Equal(t, c.code, code, output)
		for _, want := range c.want {
			require.Regexp(t, want, output)
		}
		require.NotContains(t, output, "hunter2")
	}

	totals, err := d.Toss.Totals(t.Context())
	require.NoError(t, err)
	require.Zero(t, totals.Calls.Confirm+totals.Calls.Cancel)
	conn, err := pgx.Connect(t.Context(), d.Postgres.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var tables int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_stat_user_tables").Scan(&tables))
	require.Zero(t, tables, "doctor migrates nothing")
}

func TestDoctorComparesTheKeysOfTwoProcesses(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Split, Replicas: 1})
	output, code := harness.Run(t, d.Orders[0].Settings.With(harness.Settings{"TOSS_CLIENT_KEY": tosssim.APIClientKey}), "hanbeon", "doctor")
	require.Equal(t, 1, code, output)
	require.Regexp(t, `FAIL +toss keys .*not a pair`, output)
}

func TestDoctorSeesWebhooksArrive(t *testing.T) {
	t.Parallel()
	for _, layout := range []harness.Layout{harness.Serve, harness.Split} {
		t.Run(string(layout), func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t, harness.Options{Layout: layout, Replicas: 1})
			output, code := d.Command(t, "doctor")
			require.Zero(t, code, output)
			require.Regexp(t, `warn +webhooks +none has arrived`, output)

			d.Pay(t, harness.OneLine(15000))
			arrived := regexp.MustCompile(`ok +webhooks +the last arrived`)
			eventually(t, func() bool {
				output, _ := d.Command(t, "doctor")
				return arrived.MatchString(output)
			})
		})
	}
}
