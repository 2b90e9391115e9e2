package problem

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
)

// errorBody is orderv1.Error as JSON. protojson takes ten times as long over its details, and under
// overload that time comes out of the checkouts.
type errorBody struct {
	Code      Code   `json:"code"`
	Message   string `json:"message"`
	RequestID string `json:"requestId"`
	Details   []any  `json:"details"`
}

type errorInfo struct {
	Type     string            `json:"@type"`
	Reason   Code              `json:"reason"`
	Domain   string            `json:"domain"`
	Metadata map[string]string `json:"metadata"`
}

type retryInfo struct {
	Type       string `json:"@type"`
	RetryDelay string `json:"retryDelay"`
}

// WriteHTTP answers an HTTP request with the problem.
func (e *Error) WriteHTTP(w http.ResponseWriter, requestID string) {
	info := errorInfo{"type.googleapis.com/google.rpc.ErrorInfo", e.Code, Domain, e.Facts}
	if info.Metadata == nil {
		info.Metadata = map[string]string{}
	}
	body := errorBody{e.Code, e.Message, requestID, []any{info}}
	if wait := e.RetryAfter; wait > 0 {
		body.Details = append(body.Details, retryInfo{"type.googleapis.com/google.rpc.RetryInfo", strconv.FormatFloat(wait.Seconds(), 'f', 9, 64) + "s"})
		w.Header().Set("Retry-After", ratelimit.RetryAfter(wait))
	}
	if e.Code == Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Code.HTTPStatus())
	_ = json.NewEncoder(w).Encode(body) // Only a caller who has gone makes it fail.
}
