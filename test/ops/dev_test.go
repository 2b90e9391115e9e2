package ops

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// printed returns the value on the latest welcome's line with this label.
func printed(t *testing.T, dev *harness.Process, label string) string {
	t.Helper()
	lines := regexp.MustCompile(`(?m)^  `+label+` +(\S+)`).FindAllStringSubmatch(dev.Logs(), -1)
	require.NotEmpty(t, lines, label)
	return lines[len(lines)-1][1]
}

func TestDevKeepsItsDataAndSecretsAcrossACrash(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Settings: harness.Settings{"API_KEY": "", "ENCRYPTION_KEY": "", "INTERNAL_TOKEN": ""}})
	dev := d.Orders[0]
	eventually(t, func() bool { return strings.Contains(dev.Logs(), "  Data") })
	d.REST = d.REST.As(printed(t, dev, "API key"))
	paid := d.Pay(t, harness.OneLine(15000))
	authenticated, err := d.Begin(t.Context(), harness.OneLine(20000), tosssim.Checkout{})
	require.NoError(t, err)

	output, code := d.Command(t, "dev")
	require.NotZero(t, code)
	require.Contains(t, output, "another `hanbeon dev`")

	dev.Kill()
	dev.Start(t)

	d.AwaitStatus(t, paid.OrderID, "PAID")
	confirmed, err := authenticated.Confirm(t.Context(), d.REST.As(authenticated.OrderToken))
	require.NoError(t, err)
	require.Equal(t, "ORDER_STATUS_PAID", confirmed.Text("status"), confirmed)
	totals, err := d.Toss.Totals(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 35000, totals.Charged)

	login := regexp.MustCompile(`login (\w+), password (\w+)`).FindStringSubmatch(dev.Logs())
	_, err = orderv1.NewStaffServiceClient(dev.GRPC(t)).SignIn(t.Context(), &orderv1.SignInRequest{Login: login[1], Password: login[2]})
	require.NoError(t, err, "the console login that the first start printed")

	key, err := os.Stat(filepath.Join(dev.Settings["DATA_DIR"], "api-key"))
	require.NoError(t, err)
	require.Zero(t, key.Mode().Perm()&0o077, "only its owner reads a secret")
	require.Zero(t, dev.Stop())
}

func TestDevOnPortZeroPrintsTheRealAddresses(t *testing.T) {
	t.Parallel()
	const anyPort = "127.0.0.1:0"
	d := harness.Start(t, harness.Options{Unstarted: true})
	dev := d.Orders[0]
	dev.Settings = harness.Settings{"HTTP_ADDR": anyPort, "GRPC_ADDR": anyPort, "OPS_ADDR": anyPort, "SIMULATOR_ADDR": anyPort}
	dev.Launch(t)
	eventually(t, func() bool { return strings.Contains(dev.Logs(), "  Data") })

	shop := printed(t, dev, "Shop")
	d.REST, d.Toss = harness.NewClient(shop, printed(t, dev, "API key")), tosssim.NewClient(printed(t, dev, "Toss"), nil)
	d.REST.As("").OK(t, http.MethodGet, "/", nil)
	harness.NewClient(printed(t, dev, "Metrics"), "").OK(t, http.MethodGet, "", nil)
	require.Contains(t, d.REST.OK(t, http.MethodPost, "/v1/orders", harness.OneLine(15000)).Text("checkoutUrl"), shop+"/")
	d.Pay(t, harness.OneLine(15000))
}

func TestDevRefusesLiveKeysAndOtherNetworks(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Unstarted: true})
	for setting, value := range map[string]string{
		"TOSS_SECRET_KEY": "live_sk_a", "TOSS_CLIENT_KEY": "live_ck_a",
		"HTTP_ADDR": ":0", "GRPC_ADDR": "0.0.0.0:0", "OPS_ADDR": "[::]:0", "SIMULATOR_ADDR": ":0",
	} {
		output, code := harness.Run(t, d.Orders[0].Settings.With(harness.Settings{setting: value}), "hanbeon", "dev")
		require.NotZero(t, code, output)
		require.Contains(t, output, "HANBEON_"+setting)
		require.Contains(t, output, "use `hanbeon serve`")
	}
}
