package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hanbeon-pay/hanbeon/internal/config"
)

const maxOperatorReply = 64 << 20

// operator holds the settings of a command that calls a running order service.
type operator struct {
	GRPCAddr string        `name:"grpc-addr" default:"127.0.0.1:9090" help:"Where the order service serves gRPC."`
	GRPCTLS  bool          `name:"grpc-tls" help:"Connect with TLS, as through an ingress."`
	APIKey   config.Secret `name:"api-key" placeholder:"KEY" help:"An API key. Default: the one that dev generated."`
	DataDir  dataDir       `name:"data-dir" default:".hanbeon" help:"The data folder of dev."`
}

// dial returns a connection whose calls carry the API key. The caller closes it.
func (o *operator) dial() (*grpc.ClientConn, error) {
	generated, _ := o.DataDir.read(apiKeyFile) // An unreadable one is as good as none.
	key := cmp.Or(o.APIKey, generated)
	if key == "" {
		return nil, errors.New(config.Prefix + "API_KEY is not set")
	}
	transport := insecure.NewCredentials()
	if o.GRPCTLS {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	conn, err := grpc.NewClient(o.GRPCAddr,
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(bearer(key)),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxOperatorReply)))
	if err != nil {
		return nil, fmt.Errorf("%sGRPC_ADDR: %w", config.Prefix, err)
	}
	return conn, nil
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false because gRPC is plain on loopback and through kubectl port-forward.
func (bearer) RequireTransportSecurity() bool { return false }
