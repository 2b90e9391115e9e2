package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/audit/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

const pageSize = 500

// checkOrders walks the orders and the payment service's snapshots side by side; both sort by orderId.
func (r *run) checkOrders(ctx context.Context) error {
	var done int64
	for after := ""; ; {
		// No id lies between one of ours and the same with a digit added.
		files, err := readFiles(ctx, r.db, after+"0", pageSize)
		if err != nil {
			return fmt.Errorf("read orders: %w", err)
		}
		through := "" // The last page takes in the snapshots beyond the last order.
		if len(files) == pageSize {
			through = files[pageSize-1].row.ID
		}
		if err := r.checkPage(ctx, files, after, through); err != nil {
			return err
		}
		done, after = done+int64(len(files)), through
		if err := r.progress(orderv1.AuditStage_AUDIT_STAGE_ORDERS, done, max(done, r.orders), after == ""); err != nil || after == "" {
			return err
		}
	}
}

func (r *run) checkPage(ctx context.Context, files []*file, after, through string) error {
	unpaired := make(map[string]*file, len(files))
	for _, f := range files {
		unpaired[f.row.ID] = f
	}
	for {
		page, err := patiently(ctx, func() (*paymentv1.ListSnapshotsResponse, time.Duration, error) {
			page, err := r.payments.ListSnapshots(ctx, &paymentv1.ListSnapshotsRequest{AfterOrderId: after, ThroughOrderId: through, PageSize: pageSize + 1})
			return page, 0, err
		})
		if err != nil {
			return err
		}
		for _, snapshot := range page.GetSnapshots() {
			after = snapshot.GetOrderId()
			f := unpaired[after]
			if delete(unpaired, after); f == nil {
				f = &file{row: sqlgen.ListOrdersRow{ID: after}}
			}
			if err := r.screen(ctx, f, snapshot); err != nil {
				return err
			}
		}
		if len(page.GetSnapshots()) <= pageSize {
			break
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unpaired)) {
		if err := r.screen(ctx, unpaired[id], nil); err != nil {
			return err
		}
	}
	return nil
}

// screen passes an order that agrees with its stored snapshot, and whose transactions Toss has listed.
func (r *run) screen(ctx context.Context, f *file, stored *paymentv1.Snapshot) error {
	if len(f.check(stored, r.now())) == 0 && (f.order == nil || r.allListed(f.order)) {
		return nil
	}
	return r.suspect(ctx, f.row.ID)
}

func (r *run) allListed(o *lifecycle.Order) bool {
	missing := func(transactionKey string, at time.Time) bool {
		return !at.Before(r.since) && !at.After(r.began) && !r.listed.has(transactionKey)
	}
	if p := o.Payment; p != nil && p.State == lifecycle.MoneyArrived && missing(p.TransactionKey, o.PaidAt) {
		return false
	}
	return !slices.ContainsFunc(o.Refunds, func(refund lifecycle.Refund) bool {
		return refund.TransactionKey != "" && missing(refund.TransactionKey, refund.CompletedAt)
	})
}

// check returns what is wrong with one order, given what Toss has for it.
func (f *file) check(toss *paymentv1.Snapshot, now time.Time) (found findings) {
	switch {
	case f.order != nil:
		f.checkMoney(&found, toss)
		f.checkReference(&found)
		f.checkEvents(&found)
		f.checkProgress(&found, now)
	case f.row.Body != "":
		found.add(comesToRest, f.row.ID, "the stored order cannot be read")
	default:
		f.checkMissing(&found, toss)
	}
	return found
}

func (f *file) checkReference(found *findings) {
	var want, held string
	if f.order.Status.Live() {
		want = f.order.Reference
	}
	if f.row.HeldReference != nil {
		held = *f.row.HeldReference
	}
	if held != want {
		found.add(holdingsAgree, f.row.ID, "it is %s and holds the reference %q, not %q", f.order.Status, held, want)
	}
}

const (
	// A due order is stepped within a second. This allows for a restart and for a backlog after it.
	overdueAfter = 5 * time.Minute
	// An attempt is settled within about 15 minutes, or has a case after 30.
	confirmingLimit = time.Hour
)

// checkProgress is I7: whatever is unfinished is being worked on, or is with a person.
func (f *file) checkProgress(found *findings, now time.Time) {
	o := f.order
	if o.Stranded != nil && !f.withPerson(lifecycle.GiveBackFailed) {
		found.add(comesToRest, o.ID, "it failed and still holds goods, and has no case")
	}
	for i := range o.Refunds {
		if refund := &o.Refunds[i]; refund.Stalled && !f.withPerson(lifecycle.RefundStalled) {
			found.add(comesToRest, o.ID, "refund %s has stalled, and has no case", refund.ID)
		}
	}
	if o.Status != lifecycle.Pending && o.Task(now) == lifecycle.Rest {
		return
	}
	if f.row.DueAt == nil {
		found.add(comesToRest, o.ID, "it is %s and unfinished, and is never due", o.Status)
		return
	}
	switch due := time.UnixMicro(*f.row.DueAt); {
	case f.withPerson(lifecycle.OrderStuck):
	case now.Sub(due) > overdueAfter:
		found.add(comesToRest, o.ID, "it is %s and has been due for %s", o.Status, now.Sub(due).Round(time.Second))
	case o.Status == lifecycle.Confirming && now.Sub(o.WaitingSince) > confirmingLimit && !f.withPerson(lifecycle.PaymentUnsettled):
		found.add(comesToRest, o.ID, "it has been confirming for %s, and has no case", now.Sub(o.WaitingSince).Round(time.Second))
	}
}
