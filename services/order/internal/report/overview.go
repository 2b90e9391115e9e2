package report

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report/sqlgen"
)

const (
	defaultDays = 30
	maxDays     = 1100
	topReasons  = 10
)

// Tally adds a batch of events to the daily totals. It is an event.Follower.
func Tally(ctx context.Context, tx *sql.Tx, batch event.Batch) error {
	return sqlgen.New(tx).Tally(ctx, sqlgen.TallyParams{After: batch.After, Through: batch.Through})
}

// Overview reads only the daily totals, so its cost does not depend on the number of orders.
func (r *Reports) Overview(ctx context.Context, startDate, endDate string) (*orderv1.Overview, error) {
	days, err := r.parsePeriod(startDate, endDate, func(last time.Time) time.Time { return last.AddDate(0, 0, 1-defaultDays) })
	if err != nil {
		return nil, err
	}
	first, last := dayNumber(days.first), dayNumber(days.last)
	if last-first >= maxDays {
		return nil, problem.Invalid("startDate", "an overview covers %d days at most", maxDays)
	}
	rows, err := r.queries.ListTotals(ctx, sqlgen.ListTotalsParams{First: first, Last: last})
	if err != nil {
		return nil, fmt.Errorf("read the daily totals: %w", err)
	}
	overview := &orderv1.Overview{Total: &orderv1.Totals{}, DeclineReasons: declineReasons(rows)}
	for day := days.first; !day.After(days.last); day = day.Add(kst.Day) {
		overview.Days = append(overview.Days, &orderv1.Totals{Date: kst.Date(day)})
	}
	for _, row := range rows {
		add(overview.Total, row)
		add(overview.Days[row.Day-first], row)
	}
	if overview.OpenCases, err = r.queries.CountOpenCases(ctx); err != nil {
		return nil, fmt.Errorf("count open cases: %w", err)
	}
	return overview, nil
}

// dayNumber is the key of daily_totals for the Korean day that starts at midnight.
func dayNumber(midnight time.Time) int64 {
	_, offset := midnight.Zone()
	return (midnight.Unix() + int64(offset)) / int64(kst.Day.Seconds())
}

// add leaves out unwanted payments and their refunds: that money was never a sale.
func add(totals *orderv1.Totals, row sqlgen.DailyTotal) {
	switch lifecycle.EventType(row.Type) {
	case lifecycle.OrderCreated:
		totals.OrderCount += row.EventCount
	case lifecycle.OrderPaid:
		totals.SalesAmount += row.Amount
		totals.SalesCount += row.EventCount
		totals.ApprovedCount += row.CashCount // an order of 0 won is a sale that nobody had to approve
	case lifecycle.OrderDepositReversed:
		totals.SalesAmount += row.Amount
		totals.SalesCount -= row.EventCount
	case lifecycle.OrderPartiallyRefunded, lifecycle.OrderRefunded:
		totals.RefundAmount -= row.Amount
		totals.RefundCount += row.EventCount
	case lifecycle.OrderPaymentDeclined:
		totals.DeclinedCount += row.EventCount
	default:
	}
	if decided := totals.ApprovedCount + totals.DeclinedCount; decided > 0 {
		totals.ApprovalRate = new(float64(totals.ApprovedCount) / float64(decided))
	}
}

func declineReasons(rows []sqlgen.DailyTotal) (reasons []*orderv1.DeclineReason) {
	counts := map[string]int64{}
	for _, row := range rows {
		if lifecycle.EventType(row.Type) == lifecycle.OrderPaymentDeclined {
			counts[row.Code] += row.EventCount
		}
	}
	for code, count := range counts {
		reasons = append(reasons, &orderv1.DeclineReason{Code: code, Count: count})
	}
	slices.SortFunc(reasons, func(a, b *orderv1.DeclineReason) int {
		return cmp.Or(cmp.Compare(b.GetCount(), a.GetCount()), cmp.Compare(a.GetCode(), b.GetCode()))
	})
	return reasons[:min(len(reasons), topReasons)]
}
