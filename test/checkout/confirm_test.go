package checkout_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

// notThisOrders answers a paymentKey of another order or amount. Toss has one code for that and for mixed-up keys.
const notThisOrders = "502 PROVIDER_MISCONFIGURED"

func (suite) ACardIsChargedOnce(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"price": 15000, "stock": 5})
	o := s.Create(Of(Item(mug, 2)))
	require.Equal(t, 5, s.Stock(mug), "an order that is only created holds nothing")

	paid := Expect(t, "PAID", o.Attempt(Card))
	ExpectFields(t, paid, JSON{
		"amount": 30000, "refundedAmount": 0, "payment.paymentKey": o.PaymentKey, "payment.method": "PAYMENT_METHOD_CARD", "payment.partialRefundable": true,
	})
	require.NotEmpty(t, paid.Text("payment.receiptUrl"))
	require.Greater(t, paid.Get("version").Int(), o.Get("version").Int())

	Expect(t, "PAID", o.Confirm(o.PaymentKey)) // a reload
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 30000, Balance: 30000}, o.Books().Money)
	require.Equal(t, 1, o.Books().Calls.Confirm)
	require.Equal(t, 3, s.Stock(mug))
	require.Equal(t, paidOnce, o.Events())
}

func (suite) EveryMethodPays(t *testing.T, s *Shop) {
	for _, method := range []tosssim.Method{tosssim.MethodEasyPay, tosssim.MethodTransfer, tosssim.MethodMobilePhone} {
		paid := Expect(t, "PAID", s.Create(harness.OneLine(15000)).Attempt(tosssim.Checkout{Method: method}))
		require.Equal(t, "PAYMENT_METHOD_"+string(method), paid.Text("payment.method"))
		require.Equal(t, method != tosssim.MethodEasyPay, paid.Get("payment.refundableUntil").Exists(), method)
	}
}

func (suite) ATamperedAmountNeverReachesToss(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 1})
	o := s.Create(Of(Item(mug, 1)))
	cheap, err := s.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: o.ID, Amount: 100})
	require.NoError(t, err)
	for _, amount := range []int{100, 0, 9999, 10001} {
		Expect(t, "400 AMOUNT_MISMATCH", o.Do("confirm", JSON{"paymentKey": cheap.PaymentKey, "amount": amount}))
	}
	require.Zero(t, o.Books().Calls.API())
	require.Equal(t, 1, s.Stock(mug))
	require.Equal(t, []string{"order.created"}, o.Events())

	// Tampering with the window alone gets as far as Toss, which is asked for the stored amount.
	Expect(t, notThisOrders, o.Confirm(cheap.PaymentKey))
	require.Zero(t, o.Books().Charges)
	require.Equal(t, int64(10000), o.Pay().Books().Charged)
}

func (suite) AnotherOrdersKeyNeverPays(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 5})
	other, o := s.Create(Of(Item(mug, 1))), s.Create(Of(Item(mug, 1)))
	waiting := other.Authenticate(Card)
	Expect(t, notThisOrders, o.Confirm(waiting))
	require.Zero(t, other.Books().Charges)

	// A key that has paid its own order pays no second one, and is not refunded on its account.
	Expect(t, notThisOrders, o.Confirm(other.Pay().PaymentKey))
	Expect(t, "PENDING", o.Do("refresh", nil))
	Expect(t, "PAID", other.Read())
	require.Zero(t, o.Books().Charges)
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 10000, Balance: 10000}, other.Books().Money)
	require.Equal(t, 4, s.Stock(mug))
}

func (suite) ADeclineGivesBackAndAllowsAnotherCard(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 1})
	o := s.Create(Of(Item(mug, 1)))
	declined := Expect(t, "402 PAYMENT_DECLINED", o.Attempt(DeclinedCard))
	require.Equal(t, "REJECT_CARD_PAYMENT", Fact(declined, "providerCode"))
	require.NotEmpty(t, declined.Text("message"))
	ExpectFields(t, Expect(t, "PENDING", o.Read()), JSON{"lastFailure.code": "REJECT_CARD_PAYMENT", "lastFailure.reported": false})
	require.Equal(t, 1, s.Stock(mug))

	declinedKey := o.PaymentKey
	Expect(t, "402 PAYMENT_DECLINED", o.Confirm(declinedKey)) // a reload
	require.False(t, o.Pay().Read().Get("lastFailure").Exists())
	Expect(t, "402 PAYMENT_DECLINED", o.Confirm(declinedKey)) // the back button

	require.Equal(t, 2, o.Books().Calls.Confirm)
	require.Equal(t, 1, o.Books().Charges)
	require.Zero(t, s.Stock(mug))
	require.Equal(t, []string{"order.created", "order.confirming", "order.payment_declined", "order.confirming", "order.paid"}, o.Events())
}

func (suite) TenDeclinesCloseTheOrder(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 1})
	o := s.Create(Of(Item(mug, 1)))
	for range 10 {
		Expect(t, "PENDING", o.Read())
		Expect(t, "402 PAYMENT_DECLINED", o.Attempt(DeclinedCard))
	}
	Expect(t, "409 ORDER_CLOSED", o.Attempt(Card))
	Expect(t, "CANCELED", o.Read())
	require.Equal(t, 10, o.Books().Calls.Confirm)
	require.Zero(t, o.Books().Charges)
	require.Equal(t, 1, s.Stock(mug))
}

func (suite) AKeyProblemIsNotTheBuyersFault(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 1})
	o := s.Create(Of(Item(mug, 1)))
	s.Inject(o, tosssim.Fault{Operation: tosssim.OpConfirm, Code: "UNAUTHORIZED_KEY", Times: 1})
	Expect(t, "502 PROVIDER_MISCONFIGURED", o.Attempt(Card))
	Expect(t, "PENDING", o.Read())
	require.Zero(t, o.Books().Charges)
	require.Equal(t, 1, s.Stock(mug))

	var alarms float64
	for _, payment := range s.Payments {
		alarms += payment.Metric(t, "hanbeon_toss_key_errors_total")
	}
	require.Equal(t, 1.0, alarms, "the forged keys of other scenarios raise none")
	require.Equal(t, 1, o.Pay().Books().Charges)
}

func (suite) AnUnknownOutcomeIsProcessingAndAdmitsNothingElse(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 1})
	o := s.Create(Of(Item(mug, 1)))
	fault := s.Inject(o, tosssim.Fault{Operation: tosssim.OpConfirm, Code: "IDEMPOTENT_REQUEST_PROCESSING", NotReplayed: true})
	first := o.Authenticate(Card)
	Expect(t, "CONFIRMING", o.Confirm(first))
	Expect(t, "CONFIRMING", o.Confirm(first))
	require.Zero(t, s.Stock(mug), "goods are taken before Toss answers")

	Expect(t, "409 ORDER_BUSY", o.Attempt(Card))
	Expect(t, "409 ORDER_BUSY", o.Do("cancel", JSON{"refundIfPaid": true}))
	Expect(t, "409 ORDER_BUSY", o.Refund(JSON{"amount": 1000}))

	require.NoError(t, s.Toss.Clear(t.Context(), fault))
	require.Equal(t, first, s.AwaitStatus(t, o.ID, "PAID").Text("payment.paymentKey"))
	require.Equal(t, 1, o.Books().Charges)
	require.Equal(t, paidOnce, o.Events())
}

func (suite) ALostReplyIsChargedOnce(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000))
	s.Inject(o, tosssim.Fault{Operation: tosssim.OpConfirm, AfterCharge: true, Reply: tosssim.ReplyLost, Times: 1})
	require.Contains(t, []string{"CONFIRMING", "PAID"}, Outcome(o.Attempt(Card)))
	s.AwaitStatus(t, o.ID, "PAID")
	require.Equal(t, 1, o.Books().Charges)
	require.Equal(t, paidOnce, o.Events())
}

func (suite) ALateApprovalFailsTheOrderAndIsRefunded(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000), JSON{"customerId": "late-buyer"})
	s.Inject(o, tosssim.Fault{Operation: tosssim.OpConfirm, Code: "REJECT_CARD_PAYMENT", Times: 1})
	Expect(t, "402 PAYMENT_DECLINED", o.Attempt(Card))
	_, err := s.Toss.Approve(t.Context(), o.PaymentKey)
	require.NoError(t, err)
	Expect(t, "FAILED", o.Do("refresh", nil))

	Await(t, "the charge is returned", func() bool {
		return Fact(Expect(t, "409 ORDER_FAILED", o.Confirm(o.PaymentKey)), "cancelStatus") == "CANCEL_STATUS_SUCCEEDED"
	})
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 15000, Refunds: 1, Refunded: 15000}, o.Books().Money)
	failures, entry := s.Get("/v1/failures"), fmt.Sprintf(`failures.#(orderId==%q).`, o.ID)
	ExpectFields(t, failures, JSON{
		entry + "paymentKey": o.PaymentKey, entry + "customerId": "late-buyer", entry + "amount": 15000,
		entry + "errorType": "LATE_APPROVAL", entry + "cancelStatus": "CANCEL_STATUS_SUCCEEDED",
	})
	for _, field := range []string{"errorMessage", "cancelResponse", "createTime"} {
		require.NotEmpty(t, failures.Text(entry+field), field)
	}
}

func (suite) FailURLOnlyRecordsTheReason(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000))
	report := func(client *harness.Client, body JSON) {
		require.JSONEq(t, "{}", string(client.OK(t, http.MethodPost, "/v1/checkoutFailures", body).Body))
	}

	report(s.REST, JSON{"code": "PAY_PROCESS_CANCELED", "message": "사용자가 결제를 취소했습니다"})
	require.False(t, o.Read().Get("lastFailure").Exists())

	report(s.REST, JSON{"orderId": o.ID, "code": "REJECT_CARD_COMPANY", "message": "카드사 거절"})
	ExpectFields(t, Expect(t, "PENDING", o.Read()), JSON{"lastFailure.code": "REJECT_CARD_COMPANY", "lastFailure.message": "카드사 거절", "lastFailure.reported": true})

	report(s.REST.As(o.Token), JSON{"code": "PAY_PROCESS_CANCELED"}) // the token names the order that Toss did not
	ExpectFields(t, o.Read(), JSON{"lastFailure.code": "PAY_PROCESS_CANCELED"})

	report(s.REST, JSON{"orderId": o.Pay().ID, "code": "REJECT_CARD_COMPANY"}) // stale
	require.False(t, Expect(t, "PAID", o.Read()).Get("lastFailure").Exists())
	require.Equal(t, paidOnce, o.Events())
	Expect(t, "404 NOT_FOUND", s.Post("/v1/checkoutFailures", JSON{"orderId": "no-such-order", "code": "REJECT_CARD_COMPANY"}))
}

func (suite) BothServicesLogTheRequestAndTheOrder(t *testing.T, s *Shop) {
	o, requestID := s.Create(harness.OneLine(15000)), Name("request")
	declined := o.Confirmation(o.Authenticate(DeclinedCard)).By(s.REST.With("X-Request-Id", requestID)).Send(t)
	require.Equal(t, requestID, declined.Text("requestId"))
	require.Equal(t, requestID, declined.Header.Get("X-Request-Id"))

	for message, replicas := range map[string][]*harness.Process{"order changed": s.Orders, "Toss did not say yes": s.Payments} {
		Await(t, "the log has "+message, func() bool {
			for _, replica := range replicas {
				for line := range strings.Lines(replica.Logs()) {
					if strings.Contains(line, message) && strings.Contains(line, requestID) && strings.Contains(line, o.ID) {
						return true
					}
				}
			}
			return false
		})
	}
	for _, process := range s.Processes() {
		for _, secret := range []string{o.Token, harness.InternalToken, tosssim.WidgetSecretKey} {
			require.Zero(t, strings.Count(process.Logs(), secret), "%s logged a secret", process.Name)
		}
	}
}

func TestAPaymentThatCouldNotBeSentInTimeIsRefusedUncharged(t *testing.T) {
	t.Parallel()
	// One call every 17 minutes: the next turn comes after Toss has forgotten the payment.
	s := On(t, harness.Start(t, harness.Options{Settings: harness.Settings{"TOSS_RATE": "0.001", "TOSS_BURST": "1", "RECONCILE_EVERY": "0s", "CONFIRM_WAIT": "60s"}}))
	mug := s.Product(JSON{"stock": 2})
	s.Create(Of(Item(mug, 1))).Pay()

	o := s.Create(Of(Item(mug, 1)))
	Expect(t, "503 PAYMENTS_UNAVAILABLE", o.Attempt(Card))
	Expect(t, "PENDING", o.Read())
	require.Zero(t, o.Books().Calls.API())
	require.Equal(t, 1, s.Stock(mug))
}
