package shop_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func (suite) ACourseIsOwnedOnceAndBuyingAgainRevivesIt(t *testing.T, s *Shop) {
	course, customer := s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS"}), s.Customer(0)
	body, purchases := With(Of(Item(course, 1)), JSON{"customerId": customer}), "/v1/customers/"+customer+"/purchases?productId="+course
	Expect(t, "409 PURCHASE_LIMIT_EXCEEDED", s.Try(body, Of(Item(course, 2))))
	first := s.Create(body).Pay()
	purchaseID := s.Get(purchases).Text("purchases.0.purchaseId")
	Expect(t, "409 ALREADY_OWNED", s.Try(body))

	first.RefundAll()
	require.Equal(t, []string{"REFUNDED"}, s.Purchases(customer))
	second := s.Create(body).Pay()
	ExpectFields(t, s.Get(purchases), JSON{
		"purchases.#": 1, "purchases.0.purchaseId": purchaseID, "purchases.0.orderId": second.ID, "purchases.0.status": "PURCHASE_STATUS_ACTIVE",
	})
}

func (suite) APurchaseFollowsItsDeposit(t *testing.T, s *Shop) {
	customer := s.Customer(0)
	body := With(Of(Item(s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS", "earnRateBps": 100}), 1)), JSON{"customerId": customer})
	o := s.Create(body)
	Expect(t, "AWAITING_DEPOSIT", o.Attempt(VirtualAccount))
	require.Empty(t, s.Purchases(customer))
	Expect(t, "409 ALREADY_OWNED", s.Try(body))

	for _, step := range []struct {
		bank                     func(context.Context, string) (tosssim.Payment, error)
		status, purchase, points string
	}{
		{s.Toss.Deposit, "PAID", "ACTIVE", "0+100"},
		{s.Toss.ReverseDeposit, "AWAITING_DEPOSIT", "SUSPENDED", "0+0"},
		{s.Toss.Deposit, "PAID", "ACTIVE", "0+100"},
	} {
		_, err := step.bank(t.Context(), o.PaymentKey)
		require.NoError(t, err)
		Expect(t, step.status, o.Do("refresh", nil))
		require.Equal(t, []string{step.purchase}, s.Purchases(customer))
		require.Equal(t, step.points, s.Points(customer))
	}

	Expect(t, "400 REFUND_ACCOUNT_REQUIRED", o.Do("cancel", JSON{"refundIfPaid": true}))
	account := JSON{"bank": " 신한은행", "accountNumber": "110-123 456789", "holderName": "김토스 "}
	require.NotContains(t, Expect(t, "REFUNDED", o.Do("cancel", JSON{"refundIfPaid": true, "refundAccount": account})).String(), "110123456789")
	require.Equal(t, &tosssim.BankAccount{Bank: "88", AccountNumber: "110123456789", HolderName: "김토스"}, o.Books().Payments[0].Cancels[0].RefundAccount)
	require.Equal(t, []string{"REFUNDED"}, s.Purchases(customer))
}

func (suite) ALimitCountsUnitsThatWereKept(t *testing.T, s *Shop) {
	ticket, customer := s.Product(JSON{"purchaseLimit": 2}), JSON{"customerId": s.Customer(0)}
	Expect(t, "409 PURCHASE_LIMIT_EXCEEDED", s.Try(Of(Item(ticket, 2), Item(ticket, 1)), customer))
	o := s.Create(Of(Item(ticket, 2)), customer).Pay()
	Expect(t, "409 PURCHASE_LIMIT_EXCEEDED", s.Try(Of(Item(ticket, 1)), customer))
	s.Create(Of(Item(ticket, 2)), JSON{"customerId": s.Customer(0)}).Pay()

	o.RefundUnits(0, 1)
	Expect(t, "409 PURCHASE_LIMIT_EXCEEDED", s.Try(Of(Item(ticket, 2)), customer))
	s.Create(Of(Item(ticket, 1)), customer).Pay()
}

func (suite) AGuestCannotBuyWhatNeedsACustomer(t *testing.T, s *Shop) {
	for _, body := range []JSON{
		Of(Item(s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS"}), 1)),
		Of(Item(s.Product(JSON{"purchaseLimit": 2}), 1)),
		With(harness.OneLine(10000), JSON{"points": 100}),
	} {
		ExpectInvalid(t, "customerId", s.Try(body))
	}
	for _, terms := range []JSON{{"maxUsesPerCustomer": 1}, {"customerId": "member"}} {
		Expect(t, "409 COUPON_UNAVAILABLE", s.Try(harness.OneLine(10000), JSON{"couponCode": s.Coupon(With(terms, JSON{"amountOff": 1000}))}))
	}

	guest := s.Create(Of(Item(s.Product(JSON{"earnRateBps": 100}), 1))).Pay()
	ExpectFields(t, guest.Reply, JSON{"earnedPoints": 0, "checkout.customerKey": "@@ANONYMOUS"})
}

func (suite) PayingTakesOnlyWhatWasBoughtOutOfTheCart(t *testing.T, s *Shop) {
	mug, jar, room, customer := s.Product(JSON{"stock": 3}), s.Product(nil), rooms(s, 1, nil), s.Customer(0)
	buyer, path := s.Buyer(customer), "/v1/customers/"+customer+"/cart"
	ExpectFields(t, buyer.OK(t, http.MethodGet, path, nil), JSON{"lines": "[]"})
	cart := buyer.OK(t, http.MethodPut, path, Of(Item(mug, 3), Item(jar, 1), stay(room, 10, 12)))
	require.Equal(t, 3, s.Stock(mug), "a cart holds no stock")

	// A cart's lines are an order's lines as they come.
	ExpectFields(t, buyer.OK(t, http.MethodPost, "/v1/orders:quote", `{"lines": `+cart.Get("lines").Raw+`}`), JSON{"amount": 203000})

	o := s.CreateAs(buyer, Of(Item(mug, 2), stay(room, 10, 12)))
	Expect(t, "402 PAYMENT_DECLINED", o.Attempt(DeclinedCard))
	require.JSONEq(t, string(cart.Body), string(s.Get(path).Body))
	o.Pay()
	ExpectFields(t, s.Get(path), JSON{"lines.#": 2, "lines.0.productId": mug, "lines.0.quantity": 1, "lines.1.productId": jar})

	Expect(t, "404 NOT_FOUND", buyer.Call(t, http.MethodPut, path, Of(Item("no-such-product", 1))))
	ExpectInvalid(t, "catalog", buyer.Call(t, http.MethodPut, path, harness.OneLine(1)))
	ExpectFields(t, s.Get(path), JSON{"lines.#": 2})
	ExpectFields(t, buyer.OK(t, http.MethodPut, path, JSON{}), JSON{"lines.#": 0})
}

func (suite) AQuoteIsTheOrderUnstored(t *testing.T, s *Shop) {
	mug, customer := s.Product(JSON{"stock": 3, "earnRateBps": 100}), s.Customer(700)
	buyer, body := s.Buyer(customer), With(Of(Item(mug, 3)), JSON{"couponCode": s.Coupon(JSON{"percentOff": 10}), "points": 700})
	quote := buyer.OK(t, http.MethodPost, "/v1/orders:quote", body)
	ExpectFields(t, quote, JSON{"subtotal": 33000, "discountAmount": 3000, "points": 700, "amount": 29300, "orderId": ""})
	require.NotRegexp(t, `orderToken|checkoutUrl`, quote.String())
	ExpectFields(t, s.Get("/v1/orders?customerId="+customer), JSON{"orders.#": 0})
	Expect(t, "409 OUT_OF_STOCK", buyer.Call(t, http.MethodPost, "/v1/orders:quote", Of(Item(mug, 4))))

	o := s.CreateAs(buyer, body)
	require.JSONEq(t, quote.Get("lines").Raw, o.Get("lines").Raw)
	ExpectFields(t, o.Reply, JSON{"amount": 29300, "earnedPoints": quote.Text("earnedPoints")})
}
