package tosssim_test

import (
	"fmt"
	"net/url"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

func (s *toss) openWindow() (window string, payment tosssim.Payment) {
	reply := s.post("/sdk/payments", `{"clientKey":"`+tosssim.APIClientKey+`","orderId":"order-1","orderName":"<script>","amount":12000,
		"window":{"successUrl":"http://shop.test/ok?lang=en","failUrl":"http://shop.test/no"}}`)
	require.Equal(s.t, 200, reply.status, reply.body)
	window = fmt.Sprint(reply.field("path"))
	return window, s.must(s.Payment(path.Base(window)))
}

func (s *toss) press(window, action string) response {
	return s.post(window, `{"method":"CARD","action":"`+action+`"}`)
}

func TestWindowRedirects(t *testing.T) {
	s := setup(t, tosssim.Config{})
	window, payment := s.openWindow()
	require.Contains(t, s.get(window).body, "12,000원")
	require.Contains(t, s.get(window+"?lang=en").body, "₩12,000")
	for _, page := range []string{window, "/", "/receipts/" + payment.PaymentKey} {
		require.Contains(t, s.get(page).body, "&lt;script&gt;")
	}
	require.Equal(t, "404 NOT_FOUND_PAYMENT_SESSION", s.confirm(payment, "a").outcome(), "not authenticated yet")

	canceled, err := url.Parse(fmt.Sprint(s.press(window, "cancel").field("redirect")))
	require.NoError(t, err)
	require.Equal(t, "PAY_PROCESS_CANCELED", canceled.Query().Get("code"))
	require.False(t, canceled.Query().Has("orderId"))

	require.Equal(t, "http://shop.test/ok?lang=en&amount=12000&orderId=order-1&paymentKey="+payment.PaymentKey, s.press(window, "pay").field("redirect"))
	require.Equal(t, "200 DONE", s.confirm(payment, "b").outcome())
}

func TestWindowExpiresAfterThirtyMinutes(t *testing.T) {
	s := setup(t, tosssim.Config{})
	inTime, payment := s.openWindow()
	tooLate, _ := s.openWindow()
	s.Advance(29 * time.Minute)
	s.press(inTime, "pay")
	s.Advance(time.Minute)
	require.Equal(t, "404 NOT_FOUND_PAYMENT_SESSION", s.press(tooLate, "pay").outcome())
	require.Equal(t, "200 DONE", s.confirm(payment, "a").outcome(), "authentication starts the second clock")
}

func TestWindowFaultsEndByThemselves(t *testing.T) {
	for action, want := range map[string]string{
		"lost-request": "lost", "outage": "lost", "rate-limit": "429 TOO_MANY_REQUESTS", "error": "400 PROVIDER_ERROR",
	} {
		t.Run(action, func(t *testing.T) {
			s := setup(t, tosssim.Config{})
			window, payment := s.openWindow()
			s.press(window, action)
			require.Equal(t, want, s.confirm(payment, "a").outcome())
			s.Advance(20 * time.Second)
			require.Equal(t, "200 DONE", s.confirm(payment, "b").outcome())
		})
	}
}
