package api

import (
	"context"
	"log/slog"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

// publicError is the one place where an error becomes an answer. What is not a problem is logged, and
// the caller learns only whether trying again may help.
func publicError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if known := problem.From(err); known != nil {
		return known
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	slog.ErrorContext(ctx, "request failed", "error", err)
	if database.IsStatementError(err) || status.Code(err) == codes.Internal {
		return problem.New(problem.Internal, "the request failed on our side; the log has the cause under its requestId")
	}
	return problem.New(problem.Unavailable, "the request could not be finished just now, and may have taken effect; read the resource or send it again")
}

// WriteError answers an HTTP request with the API's error body.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := problem.From(publicError(r.Context(), err))
	if refusal == nil {
		refusal = problem.New(problem.Unavailable, "the request was given up before it was answered")
	}
	refusal.WriteHTTP(w, telemetry.RequestID(r.Context()))
}
