package staff

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

// Succeeded is the outcome of a call that returned no error.
const Succeeded = "OK"

const (
	entryPrefix = "aud_"
	// anonymous is the actor of a failed sign-in.
	anonymous = "anonymous"

	// Reloading a page, or polling an order, is one view.
	sameViewWithin  = time.Minute
	rememberedViews = 4096
)

// Entry is one line of the audit trail.
type Entry struct {
	Actor, Action, Subject, Detail, Outcome string
	Address                                 netip.Addr
}

// RecordView adds a view that has succeeded, unless this process has just recorded the same one.
func (d *Directory) RecordView(ctx context.Context, view Entry) error {
	view.Outcome = Succeeded
	now := d.now()
	if last, seen := d.views.Get(view); seen && now.Sub(last) < sameViewWithin {
		return nil
	}
	_, err := d.Record(ctx, view)
	if err == nil {
		d.views.Add(view, now)
	}
	return err
}

// Record adds an entry to the audit trail and returns its id.
func (d *Directory) Record(ctx context.Context, entry Entry) (string, error) {
	now := d.now()
	id := ids.New(entryPrefix, now, d.random)
	address, _ := entry.Address.MarshalText() // empty if there is none
	err := d.queries.CreateAuditEntry(ctx, sqlgen.CreateAuditEntryParams{
		ID: id, CreatedAt: now.UnixMicro(), Actor: entry.Actor, Action: entry.Action, Subject: CleanName(entry.Subject),
		Detail: entry.Detail, Outcome: entry.Outcome, Address: string(address), RequestID: telemetry.RequestID(ctx),
	})
	if err != nil {
		return "", fmt.Errorf("write the audit trail: %w", err)
	}
	return id, nil
}

// Conclude sets the outcome of an entry that was recorded before its action.
func (d *Directory) Conclude(ctx context.Context, id, outcome string) error {
	return d.queries.SetAuditOutcome(ctx, sqlgen.SetAuditOutcomeParams{ID: id, Outcome: outcome})
}

// Trail returns up to size entries older than the entry before, newest first. An empty argument
// leaves nothing out.
func (d *Directory) Trail(ctx context.Context, actor, subject, before string, size int) ([]*orderv1.AuditEntry, error) {
	actor, subject, before = CleanName(actor), CleanName(subject), cmp.Or(before, entryPrefix+"z")
	if actor != "" && actor != auth.RootName && actor != anonymous && !strings.Contains(actor, ":") {
		actor = personTag + actor
	}
	var rows []sqlgen.AuditEntry
	var err error
	switch {
	case subject != "":
		rows, err = d.queries.ListAuditEntriesBySubject(ctx, sqlgen.ListAuditEntriesBySubjectParams{Subject: subject, Actor: actor, ID: before, Size: int64(size)})
	case actor != "":
		rows, err = d.queries.ListAuditEntriesByActor(ctx, sqlgen.ListAuditEntriesByActorParams{Actor: actor, ID: before, Size: int64(size)})
	default:
		rows, err = d.queries.ListAuditEntries(ctx, sqlgen.ListAuditEntriesParams{ID: before, Size: int64(size)})
	}
	if err != nil {
		return nil, fmt.Errorf("read the audit trail: %w", err)
	}
	entries := make([]*orderv1.AuditEntry, len(rows))
	for i, row := range rows {
		entries[i] = &orderv1.AuditEntry{
			EntryId: row.ID, Time: pbtime.Micros(row.CreatedAt), Actor: row.Actor, Action: row.Action, Subject: row.Subject,
			Detail: row.Detail, Outcome: row.Outcome, Address: row.Address, RequestId: row.RequestID,
		}
	}
	return entries, nil
}
