package console

import (
	"net/http"
	"slices"
	"strconv"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

// What the calendar's form does to bookings, unless it leaves them as they are.
const (
	blockNights = "block"
	openNights  = "open"
)

// putNights changes the ticked weekdays between two dates. The API replaces a night whole, so what the
// form leaves alone is read and sent back: a new price must not reopen a blocked night.
func (s *server) putNights(r *http.Request) (flash, error) {
	ctx, id, form := r.Context(), r.PathValue("productId"), reader{r: r}
	first, last, price := form.date("first"), form.date("last"), form.optional("nightPrice")
	if last.After(first.AddDate(3, 0, 0)) {
		form.fail("한 번에 3년까지 바꿀 수 있어요.", "Three years can be changed at a time.")
	}
	if form.err != nil {
		return flash{}, form.err
	}
	product, err := s.catalog.GetProduct(ctx, &orderv1.GetProductRequest{ProductId: id})
	if err != nil {
		return flash{}, err
	}
	stored, err := s.catalog.ListNights(ctx, &orderv1.ListNightsRequest{ProductId: id, StartDate: kst.Date(first), EndDate: kst.Date(last)})
	if err != nil {
		return flash{}, err
	}

	request := &orderv1.PutNightsRequest{ProductId: id}
	for i, night := range stored.GetNights() {
		if slices.Contains(r.PostForm["weekday"], strconv.Itoa(int(first.AddDate(0, 0, i).Weekday()))) {
			request.Nights = append(request.Nights, editNight(night, product.GetPrice(), price, typed(r, "bookings")))
		}
	}
	if len(request.GetNights()) == 0 {
		return flash{}, invalid(ctx, "선택한 기간과 요일에 해당하는 날짜가 없어요.", "No night falls on these dates and weekdays.")
	}
	_, err = s.catalog.PutNights(ctx, request)
	return done(ctx, "달력을 저장했어요.", "The calendar is saved.").leadingTo(link("products", id) + "?month=" + first.Format(monthLayout)), err
}

// editNight leaves a night at the product's price without one of its own, so that it follows a later change.
func editNight(night *orderv1.Night, productPrice int64, price *int64, bookings string) *orderv1.NightInput {
	edited := &orderv1.NightInput{Date: night.GetDate(), Blocked: bookings == blockNights || night.GetBlocked() && bookings != openNights}
	if price == nil {
		price = new(night.GetPrice())
	}
	if *price != productPrice {
		edited.Price = price
	}
	return edited
}
