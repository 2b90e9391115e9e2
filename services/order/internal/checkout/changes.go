package checkout

import (
	"context"
	"fmt"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

const pageSize = 200

// markedChanges applies what payment has learnt with no due order waiting for it: from a webhook, a
// reconciliation, or a late reply. A mark stays until its version has been applied.
func (s *Service) markedChanges(ctx context.Context, start starter) error {
	for after := ""; ; {
		page, err := s.deps.Payments.ListChanges(ctx, &paymentv1.ListChangesRequest{AfterOrderId: after, PageSize: pageSize})
		for _, snapshot := range page.GetSnapshots() {
			after = snapshot.GetOrderId()
			start(after, func(ctx context.Context) error { return s.applyMarked(ctx, snapshot) })
		}
		if len(page.GetSnapshots()) < pageSize {
			return err
		}
	}
}

func (s *Service) applyMarked(ctx context.Context, snapshot *paymentv1.Snapshot) error {
	applied := false
	err := s.visit(ctx, snapshot.GetOrderId(), func(ctx context.Context, t *turn) error {
		_, err := t.apply(ctx, snapshotOf(snapshot, nil), 0)
		applied = err == nil
		return err
	})
	if problem.CodeOf(err) == problem.NotFound {
		err = s.openOrphanCase(ctx, snapshot.GetOrderId(), lifecycle.Case{
			Kind: lifecycle.UnexplainedTransaction, Cause: "no order", Summary: "Toss has a payment for this orderId, and the order is not stored.",
		})
		applied = err == nil
	}
	if applied {
		_, err = s.deps.Payments.AcknowledgeChange(ctx, &paymentv1.AcknowledgeChangeRequest{OrderId: snapshot.GetOrderId(), Version: snapshot.GetVersion()})
	}
	return err
}

// openFindings acts on what reconciliation could not put right by itself.
func (s *Service) openFindings(ctx context.Context, start starter) error {
	for after := ""; ; {
		page, err := s.deps.Reconciliations.ListOpenFindings(ctx, &paymentv1.ListOpenFindingsRequest{AfterFindingId: after, PageSize: pageSize})
		for _, finding := range page.GetFindings() {
			after = finding.GetFindingId()
			start(finding.GetOrderId(), func(ctx context.Context) error { return s.settleFinding(ctx, finding) })
		}
		if len(page.GetFindings()) < pageSize {
			return err
		}
	}
}

func (s *Service) settleFinding(ctx context.Context, finding *paymentv1.Finding) error {
	acknowledgement := &paymentv1.AcknowledgeFindingRequest{FindingId: finding.GetFindingId()}
	unexplained := lifecycle.Case{
		Kind: lifecycle.UnexplainedTransaction, Cause: lifecycle.Cause("finding " + finding.GetFindingId()),
		Summary: fmt.Sprintf("Toss lists a transaction of %d won for payment %s that our books do not explain. %s",
			finding.GetAmount(), finding.GetPaymentKey(), finding.GetDetail()),
	}
	order, err := orderdb.Get(ctx, s.deps.DB, finding.GetOrderId())
	switch {
	case problem.CodeOf(err) == problem.NotFound:
		err = s.openOrphanCase(ctx, finding.GetOrderId(), unexplained)
	case err != nil:
	case finding.GetKind() == paymentv1.FindingKind_FINDING_KIND_UNKNOWN_ORDER && order.Amount > 0:
		acknowledgement.AdoptAmount = order.Amount
	default:
		err = s.openCase(ctx, order.ID, unexplained)
	}
	if err == nil {
		_, err = s.deps.Reconciliations.AcknowledgeFinding(ctx, acknowledgement)
	}
	return err
}
