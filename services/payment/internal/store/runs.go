package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store/sqlgen"
)

// ErrNotFound means that there is no such run or finding.
var ErrNotFound = errors.New("not found")

// Run is a reconciliation of one Korean day.
type Run struct {
	ID   string
	Date string
	// Slot names a scheduled run, so that replicas queue it once. It is empty for one that was asked for.
	Slot    string
	Version int64
	// DueTime is when any replica may take the run up. It is zero once the run is done.
	DueTime    time.Time
	CreateTime time.Time
	FinishTime time.Time
	Progress
}

// Progress is where a run resumes, and what it has counted.
type Progress struct {
	// The day is read in windows of Span, the current one from Start and after the transaction Cursor.
	Start  time.Time     `json:"start"`
	Span   time.Duration `json:"span"`
	Cursor string        `json:"cursor,omitempty"`
	// SettlementPage is the next one to read, once the windows are done. At 0, none are read.
	SettlementPage int `json:"settlementPage,omitempty"`

	// Rows is what finished windows held, and WindowRows what the current one has so far.
	Rows        RowCounts `json:"rows"`
	WindowRows  RowCounts `json:"windowRows"`
	Corrected   int64     `json:"corrected,omitempty"`
	Unexplained int64     `json:"unexplained,omitempty"`
	Settlements int64     `json:"settlements,omitempty"`

	// Failures in a row, and how many of them were the lookup of the transaction after Cursor.
	Failures       int    `json:"failures,omitempty"`
	LookupFailures int    `json:"lookupFailures,omitempty"`
	Error          string `json:"error,omitempty"`
}

// RowCounts counts transactions.
type RowCounts struct {
	All     int64 `json:"all"`
	Foreign int64 `json:"foreign"`
}

// InsertRun queues a run. It reports false if its slot is taken, or one that was asked for is already queued.
func (s *Store) InsertRun(ctx context.Context, run *Run) (bool, error) {
	progress, err := json.Marshal(run.Progress)
	if err != nil {
		return false, err
	}
	run.Version = 1
	written, err := s.queries.InsertRun(ctx, sqlgen.InsertRunParams{
		RunID: run.ID, Date: run.Date, Slot: sql.NullString{String: run.Slot, Valid: run.Slot != ""},
		DueTime: micros(run.DueTime), Progress: string(progress), CreateTime: run.CreateTime.UnixMicro(),
	})
	return written > 0, err
}

// SaveRun writes a run's progress together with what it found, and counts the findings that are new
// to it. It returns ErrConflict if another replica has taken the run over. After any error, run is stale.
func (s *Store) SaveRun(ctx context.Context, run *Run, findings []Finding, settlements []provider.Settlement) error {
	return s.db.Transact(ctx, func(tx database.Querier) error {
		queries := sqlgen.New(tx)
		for _, finding := range findings {
			if err := addToRun(ctx, queries, run, finding); err != nil {
				return fmt.Errorf("record a finding: %w", err)
			}
		}
		for _, settlement := range settlements {
			if err := putSettlement(ctx, queries, settlement); err != nil {
				return fmt.Errorf("record a settlement: %w", err)
			}
		}
		progress, err := json.Marshal(run.Progress)
		if err != nil {
			return err
		}
		written, err := queries.UpdateRun(ctx, sqlgen.UpdateRunParams{
			RunID: run.ID, Version: run.Version, DueTime: micros(run.DueTime), Progress: string(progress), FinishTime: micros(run.FinishTime),
		})
		if err != nil {
			return fmt.Errorf("record progress: %w", err)
		}
		if written == 0 {
			return ErrConflict
		}
		run.Version++
		return nil
	})
}

// Run returns one run, or ErrNotFound.
func (s *Store) Run(ctx context.Context, id string) (*Run, error) {
	row, err := s.queries.GetRun(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	}
	runs, err := decodeRuns([]sqlgen.Run{row}, err)
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

// Runs returns the runs with an id below before, newest first.
func (s *Store) Runs(ctx context.Context, before string, limit int32) ([]*Run, error) {
	return decodeRuns(s.queries.ListRuns(ctx, sqlgen.ListRunsParams{Before: before, PageSize: limit}))
}

// UnfinishedRuns returns the runs that are queued or running, the soonest due first.
func (s *Store) UnfinishedRuns(ctx context.Context) ([]*Run, error) {
	return decodeRuns(s.queries.ListUnfinishedRuns(ctx))
}

// LastScheduledDate returns the latest date that has had a scheduled run, or "".
func (s *Store) LastScheduledDate(ctx context.Context) (string, error) {
	return s.queries.LastScheduledDate(ctx)
}

// LastRunSuccess returns when a run last finished; failing that, when the first was queued, or zero.
func (s *Store) LastRunSuccess(ctx context.Context) (time.Time, error) {
	at, err := s.queries.LastRunSuccess(ctx)
	return timeAt(at), err
}

// DeleteRunsBefore deletes the runs with an id below before. Their findings stay, so that none is raised twice.
func (s *Store) DeleteRunsBefore(ctx context.Context, before string) error {
	if err := s.queries.DeleteRunFindingsBefore(ctx, before); err != nil {
		return err
	}
	return s.queries.DeleteRunsBefore(ctx, before)
}

func decodeRuns(rows []sqlgen.Run, err error) ([]*Run, error) {
	if err != nil {
		return nil, fmt.Errorf("read reconciliation runs: %w", err)
	}
	runs := make([]*Run, len(rows))
	for i, row := range rows {
		runs[i] = &Run{
			ID: row.RunID, Date: row.Date, Slot: row.Slot.String, Version: row.Version,
			DueTime: timeAt(row.DueTime.Int64), CreateTime: timeAt(row.CreateTime), FinishTime: timeAt(row.FinishTime.Int64),
		}
		if err := json.Unmarshal([]byte(row.Progress), &runs[i].Progress); err != nil {
			return nil, fmt.Errorf("decode run %s: %w", row.RunID, err)
		}
	}
	return runs, nil
}
