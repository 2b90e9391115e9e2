package tosssim_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

func TestConfirmChargesOnce(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.must(s.Authenticate(tosssim.Checkout{OrderID: orderID, Amount: 32_000}))
	require.Equal(t, "200 IN_PROGRESS", s.lookUp(payment).outcome())
	require.Zero(t, s.Books(orderID).Charges)

	reply := s.confirm(payment, "a")
	require.Equal(t, "200 DONE", reply.outcome())
	require.Equal(t, "카드", reply.field("method"))
	require.Equal(t, "2027-03-30T23:50:00+09:00", reply.field("approvedAt"))
	require.EqualValues(t, 2909, reply.field("vat"))
	require.Contains(t, reply.body, `"cancels":null`)
	require.NotNil(t, reply.field("secret"))
	require.Len(t, reply.header.Get("X-Tosspayments-Trace-Id"), 32)

	require.Equal(t, "400 ALREADY_PROCESSED_PAYMENT", s.confirm(payment, "b").outcome())
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 32_000, Balance: 32_000}, s.Books(orderID).Money)
	require.Equal(t, tosssim.Calls{Confirm: 2, Lookup: 1}, s.Books(orderID).Calls)
	require.Equal(t, confirmBody(payment), s.Requests(orderID, tosssim.OpConfirm)[1].Body)
}

func TestConfirmRefusesWhatWasNotAuthenticated(t *testing.T) {
	s := setup(t, tosssim.Config{})
	body := confirmBody(s.card())
	for changed, want := range map[string]string{
		strings.Replace(body, ":10000", ":100", 1):     "403 FORBIDDEN_REQUEST",
		strings.Replace(body, orderID, "order-2", 1):   "403 FORBIDDEN_REQUEST",
		strings.Replace(body, orderID, "o", 1):         "400 INVALID_ORDER_ID",
		strings.Replace(body, "tsim", "other", 1):      "404 NOT_FOUND_PAYMENT_SESSION",
		strings.Replace(body, ":10000", ":10000.5", 1): "400 INVALID_REQUEST",
		body[:20]: "400 INVALID_REQUEST",
	} {
		require.Equal(t, want, s.post("/v1/payments/confirm", changed).outcome(), changed)
	}
	require.Zero(t, s.Totals().Charges)
}

func TestKeys(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.authenticated(tosssim.MethodCard, tosssim.Options{ClientKey: tosssim.WidgetClientKey})
	noColon := "Basic " + base64.StdEncoding.EncodeToString([]byte(tosssim.APISecretKey))
	require.Equal(t, "403 INCORRECT_BASIC_AUTH_FORMAT", s.get("/v1/payments/x", "Authorization", noColon).outcome())
	require.Equal(t, "404 NOT_FOUND_PAYMENT_SESSION", s.confirm(payment, "a").outcome(), "a mixed pair")

	s.secretKey = "test_sk_other"
	require.Equal(t, "401 UNAUTHORIZED_KEY", s.confirm(payment, "a").outcome())

	s.secretKey = tosssim.WidgetSecretKey
	require.Equal(t, "200 DONE", s.confirm(payment, "a").outcome(), "an idempotency key belongs to one secret key")
	require.Equal(t, "404 NOT_FOUND_MERCHANT", s.get("/v1/payments/orders/"+orderID).outcome())
	s.secretKey = tosssim.APISecretKey
	require.Equal(t, "200 DONE", s.get("/v1/payments/orders/"+orderID).outcome())
}

func TestIdempotencyReplaysTheFirstReply(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.card()
	wrong := payment
	wrong.Amount = 1
	require.Equal(t, "403 FORBIDDEN_REQUEST", s.confirm(wrong, "a").outcome())
	require.Equal(t, "403 FORBIDDEN_REQUEST", s.confirm(payment, "a").outcome(), "an error, whatever the body")
	require.Equal(t, "400 INVALID_IDEMPOTENCY_KEY", s.confirm(payment, strings.Repeat("k", 301)).outcome())

	first := s.confirm(payment, "b")
	require.Equal(t, "200 CANCELED", s.cancel(payment, "").outcome())
	require.Equal(t, first.body, s.confirm(payment, "b").body, "the old snapshot")

	s.Advance(15*24*time.Hour + time.Second)
	require.Equal(t, "400 ALREADY_PROCESSED_PAYMENT", s.confirm(payment, "b").outcome())
}

func TestDeclines(t *testing.T) {
	s := setup(t, tosssim.Config{})
	declined := s.authenticated(tosssim.MethodCard, tosssim.Options{Decline: "REJECT_CARD_PAYMENT"})
	require.Equal(t, "403 REJECT_CARD_PAYMENT", s.confirm(declined, "a").outcome())
	require.Equal(t, "200 ABORTED", s.lookUp(declined).outcome())
	require.Equal(t, "REJECT_CARD_PAYMENT", s.lookUp(declined).field("failure.code"))

	payment := s.card()
	for code, want := range map[string]string{"FDS_ERROR": "403 FDS_ERROR", "NO_SUCH": "400 INVALID_TEST_CODE"} {
		require.Equal(t, want, s.post("/v1/payments/confirm", confirmBody(payment), "TossPayments-Test-Code", code).outcome())
	}
	require.Equal(t, "200 IN_PROGRESS", s.lookUp(payment).outcome())

	small := s.must(s.Authenticate(tosssim.Checkout{OrderID: orderID, Amount: 99}))
	require.Equal(t, "400 BELOW_MINIMUM_AMOUNT", s.confirm(small, "b").outcome())
	require.Zero(t, s.Totals().Charges)
}

func TestExpiryAndLateApproval(t *testing.T) {
	s := setup(t, tosssim.Config{})
	late := s.card()
	s.Advance(10*time.Minute - time.Second)
	require.Equal(t, "200 IN_PROGRESS", s.lookUp(late).outcome())
	s.Advance(time.Second)
	require.Equal(t, "404 NOT_FOUND_PAYMENT_SESSION", s.confirm(late, "a").outcome())
	require.Equal(t, "200 EXPIRED", s.lookUp(late).outcome())
	s.configure(func(s *tosssim.Settings) { s.HideUnapproved = true })
	require.Equal(t, "404 NOT_FOUND_PAYMENT", s.lookUp(late).outcome())

	s.confirmed(tosssim.MethodCard, tosssim.Options{})
	_, err := s.Approve(late.PaymentKey)
	require.ErrorContains(t, err, "DUPLICATED_ORDER_ID")

	s.configure(func(s *tosssim.Settings) { s.AllowSecondApproval = true })
	s.must(s.Approve(late.PaymentKey))
	require.Equal(t, "200 DONE", s.lookUp(late).outcome())
	require.Equal(t, 2, s.Books(orderID).Charges)
	require.Equal(t, 1, s.Totals().DoubleCharges)
}

func BenchmarkCheckout(b *testing.B) {
	s := setup(b, tosssim.Config{Settings: tosssim.Settings{SkipRequestLog: true}})
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		payment, err := s.Authenticate(tosssim.Checkout{OrderID: fmt.Sprint("order-", i), Amount: 10_000})
		if reply := s.confirm(payment, payment.PaymentKey); err != nil || reply.status != 200 {
			b.Fatal(err, reply)
		}
	}
}
