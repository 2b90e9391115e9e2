package api

import (
	"cmp"
	"context"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/reconcile"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

var findingKinds = map[store.FindingKind]paymentv1.FindingKind{
	store.Corrected:    paymentv1.FindingKind_FINDING_KIND_CORRECTED,
	store.Foreign:      paymentv1.FindingKind_FINDING_KIND_FOREIGN,
	store.Unexplained:  paymentv1.FindingKind_FINDING_KIND_UNEXPLAINED,
	store.UnknownOrder: paymentv1.FindingKind_FINDING_KIND_UNKNOWN_ORDER,
}

// Reconciliation serves ReconciliationService.
type Reconciliation struct {
	paymentv1.UnimplementedReconciliationServiceServer
	Reconciler *reconcile.Reconciler
}

// StartRun queues a run over one Korean day.
func (r *Reconciliation) StartRun(ctx context.Context, request *paymentv1.StartRunRequest) (*paymentv1.Run, error) {
	return handle(ctx, request, func() (*paymentv1.Run, error) {
		day, err := kst.ParseDate(request.GetDate())
		if err != nil {
			return nil, problem.Invalid("date", "%v", err)
		}
		// Tomorrow is allowed: the caller's clock, or Toss's, may have passed midnight first.
		if now := r.Reconciler.Now(); day.After(now.Add(kst.Day)) || day.Before(now.AddDate(-10, 0, 0)) {
			return nil, problem.Invalid("date", "must be today, %s, or within the ten years before", kst.Date(now))
		}
		run, err := r.Reconciler.Start(ctx, day)
		if err != nil {
			return nil, err
		}
		return runMessage(run), nil
	})
}

// GetRun returns a run with its findings.
func (r *Reconciliation) GetRun(ctx context.Context, request *paymentv1.GetRunRequest) (*paymentv1.Run, error) {
	return handle(ctx, request, func() (*paymentv1.Run, error) {
		run, err := r.Reconciler.Store.Run(ctx, request.GetRunId())
		if err != nil {
			return nil, err
		}
		findings, err := r.Reconciler.Store.RunFindings(ctx, run.ID, reconcile.MaxFindings)
		message := runMessage(run)
		message.Findings = convert(findings, findingMessage)
		return message, err
	})
}

// ListRuns lists runs, newest first.
func (r *Reconciliation) ListRuns(ctx context.Context, request *paymentv1.ListRunsRequest) (*paymentv1.ListRunsResponse, error) {
	return handle(ctx, request, func() (*paymentv1.ListRunsResponse, error) {
		before := cmp.Or(request.GetBeforeRunId(), ids.Floor(reconcile.RunPrefix, r.Reconciler.Now().Add(kst.Day)))
		runs, err := r.Reconciler.Store.Runs(ctx, before, request.GetPageSize())
		return &paymentv1.ListRunsResponse{Runs: convert(runs, runMessage)}, err
	})
}

// ListOpenFindings lists what order has yet to act on.
func (r *Reconciliation) ListOpenFindings(ctx context.Context, request *paymentv1.ListOpenFindingsRequest) (*paymentv1.ListOpenFindingsResponse, error) {
	return handle(ctx, request, func() (*paymentv1.ListOpenFindingsResponse, error) {
		findings, err := r.Reconciler.Store.OpenFindings(ctx, request.GetAfterFindingId(), request.GetPageSize())
		return &paymentv1.ListOpenFindingsResponse{Findings: convert(findings, findingMessage)}, err
	})
}

// AcknowledgeFinding records what order made of a finding.
func (r *Reconciliation) AcknowledgeFinding(ctx context.Context, request *paymentv1.AcknowledgeFindingRequest) (*paymentv1.AcknowledgeFindingResponse, error) {
	return handle(ctx, request, func() (*paymentv1.AcknowledgeFindingResponse, error) {
		return &paymentv1.AcknowledgeFindingResponse{}, r.Reconciler.Acknowledge(ctx, request.GetFindingId(), request.GetAdoptAmount())
	})
}

// ListSettlements reads stored settlements.
func (r *Reconciliation) ListSettlements(ctx context.Context, request *paymentv1.ListSettlementsRequest) (*paymentv1.ListSettlementsResponse, error) {
	return handle(ctx, request, func() (*paymentv1.ListSettlementsResponse, error) {
		settlements, err := r.Reconciler.Store.Settlements(ctx, request.GetPaymentKeys())
		return &paymentv1.ListSettlementsResponse{Settlements: convert(settlements, settlementMessage)}, err
	})
}

func runMessage(run *store.Run) *paymentv1.Run {
	message := &paymentv1.Run{
		RunId: run.ID, Date: run.Date, State: paymentv1.RunState_RUN_STATE_RUNNING,
		TransactionCount: run.Rows.All + run.WindowRows.All, ForeignCount: run.Rows.Foreign + run.WindowRows.Foreign,
		CorrectedCount: run.Corrected, UnexplainedCount: run.Unexplained, SettlementCount: run.Settlements,
		Error: run.Error, CreateTime: pbtime.Stamp(run.CreateTime), FinishTime: pbtime.Stamp(run.FinishTime),
	}
	if !run.FinishTime.IsZero() {
		message.State = paymentv1.RunState_RUN_STATE_DONE
	}
	return message
}

func findingMessage(finding store.Finding) *paymentv1.Finding {
	return &paymentv1.Finding{
		FindingId: finding.ID, Kind: findingKinds[finding.Kind], OrderId: finding.OrderID, PaymentKey: finding.PaymentKey,
		TransactionKey: finding.TransactionKey, Amount: finding.Amount, Detail: finding.Detail,
	}
}

func settlementMessage(row provider.Settlement) *paymentv1.Settlement {
	return &paymentv1.Settlement{
		PaymentKey: row.PaymentKey, TransactionKey: row.TransactionKey, Cancel: row.Cancel, Amount: row.Amount,
		Fee: row.Fee, FeeVat: row.FeeVAT, PayoutAmount: row.PayoutAmount, PayoutDate: row.PayoutDate,
	}
}
