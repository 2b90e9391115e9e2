package tosssim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

const toAccount = `,"refundReceiveAccount":{"bank":"20","accountNumber":"1002","holderName":"홍길동"}`

func TestPartialCancels(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.confirmed(tosssim.MethodCard, tosssim.Options{})
	for _, step := range [][2]string{
		{`,"cancelAmount":0`, "400 INVALID_REFUND_AMOUNT"},
		{`,"cancelAmount":10001`, "403 NOT_CANCELABLE_AMOUNT"},
		{`,"cancelAmount":3000,"refundableAmount":10000`, "200 PARTIAL_CANCELED"},
		{`,"cancelAmount":3000,"refundableAmount":10000`, "400 NOT_MATCHES_REFUNDABLE_AMOUNT"},
	} {
		require.Equal(t, step[1], s.cancel(payment, step[0]).outcome(), step[0])
	}
	s.configure(func(s *tosssim.Settings) { s.IgnoreRefundableAmount = true })
	require.EqualValues(t, 4000, s.cancel(payment, `,"cancelAmount":3000,"refundableAmount":10000`).field("balanceAmount"))
	s.must(s.Refund(tosssim.DashboardRefund{PaymentKey: payment.PaymentKey, Amount: 2000}))
	require.Equal(t, "200 PARTIAL_CANCELED", s.cancel(payment, "").outcome(), "even when it empties the balance")
	require.Equal(t, "403 NOT_CANCELABLE_AMOUNT", s.cancel(payment, "").outcome())
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 10_000, Refunds: 4, Refunded: 10_000}, s.Totals().Money)
}

func TestTaxFreeIsABalanceOfItsOwn(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.must(s.Charge(tosssim.Checkout{OrderID: orderID, Amount: 10_000, TaxFreeAmount: 4500}))
	require.EqualValues(t, 500, s.lookUp(payment).field("vat"))
	require.Equal(t, "403 NOT_CANCELABLE_AMOUNT", s.cancel(payment, `,"cancelAmount":6000`).outcome())
	require.Equal(t, "403 NOT_CANCELABLE_AMOUNT", s.cancel(payment, `,"cancelAmount":6000,"taxFreeAmount":5000`).outcome())
	require.EqualValues(t, 4000, s.cancel(payment, `,"cancelAmount":6000,"taxFreeAmount":500`).field("taxFreeAmount"))
}

func TestCancelDeadlines(t *testing.T) {
	const day = 24 * time.Hour
	for method, deadline := range map[tosssim.Method]time.Duration{
		tosssim.MethodMobilePhone:    day + 10*time.Minute, // the end of March in Korea
		tosssim.MethodTransfer:       180 * day,
		tosssim.MethodVirtualAccount: 365 * day,
	} {
		t.Run(string(method), func(t *testing.T) {
			s := setup(t, tosssim.Config{})
			payment := s.confirmed(method, tosssim.Options{})
			if method == tosssim.MethodVirtualAccount {
				s.must(s.Deposit(payment.PaymentKey))
			}
			s.Advance(deadline - time.Second)
			require.Equal(t, "200 PARTIAL_CANCELED", s.cancel(payment, `,"cancelAmount":1`+toAccount).outcome())
			s.Advance(time.Second)
			require.Equal(t, "403 EXCEED_MAX_REFUND_DUE", s.cancel(payment, toAccount).outcome())
		})
	}
}

func TestEscrowWithCashReceipt(t *testing.T) {
	s := setup(t, tosssim.Config{})
	payment := s.confirmed(tosssim.MethodTransfer, tosssim.Options{Escrow: true, CashReceipt: "소득공제"})
	require.Equal(t, "403 NOT_ALLOWED_PARTIAL_REFUND", s.cancel(payment, `,"cancelAmount":1`).outcome())
	reply := s.cancel(payment, "")
	require.Equal(t, "소득공제", reply.field("cashReceipt.type"))
	require.Len(t, reply.field("cashReceipts"), 2)
	require.Equal(t, "400 ALREADY_CANCELED_PAYMENT", s.cancel(payment, "").outcome())
}

func TestVirtualAccountDepositAndRefund(t *testing.T) {
	s := setup(t, tosssim.Config{})
	account := &tosssim.BankAccount{Bank: "국민", AccountNumber: "123", HolderName: "홍길동"}
	payment := s.authenticated(tosssim.MethodVirtualAccount, tosssim.Options{RefundAccount: account})
	issued := s.confirm(payment, "a")
	require.Equal(t, "200 WAITING_FOR_DEPOSIT", issued.outcome())
	require.Equal(t, "06", issued.field("virtualAccount.refundReceiveAccount.bankCode"))
	require.Nil(t, s.lookUp(payment).field("secret"))
	s.configure(func(s *tosssim.Settings) { s.SecretInLookups = true })
	require.Equal(t, issued.field("secret"), s.lookUp(payment).field("secret"))
	s.Advance(30 * time.Minute)
	require.Nil(t, s.lookUp(payment).field("virtualAccount.refundReceiveAccount"))

	s.must(s.Deposit(payment.PaymentKey))
	require.EqualValues(t, 10_000, s.Books(orderID).Balance)
	s.must(s.ReverseDeposit(payment.PaymentKey))
	require.Nil(t, s.lookUp(payment).field("approvedAt"))
	require.Zero(t, s.Totals().Money)
	s.must(s.Deposit(payment.PaymentKey))

	refundStatus := func() any { return s.lookUp(payment).field("virtualAccount.refundStatus") }
	require.Equal(t, "400 INVALID_REFUND_ACCOUNT_INFO", s.cancel(payment, "").outcome())
	require.Equal(t, "400 INVALID_BANK", s.cancel(payment, `,"refundReceiveAccount":{"bankCode":"20","accountNumber":"1","holderName":"a"}`).outcome())
	s.cancel(payment, `,"cancelAmount":1000`+toAccount)
	require.Equal(t, "PENDING", refundStatus())
	s.Advance(48 * time.Hour)
	require.Equal(t, "COMPLETED", refundStatus())
	s.cancel(payment, toAccount)
	s.must(s.BounceRefund(payment.PaymentKey))
	s.Advance(48 * time.Hour)
	require.Equal(t, "PARTIAL_FAILED", refundStatus())
}

func TestVirtualAccountExpiresSilently(t *testing.T) {
	s := setup(t, tosssim.Config{Settings: tosssim.Settings{WebhookURL: "http://shop.test"}})
	payment := s.confirmed(tosssim.MethodVirtualAccount, tosssim.Options{ValidHours: 1})
	events := s.Totals().PendingWebhooks
	s.Advance(time.Hour + time.Second)
	require.Equal(t, "200 WAITING_FOR_DEPOSIT", s.lookUp(payment).outcome())
	require.Equal(t, true, s.lookUp(payment).field("virtualAccount.expired"))
	require.Equal(t, events, s.Totals().PendingWebhooks)
	_, err := s.Deposit(payment.PaymentKey)
	require.ErrorContains(t, err, "due date")

	require.Equal(t, "403 NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT", s.cancel(payment, `,"cancelAmount":1`).outcome())
	require.Equal(t, "200 CANCELED", s.cancel(payment, "").outcome())
	require.Zero(t, s.Books(orderID).Money, "closing an account is no refund")
}
