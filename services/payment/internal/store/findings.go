package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store/sqlgen"
)

// FindingKind is what reconciliation made of a transaction.
type FindingKind string

// Order has to act on Unexplained and UnknownOrder.
const (
	Corrected    FindingKind = "corrected"
	Foreign      FindingKind = "foreign"
	Unexplained  FindingKind = "unexplained"
	UnknownOrder FindingKind = "unknown_order"
)

// Finding is a transaction that did not match our records.
type Finding struct {
	ID             string
	Kind           FindingKind
	OrderID        string
	PaymentKey     string
	TransactionKey string
	Amount         int64
	Detail         string
}

// AddFinding records a finding outside any run.
func (s *Store) AddFinding(ctx context.Context, finding Finding) error {
	return insertFinding(ctx, s.queries, finding)
}

// OpenFinding returns a finding that order has yet to act on. It is nil once order has.
func (s *Store) OpenFinding(ctx context.Context, id string) (*Finding, error) {
	row, err := s.queries.GetFinding(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	}
	if err != nil || !row.IsOpen {
		return nil, err
	}
	return new(findingIn(row)), nil
}

// OpenFindings returns the findings that order has yet to act on, in order of id.
func (s *Store) OpenFindings(ctx context.Context, after string, limit int32) ([]Finding, error) {
	return findingsIn(s.queries.ListOpenFindings(ctx, sqlgen.ListOpenFindingsParams{After: after, PageSize: limit}))
}

// RunFindings returns what a run found: first what needs attention, and the foreign ones last.
func (s *Store) RunFindings(ctx context.Context, runID string, limit int32) ([]Finding, error) {
	return findingsIn(s.queries.ListRunFindings(ctx, sqlgen.ListRunFindingsParams{RunID: runID, PageSize: limit}))
}

// CloseFinding records that order has acted on a finding.
func (s *Store) CloseFinding(ctx context.Context, id string) error {
	return s.queries.CloseFinding(ctx, id)
}

func addToRun(ctx context.Context, queries *sqlgen.Queries, run *Run, finding Finding) error {
	if err := insertFinding(ctx, queries, finding); err != nil {
		return err
	}
	added, err := queries.LinkFinding(ctx, sqlgen.LinkFindingParams{RunID: run.ID, FindingID: finding.ID})
	switch finding.Kind {
	case Corrected:
		run.Corrected += added
	case Unexplained, UnknownOrder:
		run.Unexplained += added
	case Foreign: // Counted as rows, because only the first of them are kept.
	}
	return err
}

func insertFinding(ctx context.Context, queries *sqlgen.Queries, f Finding) error {
	return queries.InsertFinding(ctx, sqlgen.InsertFindingParams{
		FindingID: f.ID, Kind: string(f.Kind), OrderID: f.OrderID, PaymentKey: f.PaymentKey, TransactionKey: f.TransactionKey,
		Amount: f.Amount, Detail: f.Detail, IsOpen: f.Kind == Unexplained || f.Kind == UnknownOrder,
	})
}

func findingsIn(rows []sqlgen.Finding, err error) ([]Finding, error) {
	findings := make([]Finding, len(rows))
	for i, row := range rows {
		findings[i] = findingIn(row)
	}
	return findings, err
}

func findingIn(row sqlgen.Finding) Finding {
	return Finding{
		ID: row.FindingID, Kind: FindingKind(row.Kind), OrderID: row.OrderID, PaymentKey: row.PaymentKey,
		TransactionKey: row.TransactionKey, Amount: row.Amount, Detail: row.Detail,
	}
}
