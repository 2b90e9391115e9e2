package event_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/services/webhook/internal/event"
)

func samples(t testing.TB) map[string][]byte {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	bodies := map[string][]byte{}
	for _, path := range paths {
		bodies[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return bodies
}

func TestSamples(t *testing.T) {
	t.Parallel()
	used := map[string]*paymentv1.VerifyEventRequest{
		"webhook-deposit-callback.json": {
			EventType: event.DepositCallback, OrderId: "ord_sample_va_0003", TransactionKey: "txrd_sample00000000000000000004",
			Status: "DONE", SecretRequired: true, Secret: "ps_sampleDepositSecret000000003",
		},
		"webhook-payment-status-changed.json": {
			EventType: event.PaymentStatusChanged, OrderId: "ord_sample_card_0001", PaymentKey: "tsamp20260304101500Aa1b2",
			TransactionKey: "txrd_sample00000000000000000001", Status: "DONE", Secret: "ps_sampleCardSecret000000000001",
		},
		"webhook-cancel-status-changed.json": {
			EventType: event.CancelStatusChanged, TransactionKey: "txrd_sample00000000000000000009", Status: "DONE",
		},
	}
	for name, body := range samples(t) {
		claim, err := event.Parse(body)
		if want, ok := used[name]; ok {
			require.NoError(t, err, name)
			require.True(t, proto.Equal(want, claim), "%s: got %v", name, claim)
		} else {
			require.ErrorIs(t, err, event.ErrUnused, name)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	for body, cause := range map[string]string{
		``:                                       "the body must be a JSON object",
		`[]`:                                     "the body must be a JSON object",
		`{"orderId":"o"} {}`:                     "the body must be a JSON object",
		`null`:                                   "orderId is missing",
		`{"orderId":"o","secret":12345}`:         "secret must be a string",
		`{"orderId":"o\u0000"}`:                  "orderId must be at most",
		`{"eventType":7}`:                        "eventType must be a string",
		`{"eventType":"PAYMENT_STATUS_CHANGED"}`: "data must be a JSON object",
		`{"eventType":"PAYMENT_STATUS_CHANGED","data":{}}`:            "data.orderId is missing",
		`{"eventType":"CANCEL_STATUS_CHANGED","data":null}`:           "data.transactionKey is missing",
		`{"orderId":"o","status":"` + strings.Repeat("A", 600) + `"}`: "status must be at most",
	} {
		_, err := event.Parse([]byte(body))
		require.ErrorContains(t, err, cause, body)
	}
}

func FuzzParse(f *testing.F) {
	for _, body := range samples(f) {
		f.Add(body)
	}
	f.Add([]byte(`{"eventType":"DEPOSIT_CALLBACK","orderId":"o","secret":null}`))
	f.Add([]byte("{\"orderId\":\"\xff\",\"secret\":\"\\ud800\"}"))
	f.Fuzz(func(t *testing.T, body []byte) {
		claim, err := event.Parse(body)
		if err != nil {
			require.Nil(t, claim)
			require.NotContains(t, err.Error(), "ps_sample")
			return
		}
		_, err = proto.Marshal(claim)
		require.NoError(t, err, "a claim can always be sent to the payment service")
		require.NotEmpty(t, claim.GetOrderId()+claim.GetTransactionKey())
		require.Equal(t, claim.GetEventType() == event.DepositCallback, claim.GetSecretRequired())
	})
}
