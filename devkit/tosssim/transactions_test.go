package tosssim_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

type row struct {
	TransactionKey, OrderID, Status, PaidOutDate string
	Amount, PayOutAmount, VAT                    int64
}

func (s *toss) list(path string) []row {
	s.t.Helper()
	reply := s.get(path)
	var rows []row
	require.NoError(s.t, json.Unmarshal([]byte(reply.body), &rows), reply.body)
	return rows
}

func TestTransactionsPageInKoreanTime(t *testing.T) {
	s := setup(t, tosssim.Config{})
	// Made out of order: at midnight, a second before it, and a second before that.
	s.Advance(10 * time.Minute)
	for i := range 3 {
		s.must(s.Charge(tosssim.Checkout{OrderID: fmt.Sprint("order-", i), Amount: 1000}))
		s.Advance(-time.Second)
	}

	const day = "/v1/transactions?startDate=2027-03-30&endDate=2027-03-30T23:59:59&limit=1"
	first := s.list(day)
	require.Equal(t, "order-2", first[0].OrderID)
	second := s.list(day + "&startingAfter=" + first[0].TransactionKey)
	require.Equal(t, "order-1", second[0].OrderID, "the last second is included")
	require.Equal(t, "[]", s.get(day+"&startingAfter="+second[0].TransactionKey).body)
	require.Empty(t, s.list("/v1/transactions?startDate=2027-03-30&endDate=2027-03-30"), "a bare date is 00:00:00")

	for query, want := range map[string]string{
		"startDate=2027-03-30T00:00:00Z&endDate=2027-03-31":       "400 INVALID_ISO_DATE_FORMAT",
		"startDate=2027-03-31&endDate=2027-03-30":                 "400 INVALID_DATE",
		"startDate=2027-03-30&endDate=2027-03-31&limit=5001":      "400 EXCEED_MAX_QUERY_LIMIT",
		"startDate=2027-03-30&endDate=2027-03-31&startingAfter=x": "400 INVALID_PAGING_KEY",
	} {
		require.Equal(t, want, s.get("/v1/transactions?"+query).outcome())
	}
}

func TestSettlementsAppearTheNextDay(t *testing.T) {
	s := setup(t, tosssim.Config{})
	reversed := s.must(s.Charge(tosssim.Checkout{OrderID: "reversed", Amount: 500, Method: tosssim.MethodVirtualAccount}))
	s.must(s.Deposit(reversed.PaymentKey))
	s.must(s.ReverseDeposit(reversed.PaymentKey))
	s.cancel(s.must(s.Charge(tosssim.Checkout{OrderID: orderID, Amount: 32_000})), `,"cancelAmount":10000`)

	const day = "/v1/settlements?startDate=2027-03-30&endDate=2027-03-30"
	require.Empty(t, s.list(day))
	s.Advance(10 * time.Minute)
	rows := s.list(day)
	require.Len(t, rows, 2)
	require.Equal(t, []int64{32_000, 30_944, 96}, []int64{rows[0].Amount, rows[0].PayOutAmount, rows[0].VAT})
	require.Equal(t, []int64{-10_000, -9670, -30}, []int64{rows[1].Amount, rows[1].PayOutAmount, rows[1].VAT})
	require.Equal(t, rows[1:], s.list(day+"&size=1&page=2"))
	require.Equal(t, rows, s.list("/v1/settlements?dateType=paidOutDate&startDate=2027-04-06&endDate="+rows[0].PaidOutDate))
}
