// Package webhook wires the webhook service, which turns Toss's events into lookups. It changes
// nothing on an event's word: the payment service asks Toss, and order applies what it finds.
package webhook

import (
	"context"
	"net/http"

	"google.golang.org/grpc"

	webhookv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/webhook/v1"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/inbox"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/intake"
)

// Path is where Toss is told to post.
const Path = "/webhooks/toss"

type (
	// Config holds the service's settings.
	Config = intake.Config
	// Deps is what the service works with. Of the payment service it calls only VerifyEvent and Refresh.
	Deps = inbox.Deps
)

// Service is one replica of the webhook service.
type Service struct {
	inbox  *inbox.Inbox
	intake *intake.Intake
}

// New applies the service's migrations. It starts nothing.
func New(ctx context.Context, config Config, deps Deps) (*Service, error) {
	box, err := inbox.Open(ctx, deps)
	if err != nil {
		return nil, err
	}
	door, err := intake.New(ctx, config, deps.Payments, box, deps.Now)
	if err != nil {
		return nil, err
	}
	return &Service{inbox: box, intake: door}, nil
}

// Register adds the gRPC service.
func (s *Service) Register(server grpc.ServiceRegistrar) {
	webhookv1.RegisterWebhookServiceServer(server, s.intake)
}

// Handler serves POST on Path.
func (s *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(Path, s.intake)
	return mux
}

// Run makes the lookups until ctx ends, and returns once those in flight have finished.
func (s *Service) Run(ctx context.Context) error { return s.inbox.Run(ctx) }

// RunOnce makes the lookups that are due, one after another, and returns how many answered.
func (s *Service) RunOnce(ctx context.Context) (int, error) { return s.inbox.RunOnce(ctx) }
