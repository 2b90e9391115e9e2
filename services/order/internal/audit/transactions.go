package audit

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// checkTransactions reads Toss's list a day at a time, since Toss times out on long ranges.
func (r *run) checkTransactions(ctx context.Context) error {
	var done int64
	for day := r.since; !day.After(r.began); day = day.Add(kst.Day) {
		request := &paymentv1.ListTransactionsRequest{StartTime: timestamppb.New(day), EndTime: timestamppb.New(day.Add(kst.Day))}
		reached := request.GetStartTime()
		for more := true; more; {
			page, err := r.nextPage(ctx, request, reached)
			if err != nil {
				return err
			}
			for rows := range slices.Chunk(page.GetTransactions(), pageSize) {
				if err := r.checkRows(ctx, rows); err != nil {
					return err
				}
				done, reached = done+int64(len(rows)), rows[len(rows)-1].GetTime()
			}
			if err := r.progress(orderv1.AuditStage_AUDIT_STAGE_TRANSACTIONS, done, 0, false); err != nil {
				return err
			}
			request.AfterTransactionKey = page.GetNextTransactionKey()
			more = request.GetAfterTransactionKey() != ""
		}
	}
	return r.progress(orderv1.AuditStage_AUDIT_STAGE_TRANSACTIONS, done, 0, true)
}

func (r *run) nextPage(ctx context.Context, request *paymentv1.ListTransactionsRequest, reached *timestamppb.Timestamp) (*paymentv1.ListTransactionsResponse, error) {
	return patiently(ctx, func() (*paymentv1.ListTransactionsResponse, time.Duration, error) {
		page, err := r.toss.ListTransactions(ctx, request)
		if next := page.GetNextTransactionKey(); next != "" && next == request.GetAfterTransactionKey() {
			return nil, 0, problem.New(problem.Internal, "Toss's transaction list does not advance")
		}
		if err != nil { // Toss may be refusing its own cursor. Reading some rows twice does no harm.
			request.StartTime, request.AfterTransactionKey = reached, ""
		}
		return page, page.GetRetryAfter().AsDuration(), err
	})
}

func (r *run) checkRows(ctx context.Context, rows []*paymentv1.Transaction) error {
	orders, err := r.ordersOf(ctx, rows)
	if err != nil {
		return fmt.Errorf("read the orders of Toss's transactions: %w", err)
	}
	for _, row := range rows {
		r.listed.add(row.GetTransactionKey())
		if order := orders[row.GetOrderId()]; order != nil && booked(order, row) {
			continue
		}
		if err := r.suspect(ctx, row.GetOrderId(), row.GetPaymentKey()); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) ordersOf(ctx context.Context, rows []*paymentv1.Transaction) (map[string]*lifecycle.Order, error) {
	places, orderIDs := make([]string, len(rows)), make([]any, len(rows))
	for i, row := range rows {
		places[i], orderIDs[i] = "$"+strconv.Itoa(i+1), row.GetOrderId()
	}
	orders := make(map[string]*lifecycle.Order, len(rows))
	var body string
	return orders, eachRow(ctx, r.db, "SELECT body FROM orders WHERE id IN ("+strings.Join(places, ",")+")", orderIDs, []any{&body}, func() error {
		if order, err := orderdb.Decode(body); err == nil {
			orders[order.ID] = order
		}
		return nil
	})
}

// booked reports whether the order plainly has a transaction. What is not plain is left to a lookup.
func booked(o *lifecycle.Order, row *paymentv1.Transaction) bool {
	if slices.ContainsFunc(o.Refunds, func(refund lifecycle.Refund) bool { return refund.TransactionKey == row.GetTransactionKey() }) {
		return true
	}
	switch payment := o.Payment; {
	case row.GetPaymentKey() != o.PaymentKey:
		return false
	case payment == nil:
		return o.Status == lifecycle.Confirming
	case payment.State == lifecycle.AccountClosed:
		return true
	case row.GetAwaitingDeposit(): // The issue of an account, or the reversal of a deposit.
		return payment.State == lifecycle.AccountOpen || row.GetTime().AsTime().Before(payment.ApprovedAt)
	default:
		return payment.TransactionKey == row.GetTransactionKey() && row.GetAmount() == o.Amount
	}
}
