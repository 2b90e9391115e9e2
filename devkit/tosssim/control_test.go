package tosssim_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

func TestClientOverSockets(t *testing.T) {
	ctx, s := t.Context(), setup(t, tosssim.Config{})
	server := httptest.NewServer(s)
	defer server.Close()
	client := tosssim.NewClient(server.URL, server.Client())

	payment := s.must(client.Authenticate(ctx, tosssim.Checkout{OrderID: orderID, Amount: 5000, Method: tosssim.MethodVirtualAccount}))
	id, err := client.Inject(ctx, tosssim.Fault{Delay: time.Hour, HangUp: true, Times: 1})
	require.NoError(t, err)
	s.confirm(payment, "a")
	require.NoError(t, client.AwaitHeld(ctx, id, 1))
	require.NoError(t, client.Release(ctx, id))
	for _, step := range []func(context.Context, string) (tosssim.Payment, error){client.Deposit, client.ReverseDeposit, client.Deposit} {
		s.must(step(ctx, payment.PaymentKey))
	}
	s.must(client.Refund(ctx, tosssim.DashboardRefund{PaymentKey: payment.PaymentKey, Amount: 2000}))

	books, err := client.ListBooks(ctx, 0, 10)
	require.NoError(t, err)
	require.Len(t, books, 1)
	require.EqualValues(t, 3000, books[0].Balance)
	requests, err := client.Requests(ctx, orderID, tosssim.OpConfirm)
	require.NoError(t, err)
	require.Equal(t, "a", requests[0].IdempotencyKey)
	now, err := client.Advance(ctx, time.Hour)
	require.NoError(t, err)
	require.True(t, now.Equal(start.Add(time.Hour)))

	var refused *tosssim.Error
	_, err = client.Deposit(ctx, payment.PaymentKey)
	require.ErrorAs(t, err, &refused)
	require.Equal(t, http.StatusConflict, refused.Status)

	s.inject(tosssim.Outage())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/v1/payments/x", nil)
	require.NoError(t, err)
	request.SetBasicAuth(tosssim.APISecretKey, "")
	_, err = server.Client().Do(request) //nolint:bodyclose // There is no response.
	require.Error(t, err)
}

func TestRunSendsWebhooks(t *testing.T) {
	received := make(chan string, 1)
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { received <- r.URL.Path }))
	defer shop.Close()
	s := setup(t, tosssim.Config{})
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- s.Run(ctx) }()

	payment := s.confirmed(tosssim.MethodCard, tosssim.Options{})
	require.Zero(t, s.Totals().PendingWebhooks, "no URL is set yet")
	require.Equal(t, 200, s.send(ctx, http.MethodPatch, "/sim/settings", `{"webhookUrl":"`+shop.URL+`/hook"}`).status)
	s.cancel(payment, "")
	require.Equal(t, "/hook", <-received)
	stop()
	require.NoError(t, <-stopped)
}

func TestControlRefusesBadInput(t *testing.T) {
	s := setup(t, tosssim.Config{})
	for _, test := range [][3]string{
		{"/sim/faults", `{"replay":"lost"}`, "unknown field"},
		{"/sim/faults", `{"delay":"soon"}`, "invalid duration"},
		{"/sim/faults", `{"operation":"confirm"}`, "does nothing"},
		{"/sim/authenticate", `{"orderId":"order-1","amount":-1}`, "BELOW_ZERO_AMOUNT"},
		{"/sim/refund", `{"paymentKey":"x"}`, "NOT_FOUND_PAYMENT"},
	} {
		require.Contains(t, s.post(test[0], test[1]).body, test[2])
	}
	require.Equal(t, http.StatusForbidden, s.post("/sim/faults", `{"reply":"lost"}`, "Sec-Fetch-Site", "cross-site").status)
}
