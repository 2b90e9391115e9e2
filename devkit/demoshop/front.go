package demoshop

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// front is everything on the shop's one page.
type front struct {
	visitor
	simulatorURL string
	shelf        []shelfItem
	orders       []order
	points       struct {
		Balance int64 `json:",string"`
		Pending int64 `json:",string"`
	}
	coupon string
	err    error
}

type shelfItem struct {
	product
	note, picture string
	position      int
}

func (s *Shop) home(w http.ResponseWriter, r *http.Request, v visitor) error {
	s.render(w, r, v, nil)
	return nil
}

// render shows the shop, headed by what went wrong if anything did.
func (s *Shop) render(w http.ResponseWriter, r *http.Request, v visitor, failure error) {
	ctx := r.Context()
	f := front{visitor: v, simulatorURL: s.SimulatorURL, coupon: r.PostFormValue("coupon")}
	var history struct{ Orders []order }
	products, err := s.products(ctx)
	f.err = cmp.Or(failure, err,
		s.api.call(ctx, http.MethodGet, "/v1/orders?pageSize=20&customerId="+url.QueryEscape(v.customerID), nil, &history),
		s.api.call(ctx, http.MethodGet, "/v1/customers/"+url.PathEscape(v.customerID)+"/points", nil, &f.points))
	f.shelf, f.orders = v.arrange(products), history.Orders

	status := http.StatusOK
	if refusal, ok := errors.AsType[*apiError](f.err); ok {
		status = refusal.status
	} else if f.err != nil {
		status = http.StatusBadGateway
	}
	templ.Handler(frontPage(f), templ.WithStatus(status)).ServeHTTP(w, r)
}

// arrange puts the opening wares first, and after them whatever was added in the console.
func (v visitor) arrange(products []product) []shelfItem {
	var shelf []shelfItem
	for _, p := range products {
		if p.Archived {
			continue
		}
		item := shelfItem{product: p, picture: "parcel", position: len(wares)}
		if i := slices.IndexFunc(wares, func(w ware) bool { return w.id == p.ProductID }); i >= 0 {
			item.note, item.picture, item.position = v.t(wares[i].koreanNote, wares[i].englishNote), p.ProductID, i
			if p.Name == wares[i].korean {
				item.Name = v.t(p.Name, wares[i].english)
			}
		}
		shelf = append(shelf, item)
	}
	slices.SortStableFunc(shelf, func(a, b shelfItem) int { return cmp.Compare(a.position, b.position) })
	return shelf
}

func (v visitor) won(amount int64) string {
	return message.NewPrinter(language.English).Sprintf(v.t("%d원", "₩%d"), amount)
}

var statusNames = map[string][2]string{
	"PENDING":            {"결제 전", "Unpaid"},
	"CONFIRMING":         {"확인 중", "Processing"},
	"AWAITING_DEPOSIT":   {"입금 대기", "Awaiting deposit"},
	"PAID":               {"결제 완료", "Paid"},
	"PARTIALLY_REFUNDED": {"부분 환불", "Partly refunded"},
	"REFUNDED":           {"환불 완료", "Refunded"},
	"CANCELED":           {"취소됨", "Canceled"},
	"EXPIRED":            {"기한 만료", "Expired"},
	"FAILED":             {"자동 환불", "Refunded automatically"},
}

func (o order) state() string { return strings.TrimPrefix(o.Status, "ORDER_STATUS_") }
