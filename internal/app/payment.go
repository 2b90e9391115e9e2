package app

import (
	"cmp"
	"context"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc/credentials/insecure"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

// onRequestOnly is the interval that turns off scheduled reconciliation.
const onRequestOnly = -1

// NewPayment makes the payment service from the settings, and starts nothing.
func NewPayment(ctx context.Context, s *config.Settings, db *database.DB, shared redis.UniversalClient, keyring *seal.Keyring) (*payment.Service, error) {
	return payment.New(ctx, payment.Config{
		TossURL:        s.TossURL,
		TossSecretKey:  string(s.TossSecretKey),
		ConnectTimeout: s.TossConnectTimeout,
		Timeout:        s.TossTimeout,
		Rate:           s.Outbound(),
		Replicas:       s.PaymentReplicas,
		MaxInFlight:    s.TossMaxInFlight,
		ReconcileEvery: cmp.Or(s.ReconcileEvery, onRequestOnly),
	}, payment.Deps{DB: db, Redis: shared, Keyring: keyring})
}

func (p *Process) startPayment(ctx context.Context, deps *shared) error {
	s := p.Settings
	keyring, err := s.Keyring()
	if err != nil {
		return err
	}
	db, err := p.database(ctx, config.Payment)
	if err != nil {
		return err
	}
	service, err := NewPayment(ctx, s, db, deps.redis, keyring)
	if err != nil {
		return err
	}
	p.Go("payment", service.Run)

	listener := p.grpc
	if len(p.services) > 1 {
		// GRPC_ADDR is order's. The services of one process meet on a loopback port of their own.
		s.PaymentAddr, deps.transport = []string{"127.0.0.1:0"}, insecure.NewCredentials()
		if listener, err = p.Listen(ctx, "PAYMENT_ADDR", &s.PaymentAddr[0]); err != nil {
			return err
		}
	}
	server := rpc.NewInternalServer(paymentGuard(s), deps.transport)
	service.Register(server)
	p.startGRPC(listener, server)
	return nil
}

// paymentGuard keeps webhook, which faces the internet, away from every method that moves money.
func paymentGuard(s *config.Settings) *rpc.Guard {
	tokens := []string{string(s.InternalToken)}
	for _, old := range s.OldInternalTokens {
		tokens = append(tokens, string(old))
	}
	return rpc.NewGuard(tokens...).
		Allow(rpc.Order).
		Allow(rpc.Webhook, paymentv1.PaymentService_VerifyEvent_FullMethodName, paymentv1.PaymentService_Refresh_FullMethodName)
}
