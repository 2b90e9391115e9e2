// Package report turns events into the shop's figures: daily totals for the overview, and one row
// for each movement of cash for the accountant.
package report

import (
	"strings"
	"time"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report/sqlgen"
)

// Reports reads the figures.
type Reports struct {
	queries     *sqlgen.Queries
	settlements paymentv1.ReconciliationServiceClient
	now         func() time.Time
}

// New returns the reports over db, with fees and payout dates from settlements.
func New(db *database.DB, settlements paymentv1.ReconciliationServiceClient, now func() time.Time) *Reports {
	return &Reports{queries: sqlgen.New(db), settlements: settlements, now: now}
}

// period is a range of Korean dates, each given by the time at which it starts.
type period struct{ first, last time.Time }

// parsePeriod ends today unless endDate is given, and begins at defaultStart(last) unless startDate is.
func (r *Reports) parsePeriod(startDate, endDate string, defaultStart func(last time.Time) time.Time) (p period, err error) {
	if strings.TrimSpace(endDate) == "" {
		endDate = kst.Date(r.now())
	}
	if p.last, err = kst.ParseDate(endDate); err != nil {
		return p, problem.Invalid("endDate", "%v", err)
	}
	if strings.TrimSpace(startDate) == "" {
		p.first = defaultStart(p.last)
	} else if p.first, err = kst.ParseDate(startDate); err != nil {
		return p, problem.Invalid("startDate", "%v", err)
	}
	if p.first.After(p.last) {
		return p, problem.Invalid("startDate", "is after the end date, %s", kst.Date(p.last))
	}
	return p, nil
}
