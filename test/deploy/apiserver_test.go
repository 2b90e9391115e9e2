package deploy_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

// TestAnAPIServerAcceptsTheManifests dry-runs every object. The server refuses unknown fields and
// invalid values, and warns of a pod template that its namespace's Pod Security level would refuse.
func TestAnAPIServerAcceptsTheManifests(t *testing.T) {
	t.Parallel()
	kubectl := startAPIServer(t)
	dryRun := func(manifests []byte) error {
		return kubectl(manifests, "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-")
	}
	for _, overlay := range []string{dev, production, mutualTLS} {
		manifests := run(t, "kustomize", "build", overlay)
		namespace := parse(t, manifests).ofKind("Namespace")[0]
		require.Equal(t, "restricted", namespace.Get(`metadata.labels.pod-security\.kubernetes\.io/enforce`).Str)
		require.NoError(t, kubectl([]byte(namespace.Raw), "apply", "-f", "-"))

		require.NoError(t, dryRun(manifests), overlay)
	}

	manifests := run(t, "kustomize", "build", production)
	spoil := func(good, bad string) []byte { return bytes.ReplaceAll(manifests, []byte(good), []byte(bad)) }
	require.ErrorContains(t, dryRun(spoil("runAsNonRoot: true", "runAsNonRoot: false")), "would violate PodSecurity")
	require.ErrorContains(t, dryRun(spoil("readinessProbe:", "readyProbe:")), "unknown field")
}

// startAPIServer runs etcd and kube-apiserver on loopback, and returns a kubectl that knows no other cluster.
func startAPIServer(t *testing.T) (kubectl func(stdin []byte, args ...string) error) {
	t.Helper()
	etcd, apiServer, client := testenv.Program(t, "etcd"), testenv.Program(t, "kube-apiserver"), testenv.Program(t, "kubectl")
	dir, token := t.TempDir(), rand.Text()
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
		return cmd
	}
	spawn := func(program string, args ...string) *testenv.Process {
		process, err := testenv.Spawn(command(program, args...))
		require.NoError(t, err)
		t.Cleanup(func() { process.End(syscall.SIGKILL) })
		return process
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(token+",admin,1,system:masters\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "accounts.key"), newSigningKey(t), 0o600))

	store, peer, addr := "http://"+testenv.FreeAddr(t), "http://"+testenv.FreeAddr(t), testenv.FreeAddr(t)
	host, port, err := net.SplitHostPort(addr)
	require.NoError(t, err)
	spawn(etcd, "--data-dir=etcd", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	server := spawn(apiServer, "--etcd-servers="+store, "--bind-address="+host, "--advertise-address="+host, "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--cert-dir=certs", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer=https://localhost", "--service-cluster-ip-range=10.96.0.0/24")

	kubectl = func(stdin []byte, args ...string) error {
		cmd := command(client, append([]string{"--server=https://" + addr, "--certificate-authority=certs/apiserver.crt", "--token=" + token}, args...)...)
		cmd.Stdin = bytes.NewReader(stdin)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	require.NoError(t, server.Await(func() error {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr); err != nil || conn.Close() != nil {
			return fmt.Errorf("nothing listens on %s", addr) // Much cheaper to find out than with kubectl.
		}
		return kubectl(nil, "get", "--raw=/readyz")
	}))
	return kubectl
}

func newSigningKey(t *testing.T) []byte {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})
}
