package app

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

func (p *Process) startWebhook(ctx context.Context, deps *shared) error {
	s := p.Settings
	db, err := p.database(ctx, config.Webhook)
	if err != nil {
		return err
	}
	payments, err := p.dialPayment(rpc.Webhook, deps)
	if err != nil {
		return err
	}
	service, err := webhook.New(ctx,
		webhook.Config{Inbound: s.Webhooks(), Unvouched: s.UnvouchedWebhooks(), AllowedSources: s.WebhookSources, TrustedProxies: ratelimit.Proxies(s.TrustedProxies)},
		webhook.Deps{DB: db, Payments: paymentv1.NewPaymentServiceClient(payments), Locks: deps.locks, Now: time.Now, Rand: rand.Reader})
	if err != nil {
		return err
	}
	p.Go("webhook", service.Run)
	deps.mux.Handle(webhook.Path, service.Handler())
	if len(p.services) > 1 {
		return nil // GRPC_ADDR is order's.
	}

	if !rpc.Webhook.Owns(string(s.InternalToken)) {
		slog.WarnContext(ctx, "HANBEON_INTERNAL_TOKEN is the full token, which can move money; give this service the one that `hanbeon webhook-token` prints")
	}
	server := rpc.NewInternalServer(rpc.NewGuard(string(s.InternalToken)).Allow(rpc.Webhook), deps.transport)
	service.Register(server)
	p.startGRPC(p.grpc, server)
	return nil
}
