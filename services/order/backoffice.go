package order

import (
	"context"
	"errors"
	"log/slog"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/api"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/delivery"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff"
)

const purgeEvery = 10 * time.Minute

// wireEvents builds the feed, and what follows it: the daily totals and the deliveries.
func (s *Service) wireEvents(ctx context.Context, config Config) (err error) {
	if err := s.deps.DB.MigrateQueue(ctx); err != nil {
		return err
	}
	s.courier, err = delivery.New(delivery.Deps{
		DB: s.deps.DB, Vault: s.vault, Now: s.deps.Now, Rand: s.deps.Rand, AllowPrivate: config.AllowPrivateEndpoints,
		Payload: func(ctx context.Context, eventID string) ([]byte, error) {
			stored, err := s.feed.Get(ctx, eventID)
			if err != nil {
				return nil, err
			}
			return api.EventJSON(stored)
		},
	})
	s.feed = event.NewFeed(s.deps.DB, report.Tally, s.courier.Enqueue)
	return err
}

// EnsureAdmin creates an admin unless the login exists, whatever its password and role have become.
func (s *Service) EnsureAdmin(ctx context.Context, login, password string) error {
	if _, err := s.staff.Member(ctx, login); problem.CodeOf(err) != problem.NotFound {
		return err
	}
	hashed, err := staff.ChoosePassword("password", password)
	if err == nil {
		_, err = s.staff.CreateMember(ctx, s.deps.DB, login, orderv1.Role_ROLE_ADMIN, hashed)
	}
	return err
}

// purge deletes expired sessions and old deliveries until ctx ends.
func (s *Service) purge(ctx context.Context) {
	for pause.For(ctx, purgeEvery) == nil {
		if err := errors.Join(s.staff.Purge(ctx), s.courier.Purge(ctx)); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "could not delete what has expired", "error", err)
		}
	}
}
