package refunds_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

const databaseError = "the purchase is refused by a trigger"

// refusePurchase makes the paid transaction fail, for this customer alone.
func (s *sale) refusePurchase() *sale {
	s.t.Helper()
	s.exec(fmt.Sprintf(`
		CREATE FUNCTION %[1]q() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''%[2]s''; END';
		CREATE TRIGGER %[1]q BEFORE INSERT ON "order".purchases
		FOR EACH ROW WHEN (NEW.customer_id = '%[1]s') EXECUTE FUNCTION %[1]q()`, s.customer, databaseError))
	return s
}

func (s *sale) awaitFailure(errorType, cancelStatus string) (failure gjson.Result) {
	s.t.Helper()
	s.await("the failure log says "+cancelStatus, func() bool {
		failure = s.get("/v1/failures").Get(`failures.#(paymentKey=="` + s.PaymentKey + `")`)
		return failure.Get("cancelStatus").String() == "CANCEL_STATUS_"+cancelStatus
	})
	require.JSONEq(s.t, fmt.Sprintf(`[%q, %q, "%d", %q]`, s.OrderID, s.customer, s.Amount, errorType),
		failure.Get("[orderId,customerId,amount,errorType]").Raw)
	return failure
}

func aFailedPaidTransactionIsRefunded(s *shop) {
	sale := s.begin(card()).refusePurchase()
	sale.confirm()

	failure := sale.awaitFailure("DATABASE_ERROR", "SUCCEEDED")
	require.Contains(s.t, failure.Get("errorMessage").String(), databaseError)
	reply := failure.Get("cancelResponse").String()
	require.Equal(s.t, "CANCELED", gjson.Get(reply, "status").String())
	require.NotContains(s.t, reply, sale.atToss().Secret)

	s.requireRefused(sale.confirm(), http.StatusConflict, "ORDER_FAILED")
	require.Equal(s.t, tosssim.Money{Charges: 1, Charged: price, Refunds: 1, Refunded: price}, sale.books().Money)
	require.Equal(s.t, stock, sale.stockLeft())
	require.Empty(s.t, sale.purchases().Array())
	require.Empty(s.t, sale.openCases())
	sale.requireEvents("failed")
}

func aRefusedAutomaticRefundOpensACase(s *shop) {
	sale := s.begin(card()).refusePurchase()
	sale.inject(tosssim.Fault{Operation: tosssim.OpCancel, Code: "NOT_CANCELABLE_PAYMENT", Times: 1})
	sale.confirm()

	require.Contains(s.t, sale.awaitFailure("DATABASE_ERROR", "FAILED").Get("cancelResponse").String(), "NOT_CANCELABLE_PAYMENT")
	refundID := sale.awaitCase("REFUND_FAILED").Get("refundId").String()
	sale.requireStatus("FAILED")
	require.EqualValues(s.t, price, sale.books().Balance)

	s.REST.OK(s.t, http.MethodPost, sale.path("/refunds/"+refundID+":retry"), object{})
	sale.awaitFailure("DATABASE_ERROR", "SUCCEEDED")
	require.Equal(s.t, tosssim.Money{Charges: 1, Charged: price, Refunds: 1, Refunded: price}, sale.books().Money)
	require.Empty(s.t, sale.openCases())
}

func (s *shop) declinedSale() *sale {
	s.t.Helper()
	sale := s.begin(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
	s.requireRefused(sale.confirm(), http.StatusPaymentRequired, "PAYMENT_DECLINED")
	return sale
}

func aLateApprovalIsRefunded(s *shop) {
	sale := s.declinedSale()
	s.REST.OK(s.t, http.MethodPost, sale.path(":cancel"), object{})
	sale.at(s.Toss.Approve)

	sale.awaitFailure("LATE_APPROVAL", "SUCCEEDED")
	require.Equal(s.t, tosssim.Money{Charges: 1, Charged: price, Refunds: 1, Refunded: price}, sale.books().Money)
	require.Equal(s.t, stock, sale.stockLeft())
	sale.requireEvents("payment_declined", "canceled", "failed")
}

func aSecondApprovalIsRefunded(s *shop) {
	declined := s.declinedSale()
	payment, err := s.Toss.Authenticate(s.t.Context(), tosssim.Checkout{OrderID: declined.OrderID, Amount: price})
	require.NoError(s.t, err)
	paid := *declined
	paid.PaymentKey = payment.PaymentKey
	paid.pay()
	declined.at(s.Toss.Approve)

	declined.awaitFailure("SECOND_APPROVAL", "SUCCEEDED")
	declined.awaitCase("SECOND_APPROVAL")
	require.Equal(s.t, tosssim.StatusCanceled, declined.atToss().Status)
	require.Equal(s.t, tosssim.StatusDone, paid.atToss().Status)
	paid.requireStatus("PAID")
	paid.requirePurchase("ACTIVE")
	require.Zero(s.t, paid.read().Get("refundedAmount").Int())
	var approvalNumber string
	require.NoError(s.t, s.db.QueryRowContext(s.t.Context(),
		"SELECT body::json #>> '{attempts,0,payment,approvalNumber}' FROM payment.records WHERE order_id = $1", paid.OrderID).Scan(&approvalNumber))
	for _, term := range []string{declined.PaymentKey, approvalNumber} {
		require.Equal(s.t, paid.OrderID, s.get("/v1/orders?query="+term).Text("orders.0.orderId"), "the buyer asks about the charge on their statement")
	}
}

func TestADatabaseOutageRefundsNothing(t *testing.T) {
	t.Parallel()
	eachLayout(t, nil, func(s *shop) {
		waiting := s.begin(virtualAccount()).withoutWebhooks().issue()
		callback := waiting.depositCallback(tosssim.StatusDone, waiting.atToss().Secret)
		s.exec("ALTER TABLE webhook.inbox RENAME TO away")
		require.Equal(s.t, http.StatusInternalServerError, s.postWebhook(callback), "verified, but not stored")
		s.exec("ALTER TABLE webhook.away RENAME TO inbox")

		sale := s.begin(card())
		awaitHeld, release := sale.hold(tosssim.Fault{Operation: tosssim.OpConfirm, AfterCharge: true})
		confirm := s.inBackground(s.REST, sale.path(":confirm"), sale.confirmation())
		awaitHeld()
		s.Postgres.Stop()
		release()
		// Long enough for five failed tries, which would be a lasting fault if they were statement errors.
		for end := time.Now().Add(20 * time.Second); time.Now().Before(end); time.Sleep(time.Second) {
			require.Equal(s.t, http.StatusInternalServerError, s.postWebhook(callback))
		}
		s.Postgres.Start(s.t)

		require.Contains(s.t, []string{"", "UNAVAILABLE"}, confirm().Text("code"), "the buyer is never told that it failed")
		s.AwaitStatus(s.t, sale.OrderID, "PAID")
		require.Equal(s.t, tosssim.Money{Charges: 1, Charged: price, Balance: price}, sale.books().Money)
		require.Empty(s.t, s.get("/v1/failures").Get("failures").Array())
		sale.requirePurchase("ACTIVE")
	})
}
