package deploy_test

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestSkaffoldBuildsWhatTheManifestsRun(t *testing.T) {
	t.Parallel()
	file := parse(t, readFile(t, "skaffold.yaml"))[0]
	images := texts(file.Get("build.artifacts.#.image"))
	for _, artifact := range file.Get("build.artifacts").Array() {
		require.Equal(t, "./cmd/"+artifact.Get("image").Str, artifact.Get("ko.main").Str)
		require.FileExists(t, filepath.Join(harness.Root(t), artifact.Get("ko.main").Str, "main.go"))
	}
	ownImages := func(docs documents) (own []string) {
		for _, workload := range docs.ofKind("Deployment", "StatefulSet") {
			own = append(own, texts(workload.Get(`spec.template.spec.containers.#(image%"hanbeon*")#.image`))...)
		}
		return own
	}

	docs := render(t, file.Get("manifests.kustomize.paths.0").Str)
	require.ElementsMatch(t, images, ownImages(docs))
	for _, forward := range file.Get("portForward").Array() {
		service := docs.find("Service", forward.Get("resourceName").Str)
		require.Equal(t, forward.Get("namespace").Str, service.Get("metadata.namespace").Str)
		require.Contains(t, texts(service.Get("spec.ports.#.port")), forward.Get("port").String())
	}

	patches := file.Get(`profiles.#(name=="production").patches`)
	var dropped int
	_, err := fmt.Sscanf(patches.Get(`#(path%"/build/*").path`).Str, "/build/artifacts/%d", &dropped)
	require.NoError(t, err)
	docs = render(t, patches.Get(`#(path=="/manifests/kustomize/paths/0").value`).Str)
	require.ElementsMatch(t, slices.Delete(images, dropped, dropped+1), ownImages(docs))
}

// A binary's help lists only the settings that it reads, so this also keeps a secret from a service that has no use for it.
func TestEveryVariableIsASettingOfItsBinary(t *testing.T) {
	t.Parallel()
	for _, overlay := range []string{dev, production, mutualTLS} {
		docs := render(t, overlay)
		for _, deployment := range docs.ofKind("Deployment") {
			name := deployment.Get("metadata.name").Str
			binary := docs.container(name).Get("image").Str
			if !strings.HasPrefix(binary, "hanbeon") {
				continue
			}
			help, code := harness.Run(t, nil, binary, append(texts(docs.container(name).Get("args")), "--help")...)
			require.Zero(t, code, help)
			for setting := range docs.settings(t, name) {
				require.Contains(t, help, "($HANBEON_"+setting+")", "%s in %s", name, overlay)
			}
		}
	}
}

// Production's settings name Toss itself, so they go through the binaries' own parser and checks, and nothing is started.
func TestTheProductionSettingsPassTheStartUpChecks(t *testing.T) {
	t.Parallel()
	docs := render(t, production)
	require.Empty(t, docs.ofKind("Secret"))
	secrets := harness.Settings{
		"DATABASE_URL": "postgres://database.invalid/hanbeon", "REDIS_URL": "redis://redis.invalid", "API_KEY": harness.APIKey,
		"INTERNAL_TOKEN": harness.InternalToken, "ENCRYPTION_KEY": harness.EncryptionKey, "TOSS_SECRET_KEY": "live_gsk_example",
	}
	for _, service := range services {
		var args []string
		for name, value := range docs.settings(t, service) {
			if value += secrets[name]; value != "" {
				args = append(args, "--"+strings.ToLower(strings.ReplaceAll(name, "_", "-"))+"="+value)
			}
		}
		var settings config.Settings
		_, err := kong.Must(&settings).Parse(args)
		require.NoError(t, err)
		require.NoError(t, settings.CheckStorage())
		require.NoError(t, settings.Check(config.Service(service)))

		grace := time.Duration(docs.find("Deployment", service).Get("spec.template.spec.terminationGracePeriodSeconds").Int()) * time.Second
		require.Greater(t, grace, settings.DrainDelay+settings.ShutdownTimeout)
		require.Greater(t, settings.ShutdownTimeout, settings.TossTimeout)
		listening := map[string]string{"http": settings.HTTPAddr, "grpc": settings.GRPCAddr, "ops": settings.OpsAddr}
		for _, port := range docs.container(service).Get("ports").Array() {
			require.Equal(t, "0.0.0.0:"+port.Get("containerPort").String(), listening[port.Get("name").Str])
		}
		for _, addr := range settings.PaymentAddr {
			host, port, err := net.SplitHostPort(addr)
			require.NoError(t, err)
			require.JSONEq(t, `["None",`+port+`]`, docs.find("Service", host).Get("spec.[clusterIP,ports.0.port]").Raw, "a headless service")
		}
	}
}

func TestTheDevSettingsTakeAPayment(t *testing.T) {
	t.Parallel()
	docs := render(t, dev)
	d := harness.Start(t, harness.Options{Layout: harness.Split, Replicas: 1, Unstarted: true})
	for service, process := range map[string]*harness.Process{"order": d.Orders[0], "payment": d.Payments[0], "webhook": d.Webhooks[0]} {
		rendered := docs.settings(t, service)
		for _, address := range []string{"HTTP_ADDR", "GRPC_ADDR", "OPS_ADDR", "PAYMENT_ADDR", "DATABASE_URL", "REDIS_URL", "TOSS_URL"} {
			rendered[address] = process.Settings[address]
		}
		process.Settings = rendered
	}
	require.Equal(t, rpc.Webhook.Credential(d.Payments[0].Settings["INTERNAL_TOKEN"]), d.Webhooks[0].Settings["INTERNAL_TOKEN"])
	d.Payments[0].Start(t)
	harness.StartAll(t, d.Orders[0], d.Webhooks[0])

	d.REST = d.REST.As(d.Orders[0].Settings["API_KEY"])
	refundInDashboard(t, d, d.Pay(t, harness.OneLine(15000)))
}

func TestTheIngressExposesOnlyWhatIsPublic(t *testing.T) {
	t.Parallel()
	require.Empty(t, render(t, dev).ofKind("Ingress"), "its secrets are public")
	docs := render(t, production)
	routes := map[string]string{}
	for _, route := range docs.find("Ingress", "hanbeon").Get("spec.rules.0.http.paths").Array() {
		backend := route.Get("backend.service")
		require.Contains(t, texts(docs.find("Service", backend.Get("name").Str).Get("spec.ports.#.name")), backend.Get("port.name").Str)
		routes[route.Get("path").Str] = backend.Get("name").Str + ":" + backend.Get("port.name").Str
	}
	require.Equal(t, map[string]string{"/v1": "order:http", "/checkout": "order:http", "/webhooks/toss": "webhook:http"}, routes)
	for _, service := range docs.ofKind("Service") {
		require.Empty(t, service.Get("spec.type").Str, "no load balancer or node port")
	}
}
