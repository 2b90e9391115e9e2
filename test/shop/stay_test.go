package shop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

var today = time.Now()

// day is the Korean date some days from now.
func day(offset int) string { return kst.Date(today.Add(time.Duration(offset) * kst.Day)) }

// rooms makes a stay of 80,000 won a night.
func rooms(s *Shop, count int, more JSON) string {
	return s.Product(With(JSON{"name": "온돌방", "kind": "PRODUCT_KIND_STAY", "price": 80000, "stock": count}, more))
}

func stay(room string, checkIn, checkOut int) JSON {
	return JSON{"productId": room, "checkIn": day(checkIn), "checkOut": day(checkOut)}
}

// available returns the free rooms of each night from first to last.
func available(s *Shop, room string, first, last int) (free []int) {
	for _, count := range s.Get("/v1/products/" + room + "/nights?startDate=" + day(first) + "&endDate=" + day(last)).Get("nights.#.available").Array() {
		free = append(free, int(count.Int()))
	}
	return free
}

func setNights(s *Shop, room string, nights ...JSON) *harness.Reply {
	return s.Put("/v1/products/"+room+"/nights", JSON{"nights": nights})
}

func (suite) AStayCostsTheSumOfItsNights(t *testing.T, s *Shop) {
	room := rooms(s, 6, nil)
	ExpectFields(t, setNights(s, room, JSON{"date": day(11), "price": 120000}, JSON{"date": day(13), "blocked": true}), JSON{
		"nights.0.date": day(11), "nights.0.price": 120000, "nights.0.available": 6, "nights.1.blocked": true, "nights.1.price": 80000,
	})

	// The day of check-out is not a night, so it may be blocked.
	o := s.Create(Of(With(stay(room, 10, 13), JSON{"quantity": 2}))).Pay()
	ExpectFields(t, o.Reply, JSON{"amount": 560000, "lines.0.unitPrice": 280000, "lines.0.checkIn": day(10), "lines.0.checkOut": day(13)})
	require.Equal(t, []int{6, 4, 4, 4, 0, 6}, available(s, room, 9, 14))

	ExpectFields(t, o.RefundUnits(0, 1, JSON{"fee": 28000}), JSON{"amount": 252000, "fee": 28000})
	require.Equal(t, []int{5, 5, 5}, available(s, room, 10, 12))
	require.Equal(t, int64(308000), o.Books().Balance)
}

func (suite) AStayGetsEveryNightOrNone(t *testing.T, s *Shop) {
	room := rooms(s, 1, nil)
	long, later := s.Create(Of(stay(room, 10, 14))), s.Create(Of(stay(room, 20, 22)))
	s.Create(Of(stay(room, 13, 14))).Pay()
	setNights(s, room, JSON{"date": day(21), "blocked": true})

	for o, taken := range map[*Order]string{long: day(13), later: day(21)} {
		require.Equal(t, taken, Fact(Expect(t, "409 DATES_TAKEN", o.Attempt(Card)), "date"))
		require.Zero(t, o.Books().Calls.API())
	}
	require.Equal(t, []int{1, 1, 1, 0}, available(s, room, 10, 13))
	require.Equal(t, []int{1, 0}, available(s, room, 20, 21))

	Expect(t, "409 DATES_TAKEN", s.Try(Of(stay(room, 21, 22))))
	Expect(t, "409 DATES_TAKEN", s.Try(Of(stay(room, 30, 32), stay(room, 31, 33))))
	Expect(t, "409 DATES_TAKEN", s.Post("/v1/products/"+room+":adjustStock", JSON{"delta": -1}))
}

func (suite) BadDatesAreNamed(t *testing.T, s *Shop) {
	room, mug := rooms(s, 1, nil), s.Product(nil)
	for _, c := range []struct {
		line  JSON
		cause string
	}{
		{stay(room, -1, 2), "in the past"},
		{stay(room, 10, 10), "lines[0].checkOut"},
		{stay(room, 10, 9), "lines[0].checkOut"},
		{stay(room, 10, 2000), "lines[0].checkOut"},
		{stay(mug, 10, 11), "not a stay"},
		{Item(room, 1), "lines[0].checkIn"},
		{JSON{"productId": room, "checkIn": day(10)}, "lines[0].checkOut"},
		{JSON{"productId": room, "checkIn": "2099-02-30", "checkOut": "2099-03-05"}, "lines[0].checkIn"},
		{JSON{"productId": room, "checkIn": "01/02/2099", "checkOut": "03/02/2099"}, "lines[0].checkIn"},
	} {
		ExpectInvalid(t, c.cause, s.Try(Of(c.line)))
	}
}

func (suite) DatesAreReadAsPeopleWriteThem(t *testing.T, s *Shop) {
	room := rooms(s, 1, nil)
	for _, typed := range []string{
		"2099-03-01", "2099-3-1", " 2099-03-01\n", "2099.03.01", "2099. 3. 1.", "2099/3/1", "20990301", "2099년 3월 1일", "2099–03–01", "２０９９－０３－０１",
	} {
		quote := s.Post("/v1/orders:quote", Of(JSON{"productId": room, "checkIn": typed, "checkOut": "2099-03-03"}))
		ExpectFields(t, quote, JSON{"lines.0.checkIn": "2099-03-01", "amount": 160000})
	}
}

func (suite) ARoomKeepsItsKindThroughAnEdit(t *testing.T, s *Shop) {
	edited := s.REST.OK(t, "PUT", "/v1/products/"+rooms(s, 1, nil), JSON{"name": "사랑채", "price": 90000})
	ExpectFields(t, edited, JSON{"kind": "PRODUCT_KIND_STAY", "price": 90000})
}

func (suite) ADepositDeadlineIsNeverPastCheckIn(t *testing.T, s *Shop) {
	room := rooms(s, 1, nil)
	arrival, err := kst.ParseDate(day(3))
	require.NoError(t, err)
	for _, terms := range []JSON{{}, {"depositDeadline": In(30 * kst.Day)}} {
		o := s.Create(Of(stay(room, 3, 4)), terms)
		require.True(t, arrival.Equal(o.Get("depositDeadline").Time()), o.Text("depositDeadline"))
		ExpectFields(t, o.Reply, JSON{"checkout.virtualAccountDueDate": day(3) + "T00:00:00"})

		// Toss would wait a week, since this window does not pass the date on.
		waiting := Expect(t, "AWAITING_DEPOSIT", o.Attempt(VirtualAccount))
		require.True(t, arrival.Equal(waiting.Get("payment.virtualAccount.dueTime").Time()), waiting)
		require.Equal(t, []int{0}, available(s, room, 3, 3))
		Expect(t, "CANCELED", o.Do("cancel", nil))
		require.Equal(t, []int{1}, available(s, room, 3, 3))
	}
}
