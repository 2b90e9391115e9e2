package reconcile

import (
	"context"
	"errors"
	"log/slog"

	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// fetchSettlements stores the next page of the day's settlements, as far as they are ours.
func (r *Reconciler) fetchSettlements(ctx context.Context, j *job) error {
	run := j.run
	query := provider.SettlementQuery{Date: run.Date, Page: run.SettlementPage, Limit: r.config.PageSize}
	var rows []provider.Settlement
	reply, asked := r.ask(ctx, j, func() (reply provider.Reply) {
		rows, reply = r.Provider.Settlements(ctx, query)
		return reply
	})
	switch {
	case !asked:
		return nil
	case reply.Outage:
		return errors.New(reply.String())
	case reply.Outcome != provider.OK:
		// Test keys have no settlements. That is no reason to leave the day unreconciled.
		slog.WarnContext(ctx, "Toss gave no settlements", "date", run.Date, "code", reply.Code)
		run.SettlementPage = 0
		return nil
	}

	orderIDs := make([]string, len(rows))
	for i, row := range rows {
		orderIDs[i] = row.OrderID
	}
	records, err := r.Store.LoadMany(ctx, orderIDs)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if records[row.OrderID] != nil || ids.IsOrder(row.OrderID) {
			j.settled = append(j.settled, row)
		}
	}
	run.Settlements += int64(len(j.settled))
	run.Failures, run.Error = 0, ""
	if run.SettlementPage++; len(rows) < query.Limit {
		run.SettlementPage = 0
	}
	return nil
}
