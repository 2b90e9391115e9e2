package intake

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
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
		problem.New(problem.MethodNotAllowed, "webhooks are sent with POST").WriteHTTP(w, telemetry.RequestID(ctx))
		return
	}
	response, refusal := in.receive(ctx, in.config.TrustedProxies.FromRequest(r), func() ([]byte, error) { return readBody(w, r) })
	if refusal != nil {
		refusal.WriteHTTP(w, telemetry.RequestID(ctx))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]bool{"queued": response.GetQueued()}) // Fails only once the sender has gone.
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
