package tosssim

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const dashboardPageSize = 50

// dashboardView is one page of the dashboard.
type dashboardView struct {
	now      time.Time
	totals   Totals
	faults   int
	query    string
	page     int
	hasOlder bool
	payments []*Payment // newest first
}

// dashboard lists the newest payments, or those with query as their orderId or paymentKey.
func (s *Simulator) dashboard(query, pageText string) dashboardView {
	view := dashboardView{totals: s.Totals(), query: query}
	if number, err := strconv.ParseUint(pageText, 10, 24); err == nil {
		view.page = int(number)
	}

	s.lock()
	defer s.unlock()
	view.now, view.faults = s.now, len(s.faults.byID)
	var records []*record
	if query == "" {
		records = s.ledger.allPayments
	} else if order := s.ledger.orders[query]; order != nil {
		records = order.payments
	} else if found := s.ledger.payments[query]; found != nil {
		records = []*record{found}
	}
	end := max(len(records)-view.page*dashboardPageSize, 0)
	start := max(end-dashboardPageSize, 0)
	for _, record := range slices.Backward(records[start:end]) {
		view.payments = append(view.payments, record.current)
	}
	view.hasOlder = start > 0
	return view
}

func (v dashboardView) link(l lang, page int) string {
	return "/?" + url.Values{"lang": {string(l)}, "q": {v.query}, "page": {strconv.Itoa(page)}}.Encode()
}

func (p *Payment) actionPath(action string) string {
	return "/sim/payments/" + p.PaymentKey + "/" + action
}

func (p *Payment) refundable(now time.Time) bool {
	balance, _ := p.cancelable()
	return balance > 0 && p.checkCancelable(now) == nil
}

func sortedCodes() []string { return slices.Sorted(maps.Keys(errorCodes)) }

func clockText(t time.Time) string { return t.In(korea).Format(time.DateTime) }
