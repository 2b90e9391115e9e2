package tosssim_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

// inbox is a merchant that answers every webhook with one status.
type inbox struct {
	status   int
	received []response
}

func (i *inbox) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	i.received = append(i.received, response{header: r.Header, body: string(body)})
	return &http.Response{StatusCode: i.status, Body: http.NoBody}, err
}

func (i *inbox) config() tosssim.Config {
	return tosssim.Config{WebhookClient: &http.Client{Transport: i}, Settings: tosssim.Settings{WebhookURL: "http://shop.test/hook"}}
}

func (i *inbox) statuses() []any {
	var statuses []any
	for _, event := range i.received {
		statuses = append(statuses, event.field("data.status"))
	}
	return statuses
}

func TestDepositSendsBothEvents(t *testing.T) {
	shop := &inbox{status: http.StatusOK}
	s := setup(t, shop.config())
	s.configure(func(s *tosssim.Settings) { s.SignWebhooks = true })
	payment := s.must(s.Deposit(s.confirmed(tosssim.MethodVirtualAccount, tosssim.Options{}).PaymentKey))
	require.Equal(t, 4, s.DeliverWebhooks(t.Context()))

	callback, changed := shop.received[2], shop.received[3]
	require.JSONEq(t, `{"createdAt":"2027-03-30T23:50:00","status":"DONE","orderId":"order-1","secret":"`+
		payment.Secret+`","transactionKey":"`+payment.LastTransactionKey+`"}`, callback.body)
	require.Equal(t, "PAYMENT_STATUS_CHANGED", changed.field("eventType"))
	require.Equal(t, "DONE", changed.field("data.status"))

	mac := hmac.New(sha256.New, []byte(tosssim.SecurityKey))
	mac.Write([]byte(callback.body + ":" + callback.header.Get("Tosspayments-Webhook-Transmission-Time")))
	require.Equal(t, "v1:"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), callback.header.Get("Tosspayments-Webhook-Signature"))
}

func TestWebhookRetries(t *testing.T) {
	shop := &inbox{status: http.StatusNoContent} // Only 200 counts.
	s := setup(t, shop.config())
	s.confirmed(tosssim.MethodCard, tosssim.Options{})
	require.Equal(t, 1, s.DeliverWebhooks(t.Context()))
	for minutes := 1; minutes <= 4096; minutes *= 4 {
		s.Advance(time.Duration(minutes)*time.Minute - time.Second)
		require.Zero(t, s.DeliverWebhooks(t.Context()))
		s.Advance(time.Second)
		require.Equal(t, 1, s.DeliverWebhooks(t.Context()))
	}
	require.Zero(t, s.Totals().PendingWebhooks)
	require.Equal(t, "7", shop.received[7].header.Get("Tosspayments-Webhook-Transmission-Retried-Count"))
}

func TestWebhookFaults(t *testing.T) {
	for name, test := range map[string]struct {
		fault tosssim.Fault
		want  []any
	}{
		"dropped":    {tosssim.Fault{Reply: tosssim.ReplyLost}, []any{"CANCELED"}},
		"duplicated": {tosssim.Fault{Duplicates: 2}, []any{"DONE", "DONE", "DONE", "CANCELED"}},
		"delayed":    {tosssim.Fault{Delay: time.Minute}, []any{"CANCELED", "DONE"}},
		"reordered":  {tosssim.Fault{Reorder: true}, []any{"CANCELED", "DONE"}},
	} {
		t.Run(name, func(t *testing.T) {
			shop := &inbox{status: http.StatusOK}
			s := setup(t, shop.config())
			test.fault.Operation, test.fault.Times = tosssim.OpWebhook, 1
			s.inject(test.fault)
			s.cancel(s.confirmed(tosssim.MethodCard, tosssim.Options{}), "")
			s.DeliverWebhooks(t.Context())
			s.Advance(time.Minute)
			s.DeliverWebhooks(t.Context())
			require.Equal(t, test.want, shop.statuses())
		})
	}
}

func TestSameSeedSameBytes(t *testing.T) {
	run := func() []response {
		shop := &inbox{status: http.StatusOK}
		s := setup(t, shop.config())
		for range 20 {
			s.card()
		}
		s.Advance(time.Hour)
		require.Equal(t, 20, s.DeliverWebhooks(t.Context()), "one for each expiry")
		return shop.received
	}
	first := run()
	require.Equal(t, first, run())
}
