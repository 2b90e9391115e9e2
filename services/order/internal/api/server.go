// Package api is the order service's public face: gRPC handlers, the same over REST, and what every
// call passes through on its way in and out. Handlers only translate.
package api

import (
	"io"
	"time"

	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/delivery"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff"
)

// Config is what the API tells buyers' browsers, and which of them it believes.
type Config struct {
	PublicURL      string
	AllowedOrigins []string
	Proxies        ratelimit.Proxies
	SDKURL         string
	ClientKey      string
	// CustomerKeySalt makes Toss's customerKey unguessable. It outlives key rotations, as buyers' saved cards must.
	CustomerKeySalt []byte
	// OverloadWait is how long a new order may queue before new orders are shed.
	OverloadWait time.Duration
}

// Deps is what the handlers call.
type Deps struct {
	DB              *database.DB
	Checkout        *checkout.Service
	Staff           *staff.Directory
	Feed            *event.Feed
	Courier         *delivery.Courier
	Reports         *report.Reports
	Gate            *auth.Gate
	Tokens          auth.Tokens
	Payments        paymentv1.PaymentServiceClient
	Reconciliations paymentv1.ReconciliationServiceClient
	Now             func() time.Time
	Rand            io.Reader
}

// Server implements the public gRPC services.
type Server struct {
	orderv1.UnimplementedOrderServiceServer
	orderv1.UnimplementedCatalogServiceServer
	orderv1.UnimplementedCustomerServiceServer
	orderv1.UnimplementedOperationsServiceServer
	orderv1.UnimplementedEventServiceServer
	orderv1.UnimplementedStaffServiceServer
	orderv1.UnimplementedReportServiceServer

	config    Config
	deps      Deps
	methods   map[string]method
	turnstile *turnstile
}

// New returns a Server.
func New(config Config, deps Deps) *Server {
	return &Server{config: config, deps: deps, methods: describeMethods(), turnstile: newTurnstile(config.OverloadWait)}
}

// Register adds the services to a gRPC server, which must also be given the interceptors.
func (s *Server) Register(registrar grpc.ServiceRegistrar) {
	orderv1.RegisterOrderServiceServer(registrar, s)
	orderv1.RegisterCatalogServiceServer(registrar, s)
	orderv1.RegisterCustomerServiceServer(registrar, s)
	orderv1.RegisterOperationsServiceServer(registrar, s)
	orderv1.RegisterEventServiceServer(registrar, s)
	orderv1.RegisterStaffServiceServer(registrar, s)
	orderv1.RegisterReportServiceServer(registrar, s)
}
