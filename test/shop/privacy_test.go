package shop_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

// stored returns every value in every table of every service.
func stored(t *testing.T, s *Shop) string {
	t.Helper()
	var dump strings.Builder
	for _, service := range []string{"order", "payment", "webhook"} {
		db, listTables := openDatabase(t, s, service)
		for _, table := range values(t, db, listTables) {
			for _, value := range values(t, db, fmt.Sprintf("SELECT * FROM %q", table)) {
				dump.WriteString(value + "\n")
			}
		}
		require.NoError(t, db.Close())
	}
	return dump.String()
}

func openDatabase(t *testing.T, s *Shop, service string) (db *database.DB, listTables string) {
	t.Helper()
	var err error
	if s.Postgres == nil {
		db, err = embedded.OpenSQLite(t.Context(), filepath.Join(s.Orders[0].Settings["DATA_DIR"], service+".db"))
		listTables = "SELECT name FROM sqlite_schema WHERE type = 'table'"
	} else {
		db, err = database.OpenPostgres(t.Context(), s.Postgres.URL, service)
		listTables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
	}
	require.NoError(t, err)
	return db, listTables
}

func values(t *testing.T, db *database.DB, query string) (all []string) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	require.NoError(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(t, err)
	row := make([]any, len(columns))
	for i := range row {
		row[i] = new(any)
	}
	for rows.Next() {
		require.NoError(t, rows.Scan(row...))
		for _, cell := range row {
			all = append(all, fmt.Sprintf("%s", *cell.(*any)))
		}
	}
	require.NoError(t, rows.Err())
	return all
}

func (suite) BuyerDetailsAreEncryptedAndCanBeErased(t *testing.T, s *Shop) {
	const name, email, phone, account = "남궁비밀", "secret.buyer@mail.example", "01098761234", "3333099887766"
	details, reference := JSON{"name": name, "email": email, "phone": phone}, Name("basket")
	o := s.CreateAs(s.REST.With("Idempotency-Key", Name("key")), With(groceries, JSON{"buyer": details, "reference": reference}))
	ExpectFields(t, o.Read(), JSON{
		"buyer.name": name, "buyer.email": email, "buyer.phone": phone,
		"checkout.customerName": name, "checkout.customerEmail": email, "checkout.customerMobilePhone": phone,
	})

	// Toss repeats the name in its replies and webhooks.
	Expect(t, "AWAITING_DEPOSIT", o.Attempt(tosssim.Checkout{Method: tosssim.MethodVirtualAccount, CustomerName: name}))
	_, err := s.Toss.Deposit(t.Context(), o.PaymentKey)
	require.NoError(t, err)
	s.AwaitStatus(t, o.ID, "PAID")
	o.RefundUnits(1, 1, JSON{"refundAccount": JSON{"bank": "카카오뱅크", "accountNumber": account, "holderName": name}})

	dump, sealed := stored(t, s), "buyer:"+o.ID
	require.True(t, strings.Contains(dump, reference) && strings.Contains(dump, sealed), "the dump misses the order")
	places := map[string]string{"the database": dump, "a list": s.Get("/v1/orders?reference=" + reference).String(), "the timeline": s.Get(o.Path + "/timeline").String()}
	for _, process := range s.Processes() {
		places["the log of "+process.Name] = process.Logs()
	}
	for place, text := range places {
		for _, detail := range []string{name, email, phone, account} {
			assert.Zero(t, strings.Count(text, detail), "%s has %s", place, detail)
		}
	}

	Expect(t, "PARTIALLY_REFUNDED", o.Do("eraseBuyer", nil))
	erased := o.Read()
	require.False(t, erased.Get("buyer").Exists())
	require.Zero(t, strings.Count(stored(t, s), sealed), "the sealed details are still stored")
	ExpectFields(t, erased, JSON{"amount": 21000, "refundedAmount": 10000, "payment.paymentKey": o.PaymentKey, "refunds.#": 1})
}

func (suite) BuyerDetailsAreReadAsPeopleTypeThem(t *testing.T, s *Shop) {
	for _, phone := range []string{"010-1234-5678", " 010 1234 5678 ", "010.1234.5678", "(010) 1234–5678", "+82 10-1234-5678", "+82 (0)10 1234 5678", "０１０-１２３４-５６７８"} {
		ExpectFields(t, s.Try(groceries, JSON{"buyer": JSON{"phone": phone}}), JSON{"checkout.customerMobilePhone": "01012345678"})
	}
	for _, email := range []string{" Kim@Mail.Example\n", "김토스 <kim@mail.example>"} {
		ExpectFields(t, s.Try(groceries, JSON{"buyer": JSON{"email": email}}), JSON{"buyer.email": "kim@mail.example"})
	}
	ExpectInvalid(t, "buyer.phone", s.Try(groceries, JSON{"buyer": JSON{"phone": "전화 주세요"}}))
	ExpectInvalid(t, "buyer.email", s.Try(groceries, JSON{"buyer": JSON{"email": "kim at mail"}}))
}

func (suite) TossCustomerKeyIsStableAndNotTheCustomerID(t *testing.T, s *Shop) {
	keyOf := func(customer string) string {
		return s.Create(groceries, JSON{"customerId": customer}).Text("checkout.customerKey")
	}
	first := keyOf("1")
	require.Regexp(t, `^[0-9a-f-]{36}$`, first)
	require.Equal(t, first, keyOf("1"), "the other replica agrees")
	require.NotEqual(t, first, keyOf("2"))
}
