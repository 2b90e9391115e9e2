package toss

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

func sample(t testing.TB, name string) []byte {
	body, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	assert.NoError(t, err)
	var compact bytes.Buffer
	assert.NoError(t, json.Compact(&compact, body))
	return compact.Bytes()
}

// edited parses a sample after replacing pairs of old and new text.
func edited(t *testing.T, name string, pairs ...string) (*provider.Payment, error) {
	return parsePayment([]byte(strings.NewReplacer(pairs...).Replace(string(sample(t, name)))))
}

func korean(text string) time.Time {
	parsed, _ := time.ParseInLocation(time.DateTime, text, kst.Zone)
	return parsed.UTC()
}

func TestParsePayment(t *testing.T) {
	payment, err := edited(t, "payment-partial-canceled", `"totalAmount":32000`, `"totalAmount":32000.0,"newField":[1]`)
	require.NoError(t, err)
	require.Equal(t, &provider.Payment{
		PaymentKey: "tsamp20260304101500Aa1b2", OrderID: "ord_sample_card_0001", Amount: 32000, Status: provider.StatusCanceled,
		Details: provider.Details{
			Method: provider.Card, ApproveTime: korean("2026-03-04 10:15:30"), PartialRefundable: true, Institution: "신한카드",
			MaskedCardNumber: "40000012****345*", ApprovalNumber: "10020030", ReceiptURL: "https://receipt.example/tsamp20260304101500Aa1b2",
		},
		Cancels: []provider.Cancel{{
			TransactionKey: "txrd_sample00000000000000000005", State: provider.CancelDone, Amount: 12000,
			Reason: "상품 1건 반품 [rf_sample_0001]", Reference: "rf_sample_0001",
			Time: korean("2026-03-04 16:45:10"), ExpectedTime: korean("2026-03-10 23:59:59"),
		}},
	}, payment)

	payment, err = edited(t, "payment-virtual-account-waiting", "https://receipt", "javascript://receipt")
	require.NoError(t, err)
	require.Equal(t, provider.Account{BankCode: "88", Number: "X0001112223334", DueTime: korean("2026-03-11 13:30:25")}, payment.Details.Account)
	require.Equal(t, &provider.BankAccount{BankCode: "20", Number: "1000000000001", HolderName: "홍길동"}, payment.RefundAccount)
	require.Empty(t, payment.Details.ReceiptURL)

	payment, err = edited(t, "payment-expired")
	require.NoError(t, err)
	require.Equal(t, "EXPIRED_PAYMENT", payment.FailureCode)

	payment, err = edited(t, "payment-easypay-done", `"useEscrow":false`, `"useEscrow":true`, `"DONE"`, `"A_NEW_STATUS"`)
	require.NoError(t, err)
	require.Equal(t, "토스페이", payment.Details.Institution)
	require.False(t, payment.Details.PartialRefundable)
	require.Equal(t, provider.StatusUnknown, payment.Status)

	for _, broken := range [][]string{{`"cancelAmount":12000`, `"cancelAmount":99000`}, {`"cancels"`, `"x"`}, {`"totalAmount":32000`, `"totalAmount":1e30`}} {
		_, err = edited(t, "payment-partial-canceled", broken...)
		require.Error(t, err, broken)
	}
}

func TestRefundDeadlines(t *testing.T) {
	// In UTC it is still January.
	approved := korean("2027-02-01 00:30:00")
	require.Equal(t, korean("2027-02-28 23:59:59"), refundableUntil(provider.MobilePhone, approved))
	require.Equal(t, korean("2027-12-31 23:59:59"), refundableUntil(provider.MobilePhone, korean("2027-12-31 23:59:00")))
	require.Equal(t, korean("2027-07-31 00:30:00"), refundableUntil(provider.Transfer, approved))
	require.Equal(t, korean("2028-02-01 00:30:00"), refundableUntil(provider.VirtualAccount, approved))
	require.Zero(t, refundableUntil(provider.Card, approved))
}

func TestRefundArrival(t *testing.T) {
	const friday = "2027-03-05 15:00:00"
	for _, c := range []struct {
		method         provider.Method
		approved, want string
		amount         int64
	}{
		{provider.Card, "2027-03-05 00:10:00", friday, 100},
		{provider.Card, "2027-03-05 00:10:00", "2027-03-11 23:59:59", 50},
		{provider.Card, "2027-03-04 23:50:00", "2027-03-11 23:59:59", 100},
		{provider.Transfer, "2027-03-01 10:00:00", friday, 50},
		{provider.MobilePhone, "2027-03-01 10:00:00", "2027-03-05 23:59:59", 50},
		{provider.VirtualAccount, "2027-03-01 10:00:00", "2027-03-09 23:59:59", 50},
	} {
		payment := &provider.Payment{Amount: 100, Details: provider.Details{Method: c.method, ApproveTime: korean(c.approved)}}
		require.Equal(t, korean(c.want), refundArrival(payment, provider.Cancel{Amount: c.amount, Time: korean(friday)}), "%+v", c)
	}
}

func TestSettlementsOfCancelsAreNegative(t *testing.T) {
	for _, sign := range []string{"", "-"} {
		rows, err := parseSettlements([]byte(strings.NewReplacer(
			`"cancel":null`, `"cancel":{}`, `"amount":`, `"amount":`+sign, `"payOutAmount":`, `"payOutAmount":`+sign, `"fee":1056`, `"fee":"1056"`,
		).Replace(string(sample(t, "settlements-page")))))
		require.NoError(t, err)
		require.Equal(t, []int64{-32000, -1056, -96, -30944}, []int64{rows[0].Amount, rows[0].Fee, rows[0].FeeVAT, rows[0].PayoutAmount})
	}
}

func FuzzTagReason(f *testing.F) {
	for _, reason := range []string{"", "반품 [rf_other]", "[", strings.Repeat("가", 300), strings.Repeat("😀", 300), "a\x00\xff\n"} {
		f.Add(reason)
	}
	f.Fuzz(func(t *testing.T, reason string) {
		tagged := tagReason(reason, "rf_1")
		require.Equal(t, "rf_1", referenceIn(clean(tagged, maxReason)))
		require.LessOrEqual(t, len(utf16.Encode([]rune(tagged))), maxReason)
	})
}

func FuzzReplies(f *testing.F) {
	names, err := filepath.Glob("testdata/*.json")
	require.NoError(f, err)
	for _, name := range names {
		body := sample(f, strings.TrimSuffix(filepath.Base(name), ".json"))
		f.Add(body)
		f.Add(body[:len(body)/2])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = parseTransactions(body)
		_, _ = parseSettlements(body)
		_, _ = parseError(body)
		require.True(t, json.Valid([]byte(summarize(response{body: body}, provider.Reply{Outcome: provider.OK}))))
		payment, err := parsePayment(body)
		if err != nil {
			return
		}
		left := payment.Amount
		for _, cancel := range payment.Cancels {
			if cancel.State == provider.CancelDone {
				left -= cancel.Amount
			}
		}
		require.GreaterOrEqual(t, left, int64(0))

		// What is stored must come back equal, or every lookup would look like news.
		stored, err := json.Marshal(payment)
		require.NoError(t, err)
		var loaded provider.Payment
		require.NoError(t, json.Unmarshal(stored, &loaded))
		require.Equal(t, payment, &loaded)
	})
}
