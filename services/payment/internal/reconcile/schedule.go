package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

const (
	// RunPrefix starts every runId.
	RunPrefix = "rec_"

	// A replica that has just started has recovery to do first, and one that keeps crashing
	// should not read the whole day each time.
	startDelay    = 5 * time.Minute
	scheduleEvery = time.Minute

	// A day is read twice more after it ends: soon, for its last transactions,
	// and at noon, when its settlements are out.
	closeAfter  = 10 * time.Minute
	settleAfter = 12 * time.Hour

	catchUpDays = 31
	keepRuns    = 90 * kst.Day
)

// Start queues a run over the Korean day that begins at day, or returns the one that is queued or running.
func (r *Reconciler) Start(ctx context.Context, day time.Time) (*store.Run, error) {
	for range 3 {
		if run, err := r.unfinished(ctx, day); run != nil || err != nil {
			return run, err
		}
		run := r.newRun(day, "", true)
		if queued, err := r.Store.InsertRun(ctx, run); queued || err != nil {
			return run, err
		}
	}
	return nil, store.ErrConflict
}

func (r *Reconciler) unfinished(ctx context.Context, day time.Time) (*store.Run, error) {
	runs, err := r.Store.UnfinishedRuns(ctx)
	if i := slices.IndexFunc(runs, func(run *store.Run) bool { return run.Date == kst.Date(day) }); i >= 0 {
		return runs[i], nil
	}
	return nil, err
}

func (r *Reconciler) newRun(day time.Time, slot string, settlements bool) *store.Run {
	now := r.Now()
	run := &store.Run{
		ID: ids.New(RunPrefix, now, r.config.Rand), Date: kst.Date(day), Slot: slot, DueTime: now, CreateTime: now,
		Start: day.UTC(), Span: kst.Day,
	}
	if settlements {
		run.SettlementPage = 1
	}
	return run
}

// schedule queues today's run for this period, and the closing runs of the days since the last one
// that was scheduled. Every replica does so; a slot can be taken only once.
func (r *Reconciler) schedule(ctx context.Context) error {
	now := r.Now()
	if r.config.Every < 0 || now.Before(r.nextSchedule) {
		return nil
	}
	today, _ := kst.ParseDate(kst.Date(now))
	day, err := r.firstOpenDay(ctx, today)
	if err != nil {
		return err
	}
	var due []*store.Run
	for ; day.Before(today); day = day.Add(kst.Day) {
		switch since := now.Sub(day.Add(kst.Day)); {
		case since >= settleAfter:
			due = append(due, r.newRun(day, kst.Date(day)+"/settle", true))
		case since >= closeAfter:
			due = append(due, r.newRun(day, kst.Date(day)+"/close", true))
		}
	}
	running, err := r.unfinished(ctx, today)
	if err != nil {
		return err
	}
	if running == nil {
		due = append(due, r.newRun(today, fmt.Sprintf("%s/%d", kst.Date(today), now.Sub(today)/r.config.Every), false))
	}
	for _, run := range due {
		if _, err := r.Store.InsertRun(ctx, run); err != nil {
			return err
		}
	}
	r.nextSchedule = now.Add(min(r.config.Every, scheduleEvery))
	return r.Store.DeleteRunsBefore(ctx, ids.Floor(RunPrefix, now.Add(-keepRuns)))
}

// firstOpenDay is yesterday or, after downtime, the day before the last that had a scheduled run:
// that day's settlements may not have been read yet.
func (r *Reconciler) firstOpenDay(ctx context.Context, today time.Time) (time.Time, error) {
	last, err := r.Store.LastScheduledDate(ctx)
	if err != nil || last == "" {
		return today.Add(-kst.Day), err
	}
	day, err := kst.ParseDate(last)
	return today.Add(-min(max(today.Sub(day), 0)+kst.Day, catchUpDays*kst.Day)), err
}
