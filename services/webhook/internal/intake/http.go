package intake

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

// An event holds a whole Payment, with every cancel made on it.
const maxBodyBytes = 1 << 20

// ServeHTTP takes one event. Toss sends it again after any answer but 200.
func (in *Intake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	if telemetry.RequestID(ctx) == "" {
		ctx = telemetry.WithRequestID(ctx, telemetry.NewRequestID())
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, problem.New(problem.MethodNotAllowed, "webhooks are sent with POST"), telemetry.RequestID(ctx))
		return
	}
	response, refusal := in.receive(ctx, in.config.TrustedProxies.FromRequest(r), func() ([]byte, error) { return readBody(w, r) })
	if refusal != nil {
		refuse(w, refusal, telemetry.RequestID(ctx))
		return
	}
	writeJSON(w, http.StatusOK, map[string]any{"queued": response.GetQueued()})
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, problem.New(problem.RequestTooLarge, "the body is larger than %d bytes", maxBodyBytes)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidArgument, "the body did not arrive whole")
	}
	return body, nil
}

func refuse(w http.ResponseWriter, refusal *problem.Error, requestID string) {
	if refusal.RetryAfter > 0 {
		w.Header().Set("Retry-After", ratelimit.RetryAfter(refusal.RetryAfter))
	}
	writeJSON(w, refusal.Code.HTTPStatus(), map[string]any{"code": refusal.Code, "message": refusal.Message, "requestId": requestID})
}

func writeJSON(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // Fails only once the sender has gone.
}
