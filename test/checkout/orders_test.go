package checkout_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func (suite) TheCatalogOrTheMerchantPricesALine(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"price": 15000})
	o := s.Create(Of(Item(mug, 2), JSON{"name": "선물 포장", "sku": "WRAP-1", "unitPrice": "1500", "quantity": 2}), JSON{
		"metadata": JSON{"campaign": "설날"}, "returnUrl": "https://shop.example/done",
	})
	ExpectFields(t, Expect(t, "PENDING", o.Reply), JSON{
		"orderName": "머그컵 외 1건", "amount": 33000, "taxFreeAmount": 0, "metadata.campaign": "설날", "returnUrl": "https://shop.example/done",
		"lines.0.productId": mug, "lines.0.quantity": 2, "lines.0.unitPrice": 15000, "lines.1.sku": "WRAP-1", "lines.1.amount": 3000,
		"checkout.orderId": o.ID, "checkout.amount": 33000, "checkout.currency": "KRW", "checkout.clientKey": tosssim.WidgetClientKey, "refunds": "[]",
	})
	require.Equal(t, `"33000"`, o.Get("amount").Raw, "an int64 is written as a string")
	require.Regexp(t, `^[A-Za-z0-9_-]{32,64}$`, o.ID)
	require.Equal(t, time.Hour, o.Get("expireTime").Time().Sub(o.Get("createTime").Time()))

	s.Put("/v1/products/"+mug, JSON{"name": "머그컵", "price": 99000})
	require.Equal(t, int64(33000), o.Pay().Books().Charged, "the price was frozen at create")
}

func (suite) APutLeavesStockAlone(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 5, "kind": "PRODUCT_KIND_GOODS"})
	path := "/v1/products/" + mug
	s.Create(Of(Item(mug, 2))).Pay()
	ExpectFields(t, s.Put(path, JSON{"name": "큰 머그컵", "price": 12000, "stock": 5}), JSON{"name": "큰 머그컵", "price": 12000, "stock": 3})
	ExpectFields(t, s.Post(path+":adjustStock", JSON{"delta": -1, "reason": "파손"}), JSON{"stock": 2})
	Expect(t, "409 OUT_OF_STOCK", s.Post(path+":adjustStock", JSON{"delta": -3}))
	ExpectInvalid(t, "kind", s.REST.Call(t, http.MethodPut, path, JSON{"name": "방", "price": 1, "kind": "PRODUCT_KIND_STAY"}))
	require.Equal(t, 2, s.Stock(mug))
}

func (suite) AProductWithoutStockIsUnlimitedUntilArchived(t *testing.T, s *Shop) {
	song := s.Product(JSON{"price": 100})
	s.Create(Of(Item(song, 100000))).Pay()
	require.False(t, s.Get("/v1/products/"+song).Get("stock").Exists())

	s.Put("/v1/products/"+song, JSON{"name": "노래", "price": 100, "archived": true})
	Expect(t, "409 OUT_OF_STOCK", s.Try(Of(Item(song, 1))))
	require.Contains(t, pages(t, s.REST, "/v1/products?pageSize=7", "products.#.productId"), song)
	require.NotContains(t, pages(t, s.Buyer("browsing"), "/v1/products?pageSize=7", "products.#.productId"), song)
	Expect(t, "404 NOT_FOUND", s.Try(Of(Item("no-such-product", 1))))
}

// pages follows a list to its end.
func pages(t *testing.T, client *harness.Client, path, field string) (values []string) {
	t.Helper()
	for token := ""; ; {
		page := client.OK(t, http.MethodGet, path+"&pageToken="+token, nil)
		values = append(values, Texts(page, field)...)
		if token = page.Text("nextPageToken"); token == "" {
			return values
		}
	}
}

func (suite) OrdersAreListedNewestFirstByAnyFilter(t *testing.T, s *Shop) {
	customer, reference := s.Customer(0), Name("예약 #1&")
	var orders []*Order
	var ids []string
	for i := range 7 {
		o := s.Create(harness.OneLine(15000), JSON{"customerId": customer, "reference": fmt.Sprint(reference, i)})
		orders, ids = append(orders, o), append(ids, o.ID)
		Await(t, "the clock has ticked", func() bool { return time.Since(o.Get("createTime").Time()) > time.Millisecond })
	}
	slices.Reverse(ids)
	paid, canceled := orders[2].Pay(), orders[4]
	Expect(t, "CANCELED", canceled.Do("cancel", nil))
	first, last := orders[0].Get("createTime").Time(), orders[6].Get("createTime").Time()

	mine := "customerId=" + customer
	for query, want := range map[string][]string{
		mine:                                   ids,
		mine + "&status=ORDER_STATUS_PAID":     {paid.ID},
		mine + "&status=ORDER_STATUS_CANCELED": {canceled.ID},
		mine + "&status=ORDER_STATUS_REFUNDED": nil,
		mine + "&startDate=" + kst.Date(first) + "&endDate=" + kst.Date(last): ids,
		mine + "&startDate=" + kst.Date(last.Add(kst.Day)):                    nil,
		mine + "&endDate=" + kst.Date(first.Add(-kst.Day)):                    nil,
		"reference=" + url.QueryEscape(reference+"4"):                         {canceled.ID},
		"reference=" + customer:                                               nil,
		"query=" + paid.PaymentKey:                                            {paid.ID},
		"query=+" + paid.ID + "+":                                             {paid.ID},
		"query=" + customer:                                                   ids,
	} {
		assert.Equal(t, want, pages(t, s.REST, "/v1/orders?pageSize=3&"+query, "orders.#.orderId"), query)
	}
	require.Len(t, s.Get("/v1/orders?pageSize=3&"+mine).Get("orders").Array(), 3)
	require.Empty(t, s.Get("/v1/orders?pageSize=7&"+mine).Text("nextPageToken"), "a full last page has no successor")
	require.Subset(t, pages(t, s.REST, "/v1/orders?pageSize=100", "orders.#.orderId"), ids)
	require.Contains(t, pages(t, s.REST, "/v1/orders?status=ORDER_STATUS_CANCELED", "orders.#.orderId"), canceled.ID)

	for query, cause := range map[string]string{"custmerId=x": "custmerId", "pageToken=%25": "pageToken", "status=SHIPPED": "status", "startDate=soon": "startDate"} {
		ExpectInvalid(t, cause, s.REST.Call(t, http.MethodGet, "/v1/orders?"+query, nil))
	}
}

func (suite) AnUnpaidOrderExpires(t *testing.T, s *Shop) {
	o := s.CreateDue(harness.OneLine(15000), "expireTime")
	s.AwaitStatus(t, o.ID, "EXPIRED")
	Expect(t, "409 ORDER_CLOSED", o.Attempt(Card))
	require.Zero(t, o.Books().Calls.API())
	require.Equal(t, []string{"order.created", "order.expired"}, o.Events())
	ExpectInvalid(t, "expireTime", s.Try(harness.OneLine(15000), JSON{"expireTime": In(-time.Minute)}))
}

func (suite) CancelClosesOnlyAnUnpaidOrder(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000))
	Expect(t, "409 NOT_PAID", o.Refund(JSON{"amount": 1000}))
	for range 2 {
		ExpectFields(t, Expect(t, "CANCELED", o.Do("cancel", JSON{"reason": "단순 변심"})), JSON{"cancelReason": "단순 변심"})
	}
	Expect(t, "409 ORDER_CLOSED", o.Attempt(Card))
	require.Zero(t, o.Books().Calls.API())
	require.Equal(t, []string{"order.created", "order.canceled"}, o.Events())

	paid := s.Create(harness.OneLine(15000)).Pay()
	Expect(t, "409 ALREADY_PAID", paid.Do("cancel", nil))
	require.Zero(t, paid.Books().Refunds)
}

func (suite) PayingGrantsAPurchase(t *testing.T, s *Shop) {
	course, customer := s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS"}), s.Customer(0)
	o := s.Create(Of(Item(course, 1)), JSON{"customerId": customer})
	Expect(t, "402 PAYMENT_DECLINED", o.Attempt(DeclinedCard))
	require.Empty(t, s.Purchases(customer))

	o.Pay()
	ExpectFields(t, s.Get("/v1/customers/"+customer+"/purchases"), JSON{
		"purchases.#": 1, "purchases.0.productId": course, "purchases.0.status": "PURCHASE_STATUS_ACTIVE", "purchases.0.orderId": o.ID,
	})
}

func (suite) AnOrderTokenOpensOneOrder(t *testing.T, s *Shop) {
	o, other := s.Create(harness.OneLine(15000), JSON{"metadata": JSON{"margin": "40%"}}), s.Create(harness.OneLine(15000))
	holder := s.REST.As(o.Token)
	require.NotContains(t, holder.OK(t, http.MethodGet, o.Path, nil).String(), "margin", "metadata is the merchant's")
	Expect(t, "404 NOT_FOUND", holder.Call(t, http.MethodGet, other.Path, nil))
	Expect(t, "404 NOT_FOUND", other.Confirmation(other.Authenticate(Card)).By(holder).Send(t))
	forged := strings.Replace(o.Token, o.ID, other.ID, 1)
	Expect(t, "401 UNAUTHENTICATED", s.REST.As(forged).Call(t, http.MethodGet, other.Path, nil))
	Expect(t, "401 UNAUTHENTICATED", s.REST.As(o.ID).Call(t, http.MethodGet, o.Path, nil))

	paid := Expect(t, "PAID", o.Confirmation(o.Authenticate(Card)).By(holder).Send(t))
	require.True(t, strings.HasPrefix(o.Text("checkoutUrl"), s.URL+"/checkout/"))
	require.NotContains(t, o.Text("checkoutUrl"), "?")
	for _, reply := range []*harness.Reply{paid, other.Read(), s.Get("/v1/orders?query=" + other.ID)} {
		require.NotRegexp(t, `orderToken|checkoutUrl|successUrl`, reply.String())
	}
}

func (suite) TheFeedHasEachChangeOnce(t *testing.T, s *Shop) {
	cursor := s.Get("/v1/events?after=now").Text("nextCursor")
	o := s.Create(harness.OneLine(15000), JSON{"buyer": JSON{"name": "김토스"}}).Pay()
	o.RefundAll()

	var types []string
	Await(t, "the feed has the refund", func() bool {
		page := s.Get("/v1/events?after=" + cursor)
		require.NotRegexp(t, `orderToken|checkoutUrl|김토스`, page.String())
		for _, event := range page.Get(fmt.Sprintf("events.#(orderId==%q)#", o.ID)).Array() {
			require.NotEmpty(t, event.Get("id").String())
			require.NotZero(t, event.Get("createTime").Time())
			require.Equal(t, o.ID, event.Get("order.orderId").String())
			types = append(types, event.Get("type").String())
		}
		cursor = page.Text("nextCursor")
		return slices.Contains(types, "order.refunded")
	})
	require.Equal(t, append(slices.Clone(paidOnce), "refund.requested", "order.refunded"), types)
}

func (suite) StatusSaysThatPaymentsFlow(t *testing.T, s *Shop) {
	ExpectFields(t, s.Get("/v1/status"), JSON{"flowing": true, "breaker": "closed"})
	require.True(t, s.Get("/v1/status").Get("backlog").Exists())
}

func TestDevKeepsItsDataAcrossARestart(t *testing.T) {
	t.Parallel()
	s := On(t, harness.Start(t, harness.Options{}))
	mug := s.Product(JSON{"stock": 5})
	paid, waiting := s.Create(Of(Item(mug, 1))).Pay(), s.Create(Of(Item(mug, 1)))
	waiting.Authenticate(Card)

	s.Orders[0].Restart(t)
	Expect(t, "PAID", s.REST.As(paid.Token).Call(t, http.MethodGet, paid.Path, nil))
	Expect(t, "PAID", waiting.Confirm(waiting.PaymentKey))
	require.Equal(t, 1, paid.Books().Charges)
	require.Equal(t, 3, s.Stock(mug))
}
