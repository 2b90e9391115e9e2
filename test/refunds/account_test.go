package refunds_test

import (
	"encoding/hex"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// soon leaves a loaded machine time to issue an account before its deadline.
func soon() time.Time { return time.Now().Add(20 * time.Second).Truncate(time.Second) }

func aReversalSuspendsThePurchase(s *shop) {
	sale := s.begin(virtualAccount()).issue()
	shown := sale.read().Get("payment.virtualAccount")
	require.Equal(s.t, sale.atToss().VirtualAccount.Number, shown.Get("accountNumber").String())
	require.NotEmpty(s.t, shown.Get("bankName").String())
	require.WithinDuration(s.t, sale.atToss().VirtualAccount.DueDate, shown.Get("dueTime").Time(), time.Second)
	require.Empty(s.t, sale.purchases().Array())

	sale.at(s.Toss.Deposit)
	sale.awaitStatus("PAID")
	sale.requirePurchase("ACTIVE")

	sale.at(s.Toss.ReverseDeposit)
	sale.awaitStatus("AWAITING_DEPOSIT")
	sale.requirePurchase("SUSPENDED")
	sale.awaitCase("DEPOSIT_REVERSED")
	s.requireRefused(sale.tryRefund(object{"amount": 1000}), http.StatusConflict, "NOT_PAID")

	sale.at(s.Toss.Deposit)
	sale.awaitStatus("PAID")
	sale.requirePurchase("ACTIVE")
	require.Equal(s.t, stock-1, sale.stockLeft())
	sale.requireEvents("awaiting_deposit", "paid", "deposit_reversed", "paid")
}

func anAccountIsClosedBeforeItsDeposit(s *shop) {
	sale := s.begin(virtualAccount()).issue()
	require.Equal(s.t, stock-1, sale.stockLeft())

	order := s.REST.As(sale.OrderToken).OK(s.t, http.MethodPost, sale.path(":cancel"), object{"reason": "변심"})
	require.Equal(s.t, "ORDER_STATUS_CANCELED", order.Text("status"))
	require.Equal(s.t, tosssim.StatusCanceled, sale.atToss().Status)
	sale.requireRefunded()
	require.Equal(s.t, stock, sale.stockLeft())
}

func aDepositBeatsTheCancel(s *shop) {
	sale := s.begin(virtualAccount()).withoutWebhooks().issue()
	awaitHeld, release := sale.hold(tosssim.Fault{Operation: tosssim.OpCancel, InTransit: true})
	cancel := s.inBackground(s.REST.As(sale.OrderToken), sale.path(":cancel"), object{})
	awaitHeld()
	sale.at(s.Toss.Deposit)
	release()

	reply := cancel()
	require.NotEqual(s.t, "ORDER_STATUS_CANCELED", reply.Text("status"))
	require.False(s.t, sale.awaitStatus("PAID").Get("closing").Bool())
	sale.requireRefunded()
	sale.requirePurchase("ACTIVE")
	require.Empty(s.t, sale.openCases())
}

func aDepositIsFoundWithoutWebhooks(s *shop) {
	sale := s.begin(virtualAccount()).withoutWebhooks().issue()
	sale.at(s.Toss.Deposit)
	sale.awaitStatus("PAID")
	sale.requirePurchase("ACTIVE")
	require.Zero(s.t, sale.acceptedWebhooks())
}

func anAccountExpiresAtItsDueDate(s *shop) {
	checkout := virtualAccount()
	checkout.DueDate = soon()
	sale := s.begin(checkout).issue()

	require.False(s.t, sale.awaitStatus("EXPIRED").Get("updateTime").Time().Before(checkout.DueDate))
	require.Equal(s.t, stock, sale.stockLeft())
	require.Zero(s.t, sale.books().Calls.Cancel)
	sale.requireEvents("awaiting_deposit", "expired")
}

func ourOwnDeadlineClosesTheAccount(s *shop) {
	deadline := soon()
	sale := s.begin(virtualAccount(), object{"depositDeadline": deadline}).issue()
	require.True(s.t, deadline.Equal(sale.read().Get("payment.virtualAccount.dueTime").Time()))
	awaitHeld, release := sale.hold(tosssim.Fault{Operation: tosssim.OpCancel})

	awaitHeld()
	require.False(s.t, time.Now().Before(deadline))
	sale.requireStatus("AWAITING_DEPOSIT") // Until Toss agrees, a deposit can still arrive.
	release()

	sale.awaitStatus("EXPIRED")
	require.Equal(s.t, tosssim.StatusCanceled, sale.atToss().Status)
	require.Equal(s.t, stock, sale.stockLeft())
}

func aBouncedRefundOpensACase(s *shop) {
	sale := s.begin(virtualAccount()).pay()
	sale.refundEverything()
	require.Equal(s.t, "BANK_REFUND_STATUS_PENDING", sale.read().Text("payment.virtualAccount.refundStatus"))
	sale.at(s.Toss.BounceRefund)

	bounced := sale.awaitCase("REFUND_BOUNCED")
	require.Equal(s.t, "BANK_REFUND_STATUS_BOUNCED", sale.read().Text("payment.virtualAccount.refundStatus"))
	s.REST.OK(s.t, http.MethodPost, "/v1/cases/"+bounced.Get("caseId").String()+":resolve", object{"note": "새 계좌로 재송금"})
	sale.settle()
	require.Empty(s.t, sale.openCases(), "a resolved case stays resolved")
	sale.requireRefunded(price)
}

func accountsAreReadAsPeopleTypeThem(s *shop) {
	sale := s.begin(tosssim.Checkout{Method: tosssim.MethodVirtualAccount}).pay()
	to := func(bank, number string) object {
		return object{"amount": 1000, "refundAccount": object{"bank": bank, "accountNumber": number, "holderName": " 구매자 "}}
	}
	s.requireRefused(sale.tryRefund(object{"amount": 1000}), http.StatusBadRequest, "REFUND_ACCOUNT_REQUIRED")
	s.requireRefused(sale.tryRefund(to("없는은행", accountNumber)), http.StatusBadRequest, "INVALID_ARGUMENT")
	s.requireRefused(sale.tryRefund(to("88", "110-98O-654321")), http.StatusBadRequest, "INVALID_ARGUMENT")
	require.Zero(s.t, sale.books().Calls.Cancel)

	for bank, number := range map[string]string{
		"88": accountNumber, "088": "110-987-654321", "shinhan": "110 987 654321", "신한": " 110987654321 ", "신한 은행": "110 - 987 - 654321",
	} {
		refund := sale.refund(to(bank, number))
		require.Contains(s.t, refund.Text("refundAccount.accountNumber"), "*")
	}
	cancels := sale.atToss().Cancels
	require.Len(s.t, cancels, 5)
	for _, cancel := range cancels {
		require.Equal(s.t, virtualAccount().RefundAccount, cancel.RefundAccount)
	}
	sale.requireHidden(accountNumber)
}

func theSavedAccountIsUsedAndHidden(s *shop) {
	sale := s.begin(virtualAccount()).pay()
	require.Contains(s.t, sale.read().Text("payment.virtualAccount.refundAccount.accountNumber"), "*")

	sale.refund(object{"amount": 1000})
	require.Equal(s.t, virtualAccount().RefundAccount, sale.atToss().Cancels[0].RefundAccount)
	sale.requireHidden(accountNumber)
	sale.requireHidden(sale.atToss().Secret)
}

func erasingTheBuyerErasesTheirAccounts(s *shop) {
	sale := s.begin(virtualAccount()).pay()
	another := object{"bank": "90", "accountNumber": "3333099887766", "holderName": "구매자"}
	sale.inject(tosssim.Fault{Operation: tosssim.OpCancel, Code: "INVALID_REFUND_ACCOUNT_NUMBER", Times: 1})
	require.NotEqual(s.t, http.StatusOK, sale.tryRefund(object{"amount": 1000, "refundAccount": another}).Status)
	accountsKept := func() int {
		return s.count(`payment.records, regexp_matches(body, '"refundAccount"', 'g') WHERE order_id = $1`, sale.OrderID) +
			s.count(`"order".vault WHERE name = $1`, "account:"+sale.read().Text("refunds.0.refundId"))
	}
	require.Equal(s.t, 3, accountsKept())

	erased := s.REST.OK(s.t, http.MethodPost, sale.path(":eraseBuyer"), object{})
	require.Empty(s.t, erased.Text("payment.virtualAccount.refundAccount"))
	s.REST.OK(s.t, http.MethodPost, sale.path(":refresh"), object{})
	require.Zero(s.t, accountsKept())

	s.requireRefused(sale.tryRefund(object{"amount": 1000}), http.StatusBadRequest, "REFUND_ACCOUNT_REQUIRED")
	sale.refund(object{"amount": 1000, "refundAccount": another})
	sale.requireRefunded(1000)
}

// requireHidden looks for text in the API's answers and in every row of every table.
func (s *sale) requireHidden(text string) {
	s.t.Helper()
	for _, path := range []string{s.path(""), s.path("/timeline"), "/v1/orders?query=" + s.OrderID, "/v1/events?pageSize=500", "/v1/auditEntries"} {
		require.NotContains(s.t, string(s.get(path).Body), text, path)
	}
	var everyRow string
	require.NoError(s.t, s.db.QueryRowContext(s.t.Context(), `
		SELECT string_agg(format('SELECT r::text AS content FROM %I.%I r', schemaname, tablename), ' UNION ALL ')
		FROM pg_tables WHERE schemaname IN ('order', 'payment', 'webhook')`).Scan(&everyRow))
	const holding = " AS rows WHERE strpos(content, $1) > 0 OR strpos(content, $2) > 0"
	require.Positive(s.t, s.count("("+everyRow+")"+holding, s.OrderID, s.OrderID))
	require.Zero(s.t, s.count("("+everyRow+")"+holding, text, hex.EncodeToString([]byte(text))))
}

func theEncryptionKeyIsRotated(s *shop) {
	const newKey = "dGhlLXJvdGF0ZWQtZW5jcnlwdGlvbi1rZXktMDEyMzQ="
	sale := s.begin(virtualAccount(), object{"buyer": object{"name": "구매자"}}).withoutWebhooks().issue()
	restartWith := func(settings harness.Settings) {
		for _, process := range s.Processes() {
			if process.Settings["ENCRYPTION_KEY"] != "" {
				process.Settings = process.Settings.With(settings)
				process.Restart(s.t)
			}
		}
	}

	restartWith(harness.Settings{"OLD_ENCRYPTION_KEYS": newKey})
	restartWith(harness.Settings{"ENCRYPTION_KEY": newKey, "OLD_ENCRYPTION_KEYS": harness.EncryptionKey})
	s.await("everything is sealed anew", func() bool {
		return s.Payments[0].Metric(s.t, "hanbeon_payment_stale_seals")+s.Orders[0].Metric(s.t, "hanbeon_order_stale_seals") == 0
	})
	restartWith(harness.Settings{"OLD_ENCRYPTION_KEYS": ""})

	require.Equal(s.t, "구매자", sale.read().Text("buyer.name"))
	secret := sale.at(s.Toss.Deposit).Secret
	require.Equal(s.t, http.StatusForbidden, s.postWebhook(sale.depositCallback(tosssim.StatusDone, "guess")))
	require.Equal(s.t, http.StatusOK, s.postWebhook(sale.depositCallback(tosssim.StatusDone, secret)))
	sale.awaitStatus("PAID")
	sale.refundEverything()
	require.Equal(s.t, virtualAccount().RefundAccount, sale.atToss().Cancels[0].RefundAccount)
}
