package rpc

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// TLSFiles are the PEM files of mutual TLS between services. The zero value means plain text.
type TLSFiles struct {
	Cert, Key string
	CA        string // Signs both ends' certificates.
}

// Credentials returns the transport for either end. The files are read now, to
// fail early, and again for each connection, so a renewed certificate needs no restart.
func (f TLSFiles) Credentials() (credentials.TransportCredentials, error) {
	if f == (TLSFiles{}) {
		return insecure.NewCredentials(), nil
	}
	first, err := f.read()
	if err != nil {
		return nil, err
	}
	return renewing{first, f}, nil
}

func (f TLSFiles) read() (credentials.TransportCredentials, error) {
	certificate, err := tls.LoadX509KeyPair(f.Cert, f.Key)
	if err != nil {
		return nil, fmt.Errorf("read HANBEON_INTERNAL_TLS_CERT and HANBEON_INTERNAL_TLS_KEY: %w", err)
	}
	pem, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, fmt.Errorf("read HANBEON_INTERNAL_TLS_CA: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("HANBEON_INTERNAL_TLS_CA: no certificate in %s", f.CA)
	}
	return credentials.NewTLS(&tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{certificate},
		RootCAs:      authorities,
		ClientCAs:    authorities,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}), nil
}

type renewing struct {
	credentials.TransportCredentials
	files TLSFiles
}

func (r renewing) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	current, err := r.files.read()
	if err != nil {
		return nil, nil, err
	}
	return current.ClientHandshake(ctx, authority, conn)
}

func (r renewing) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	current, err := r.files.read()
	if err != nil {
		return nil, nil, err
	}
	return current.ServerHandshake(conn)
}

func (r renewing) Clone() credentials.TransportCredentials { return r }
