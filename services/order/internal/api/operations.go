package api

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

// ListFailures implements OperationsService. A page is counted in orders, which seldom have two failures.
func (s *Server) ListFailures(ctx context.Context, r *orderv1.ListFailuresRequest) (*orderv1.ListFailuresResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	orders, err := orderdb.ListFailed(ctx, s.deps.DB, page.cursor, page.fetch())
	byOrder, next := page.cut(orders, idOfOrder, func(o *lifecycle.Order) []*orderv1.Failure {
		return each(o.Failures, func(f lifecycle.Failure) *orderv1.Failure {
			return &orderv1.Failure{
				OrderId: o.ID, PaymentKey: f.PaymentKey, CustomerId: o.CustomerID, Amount: o.Amount, ErrorType: string(f.Type), ErrorMessage: f.Message,
				CancelStatus:   enum[orderv1.CancelStatus](orderv1.CancelStatus_value, "CANCEL_STATUS_", f.CancelStatus),
				CancelResponse: f.CancelReply, CreateTime: pbtime.Stamp(f.CreatedAt), RefundId: f.RefundID,
			}
		})
	})
	return &orderv1.ListFailuresResponse{Failures: slices.Concat(byOrder...), NextPageToken: next}, err
}

// ListCases implements OperationsService.
func (s *Server) ListCases(ctx context.Context, r *orderv1.ListCasesRequest) (*orderv1.ListCasesResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	cases, err := orderdb.ListCases(ctx, s.deps.DB, orderdb.CaseFilter{
		Open: r.GetStatus() != orderv1.CaseStatus_CASE_STATUS_RESOLVED, Resolved: r.GetStatus() != orderv1.CaseStatus_CASE_STATUS_OPEN,
		OrderID: r.GetOrderId(), Before: page.cursor,
	}, page.fetch())
	messages, next := page.cut(cases, func(c orderdb.Case) string { return c.ID }, caseMessage)
	return &orderv1.ListCasesResponse{Cases: messages, NextPageToken: next}, err
}

// ResolveCase implements OperationsService.
func (s *Server) ResolveCase(ctx context.Context, r *orderv1.ResolveCaseRequest) (*orderv1.Case, error) {
	resolved, err := s.deps.Checkout.ResolveCase(ctx, r.GetCaseId(), auth.From(ctx).Name, strings.TrimSpace(r.GetNote()))
	return caseMessage(resolved), err
}

func caseMessage(c orderdb.Case) *orderv1.Case {
	m := &orderv1.Case{
		CaseId: c.ID, Kind: enum[orderv1.CaseKind](orderv1.CaseKind_value, "CASE_KIND_", c.Kind), Status: orderv1.CaseStatus_CASE_STATUS_OPEN,
		OrderId: c.OrderID, RefundId: c.RefundID, Summary: c.Summary, Action: c.Kind.Action(), Note: c.Note, ResolvedBy: c.ResolvedBy,
		CreateTime: pbtime.Stamp(c.CreatedAt), ResolveTime: pbtime.Stamp(c.ResolvedAt),
	}
	if !c.ResolvedAt.IsZero() {
		m.Status = orderv1.CaseStatus_CASE_STATUS_RESOLVED
	}
	return m
}

// StartReconciliation implements OperationsService.
func (s *Server) StartReconciliation(ctx context.Context, r *orderv1.StartReconciliationRequest) (*orderv1.Reconciliation, error) {
	if runID, ok := idempotency.Replayed(ctx); ok {
		return s.GetReconciliation(ctx, &orderv1.GetReconciliationRequest{ReconciliationId: runID})
	}
	now := s.deps.Now()
	date, err := dateOf("date", cmp.Or(r.GetDate(), kst.Date(now)))
	if err != nil {
		return nil, err
	}
	if date.After(now) {
		return nil, problem.Invalid("date", "%s has not begun in Korea", kst.Date(date))
	}
	run, err := s.deps.Reconciliations.StartRun(ctx, &paymentv1.StartRunRequest{Date: kst.Date(date)})
	if err != nil {
		return nil, err
	}
	return reconciliationMessage(run), idempotency.Record(ctx, s.deps.DB, run.GetRunId())
}

// GetReconciliation implements OperationsService.
func (s *Server) GetReconciliation(ctx context.Context, r *orderv1.GetReconciliationRequest) (*orderv1.Reconciliation, error) {
	run, err := s.deps.Reconciliations.GetRun(ctx, &paymentv1.GetRunRequest{RunId: r.GetReconciliationId()})
	if status.Code(err) == codes.NotFound {
		return nil, problem.New(problem.NotFound, "there is no such reconciliation")
	}
	return reconciliationMessage(run), err
}

// ListReconciliations implements OperationsService.
func (s *Server) ListReconciliations(ctx context.Context, r *orderv1.ListReconciliationsRequest) (*orderv1.ListReconciliationsResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	runs, err := s.deps.Reconciliations.ListRuns(ctx, &paymentv1.ListRunsRequest{PageSize: int32(page.fetch()), BeforeRunId: page.cursor})
	messages, next := page.cut(runs.GetRuns(), (*paymentv1.Run).GetRunId, reconciliationMessage)
	return &orderv1.ListReconciliationsResponse{Reconciliations: messages, NextPageToken: next}, err
}

func reconciliationMessage(run *paymentv1.Run) *orderv1.Reconciliation {
	return &orderv1.Reconciliation{
		ReconciliationId: run.GetRunId(), Date: run.GetDate(), Done: run.GetState() == paymentv1.RunState_RUN_STATE_DONE,
		TransactionCount: run.GetTransactionCount(), CorrectedCount: run.GetCorrectedCount(), ForeignCount: run.GetForeignCount(),
		UnexplainedCount: run.GetUnexplainedCount(), SettlementCount: run.GetSettlementCount(), Error: run.GetError(),
		CreateTime: run.GetCreateTime(), FinishTime: run.GetFinishTime(),
		Findings: each(run.GetFindings(), func(f *paymentv1.Finding) *orderv1.Finding {
			return &orderv1.Finding{
				Kind: enum[orderv1.FindingKind](orderv1.FindingKind_value, "", f.GetKind().String()), OrderId: f.GetOrderId(),
				PaymentKey: f.GetPaymentKey(), TransactionKey: f.GetTransactionKey(), Amount: f.GetAmount(), Detail: f.GetDetail(),
			}
		}),
	}
}
