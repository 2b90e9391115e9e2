package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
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

// errorBody is orderv1.Error as JSON. protojson takes ten times as long over its details, and under
// overload that time comes out of the checkouts.
type errorBody struct {
	Code      problem.Code `json:"code"`
	Message   string       `json:"message"`
	RequestID string       `json:"requestId"`
	Details   []any        `json:"details"`
}

type errorInfo struct {
	Type     string            `json:"@type"`
	Reason   problem.Code      `json:"reason"`
	Domain   string            `json:"domain"`
	Metadata map[string]string `json:"metadata"`
}

type retryInfo struct {
	Type       string `json:"@type"`
	RetryDelay string `json:"retryDelay"`
}

// WriteError answers an HTTP request with the API's error body.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := problem.From(publicError(r.Context(), err))
	if refusal == nil {
		refusal = problem.New(problem.Unavailable, "the request was given up before it was answered")
	}
	info := errorInfo{"type.googleapis.com/google.rpc.ErrorInfo", refusal.Code, problem.Domain, refusal.Facts}
	if info.Metadata == nil {
		info.Metadata = map[string]string{}
	}
	body := errorBody{refusal.Code, refusal.Message, telemetry.RequestID(r.Context()), []any{info}}
	if wait := refusal.RetryAfter; wait > 0 {
		body.Details = append(body.Details, retryInfo{"type.googleapis.com/google.rpc.RetryInfo", strconv.FormatFloat(wait.Seconds(), 'f', 9, 64) + "s"})
		w.Header().Set("Retry-After", ratelimit.RetryAfter(wait))
	}
	if refusal.Code == problem.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Code.HTTPStatus())
	_ = json.NewEncoder(w).Encode(body) // Only a caller who has gone makes it fail.
}
