// Package payment is the service that talks to Toss: it confirms, cancels, looks up and reconciles.
// It calls no other service.
package payment

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/api"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/reconcile"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/steps"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/toss"
)

// The most rows that Toss gives in one page.
const maxPageSize = 5000

// Config holds the service's settings. TossURL and TossSecretKey are required.
type Config struct {
	TossURL       string
	TossSecretKey string
	// ConnectTimeout defaults to 2 s. Timeout covers a whole call, and defaults to 60 s.
	ConnectTimeout time.Duration
	Timeout        time.Duration
	// Rate limits the calls to Toss of all replicas together. The zero Rate is unlimited.
	Rate ratelimit.Rate
	// Replicas divides Rate while Redis is away. It defaults to 1.
	Replicas int
	// MaxInFlight bounds this replica's calls to Toss. It defaults to 2,048.
	MaxInFlight int
	// ReconcileEvery defaults to an hour. If negative, reconciliation runs only on demand.
	ReconcileEvery time.Duration
	// ReconcilePageSize defaults to 5,000, which is also the most.
	ReconcilePageSize int
}

// Deps is what the service works with. DB and Keyring are required.
type Deps struct {
	DB      *database.DB
	Keyring *seal.Keyring
	// Redis shares the outbound bucket between replicas. Without it, the bucket is this process's, on Now.
	Redis redis.UniversalClient
	// Now and Rand default to the system's.
	Now  func() time.Time
	Rand io.Reader
	// Transport defaults to a pool of real connections.
	Transport http.RoundTripper
	// NoBreaker is for simulations: the circuit breaker reads the real clock.
	NoBreaker bool
}

// Service is one replica of the payment service.
type Service struct {
	engine     *steps.Engine
	reconciler *reconcile.Reconciler
	payments   *api.Payments
	inspection *api.Inspection

	nextSweep, nextReseal time.Time
	staleSeals            atomic.Int64
}

// New applies the service's migrations. It starts nothing, and does not call Toss.
func New(ctx context.Context, config Config, deps Deps) (*Service, error) {
	if base, err := url.Parse(config.TossURL); err != nil || base.Host == "" {
		return nil, errors.New("payment: the Toss URL must be absolute")
	}
	if config.TossSecretKey == "" || deps.DB == nil || deps.Keyring == nil {
		return nil, errors.New("payment: a Toss secret key, a database and a keyring are required")
	}
	records, err := store.Open(ctx, deps.DB)
	if err != nil {
		return nil, err
	}

	now := deps.Now
	if now == nil {
		now = time.Now
	}
	timeout, maxInFlight := cmp.Or(config.Timeout, time.Minute), cmp.Or(config.MaxInFlight, 2048)
	if deps.Transport == nil {
		deps.Transport = toss.NewTransport(cmp.Or(config.ConnectTimeout, 2*time.Second), maxInFlight)
	}
	limits := gate.Config{Redis: deps.Redis, Rate: config.Rate, Replicas: max(config.Replicas, 1), MaxInFlight: maxInFlight, Now: now}
	if !deps.NoBreaker {
		limits.BreakerOpenFor = gate.OpenFor
	}
	outbound := gate.New(limits)
	engine := &steps.Engine{
		Store:       records,
		Provider:    toss.New(toss.Config{URL: config.TossURL, SecretKey: config.TossSecretKey, Timeout: timeout, Transport: deps.Transport, Now: now}),
		Gate:        outbound,
		Keyring:     deps.Keyring,
		Health:      &steps.Health{Store: records, Gate: outbound, Now: now},
		Now:         func() time.Time { return now().UTC() },
		CallTimeout: timeout,
	}
	pageSize := min(cmp.Or(config.ReconcilePageSize, maxPageSize), maxPageSize)
	inspection := &api.Inspection{Engine: engine, PageSize: pageSize}
	payments := &api.Payments{Engine: engine, KeyPrefix: toss.KeyPrefix(config.TossSecretKey)}
	return &Service{engine: engine, payments: payments, inspection: inspection, reconciler: reconcile.New(engine, reconcile.Config{
		Every:    cmp.Or(config.ReconcileEvery, time.Hour),
		PageSize: pageSize,
		Rand:     cmp.Or(deps.Rand, rand.Reader),
	})}, nil
}

// Register serves PaymentService, ReconciliationService and InspectionService.
func (s *Service) Register(registrar grpc.ServiceRegistrar) {
	paymentv1.RegisterPaymentServiceServer(registrar, s.payments)
	paymentv1.RegisterReconciliationServiceServer(registrar, &api.Reconciliation{Reconciler: s.reconciler})
	paymentv1.RegisterInspectionServiceServer(registrar, s.inspection)
}
