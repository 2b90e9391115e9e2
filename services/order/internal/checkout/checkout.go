// Package checkout creates, confirms, cancels and refunds orders. It alone takes the order lock, moves
// money through the payment service, and changes several subjects in one transaction.
//
// Everything here has the same three beats: commit the intent, call payment with no transaction open,
// and commit what came back. The due loop repeats the last two with the request's own code.
package checkout

import (
	"io"
	"sync"
	"time"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault"
)

// Config holds the shop's rules.
type Config struct {
	// AnswerWithin is how long a request waits for Toss before it answers with the order as it is.
	AnswerWithin time.Duration
	Shipping     pricing.ShippingRule
	// EarnDelay is how long after payment earned points become spendable.
	EarnDelay time.Duration
	// DepositWait is how long a virtual account may stay empty after its order's time to pay.
	DepositWait time.Duration
}

// Deps is what checkout works with.
type Deps struct {
	DB              *database.DB
	Locks           orderlock.Locker
	Payments        paymentv1.PaymentServiceClient
	Reconciliations paymentv1.ReconciliationServiceClient
	Vault           vault.Vault
	Now             func() time.Time
	Rand            io.Reader
}

// Service is safe for concurrent use, and any number of replicas may share a database.
type Service struct {
	config  Config
	deps    Deps
	metrics metrics
	// Counts the turns whose requests may have been answered already; Run waits for them.
	turns sync.WaitGroup
}

// New returns a Service.
func New(config Config, deps Deps) *Service {
	return &Service{config: config, deps: deps, metrics: newMetrics()}
}

// now is in the form that times have once stored, so that comparing with stored ones is exact.
func (s *Service) now() time.Time { return s.deps.Now().UTC().Truncate(time.Microsecond) }

// jitter returns a random number from 0 to 1.
func (s *Service) jitter() float64 {
	var random [1]byte
	_, _ = s.deps.Rand.Read(random[:]) // without it the number is 0, which will do
	return float64(random[0]) / 256
}
