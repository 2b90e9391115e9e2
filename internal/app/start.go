package app

import (
	"context"
	"fmt"
	"net/http"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

// shared is what the services of one process have in common.
type shared struct {
	redis     redis.UniversalClient
	locks     orderlock.Locker
	transport credentials.TransportCredentials
	mux       *http.ServeMux
}

// Start migrates and starts the process's services. Payment comes first, so
// that it is the last to stop. around, if not nil, wraps the public HTTP handler.
func (p *Process) Start(ctx context.Context, around func(http.Handler) http.Handler) error {
	deps, err := p.openShared()
	if err != nil {
		return err
	}
	for _, part := range []struct {
		service config.Service
		start   func(context.Context, *shared) error
	}{{config.Payment, p.startPayment}, {config.Webhook, p.startWebhook}, {config.Order, p.startOrder}} {
		if !p.has(part.service) {
			continue
		}
		if err := part.start(ctx, deps); err != nil {
			return fmt.Errorf("start %s: %w", part.service, err)
		}
	}
	if p.web != nil {
		var public http.Handler = deps.mux
		if around != nil {
			public = around(public)
		}
		p.StartHTTP(p.web, telemetry.HTTP(public))
	}
	return nil
}

func (p *Process) openShared() (*shared, error) {
	transport, err := p.Settings.InternalTLS().Credentials()
	if err != nil {
		return nil, err
	}
	client, err := redisconn.Open(string(p.Settings.RedisURL))
	if err != nil {
		return nil, fmt.Errorf("%sREDIS_URL: %w", config.Prefix, err)
	}
	p.Defer(func() { _ = client.Close() })
	client = client.WithPatience(p.Settings.RedisPatience)
	return &shared{redis: client, locks: orderlock.New(client), transport: transport, mux: http.NewServeMux()}, nil
}

func (p *Process) openPostgres(ctx context.Context, service config.Service) (*database.DB, error) {
	db, err := database.OpenPostgres(ctx, string(p.Settings.DatabaseURL), string(service))
	if err != nil {
		return nil, fmt.Errorf("%sDATABASE_URL: %w", config.Prefix, err)
	}
	return db, nil
}

func (p *Process) database(ctx context.Context, service config.Service) (*database.DB, error) {
	db, err := p.OpenDatabase(ctx, service)
	if err != nil {
		return nil, err
	}
	p.Defer(func() { _ = db.Close() })
	p.databases = append(p.databases, db)
	return db, nil
}

func (p *Process) dialPayment(caller rpc.Caller, deps *shared) (*grpc.ClientConn, error) {
	conn, err := rpc.Dial(p.Settings.PaymentAddr, caller.Credential(string(p.Settings.InternalToken)), deps.transport)
	if err != nil {
		return nil, fmt.Errorf("%sPAYMENT_ADDR: %w", config.Prefix, err)
	}
	p.Defer(func() { _ = conn.Close() })
	return conn, nil
}
