// Package order wires the order service: orders, the catalog, refunds and events, with their REST API and pages.
package order

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/api"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/audit"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/delivery"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/checkoutpage"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/console"
)

// JWTConfig says how the merchant signs buyers' tokens.
type JWTConfig = auth.JWTConfig

// Config holds the service's settings; docs/settings.md describes each.
type Config struct {
	PublicURL      string
	ShopName       string
	AllowedOrigins []string
	Proxies        ratelimit.Proxies
	SDKURL         string
	TossClientKey  string
	// CheckoutSources are further origins that the checkout page's Content-Security-Policy allows.
	CheckoutSources []string

	APIKey             string
	JWT                JWTConfig
	Inbound, PerCaller ratelimit.Rate
	OverloadWait       time.Duration

	ConfirmWait      time.Duration
	ShippingFee      int64
	FreeShippingFrom int64
	PointsDelay      time.Duration
	DepositWait      time.Duration

	AllowPrivateEndpoints bool
}

// Deps is everything that the service takes from outside, so that a simulation can stand in for all of it.
type Deps struct {
	DB      *database.DB
	Locks   orderlock.Locker
	Payment grpc.ClientConnInterface
	Keyring *seal.Keyring
	Now     func() time.Time
	Rand    io.Reader // safe for concurrent use
}

// Service is the order service.
type Service struct {
	deps     Deps
	vault    vault.Vault
	checkout *checkout.Service
	staff    *staff.Directory
	feed     *event.Feed
	courier  *delivery.Courier
	api      *api.Server
	audit    *audit.Server
	handler  http.Handler
}

// New migrates the service's database and wires it up. What it starts ends with ctx.
func New(ctx context.Context, config Config, deps Deps) (*Service, error) {
	if err := deps.DB.Migrate(ctx, migrations.Files); err != nil {
		return nil, err
	}
	config.PublicURL = strings.TrimSuffix(config.PublicURL, "/")
	s := &Service{deps: deps, vault: vault.New(deps.Keyring), staff: staff.New(deps.DB, deps.Now, deps.Rand)}
	salt, err := s.customerKeySalt(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.wireEvents(ctx, config); err != nil {
		return nil, err
	}
	tokens := auth.NewTokens(deps.Keyring)
	gate, err := auth.NewGate(ctx, auth.Config{
		APIKey: config.APIKey, JWT: config.JWT, Tokens: tokens, Directory: s.staff,
		Inbound: config.Inbound, PerCaller: config.PerCaller, Now: deps.Now,
	})
	if err != nil {
		return nil, err
	}

	payments, reconciliations := paymentv1.NewPaymentServiceClient(deps.Payment), paymentv1.NewReconciliationServiceClient(deps.Payment)
	s.checkout = checkout.New(checkout.Config{
		AnswerWithin: config.ConfirmWait, EarnDelay: config.PointsDelay, DepositWait: config.DepositWait,
		Shipping: pricing.ShippingRule{Fee: config.ShippingFee, FreeFrom: config.FreeShippingFrom},
	}, checkout.Deps{
		DB: deps.DB, Locks: deps.Locks, Payments: payments, Reconciliations: reconciliations, Vault: s.vault, Now: deps.Now, Rand: deps.Rand,
	})
	s.api = api.New(api.Config{
		PublicURL: config.PublicURL, AllowedOrigins: config.AllowedOrigins, Proxies: config.Proxies,
		SDKURL: config.SDKURL, ClientKey: config.TossClientKey, CustomerKeySalt: salt, OverloadWait: config.OverloadWait,
	}, api.Deps{
		DB: deps.DB, Checkout: s.checkout, Gate: gate, Tokens: tokens, Payments: payments, Reconciliations: reconciliations,
		Staff: s.staff, Feed: s.feed, Courier: s.courier, Reports: report.New(deps.DB, reconciliations, deps.Now),
		Now: deps.Now, Rand: deps.Rand,
	})
	s.audit = audit.New(deps.DB, deps.Payment, deps.Now)
	s.handler, err = s.routes(ctx, config)
	return s, err
}

// customerKeySalt is the first sealed value read, so a wrong ENCRYPTION_KEY stops the service at once.
func (s *Service) customerKeySalt(ctx context.Context) ([]byte, error) {
	fresh := make([]byte, 32)
	if _, err := io.ReadFull(s.deps.Rand, fresh); err != nil {
		return nil, fmt.Errorf("make a salt: %w", err)
	}
	return s.vault.Ensure(ctx, s.deps.DB, "customer key salt", fresh)
}

// routes serves REST and the pages. They are clients of the gRPC methods, behind the same interceptors.
func (s *Service) routes(ctx context.Context, config Config) (http.Handler, error) {
	conn := rpc.NewLocal(s.UnaryInterceptors()...)
	s.Register(conn)
	rest, err := s.api.REST(ctx, conn)

	mux := http.NewServeMux()
	mux.Handle("/v1/", rest)
	mux.Handle("/checkout/", s.api.Pages(checkoutpage.New(conn, checkoutpage.Config{
		PublicURL: config.PublicURL, SDKURL: config.SDKURL, ShopName: config.ShopName, ExtraSources: config.CheckoutSources,
	})))
	mux.Handle("/console/", s.api.Pages(console.New(conn, console.Config{
		PublicURL: config.PublicURL, ShopName: config.ShopName, Sessions: staff.NewSessionStore(s.deps.DB, s.deps.Now), Now: s.deps.Now,
	})))
	return mux, err
}

// Handler serves /v1/, /checkout/ and /console.
func (s *Service) Handler() http.Handler { return s.handler }

// Register adds the public gRPC services to a server, which must also be given the interceptors.
func (s *Service) Register(registrar grpc.ServiceRegistrar) {
	s.api.Register(registrar)
	orderv1.RegisterAuditServiceServer(registrar, s.audit)
}

// UnaryInterceptors returns the rate limits, authorization, validation and idempotency of unary calls.
func (s *Service) UnaryInterceptors() []grpc.UnaryServerInterceptor { return s.api.UnaryInterceptors() }

// StreamInterceptors returns the same for streams.
func (s *Service) StreamInterceptors() []grpc.StreamServerInterceptor {
	return s.api.StreamInterceptors()
}

// Run does the background work until ctx ends, and returns once the work in flight has finished.
func (s *Service) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.checkout.Run(ctx) })
	group.Go(func() error { return s.vault.Rotate(ctx, s.deps.DB) })
	group.Go(func() error { s.feed.Run(ctx); return nil })
	group.Go(func() error { return s.courier.Run(ctx) })
	group.Go(func() error { s.purge(ctx); return nil })
	return group.Wait()
}

// RunOnce makes one pass over the background work, and counts what it did. Deliveries are queued, and
// sent only by Run.
func (s *Service) RunOnce(ctx context.Context) (int, error) {
	stepped, stepErr := s.checkout.RunOnce(ctx)
	sequenced, feedErr := s.feed.Sequence(ctx)
	return stepped + sequenced, errors.Join(stepErr, feedErr)
}
