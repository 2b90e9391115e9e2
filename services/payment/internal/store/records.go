package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store/sqlgen"
)

// ErrConflict means that somebody else has written since the version that was read. Nothing was written.
var ErrConflict = errors.New("written by somebody else in the meantime")

const emptyBody = "{}"

// Blank returns the record of an order of which nothing is known.
func Blank(orderID string) *ledger.Record { return &ledger.Record{OrderID: orderID, Stored: emptyBody} }

// Load returns an order's record, which is blank if none is stored.
func (s *Store) Load(ctx context.Context, orderID string) (*ledger.Record, error) {
	row, err := s.queries.GetRecord(ctx, orderID)
	if errors.Is(err, sql.ErrNoRows) {
		return Blank(orderID), nil
	}
	if err != nil {
		return nil, fmt.Errorf("read payment record: %w", err)
	}
	return decode(row)
}

// LoadMany returns the records that exist, by orderId.
func (s *Store) LoadMany(ctx context.Context, orderIDs []string) (map[string]*ledger.Record, error) {
	records := make(map[string]*ledger.Record, len(orderIDs))
	err := s.selectIn(ctx, "SELECT order_id, version, body FROM records WHERE order_id IN (%s)", orderIDs, func(rows *sql.Rows) (err error) {
		var row sqlgen.GetRecordRow
		if err := rows.Scan(&row.OrderID, &row.Version, &row.Body); err != nil {
			return err
		}
		records[row.OrderID], err = decode(row)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read payment records: %w", err)
	}
	return records, nil
}

// Save writes a record in one statement, on condition that it is still at the version that was read,
// and raises its version. If nothing has changed, it writes nothing.
func (s *Store) Save(ctx context.Context, record *ledger.Record) error {
	body, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode payment record: %w", err)
	}
	if string(body) == record.Stored {
		return nil
	}
	if err := s.indexRunningCancels(ctx, record); err != nil {
		return fmt.Errorf("index a cancel: %w", err)
	}
	row := sqlgen.InsertRecordParams{
		OrderID:       record.OrderID,
		MarkedVersion: sql.NullInt64{Int64: record.Version + 1, Valid: record.Marked},
		SealedUnder:   record.SealedUnder(),
		Body:          string(body),
	}
	if pending := record.Unsettled(); pending != nil {
		row.PendingSince, row.PendingSent = micros(pending.CreateTime), pending.Sends > 0
	}

	var written int64
	if record.Version == 0 {
		written, err = s.queries.InsertRecord(ctx, row)
	} else {
		written, err = s.queries.UpdateRecord(ctx, sqlgen.UpdateRecordParams{
			OrderID: row.OrderID, Version: record.Version, MarkedVersion: row.MarkedVersion,
			PendingSince: row.PendingSince, PendingSent: row.PendingSent, SealedUnder: row.SealedUnder, Body: row.Body,
		})
	}
	if err != nil {
		return fmt.Errorf("write payment record: %w", err)
	}
	if written == 0 {
		return ErrConflict
	}
	record.Version, record.Stored, record.Marked = record.Version+1, row.Body, false
	return nil
}

func (s *Store) indexRunningCancels(ctx context.Context, record *ledger.Record) error {
	for _, attempt := range record.Attempts {
		if attempt.Payment == nil {
			continue
		}
		for _, cancel := range attempt.Payment.Cancels {
			if cancel.State != provider.CancelRunning {
				continue
			}
			entry := sqlgen.InsertRunningCancelParams{TransactionKey: cancel.TransactionKey, OrderID: record.OrderID}
			if err := s.queries.InsertRunningCancel(ctx, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// SaveResealed writes a record whose meaning has not changed. Its version stays, so that no step
// in progress is disturbed; such a step may put the old seal back, for the next pass to find.
func (s *Store) SaveResealed(ctx context.Context, record *ledger.Record) error {
	body, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode payment record: %w", err)
	}
	written, err := s.queries.ResealRecord(ctx, sqlgen.ResealRecordParams{
		OrderID: record.OrderID, Version: record.Version, SealedUnder: record.SealedUnder(), Body: string(body),
	})
	if err == nil && written == 0 {
		return ErrConflict
	}
	return err
}

// List returns records in order of id, above after and up to through, if that is given.
func (s *Store) List(ctx context.Context, after, through string, limit int32) ([]*ledger.Record, error) {
	if through == "" {
		return decodeAll(s.queries.ListRecords(ctx, sqlgen.ListRecordsParams{After: after, PageSize: limit}))
	}
	return decodeAll(s.queries.ListRecordsThrough(ctx, sqlgen.ListRecordsThroughParams{After: after, Through: through, PageSize: limit}))
}

// ListMarked returns the records with a change that order has not acknowledged.
func (s *Store) ListMarked(ctx context.Context, after string, limit int32) ([]*ledger.Record, error) {
	return decodeAll(s.queries.ListMarked(ctx, sqlgen.ListMarkedParams{After: after, PageSize: limit}))
}

// ListSealedUnderOthers returns the records with a value sealed under a key other than keyID.
func (s *Store) ListSealedUnderOthers(ctx context.Context, keyID, after string, limit int32) ([]*ledger.Record, error) {
	return decodeAll(s.queries.ListSealedUnderOthers(ctx, sqlgen.ListSealedUnderOthersParams{KeyID: keyID, After: after, PageSize: limit}))
}

// ClearMark clears an order's mark, unless a later version has been marked.
func (s *Store) ClearMark(ctx context.Context, orderID string, version int64) error {
	return s.queries.ClearMark(ctx, sqlgen.ClearMarkParams{OrderID: orderID, Version: sql.NullInt64{Int64: version, Valid: true}})
}

// CountMarked counts the changes that order has not acknowledged.
func (s *Store) CountMarked(ctx context.Context) (int64, error) { return s.queries.CountMarked(ctx) }

// PendingBefore returns orders with an attempt that was made before a time and is still pending.
// The newest come first, so that a few which never settle do not hide the rest.
func (s *Store) PendingBefore(ctx context.Context, before time.Time, limit int32) ([]string, error) {
	return s.queries.ListPendingBefore(ctx, sqlgen.ListPendingBeforeParams{Before: micros(before), PageSize: limit})
}

// Backlog measures the pending attempts. A time is zero when there is no such thing.
type Backlog struct {
	Pending                          int64
	Oldest, OldestSent, OldestUnsent time.Time
	LastWebhook                      time.Time
}

// Backlog leaves out of OldestUnsent the attempts that are past their deadline, which wait for nothing.
func (s *Store) Backlog(ctx context.Context, now time.Time) (Backlog, error) {
	row, err := s.queries.MeasureBacklog(ctx, now.Add(-ledger.GiveUpAfter).UnixMicro())
	if err != nil {
		return Backlog{}, fmt.Errorf("measure the backlog: %w", err)
	}
	return Backlog{
		Pending: row.Pending, Oldest: timeAt(row.Oldest), OldestSent: timeAt(row.OldestSent),
		OldestUnsent: timeAt(row.OldestUnsent), LastWebhook: timeAt(row.LastWebhook),
	}, nil
}

// recordRow is any of the queries' rows that hold a record.
type recordRow interface {
	~struct {
		OrderID string
		Version int64
		Body    string
	}
}

func decodeAll[Row recordRow](rows []Row, err error) ([]*ledger.Record, error) {
	if err != nil {
		return nil, fmt.Errorf("list payment records: %w", err)
	}
	records := make([]*ledger.Record, len(rows))
	for i, row := range rows {
		if records[i], err = decode(sqlgen.GetRecordRow(row)); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func decode(row sqlgen.GetRecordRow) (*ledger.Record, error) {
	record := &ledger.Record{OrderID: row.OrderID, Version: row.Version, Stored: row.Body}
	if err := json.Unmarshal([]byte(row.Body), record); err != nil {
		return nil, fmt.Errorf("decode the payment record of %s: %w", row.OrderID, err)
	}
	return record, nil
}
