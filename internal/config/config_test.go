package config_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
)

const (
	secret = "hunter2-0123456789abcdefghijklmnopqrstuv"
	key    = "aHVudGVyMi0wMTIzNDU2Nzg5YWJjZGVmZ2hpamtsbW4="
)

var all = []config.Service{config.Order, config.Payment, config.Webhook}

// parse reads good settings with changes, each written NAME=value, from the environment.
func parse(t *testing.T, changes ...string) (*config.Settings, error) {
	t.Helper()
	good := []string{"API_KEY=" + secret, "INTERNAL_TOKEN=" + secret, "ENCRYPTION_KEY=" + key, "TOSS_SECRET_KEY=test_sk_hunter2", "TOSS_CLIENT_KEY=test_ck_a"}
	for _, setting := range append(good, changes...) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(config.Prefix+name, value)
	}
	var settings config.Settings
	_, err := kong.Must(&settings, config.Options()...).Parse(nil)
	return &settings, err
}

func TestAFaultNamesItsSettingAndQuotesNoSecret(t *testing.T) {
	live := "TOSS_SECRET_KEY=live_sk_hunter2 TOSS_CLIENT_KEY=live_ck_a PUBLIC_URL=https://pay.example.com "
	for changes, name := range map[string]string{
		"API_KEY=":                    "API_KEY",
		"API_KEY=hunter2":             "API_KEY",
		"INTERNAL_TOKEN=hunter2":      "INTERNAL_TOKEN",
		"OLD_INTERNAL_TOKENS=hunter2": "OLD_INTERNAL_TOKENS",
		"INTERNAL_TOKEN=" + rpc.Webhook.Credential(secret):                "INTERNAL_TOKEN",
		"ENCRYPTION_KEY=" + secret:                                        "ENCRYPTION_KEY",
		"OLD_ENCRYPTION_KEYS=" + key + ",hunter2":                         "OLD_ENCRYPTION_KEYS",
		"JWT_SECRET=hunter2":                                              "JWT_SECRET",
		"JWKS_URL=https://id.example.com/keys JWT_ISSUER=a":               "JWT_AUDIENCE",
		"JWKS_URL=http://id.example.com/keys JWT_ISSUER=a JWT_AUDIENCE=b": "JWKS_URL",
		"TOSS_SECRET_KEY=test_ck_hunter2":                                 "TOSS_SECRET_KEY",
		"TOSS_CLIENT_KEY=test_sk_hunter2":                                 "TOSS_CLIENT_KEY",
		"TOSS_SECRET_KEY=test_gsk_hunter2":                                "TOSS_SECRET_KEY",
		live + "TOSS_CLIENT_KEY=test_ck_a":                                "TOSS_SECRET_KEY",
		live + "TOSS_URL=http://127.0.0.1:8090":                           "TOSS_URL",
		live + "PUBLIC_URL=http://pay.example.com":                        "PUBLIC_URL",
		"HTTP_ADDR=0.0.0.0:8080":                                          "PUBLIC_URL",
		"PUBLIC_URL=pay.example.com":                                      "PUBLIC_URL",
		"GRPC_ADDR=9090":                                                  "GRPC_ADDR",
		"ALLOWED_ORIGINS=*":                                               "ALLOWED_ORIGINS",
		"TRUSTED_PROXIES=proxy":                                           "TRUSTED_PROXIES",
		"TOSS_RATE=0":                                                     "TOSS_RATE",
		"INBOUND_RATE=NaN":                                                "INBOUND_RATE",
		"CALLER_BURST=0":                                                  "CALLER_BURST",
		"CONFIRM_WAIT=10":                                                 "CONFIRM_WAIT",
		"TOSS_TIMEOUT=0s":                                                 "TOSS_TIMEOUT",
		"INTERNAL_TLS_CERT=a INTERNAL_TLS_KEY=b":                          "INTERNAL_TLS_CA",
	} {
		t.Run(name, func(t *testing.T) {
			settings, err := parse(t, strings.Fields(changes)...)
			if err == nil {
				err = settings.Check(all...)
			}
			require.ErrorContains(t, err, config.Prefix+name)
			require.NotContains(t, err.Error(), "hunter2")
			require.NotContains(t, err.Error(), "\n", "one mistake is one fault")
		})
	}
}

func TestEachServiceNeedsOnlyItsOwnSecrets(t *testing.T) {
	for service, unset := range map[config.Service]string{
		config.Order:   "TOSS_SECRET_KEY=",
		config.Payment: "API_KEY= TOSS_CLIENT_KEY=",
		config.Webhook: "API_KEY= TOSS_CLIENT_KEY= TOSS_SECRET_KEY= ENCRYPTION_KEY=",
	} {
		settings, err := parse(t, strings.Fields(unset+" PAYMENT_ADDR=payment:9090")...)
		require.NoError(t, err)
		require.NoError(t, settings.Check(service))
		require.Error(t, settings.Check(all...))
	}
}

func TestWhatPeopleTypeIsReadAsTheCleanForm(t *testing.T) {
	settings, err := parse(t, "API_KEY="+secret+"\n", "ENCRYPTION_KEY="+strings.TrimRight(key, "="), "OLD_ENCRYPTION_KEYS=", "LOG_LEVEL=WARN", "LOG_FORMAT=JSON",
		"PUBLIC_URL=HTTPS://Pay.example.com/", "ALLOWED_ORIGINS=https://Shop.example.com/, http://localhost:3000,", "TRUSTED_PROXIES=10.1.2.3/8, ::1")
	require.NoError(t, err)
	require.NoError(t, settings.Check(all...))
	require.Equal(t, secret, string(settings.APIKey))
	require.Equal(t, "https://pay.example.com", settings.PublicURL)
	require.Equal(t, []string{"https://shop.example.com", "http://localhost:3000"}, settings.AllowedOrigins)
	require.Equal(t, "[10.0.0.0/8 ::1/128]", fmt.Sprint(settings.TrustedProxies))
}

func TestOutboundLimitFollowsTheKeys(t *testing.T) {
	for changes, want := range map[string]ratelimit.Rate{
		"":                               {PerSecond: 1.5, Burst: 10}, // 100 in the first minute.
		"TOSS_URL=http://127.0.0.1:8090": {PerSecond: 200, Burst: 200},
		"TOSS_SECRET_KEY=live_sk_a":      {PerSecond: 200, Burst: 200},
		"TOSS_RATE=0.5":                  {PerSecond: 0.5, Burst: 1},
		"TOSS_RATE=50 TOSS_BURST=5":      {PerSecond: 50, Burst: 5},
	} {
		t.Run(changes, func(t *testing.T) {
			settings, err := parse(t, strings.Fields(changes)...)
			require.NoError(t, err)
			require.Equal(t, want, settings.Outbound())
		})
	}
}

func TestSecretsAreMaskedHoweverTheyArePrinted(t *testing.T) {
	settings, err := parse(t, "DATABASE_URL=postgres://shop:hunter2@db/shop", "OLD_INTERNAL_TOKENS="+secret)
	require.NoError(t, err)
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %q", settings, settings, settings, settings.APIKey)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("settings", "all", settings, "one", settings.APIKey)
	require.NotContains(t, out.String(), "hunter2")
	require.NotContains(t, out.String(), key)
}

func TestEverySettingIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	for _, flag := range kong.Must(&config.Settings{}, append(config.Options(), kong.NoDefaultHelp())...).Model.Flags {
		name := strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		require.Equal(t, []string{config.Prefix + name}, flag.Envs)
		require.True(t, bytes.Contains(manual, []byte("`"+name+"`")), "docs/settings.md lacks %s", name)
	}
}
