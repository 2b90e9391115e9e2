package api

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
)

func TestRESTErrorIsTheGRPCStatusAsJSON(t *testing.T) {
	for _, refusal := range []*problem.Error{
		problem.New(problem.NotFound, "there is no such order"),
		problem.Invalid("lines[0].name", "%q is too long", "<사과>\n").With("productId", "a&b"),
		problem.Throttled(time.Second),
		problem.Throttled(1234567 * time.Nanosecond),
	} {
		reply := httptest.NewRecorder()
		WriteError(reply, httptest.NewRequestWithContext(telemetry.WithRequestID(t.Context(), "req_1"), http.MethodGet, "/", http.NoBody), refusal)

		var got orderv1.Error
		require.NoError(t, protojson.Unmarshal(reply.Body.Bytes(), &got))
		status := refusal.GRPCStatus().Proto()
		want := &orderv1.Error{Code: string(refusal.Code), Message: status.GetMessage(), RequestId: "req_1", Details: status.GetDetails()}
		require.JSONEq(t, protojson.Format(want), protojson.Format(&got))
	}
}
