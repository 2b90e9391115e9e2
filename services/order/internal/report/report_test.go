package report

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var midnight = time.Date(2027, 3, 2, 0, 0, 0, 0, kst.Zone)

// books stores the events of real transitions, and stands in for the payment service's settlements.
type books struct {
	*Reports
	paymentv1.ReconciliationServiceClient
	t       *testing.T
	db      *database.DB
	clock   time.Time
	settled []*paymentv1.Settlement
	away    error
}

func eachBooks(t *testing.T, test func(t *testing.T, b *books)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations.Files))
		b := &books{t: t, db: db, clock: midnight}
		b.Reports = New(db, b, func() time.Time { return b.clock })
		test(t, b)
	})
}

func (b *books) ListSettlements(_ context.Context, request *paymentv1.ListSettlementsRequest, _ ...grpc.CallOption) (*paymentv1.ListSettlementsResponse, error) {
	unasked := func(s *paymentv1.Settlement) bool {
		return !slices.Contains(request.GetPaymentKeys(), s.GetPaymentKey())
	}
	return &paymentv1.ListSettlementsResponse{Settlements: slices.DeleteFunc(slices.Clone(b.settled), unasked)}, b.away
}

func (b *books) commit(change *lifecycle.Change, err error) *lifecycle.Order {
	b.t.Helper()
	require.NoError(b.t, err)
	for _, e := range change.Events {
		body, err := orderdb.Encode(e.Order)
		require.NoError(b.t, err)
		require.NoError(b.t, event.Append(b.t.Context(), b.db, event.Draft{
			ID: event.ID(e.Order.ID, e.Order.Version), Type: string(e.Type), OrderID: e.Order.ID, At: b.clock,
			RefundID: e.RefundID, Cash: e.Cash, TaxFree: e.TaxFree, Code: e.Code, Order: body,
		}))
	}
	_, err = event.NewFeed(b.db, Tally).Sequence(b.t.Context())
	require.NoError(b.t, err)
	return change.Order
}

func (b *books) confirming(paymentKey string, taxable, taxFree int64, sku string) *lifecycle.Order {
	b.t.Helper()
	bill, err := pricing.Price([]pricing.Line{
		{Name: "사과", UnitPrice: taxable, Quantity: 1, SKU: sku}, {Name: "책", UnitPrice: taxFree, Quantity: 1, TaxFree: true},
	}, pricing.Terms{})
	require.NoError(b.t, err)
	o := b.commit(lifecycle.Create(ids.New(ids.OrderPrefix, b.clock, rand.Reader), bill, lifecycle.Terms{}, b.clock))
	return b.commit(lifecycle.Confirm(o, lifecycle.Confirmation{PaymentKey: paymentKey, Amount: o.Amount}, b.clock))
}

func (b *books) apply(o *lifecycle.Order, attempts ...lifecycle.Attempt) *lifecycle.Order {
	b.t.Helper()
	return b.commit(lifecycle.Apply(o, &lifecycle.Snapshot{Version: o.SeenVersion + 1, Attempts: attempts}, b.clock), nil)
}

func card(paymentKey string, taxFree int64, cancels ...lifecycle.Cancel) lifecycle.Attempt {
	payment := &lifecycle.Payment{State: lifecycle.MoneyArrived, Method: "CARD", TaxFree: taxFree, PartialRefundable: true}
	return lifecycle.Attempt{PaymentKey: paymentKey, Payment: payment, Cancels: cancels}
}

func account(paymentKey string, state lifecycle.PaymentState) lifecycle.Attempt {
	payment := &lifecycle.Payment{State: state, Method: "VIRTUAL_ACCOUNT", Account: &lifecycle.VirtualAccount{DueAt: midnight.AddDate(0, 0, 7)}}
	return lifecycle.Attempt{PaymentKey: paymentKey, Payment: payment}
}

// trade makes a sale just before midnight, and every other kind of movement after it.
func (b *books) trade() {
	b.clock = midnight.Add(-time.Microsecond)
	mixed := b.apply(b.confirming("mixed", 10_000, 5_000, ""), card("mixed", 5_000))
	b.clock = midnight
	for _, code := range []string{"REJECT_CARD_PAYMENT", "EXCEED_MAX_AMOUNT", "REJECT_CARD_PAYMENT"} {
		b.apply(b.confirming("no", 1_000, 0, ""), lifecycle.Attempt{PaymentKey: "no", Refusal: &lifecycle.Refusal{Code: code}})
	}
	b.apply(mixed, card("mixed", 5_000,
		lifecycle.Cancel{TransactionKey: "c1", Cash: 5_000}, lifecycle.Cancel{TransactionKey: "c2", Cash: 10_000, TaxFree: 5_000}))

	deposited := b.confirming("bank", 22_000, 0, "")
	for _, state := range []lifecycle.PaymentState{lifecycle.MoneyArrived, lifecycle.AccountOpen, lifecycle.MoneyArrived} {
		b.clock = b.clock.Add(time.Second)
		deposited = b.apply(deposited, account("bank", state))
	}
	b.commit(lifecycle.RequestRefund(deposited, lifecycle.RefundRequest{Amount: 1_100, Manual: true}, b.clock))

	b.clock = b.clock.Add(time.Second)
	b.apply(b.confirming("own", 3_300, 0, ""), card("own", 0), card("second", 0, lifecycle.Cancel{TransactionKey: "c3", Cash: 3_300}))
}

func (b *books) export(startDate, endDate string, size int) (rows []*orderv1.ExportRow, pages int) {
	b.t.Helper()
	for token := ""; pages == 0 || token != ""; pages++ {
		page, err := b.Export(b.t.Context(), startDate, endDate, token, size)
		require.NoError(b.t, err)
		rows, token = append(rows, page.GetRows()...), page.GetNextPageToken()
	}
	return rows, pages
}

func TestOverviewSplitsAtKoreanMidnight(t *testing.T) {
	eachBooks(t, func(t *testing.T, b *books) {
		b.trade()
		overview, err := b.Overview(t.Context(), "2027. 2. 28.", "")
		require.NoError(t, err)

		want := &orderv1.Overview{
			Total: &orderv1.Totals{SalesAmount: 40_300, SalesCount: 3, RefundAmount: 16_100, RefundCount: 3, OrderCount: 6, ApprovedCount: 4, DeclinedCount: 3, ApprovalRate: new(4.0 / 7)},
			Days: []*orderv1.Totals{
				{Date: "2027-02-28"},
				{Date: "2027-03-01", SalesAmount: 15_000, SalesCount: 1, OrderCount: 1, ApprovedCount: 1, ApprovalRate: new(1.0)},
				{Date: "2027-03-02", SalesAmount: 25_300, SalesCount: 2, RefundAmount: 16_100, RefundCount: 3, OrderCount: 5, ApprovedCount: 3, DeclinedCount: 3, ApprovalRate: new(0.5)},
			},
			DeclineReasons: []*orderv1.DeclineReason{{Code: "REJECT_CARD_PAYMENT", Count: 2}, {Code: "EXCEED_MAX_AMOUNT", Count: 1}},
		}
		assert.True(t, proto.Equal(want, overview), "%v", overview)

		overview, err = b.Overview(t.Context(), "", "")
		require.NoError(t, err)
		assert.Len(t, overview.GetDays(), defaultDays)
		for _, dates := range [][2]string{{"2027-03-03", ""}, {"2020-01-01", ""}, {"soon", ""}, {"", "2027-02-30"}} {
			_, err = b.Overview(t.Context(), dates[0], dates[1])
			assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err), dates)
		}
	})
}

func TestExportHasARowForEachMovementOfCash(t *testing.T) {
	eachBooks(t, func(t *testing.T, b *books) {
		b.trade()
		b.settled = []*paymentv1.Settlement{
			{PaymentKey: "mixed", TransactionKey: "t1", Fee: 450}, {PaymentKey: "mixed", TransactionKey: "c1", Cancel: true, Fee: -150},
			{PaymentKey: "bank", TransactionKey: "t2", Fee: 330}, {PaymentKey: "second", TransactionKey: "t3", Fee: 99},
		}
		rows, _ := b.export("", "", 3)
		var lines []string
		for _, r := range rows {
			kind := strings.TrimPrefix(r.GetKind().String(), "EXPORT_ROW_KIND_")
			lines = append(lines, fmt.Sprintln(kind, r.GetPaymentKey(), r.GetAmount(), r.GetSupplyAmount(), r.GetVat(), r.GetTaxFreeAmount(), r.GetSettlement().GetFee()))
		}
		assert.Equal(t, `CHARGE mixed 15000 9091 909 5000 450
REFUND mixed -5000 -4546 -454 0 -150
REFUND mixed -10000 -4545 -455 -5000 0
CHARGE bank 22000 20000 2000 0 330
REVERSAL bank -22000 -20000 -2000 0 0
CHARGE bank 22000 20000 2000 0 0
MANUAL_REFUND bank -1100 -1000 -100 0 0
CHARGE own 3300 3000 300 0 0
CHARGE second 3300 3000 300 0 99
REFUND second -3300 -3000 -300 0 0
`, strings.Join(lines, ""))
		assert.Equal(t, orderv1.PaymentMethod_PAYMENT_METHOD_CARD, rows[0].GetMethod())

		before, _ := b.export("2027-03-01", "2027-03-01", 100)
		after, _ := b.export("2027-03-02", "", 100)
		assert.Equal(t, []int{1, 9}, []int{len(before), len(after)})

		_, err := b.Export(t.Context(), "", "", "nonsense", 3)
		assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err))
		b.away = errors.New("connection refused")
		_, err = b.Export(t.Context(), "", "", "", 3)
		assert.Equal(t, problem.Unavailable, problem.CodeOf(err), "a file without its fees is no file")
	})
}

func TestAPageOfHugeOrdersIsCutShort(t *testing.T) {
	eachBooks(t, func(t *testing.T, b *books) {
		for range 3 {
			b.apply(b.confirming("key", 1_000, 0, strings.Repeat("x", maxPageBytes/2)), card("key", 0))
		}
		rows, pages := b.export("", "", 100)
		assert.Len(t, rows, 3)
		assert.Equal(t, 2, pages)
	})
}
