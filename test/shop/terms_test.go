package shop_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

const week = "604800s"

func buyerCancel(t *testing.T, client *harness.Client, o *Order) *harness.Reply {
	t.Helper()
	return client.Call(t, http.MethodPost, o.Path+":cancel", JSON{"refundIfPaid": true})
}

func (suite) ABuyerCancelsInsideTheWindow(t *testing.T, s *Shop) {
	mug, buyer := s.Product(JSON{"buyerCancelWindow": week, "stock": 5}), s.Buyer(s.Customer(0))
	signedIn, guest := s.CreateAs(buyer, Of(Item(mug, 1))).Pay(), s.Create(Of(Item(mug, 1))).Pay()
	require.WithinDuration(t, time.Now().Add(7*kst.Day), guest.Read().Get("buyerCancelUntil").Time(), time.Hour)

	for o, client := range map[*Order]*harness.Client{signedIn: buyer, guest: s.REST.As(guest.Token)} {
		ExpectFields(t, Expect(t, "REFUNDED", buyerCancel(t, client, o)), JSON{"refunds.0.origin": "REFUND_ORIGIN_BUYER", "refunds.0.amount": o.Amount})
		require.Zero(t, o.Books().Balance)
	}
	require.Equal(t, 5, s.Stock(mug))
}

func (suite) ABuyerCannotCancelOutsideIt(t *testing.T, s *Shop) {
	returnable := Item(s.Product(JSON{"buyerCancelWindow": week}), 1)
	fulfilled := s.Create(Of(returnable)).Pay()
	Expect(t, "PAID", fulfilled.Do("fulfill", nil))
	var tonight *harness.Reply
	Await(t, "a room is booked on the day itself", func() bool { // midnight may come in between
		now := time.Now()
		tonight = s.Try(Of(JSON{"productId": rooms(s, 1, JSON{"buyerCancelWindow": week}), "checkIn": kst.Date(now), "checkOut": kst.Date(now.Add(kst.Day))}))
		return tonight.Status == http.StatusOK
	})

	for name, o := range map[string]*Order{
		"one line has no window":    s.Create(Of(returnable, Item(s.Product(nil), 1))).Pay(),
		"the shortest has passed":   s.Create(Of(returnable, Item(s.Product(JSON{"buyerCancelWindow": "0.000001s"}), 1))).Pay(),
		"the merchant's own line":   s.Create(harness.OneLine(10000)).Pay(),
		"it has been shipped":       fulfilled,
		"it is the day of check-in": s.Adopt(tonight).Pay(),
	} {
		assert.Equal(t, "403 PERMISSION_DENIED", Outcome(buyerCancel(t, s.REST.As(o.Token), o)), name)
		assert.Zero(t, o.Books().Calls.Cancel, name)
		o.RefundAll() // the merchant still can
	}
}

// The address passes through Toss and stays in the browser's history.
func (suite) TheCheckoutAddressCannotRefund(t *testing.T, s *Shop) {
	o := s.Create(Of(Item(s.Product(JSON{"buyerCancelWindow": week}), 1)), JSON{"buyer": JSON{"name": "김토스"}}).Pay()
	page := s.REST.As(path.Base(o.Text("checkoutUrl")))
	Expect(t, "409 ALREADY_PAID", buyerCancel(t, page, o))
	require.NotContains(t, page.OK(t, http.MethodGet, o.Path, nil).String(), "김토스")
	require.Zero(t, o.Books().Calls.Cancel)
}

func (suite) OnlyAPaidOrderIsFulfilledAndOnlyOnce(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(10000))
	Expect(t, "409 NOT_PAID", o.Do("fulfill", nil))
	first := Expect(t, "PAID", o.Pay().Do("fulfill", nil))
	require.NotZero(t, first.Get("fulfillTime").Time())
	require.Equal(t, first.Text("fulfillTime"), o.Do("fulfill", nil).Text("fulfillTime"))
	require.Equal(t, []string{"order.created", "order.confirming", "order.paid", "order.fulfilled"}, o.Events())
}

func (suite) IssueTokenLetsAGuestBackIn(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(10000))
	issued := Expect(t, "PENDING", o.Do("issueToken", nil))
	require.NotEqual(t, o.Token, issued.Text("orderToken"))
	harness.NewClient(issued.Text("checkoutUrl"), "").OK(t, http.MethodGet, "", nil)
	Expect(t, "PAID", o.Confirmation(o.Authenticate(Card)).By(s.REST.As(issued.Text("orderToken"))).Send(t))
}

func (suite) ConfirmByMerchantForwardsThePaymentKey(t *testing.T, s *Shop) {
	customer := s.Customer(0)
	o := s.Create(groceries, JSON{"confirmBy": "CONFIRM_BY_MERCHANT", "customerId": customer, "returnUrl": "https://grocer.example/paid?basket=7"})
	confirm := o.Confirmation(o.Authenticate(Card))
	for _, client := range []*harness.Client{s.Buyer(customer), s.REST.As(o.Token)} {
		Expect(t, "403 PERMISSION_DENIED", confirm.By(client).Send(t))
	}

	result := url.Values{"orderId": {o.ID}, "paymentKey": {o.PaymentKey}, "amount": {"21000"}}
	back := harness.NewClient(o.Text("checkout.successUrl"), "").Call(t, http.MethodGet, "?"+result.Encode(), nil)
	result.Set("basket", "7")
	require.Equal(t, "https://grocer.example/paid?"+result.Encode(), back.Header.Get("Location"))
	require.Zero(t, o.Books().Calls.API())
	Expect(t, "PAID", confirm.Send(t))
}

func (suite) AWaitingAccountHoldsItsReference(t *testing.T, s *Shop) {
	body := With(groceries, JSON{"reference": Name("basket")})
	first, second := s.Create(body), s.Create(body)
	Expect(t, "AWAITING_DEPOSIT", first.Attempt(VirtualAccount))
	Expect(t, "409 REFERENCE_IN_USE", second.Attempt(Card))
	Expect(t, "409 REFERENCE_IN_USE", s.Try(body, JSON{"reference": fmt.Sprint(" ", body["reference"], "\n")}))

	Expect(t, "CANCELED", first.Do("cancel", nil))
	Expect(t, "PAID", second.Confirm(second.PaymentKey))
	require.Equal(t, 1, second.Books().Calls.Confirm)
}
