package ops

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestWebhooksCredentialOpensTwoMethods(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Split, Replicas: 1})
	printed, code := d.Command(t, "webhook-token")
	require.Zero(t, code)
	credential := strings.TrimSpace(printed)
	require.Equal(t, d.Webhooks[0].Settings["INTERNAL_TOKEN"], credential)

	conn := d.Payments[0].GRPC(t)
	var open []string
	for _, service := range []grpc.ServiceDesc{paymentv1.PaymentService_ServiceDesc, paymentv1.ReconciliationService_ServiceDesc} {
		for _, method := range service.Methods {
			call := func(token string) codes.Code {
				return status.Code(conn.Invoke(harness.Bearer(t.Context(), token), "/"+service.ServiceName+"/"+method.MethodName, &emptypb.Empty{}, &emptypb.Empty{}))
			}
			require.Equal(t, codes.Unauthenticated, call(harness.APIKey), method.MethodName)
			if call(credential) != codes.PermissionDenied {
				open = append(open, method.MethodName)
			}
		}
	}
	require.ElementsMatch(t, []string{"VerifyEvent", "Refresh"}, open)
}

func TestCallsSpreadOverPaymentsReplicas(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Split})
	const enough, limit = 10, 100
	confirms := func(replica int) float64 {
		return d.Payments[replica].Metric(t, "rpc_server_call_duration_seconds_count", "PaymentService/Confirm")
	}
	d.REST = d.Orders[0].REST() // One caller, so that only its own balancing can spread the calls.
	for paid := 0; confirms(0) < enough || confirms(1) < enough; paid++ {
		require.Less(t, paid, limit, "confirms on each replica: %v and %v", confirms(0), confirms(1))
		d.Pay(t, harness.OneLine(15000))
	}
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	ours, theirs := issue(t), issue(t)
	d := harness.Start(t, harness.Options{Layout: harness.Split, Settings: harness.Settings{
		"INTERNAL_TLS_CERT": ours.Cert, "INTERNAL_TLS_KEY": ours.Key, "INTERNAL_TLS_CA": ours.CA,
	}})
	d.Pay(t, harness.OneLine(15000))

	call := func(transport credentials.TransportCredentials) codes.Code {
		conn, err := rpc.Dial([]string{d.Payments[0].GRPCAddr}, rpc.Order.Credential(harness.InternalToken), transport)
		require.NoError(t, err)
		defer conn.Close()
		_, err = paymentv1.NewPaymentServiceClient(conn).GetStatus(t.Context(), &paymentv1.GetStatusRequest{})
		return status.Code(err)
	}
	with := func(files rpc.TLSFiles) credentials.TransportCredentials {
		transport, err := files.Credentials()
		require.NoError(t, err)
		return transport
	}
	authority, err := os.ReadFile(ours.CA)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(authority))

	require.Equal(t, codes.OK, call(with(ours)))
	require.Equal(t, codes.Unavailable, call(insecure.NewCredentials()), "plain text")
	require.Equal(t, codes.Unavailable, call(credentials.NewTLS(&tls.Config{RootCAs: roots})), "no certificate")
	require.Equal(t, codes.Unavailable, call(with(rpc.TLSFiles{Cert: theirs.Cert, Key: theirs.Key, CA: ours.CA})), "another authority's certificate")

	require.NoError(t, os.Rename(theirs.Cert, ours.Cert))
	require.NoError(t, os.Rename(theirs.Key, ours.Key))
	require.Equal(t, codes.OK, call(with(ours)), "a renewed certificate is used with no restart")
}

// issue writes a new self-signed certificate for loopback, which is its own authority.
func issue(t *testing.T) rpc.TLSFiles {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "hanbeon"},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	dir := t.TempDir()
	files := rpc.TLSFiles{Cert: filepath.Join(dir, "tls.crt"), Key: filepath.Join(dir, "tls.key")}
	files.CA = files.Cert
	require.NoError(t, os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	require.NoError(t, os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return files
}
