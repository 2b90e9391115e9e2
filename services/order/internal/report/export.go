package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report/sqlgen"
)

// Bounds the memory that a page of very large orders takes.
const maxPageBytes = 4 << 20

// Export returns up to size rows, in the order in which they entered the books.
func (r *Reports) Export(ctx context.Context, startDate, endDate, pageToken string, size int) (*orderv1.ListExportRowsResponse, error) {
	days, err := r.parsePeriod(startDate, endDate, func(last time.Time) time.Time { return last.AddDate(0, 0, 1-last.Day()) })
	if err != nil {
		return nil, err
	}
	query := sqlgen.ListCashEventsParams{
		AfterTime: days.first.UnixMicro(), BeforeTime: days.last.Add(kst.Day).UnixMicro(), Size: int64(size), MaxBytes: maxPageBytes,
	}
	if pageToken != "" {
		micros, id, _ := strings.Cut(pageToken, ".")
		after, err := strconv.ParseInt(micros, 10, 64)
		if err != nil || id == "" || after < query.AfterTime {
			return nil, problem.Invalid("pageToken", "is not a nextPageToken for these dates")
		}
		query.AfterTime, query.AfterID = after, id
	}
	events, err := r.queries.ListCashEvents(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("read the movements of cash: %w", err)
	}

	page := &orderv1.ListExportRowsResponse{StartDate: kst.Date(days.first), EndDate: kst.Date(days.last)}
	movements, bytes := make([]movement, len(events)), 0
	for i, event := range events {
		if movements[i], err = newMovement(event); err != nil {
			return nil, fmt.Errorf("read event %s: %w", event.ID, err)
		}
		page.Rows = append(page.Rows, movements[i].row)
		bytes += len(event.Body)
	}
	if len(events) == size || bytes >= maxPageBytes {
		last := events[len(events)-1]
		page.NextPageToken = fmt.Sprintf("%d.%s", last.CreatedAt, last.ID)
	}
	return page, r.settle(ctx, movements)
}

// settle adds Toss's fees and payout dates. Without them a file would look as if nothing had been
// settled yet, so it fails rather than leave them out.
func (r *Reports) settle(ctx context.Context, movements []movement) error {
	var paymentKeys []string
	for _, m := range movements {
		paymentKeys = append(paymentKeys, m.row.GetPaymentKey())
	}
	if len(paymentKeys) == 0 {
		return nil
	}
	slices.Sort(paymentKeys)
	found, err := r.settlements.ListSettlements(ctx, &paymentv1.ListSettlementsRequest{PaymentKeys: slices.Compact(paymentKeys)})
	if err != nil {
		return fmt.Errorf("%w: %w", problem.New(problem.Unavailable, "fees cannot be read from the payment service now; try again"), err)
	}
	byKey := make(map[settlementKey]*paymentv1.Settlement, len(found.GetSettlements()))
	for _, settlement := range found.GetSettlements() {
		key := settlementKey{paymentKey: settlement.GetPaymentKey()}
		if settlement.GetCancel() {
			key.cancel = settlement.GetTransactionKey()
		}
		byKey[key] = settlement
	}
	for _, m := range movements {
		if s := byKey[m.settledAs]; s != nil {
			m.row.Settlement = &orderv1.ExportSettlement{Fee: s.GetFee(), FeeVat: s.GetFeeVat(), PayoutAmount: s.GetPayoutAmount(), PayoutDate: s.GetPayoutDate()}
		}
	}
	return nil
}
