package shop_test

import (
	"html"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

var groceries = Of(JSON{"name": "과자", "unitPrice": 11000}, JSON{"name": "쌀", "unitPrice": 10000, "taxFree": true})

// cancelsSent returns each cancel that Toss was sent, as "amount/tax-free amount".
func cancelsSent(t *testing.T, s *Shop, o *Order) (sent []string) {
	t.Helper()
	requests, err := s.Toss.Requests(t.Context(), o.ID, tosssim.OpCancel)
	require.NoError(t, err)
	for _, request := range requests {
		sent = append(sent, gjson.Get(request.Body, "cancelAmount").Raw+"/"+gjson.Get(request.Body, "taxFreeAmount").Raw)
	}
	return sent
}

func (suite) EachCancelCarriesItsTaxFreePart(t *testing.T, s *Shop) {
	o := s.Create(groceries).Pay()
	ExpectFields(t, o.Reply, JSON{"amount": 21000, "taxFreeAmount": 10000, "checkout.taxFreeAmount": 10000})
	ExpectFields(t, o.RefundUnits(1, 1), JSON{"amount": 10000, "taxFreeAmount": 10000})
	o.RefundUnits(0, 1)
	require.Equal(t, []string{"10000/10000", "11000/0"}, cancelsSent(t, s, o))
	ExpectFields(t, s.Get("/v1/cases?orderId="+o.ID), JSON{"cases.#": 0})
}

func (suite) AnAmountComesOutOfTheTaxablePartFirst(t *testing.T, s *Shop) {
	o := s.Create(groceries).Pay()
	ExpectInvalid(t, "taxFreeAmount", o.Refund(JSON{"amount": 15000, "taxFreeAmount": 0}))
	for _, refund := range []JSON{{"amount": 1000, "taxFreeAmount": 1000}, {"amount": 1000}, {"amount": 12000}} {
		Expect(t, "SUCCEEDED", o.Refund(refund))
	}
	o.RefundAll()
	require.Equal(t, []string{"1000/1000", "1000/0", "12000/2000", "7000/7000"}, cancelsSent(t, s, o))
}

func (suite) DiscountsAndPointsLowerTheTaxFreePart(t *testing.T, s *Shop) {
	rice := s.Product(JSON{"taxFree": true})
	o := s.Create(Of(Item(rice, 1), Item(s.Product(nil), 1)), JSON{"discountAmount": 2000, "points": 1000, "customerId": s.Customer(1000)}).Pay()
	ExpectFields(t, o.Reply, JSON{"amount": 17000, "taxFreeAmount": 8500})
	o.RefundUnits(0, 1)
	require.Equal(t, []string{"8500/8500"}, cancelsSent(t, s, o))
}

func (suite) AnotherTaxFreeAmountAtTossOpensACase(t *testing.T, s *Shop) {
	o := s.Create(groceries)
	payment, err := s.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: o.ID, Amount: o.Amount}) // a page that forgot it
	require.NoError(t, err)
	Expect(t, "PAID", o.Confirm(payment.PaymentKey))
	Expect(t, "PAID", o.Do("refresh", nil))

	cases := s.Get("/v1/cases?orderId=" + o.ID)
	ExpectFields(t, cases, JSON{"cases.#": 1, "cases.0.kind": "CASE_KIND_TAX_MISMATCH", "cases.0.status": "CASE_STATUS_OPEN"})
	require.NotEmpty(t, cases.Text("cases.0.action"))

	resolve := Call{Client: s.REST, Path: "/v1/cases/" + cases.Text("cases.0.caseId") + ":resolve", Body: JSON{"note": "수정 신고함"}}.Keyed(Name("key"))
	for _, reply := range Race(t, resolve.Times(5)...) {
		ExpectFields(t, Expect(t, "RESOLVED", reply), JSON{"note": "수정 신고함"})
	}

	// The buyer can still have their money back.
	o.RefundAll()
	require.Zero(t, o.Books().Balance)
}

func (suite) ShippingIsALineThatABuyerCannotSet(t *testing.T, s *Shop) {
	mug, buyer := s.Product(nil), s.Buyer(s.Customer(0))
	o := s.CreateAs(buyer, Of(Item(mug, 4))).Pay()
	ExpectFields(t, o.Reply, JSON{"amount": 43000, "lines.1.shipping": true, "lines.1.amount": 3000, "orderName": "머그컵"})
	ExpectFields(t, o.RefundUnits(0, 4), JSON{"amount": 40000})
	Expect(t, "PARTIALLY_REFUNDED", o.Read())
	ExpectFields(t, o.RefundUnits(1, 1), JSON{"amount": 3000})
	Expect(t, "REFUNDED", o.Read())

	course := s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS", "price": 90000})
	for amount, body := range map[int]JSON{
		50000:  Of(Item(mug, 5)),
		49000:  With(Of(Item(mug, 5)), JSON{"couponCode": s.Coupon(JSON{"amountOff": 1000})}), // the threshold is before discounts
		90000:  Of(Item(course, 1)),
		103000: Of(Item(course, 1), Item(mug, 1)), // and counts only what is shipped
	} {
		ExpectFields(t, s.CreateAs(buyer, body).Reply, JSON{"amount": amount})
	}

	ExpectFields(t, s.Try(Of(Item(mug, 1))), JSON{"amount": 10000})
	ExpectFields(t, s.Try(Of(Item(mug, 1)), JSON{"shippingFee": 2500}), JSON{"amount": 12500})
}

func (suite) CashReceiptsAndEscrowReachTheSDKAndTheOrder(t *testing.T, s *Shop) {
	for kind, word := range map[string]string{"PERSONAL": "소득공제", "BUSINESS": "지출증빙", "NONE": "미발행", "UNSPECIFIED": ""} {
		ExpectFields(t, s.Try(groceries, JSON{"cashReceiptType": "CASH_RECEIPT_TYPE_" + kind}), JSON{"checkout.cashReceiptType": word, "checkout.useEscrow": false})
	}

	o := s.Create(groceries, JSON{"cashReceiptType": "CASH_RECEIPT_TYPE_PERSONAL", "useEscrow": true})
	paid := Expect(t, "PAID", o.Attempt(tosssim.Checkout{Method: tosssim.MethodTransfer,
		CashReceipt: o.Text("checkout.cashReceiptType"), Escrow: o.Get("checkout.useEscrow").Bool()}))
	ExpectFields(t, paid, JSON{"payment.escrow": true, "payment.partialRefundable": false})
	page := harness.NewClient(o.Text("checkoutUrl"), "").OK(t, http.MethodGet, "", nil)
	for _, receipt := range []string{"payment.receiptUrl", "payment.cashReceiptUrl"} {
		require.NotEmpty(t, paid.Text(receipt))
		require.Contains(t, html.UnescapeString(page.String()), paid.Text(receipt))
	}

	Expect(t, "402 REFUND_REJECTED", o.Refund(JSON{"amount": 1000}))
	require.Zero(t, o.Books().Calls.Cancel)
	ExpectFields(t, Expect(t, "SUCCEEDED", o.Refund(JSON{"amount": 1000, "manual": true})), JSON{"manual": true})
	require.Zero(t, o.Books().Calls.Cancel)
}
