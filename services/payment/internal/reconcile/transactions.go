package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

const (
	// MaxFindings is how many of a run's findings are shown, and how many foreign ones are kept.
	MaxFindings = 1000

	// A batch of rows ends early if its lookups take long, so that the lease is renewed.
	batchRows = 500
	batchTime = leaseMargin / 3

	// A payment that cannot be looked up this many times, while the list can be read, is reported.
	maxLookupFailures = 5

	minSpan = time.Minute
)

var errStuckCursor = errors.New("the transaction list does not advance")

func dayEnd(run *store.Run) time.Time {
	start, _ := kst.ParseDate(run.Date) // It was written by kst.Date.
	return start.Add(kst.Day)
}

// ask makes a call if the budget has room to spare. If not, it sets the time to resume and reports false.
func (r *Reconciler) ask(ctx context.Context, j *job, call func() provider.Reply) (provider.Reply, bool) {
	var reply provider.Reply
	pass, hold := r.Gate.Admit(ctx, gate.Claim{Lane: gate.Spare})
	if pass != nil {
		defer pass.Release()
		if reply = call(); ctx.Err() != nil { // Our own shutdown says nothing about the provider.
			return reply, false
		}
		hold = pass.Done(ctx, reply)
	}
	j.resumeAt = r.Now().Add(hold.Wait)
	return reply, hold.Reason == ""
}

func (r *Reconciler) fetchTransactions(ctx context.Context, j *job) error {
	run := j.run
	query := provider.TransactionQuery{Start: run.Start, End: windowEnd(run), After: run.Cursor, Limit: r.config.PageSize}
	var rows []provider.Transaction
	reply, asked := r.ask(ctx, j, func() (reply provider.Reply) {
		rows, reply = r.Provider.Transactions(ctx, query)
		return reply
	})
	switch {
	case !asked:
		return nil
	case reply.Outcome == provider.BadCursor || reply.Outage && run.Failures%3 == 2 && run.Span > time.Hour:
		// The provider has been seen to refuse its own cursor, and to time out on long ranges.
		narrow(run)
		return errors.New(reply.String())
	case reply.Outcome != provider.OK:
		return errors.New(reply.String())
	case len(rows) > 0 && rows[len(rows)-1].Key == run.Cursor:
		narrow(run)
		return errStuckCursor
	}
	j.rest, j.lastPage = rows, len(rows) < query.Limit
	if len(rows) == 0 {
		nextWindow(run)
	}
	return nil
}

func windowEnd(run *store.Run) time.Time {
	return run.Start.Add(min(run.Span, dayEnd(run).Sub(run.Start)))
}

// narrow starts the current window again, shorter, so that it is more likely to fit in one page.
func narrow(run *store.Run) {
	run.Span = max(run.Span/4, minSpan).Truncate(time.Second)
	run.Cursor, run.WindowRows = "", store.RowCounts{}
}

func nextWindow(run *store.Run) {
	run.Rows.All += run.WindowRows.All
	run.Rows.Foreign += run.WindowRows.Foreign
	run.Start, run.Cursor, run.WindowRows = windowEnd(run), "", store.RowCounts{}
	run.Failures, run.Error = 0, ""
}

// compareRows works through the next batch of the page in hand. The records are read after the page
// was, so every attempt that the page can mention is in them.
func (r *Reconciler) compareRows(ctx context.Context, j *job) error {
	if j.loaded == 0 {
		j.loaded = min(len(j.rest), batchRows)
		orderIDs := make([]string, j.loaded)
		for i := range orderIDs {
			orderIDs[i] = j.rest[i].OrderID
		}
		var err error
		if j.records, err = r.Store.LoadMany(ctx, orderIDs); err != nil {
			return err
		}
	}

	run, began := j.run, r.Now()
	for ; j.loaded > 0; j.loaded-- {
		if r.Now().Sub(began) > batchTime || ctx.Err() != nil {
			return ctx.Err()
		}
		row := j.rest[0]
		if finished, err := r.compareRow(ctx, j, row); !finished {
			return err
		}
		j.rest, run.Cursor = j.rest[1:], row.Key
		run.WindowRows.All++
		run.LookupFailures = 0
	}
	if len(j.rest) == 0 && j.lastPage {
		nextWindow(run)
	}
	return nil
}

// compareRow reports false if the row has to be taken up again.
func (r *Reconciler) compareRow(ctx context.Context, j *job, row provider.Transaction) (bool, error) {
	run, before := j.run, j.records[row.OrderID]
	switch compare(before, row) {
	case level:
		return true, nil
	case foreign:
		if run.WindowRows.Foreign++; run.Rows.Foreign+run.WindowRows.Foreign <= MaxFindings {
			j.find(store.Foreign, row, "Another system made %s under the same shop id.")
		}
		return true, nil
	case unknownOrder:
		j.find(store.UnknownOrder, row, "Toss lists %s for an orderId of our form, but we have no such attempt.")
		return true, nil
	case doubtful, differs:
	}

	result, err := r.LookUp(ctx, row.OrderID, row.PaymentKey)
	switch {
	case err != nil:
		return false, err
	case result.RetryAfter > 0:
		j.resumeAt = r.Now().Add(result.RetryAfter)
		return false, nil
	case result.LookupTime.IsZero():
		if run.LookupFailures++; run.LookupFailures < maxLookupFailures {
			return false, fmt.Errorf("the lookup for order %s gave no answer", row.OrderID)
		}
		if result.Record.Attempt(row.PaymentKey).State != ledger.Pending {
			j.find(store.Unexplained, row, "Toss lists %s that we have not booked, and does not answer a lookup of the payment.")
		}
		return true, nil
	}
	j.records[row.OrderID] = result.Record
	switch {
	case compare(result.Record, row) == differs:
		j.find(store.Unexplained, row, "Toss lists %s that neither our record nor a lookup of the payment shows.")
	case !result.Record.Attempt(row.PaymentKey).SameAs(before.Attempt(row.PaymentKey)):
		j.find(store.Corrected, row, "Toss lists %s that we had not booked. A lookup brought the record level.")
	}
	return true, nil
}

func (j *job) find(kind store.FindingKind, row provider.Transaction, format string) {
	j.found = append(j.found, findingOf(kind, row, fmt.Sprintf(format, describe(row))))
}
