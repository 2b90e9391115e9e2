package staff

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

// The actors in the audit trail that are neither a member nor a named key.
const (
	RootActor      = "root"      // the API_KEY setting
	AnonymousActor = "anonymous" // a failed sign-in
)

const entryPrefix = "aud_"

// Actor returns what the audit trail calls an identity.
func (i Identity) Actor() string {
	if i.Person {
		return "staff:" + i.Name
	}
	return "key:" + i.Name
}

// Entry is one line of the audit trail.
type Entry struct {
	Actor, Action, Subject, Detail, Outcome, Address string
}

// Record adds an entry to the audit trail and returns its id.
func (d *Directory) Record(ctx context.Context, entry Entry) (string, error) {
	now := d.now()
	id := ids.New(entryPrefix, now, d.random)
	err := d.queries.CreateAuditEntry(ctx, sqlgen.CreateAuditEntryParams{
		ID: id, CreatedAt: now.UnixMicro(), Actor: entry.Actor, Action: entry.Action, Subject: CleanName(entry.Subject),
		Detail: entry.Detail, Outcome: entry.Outcome, Address: entry.Address, RequestID: telemetry.RequestID(ctx),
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
	if actor != "" && actor != RootActor && actor != AnonymousActor && !strings.Contains(actor, ":") {
		actor = Identity{Name: actor, Person: true}.Actor()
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
			EntryId: row.ID, Time: database.Timestamp(row.CreatedAt), Actor: row.Actor, Action: row.Action, Subject: row.Subject,
			Detail: row.Detail, Outcome: row.Outcome, Address: row.Address, RequestId: row.RequestID,
		}
	}
	return entries, nil
}
