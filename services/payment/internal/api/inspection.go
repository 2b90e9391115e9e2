package api

import (
	"context"

	"google.golang.org/protobuf/types/known/durationpb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/steps"
)

// Inspection serves InspectionService.
type Inspection struct {
	paymentv1.UnimplementedInspectionServiceServer
	Engine   *steps.Engine
	PageSize int
}

// ListTransactions reads a page of the provider's list.
func (i *Inspection) ListTransactions(ctx context.Context, request *paymentv1.ListTransactionsRequest) (*paymentv1.ListTransactionsResponse, error) {
	return handle(ctx, request, func() (*paymentv1.ListTransactionsResponse, error) {
		rows, wait, err := i.Engine.Transactions(ctx, provider.TransactionQuery{
			Start: request.GetStartTime().AsTime(), End: request.GetEndTime().AsTime(), After: request.GetAfterTransactionKey(), Limit: i.PageSize,
		})
		if wait > 0 || err != nil {
			return &paymentv1.ListTransactionsResponse{RetryAfter: durationpb.New(wait)}, err
		}
		page := &paymentv1.ListTransactionsResponse{}
		if len(rows) >= i.PageSize {
			page.NextTransactionKey = rows[len(rows)-1].Key
		}
		for _, row := range rows {
			if row.Status.Approved() && ids.IsOrder(row.OrderID) {
				page.Transactions = append(page.Transactions, &paymentv1.Transaction{
					TransactionKey: row.Key, OrderId: row.OrderID, PaymentKey: row.PaymentKey, Amount: row.Amount,
					AwaitingDeposit: row.Status == provider.StatusAwaitingDeposit, Time: pbtime.Stamp(row.Time),
				})
			}
		}
		return page, nil
	})
}

// InspectOrder looks up an order's payments.
func (i *Inspection) InspectOrder(ctx context.Context, request *paymentv1.InspectOrderRequest) (*paymentv1.InspectOrderResponse, error) {
	return handle(ctx, request, func() (*paymentv1.InspectOrderResponse, error) {
		record, wait, err := i.Engine.Inspect(ctx, request.GetOrderId(), request.GetPaymentKeys())
		if record == nil {
			return &paymentv1.InspectOrderResponse{RetryAfter: durationpb.New(wait)}, err
		}
		return &paymentv1.InspectOrderResponse{Snapshot: snapshotMessage(record)}, nil
	})
}
