package api

import (
	"context"
	"slices"
	"strings"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

var verdicts = map[ledger.Verdict]paymentv1.Verdict{
	ledger.Foreign:     paymentv1.Verdict_VERDICT_FOREIGN,
	ledger.NothingNew:  paymentv1.Verdict_VERDICT_NOTHING_NEW,
	ledger.WrongSecret: paymentv1.Verdict_VERDICT_WRONG_SECRET,
	ledger.Vouched:     paymentv1.Verdict_VERDICT_VOUCHED,
	ledger.Unvouched:   paymentv1.Verdict_VERDICT_UNVOUCHED,
}

// VerifyEvent judges a webhook, and notes it for the order's timeline.
func (p *Payments) VerifyEvent(ctx context.Context, request *paymentv1.VerifyEventRequest) (*paymentv1.VerifyEventResponse, error) {
	return handle(ctx, request, func() (*paymentv1.VerifyEventResponse, error) {
		event := ledger.Event{
			PaymentKey: request.GetPaymentKey(), TransactionKey: request.GetTransactionKey(),
			Status: p.Engine.Provider.StatusOf(request.GetStatus()), AboutCancel: request.GetOrderId() == "",
			SecretRequired: request.GetSecretRequired(), Secret: request.GetSecret(),
		}
		record, err := p.recordOf(ctx, request.GetOrderId(), event)
		if err != nil {
			return nil, err
		}
		verdict := record.Judge(p.Engine.Keyring, event)
		response := &paymentv1.VerifyEventResponse{Verdict: verdicts[verdict]}
		if verdict != ledger.WrongSecret {
			if err := p.noteArrival(ctx); err != nil {
				return nil, err
			}
		}
		if verdict == ledger.Foreign {
			return response, nil
		}
		response.OrderId = record.OrderID
		note := store.WebhookNote{EventType: request.GetEventType(), Status: request.GetStatus(), Verdict: verdict, Time: p.Engine.Now()}
		// Only words from a short list are stored, so that the notes of one order are few.
		if !p.Engine.Provider.KnowsEvent(note.EventType) {
			note.EventType = "OTHER"
		}
		if event.Status == provider.StatusUnknown {
			note.Status = "OTHER"
		}
		return response, p.Engine.Store.NoteWebhook(ctx, record.OrderID, note)
	})
}

func (p *Payments) recordOf(ctx context.Context, orderID string, event ledger.Event) (_ *ledger.Record, err error) {
	if strings.ContainsRune(orderID+event.TransactionKey, 0) { // No database stores one.
		return store.Blank(""), nil
	}
	if event.AboutCancel {
		if orderID, err = p.Engine.Store.OrderOfCancel(ctx, event.TransactionKey); err != nil {
			return nil, err
		}
	}
	return p.Engine.Store.Load(ctx, orderID)
}

// noteArrival writes once a second at most, however many events come.
func (p *Payments) noteArrival(ctx context.Context) error {
	now := p.Engine.Now()
	if p.lastWebhook.Swap(now.Unix()) == now.Unix() {
		return nil
	}
	return p.Engine.Store.SetLastWebhook(ctx, now)
}

// GetHistory lists what has happened to an order's payments.
func (p *Payments) GetHistory(ctx context.Context, request *paymentv1.GetHistoryRequest) (*paymentv1.GetHistoryResponse, error) {
	return handle(ctx, request, func() (*paymentv1.GetHistoryResponse, error) {
		record, err := p.Engine.Store.Load(ctx, request.GetOrderId())
		if err != nil {
			return nil, err
		}
		notes, err := p.Engine.Store.WebhookNotes(ctx, request.GetOrderId())
		entries := slices.Concat(convert(record.Attempts, attemptEntry), convert(record.Intents, intentEntry), convert(notes, noteEntry))
		slices.SortStableFunc(entries, func(a, b *paymentv1.HistoryEntry) int { return a.GetTime().AsTime().Compare(b.GetTime().AsTime()) })
		return &paymentv1.GetHistoryResponse{Entries: entries}, err
	})
}

func attemptEntry(attempt *ledger.Attempt) *paymentv1.HistoryEntry {
	entry := &paymentv1.HistoryEntry{Time: pbtime.Stamp(attempt.CreateTime), Kind: "attempt", Subject: attempt.PaymentKey, Outcome: "PENDING"}
	switch attempt.State {
	case ledger.Succeeded:
		entry.Outcome = "APPROVED"
	case ledger.Failed:
		entry.Outcome, entry.Detail = attempt.Refusal.Code, attempt.Refusal.Message
	case ledger.Pending:
	}
	return entry
}

func intentEntry(intent *ledger.Intent) *paymentv1.HistoryEntry {
	entry := &paymentv1.HistoryEntry{Time: pbtime.Stamp(intent.RoundTime), Kind: "cancel", Subject: intent.ID, Outcome: "PENDING", Detail: intent.Reply}
	switch {
	case intent.State == ledger.Succeeded:
		entry.Outcome = "SUCCEEDED"
	case intent.State == ledger.Failed:
		entry.Outcome, entry.Detail = intent.Refusal.Code, intent.Refusal.Message
	case intent.Stalled:
		entry.Outcome = "STALLED"
	}
	return entry
}

func noteEntry(note store.WebhookNote) *paymentv1.HistoryEntry {
	return &paymentv1.HistoryEntry{
		Time: pbtime.Stamp(note.Time), Kind: "webhook", Subject: note.EventType, Outcome: note.Status,
		Detail: strings.ReplaceAll(string(note.Verdict), "_", " "),
	}
}
