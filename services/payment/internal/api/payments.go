package api

import (
	"context"
	"sync/atomic"

	"google.golang.org/protobuf/types/known/durationpb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/steps"
)

// Payments serves PaymentService.
type Payments struct {
	paymentv1.UnimplementedPaymentServiceServer
	Engine *steps.Engine
	// KeyPrefix says what kind of secret key is in use.
	KeyPrefix string

	// lastWebhook is when this replica last stored a webhook's arrival, in seconds.
	lastWebhook atomic.Int64
}

// Confirm moves an attempt one step.
func (p *Payments) Confirm(ctx context.Context, request *paymentv1.ConfirmRequest) (*paymentv1.Step, error) {
	return handle(ctx, request, func() (*paymentv1.Step, error) {
		return stepMessage(p.Engine.Confirm(ctx, request.GetOrderId(), request.GetPaymentKey(), request.GetAmount()))
	})
}

// Cancel moves an intent one step.
func (p *Payments) Cancel(ctx context.Context, request *paymentv1.CancelRequest) (*paymentv1.Step, error) {
	return handle(ctx, request, func() (*paymentv1.Step, error) {
		var account *provider.BankAccount
		if given := request.GetRefundAccount(); given.GetAccountNumber() != "" {
			account = &provider.BankAccount{BankCode: given.GetBankCode(), Number: given.GetAccountNumber(), HolderName: given.GetHolderName()}
		}
		return stepMessage(p.Engine.Cancel(ctx, request.GetOrderId(), ledger.Terms{
			ID: request.GetIntentId(), PaymentKey: request.GetPaymentKey(), Round: request.GetRound(), Close: request.GetCloseAccount(),
			Amount: request.GetAmount(), TaxFreeAmount: request.GetTaxFreeAmount(), Reason: request.GetReason(),
		}, account))
	})
}

// Refresh asks the provider about an order.
func (p *Payments) Refresh(ctx context.Context, request *paymentv1.RefreshRequest) (*paymentv1.Step, error) {
	return handle(ctx, request, func() (*paymentv1.Step, error) {
		lane := gate.Direct
		if request.GetBackground() {
			lane = gate.Spare
		}
		return stepMessage(p.Engine.Refresh(ctx, request.GetOrderId(), lane))
	})
}

// EraseAccounts erases an order's refund accounts.
func (p *Payments) EraseAccounts(ctx context.Context, request *paymentv1.EraseAccountsRequest) (*paymentv1.Step, error) {
	return handle(ctx, request, func() (*paymentv1.Step, error) {
		return stepMessage(p.Engine.EraseAccounts(ctx, request.GetOrderId(), request.GetKeepSaved()))
	})
}

func stepMessage(result steps.Result, err error) (*paymentv1.Step, error) {
	if err != nil {
		return nil, err
	}
	step := &paymentv1.Step{Snapshot: snapshotMessage(result.Record), RetryReason: result.RetryReason, LookupTime: pbtime.Stamp(result.LookupTime)}
	if result.RetryAfter > 0 {
		step.RetryAfter = durationpb.New(result.RetryAfter)
	}
	return step, nil
}

// ListChanges lists the marked records.
func (p *Payments) ListChanges(ctx context.Context, request *paymentv1.ListChangesRequest) (*paymentv1.ListChangesResponse, error) {
	return handle(ctx, request, func() (*paymentv1.ListChangesResponse, error) {
		records, err := p.Engine.Store.ListMarked(ctx, request.GetAfterOrderId(), request.GetPageSize())
		return &paymentv1.ListChangesResponse{Snapshots: convert(records, snapshotMessage)}, err
	})
}

// AcknowledgeChange clears a mark.
func (p *Payments) AcknowledgeChange(ctx context.Context, request *paymentv1.AcknowledgeChangeRequest) (*paymentv1.AcknowledgeChangeResponse, error) {
	return handle(ctx, request, func() (*paymentv1.AcknowledgeChangeResponse, error) {
		return &paymentv1.AcknowledgeChangeResponse{}, p.Engine.Store.ClearMark(ctx, request.GetOrderId(), request.GetVersion())
	})
}

// ListSnapshots lists stored records.
func (p *Payments) ListSnapshots(ctx context.Context, request *paymentv1.ListSnapshotsRequest) (*paymentv1.ListSnapshotsResponse, error) {
	return handle(ctx, request, func() (*paymentv1.ListSnapshotsResponse, error) {
		records, err := p.Engine.Store.List(ctx, request.GetAfterOrderId(), request.GetThroughOrderId(), request.GetPageSize())
		return &paymentv1.ListSnapshotsResponse{Snapshots: convert(records, snapshotMessage)}, err
	})
}

// GetStatus says whether payments are flowing.
func (p *Payments) GetStatus(ctx context.Context, request *paymentv1.GetStatusRequest) (*paymentv1.GetStatusResponse, error) {
	return handle(ctx, request, func() (*paymentv1.GetStatusResponse, error) {
		report, err := p.Engine.Health.Report(ctx)
		if err != nil {
			return nil, err
		}
		status := &paymentv1.GetStatusResponse{
			Flowing: report.Flowing(), Breaker: report.Breaker.String(), Backlog: report.Pending,
			OldestPendingTime: pbtime.Stamp(report.Oldest), LastWebhookTime: pbtime.Stamp(report.LastWebhook),
		}
		if report.Paused > 0 {
			status.PauseEndTime = pbtime.Stamp(report.Time.Add(report.Paused))
		}
		return status, nil
	})
}

// CheckKeys tries the secret key.
func (p *Payments) CheckKeys(ctx context.Context, request *paymentv1.CheckKeysRequest) (*paymentv1.CheckKeysResponse, error) {
	return handle(ctx, request, func() (*paymentv1.CheckKeysResponse, error) {
		accepted, detail, err := p.Engine.CheckKeys(ctx)
		return &paymentv1.CheckKeysResponse{Accepted: accepted, Detail: detail, KeyPrefix: p.KeyPrefix}, err
	})
}
