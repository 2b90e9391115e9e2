package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

type overviewData struct {
	current *orderv1.Overview
	// previous is the period of the same length that ended just before.
	previous *orderv1.Totals
	status   *orderv1.PaymentStatus // nil when it could not be read
	recent   []*orderv1.Order
}

var (
	periods    = []choice{{"7", "7일", "7 days"}, {"", "30일", "30 days"}, {"90", "90일", "90 days"}}
	periodDays = map[string]int{"7": 7, "90": 90}
)

func (s *server) overview(r *http.Request) (templ.Component, error) {
	ctx, today := r.Context(), s.now()
	days := cmp.Or(periodDays[param(ctx, "days")], 30)
	period := func(back int) (*orderv1.Overview, error) {
		return s.reports.GetOverview(ctx, &orderv1.GetOverviewRequest{
			StartDate: kst.Date(today.AddDate(0, 0, 1-days-back)), EndDate: kst.Date(today.AddDate(0, 0, -back)),
		})
	}
	current, err := period(0)
	if err != nil {
		return nil, err
	}
	previous, err := period(days)
	if err != nil {
		return nil, err
	}
	recent, err := s.orders.ListOrders(ctx, &orderv1.ListOrdersRequest{PageSize: 6})
	if err != nil {
		return nil, err
	}
	status, _ := s.orders.GetStatus(ctx, &orderv1.GetStatusRequest{}) // its absence is itself shown
	return overviewPage(overviewData{current, previous.GetTotal(), status, recent.GetOrders()}), nil
}

func approvalRate(totals *orderv1.Totals) string {
	if totals.ApprovalRate == nil {
		return "—"
	}
	return fmt.Sprintf("%.1f%%", totals.GetApprovalRate()*100)
}

// change compares an amount with the period before, if that had any.
func change(ctx context.Context, now, before int64) string {
	if before <= 0 {
		return ""
	}
	return fmt.Sprintf(t(ctx, " · 직전 기간 대비 %+.0f%%", " · %+.0f%% vs. prior"), float64(now-before)/float64(before)*100)
}

func health(status *orderv1.PaymentStatus) label {
	switch {
	case status.GetFlowing():
		return label{good, "정상", "Flowing"}
	case status == nil || status.GetBreaker() == "unknown":
		return label{bad, "결제 서비스 응답 없음", "Payment service is not answering"}
	case status.GetBreaker() == "open":
		return label{bad, "토스 응답 없음", "Toss is not answering"}
	}
	return label{caution, "지연", "Delayed"}
}

var breakerStates = map[string]label{
	"closed":    {good, "닫힘 (호출 중)", "Closed (calls go out)"},
	"half-open": {caution, "반열림 (복구 확인 중)", "Half-open (probing)"},
	"open":      {bad, "열림 (호출 중단)", "Open (calls are held)"},
}
