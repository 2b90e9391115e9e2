// Package api translates between the gRPC contracts and the rest of the payment service.
package api

import (
	"context"
	"errors"
	"log/slog"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/steps"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

// handle validates a request, does the work and turns its error into a status.
func handle[Response any](ctx context.Context, request proto.Message, work func() (*Response, error)) (*Response, error) {
	if err := protovalidate.Validate(request); err != nil {
		return nil, problem.New(problem.InvalidArgument, "%v", err)
	}
	response, err := work()
	switch {
	case err == nil:
		return response, nil
	case problem.From(err) != nil:
		return nil, err
	case errors.Is(err, store.ErrNotFound):
		return nil, problem.New(problem.NotFound, "there is no such run or finding")
	case errors.Is(err, steps.ErrNotNow), errors.Is(err, steps.ErrContended), ctx.Err() != nil:
		return nil, problem.New(problem.Unavailable, "%v", err)
	}
	slog.ErrorContext(ctx, "a payment request failed", "request", proto.MessageName(request).Name(), "error", err)
	if database.IsStatementError(err) {
		return nil, problem.New(problem.Internal, "the payment service failed")
	}
	return nil, problem.New(problem.Unavailable, "the payment service cannot do this now; ask again")
}

func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}
