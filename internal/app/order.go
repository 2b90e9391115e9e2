package app

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/services/order"
)

func orderConfig(s *config.Settings) order.Config {
	return order.Config{
		PublicURL:        s.PublicURL,
		ShopName:         s.ShopName,
		AllowedOrigins:   s.AllowedOrigins,
		Proxies:          ratelimit.Proxies(s.TrustedProxies),
		SDKURL:           s.SDKURL(),
		TossClientKey:    s.TossClientKey,
		CheckoutSources:  s.CheckoutSources,
		APIKey:           string(s.APIKey),
		JWT:              order.JWTConfig{Secret: string(s.JWTSecret), JWKSURL: s.JWKSURL, Issuer: s.JWTIssuer, Audience: s.JWTAudience},
		Inbound:          s.Inbound(),
		PerCaller:        s.PerCaller(),
		OverloadWait:     s.OverloadWait,
		ConfirmWait:      s.ConfirmWait,
		ShippingFee:      s.ShippingFee,
		FreeShippingFrom: s.FreeShippingFrom,
		PointsDelay:      s.PointsDelay,
		DepositWait:      s.DepositWait,

		AllowPrivateEndpoints: s.AllowPrivateEndpoints,
	}
}

func (p *Process) startOrder(ctx context.Context, deps *shared) error {
	keyring, err := p.Settings.Keyring()
	if err != nil {
		return err
	}
	db, err := p.database(ctx, config.Order)
	if err != nil {
		return err
	}
	payments, err := p.dialPayment(rpc.Order, deps)
	if err != nil {
		return err
	}
	p.Order, err = order.New(ctx, orderConfig(p.Settings),
		order.Deps{DB: db, Locks: deps.locks, Payment: payments, Keyring: keyring, Now: time.Now, Rand: rand.Reader})
	if err != nil {
		return err
	}
	p.Go("order", p.Order.Run)
	deps.mux.Handle("/", p.Order.Handler())

	server := rpc.NewPublicServer(p.Order.UnaryInterceptors(), p.Order.StreamInterceptors())
	p.Order.Register(server)
	p.startGRPC(p.grpc, server)
	return nil
}
