package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store/sqlgen"
)

// WebhookNote is the first arrival of one kind of event for an order.
type WebhookNote struct {
	EventType string
	Status    string
	Verdict   ledger.Verdict
	Time      time.Time
}

// NoteWebhook keeps a note, unless the order has one like it.
func (s *Store) NoteWebhook(ctx context.Context, orderID string, note WebhookNote) error {
	return s.queries.InsertWebhookNote(ctx, sqlgen.InsertWebhookNoteParams{
		OrderID: orderID, EventType: note.EventType, Status: note.Status, Verdict: string(note.Verdict), FirstTime: note.Time.UnixMicro(),
	})
}

// WebhookNotes returns an order's notes, oldest first.
func (s *Store) WebhookNotes(ctx context.Context, orderID string) ([]WebhookNote, error) {
	rows, err := s.queries.ListWebhookNotes(ctx, orderID)
	notes := make([]WebhookNote, len(rows))
	for i, row := range rows {
		notes[i] = WebhookNote{EventType: row.EventType, Status: row.Status, Verdict: ledger.Verdict(row.Verdict), Time: timeAt(row.FirstTime)}
	}
	return notes, err
}

// SetLastWebhook records that a webhook arrived.
func (s *Store) SetLastWebhook(ctx context.Context, at time.Time) error {
	return s.queries.SetLastWebhook(ctx, at.UnixMicro())
}

// OrderOfCancel returns the order of a cancel that was once seen running, or "".
func (s *Store) OrderOfCancel(ctx context.Context, transactionKey string) (string, error) {
	orderID, err := s.queries.GetRunningCancel(ctx, transactionKey)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return orderID, err
}
