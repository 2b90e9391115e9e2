package checkout_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

const twins = 10

// raceTwins sends copies of a call under one key, at once and then once more, and returns the last
// reply, which must have the outcome. A twin may see the resource on its way there, but all must
// agree on the field that identifies it.
func raceTwins(t *testing.T, call Call, outcome, identity string) *harness.Reply {
	t.Helper()
	replies := append(Race(t, call.Times(twins)...), call.Send(t))
	for _, reply := range replies {
		require.Equal(t, http.StatusOK, reply.Status, "%s", reply)
		require.Equal(t, replies[0].Text(identity), reply.Text(identity))
	}
	require.NotEmpty(t, replies[0].Text(identity))
	return Expect(t, outcome, replies[twins])
}

func keyed(s *Shop, path string, body any) Call {
	return Call{Client: s.REST, Path: path, Body: body}.Keyed(Name("key"))
}

func (suite) TwinCreatesAreOneOrder(t *testing.T, s *Shop) {
	const rounds = 10 // A create is so quick that the twins of one round may well miss each other.
	customer := s.Customer(0)
	for range rounds {
		raceTwins(t, keyed(s, "/v1/orders", With(harness.OneLine(15000), JSON{"customerId": customer})), "PENDING", "orderId")
	}
	ExpectFields(t, s.Get("/v1/orders?customerId="+customer), JSON{"orders.#": rounds})
}

func (suite) AKeyGivesItsOrderInItsCurrentState(t *testing.T, s *Shop) {
	create := keyed(s, "/v1/orders", Of(Item(s.Product(JSON{"stock": 1}), 1)))
	o := s.Adopt(create.Send(t)).Pay() // a new order would now be out of stock
	again := Expect(t, "PAID", create.Send(t))
	Expect(t, "PAID", s.REST.As(again.Text("orderToken")).Call(t, http.MethodGet, o.Path, nil))
	require.Equal(t, paidOnce, o.Events())
}

func (suite) AKeyIsForOneRequest(t *testing.T, s *Shop) {
	create := keyed(s, "/v1/orders", `{"lines": [{"name": "머그컵", "unitPrice": 15000}]}`)
	o := s.Adopt(create.Send(t))

	create.Body = `{"lines":[{"unitPrice":"15000","name":"머그컵"}]}`
	require.Equal(t, o.ID, create.Send(t).Text("orderId"), "spelling makes no other request")
	create.Body = harness.OneLine(16000)
	Expect(t, "400 IDEMPOTENCY_KEY_REUSED", create.Send(t))
	Expect(t, "400 IDEMPOTENCY_KEY_REUSED", Call{Client: create.Client, Path: o.Path + ":cancel"}.Send(t))
	Expect(t, "PENDING", o.Read())

	customer, rivals := s.Customer(0), keyed(s, "/v1/orders", nil).Times(twins)
	for i := range rivals {
		rivals[i].Body = With(harness.OneLine(int64(1000+i)), JSON{"customerId": customer})
	}
	require.Equal(t, map[string]int{"PENDING": 1, "400 IDEMPOTENCY_KEY_REUSED": twins - 1}, Tally(Race(t, rivals...)))
	ExpectFields(t, s.Get("/v1/orders?customerId="+customer), JSON{"orders.#": 1})
}

func (suite) AKeyBelongsToItsCaller(t *testing.T, s *Shop) {
	create, orderIDs := Call{Path: "/v1/orders", Body: Of(Item(s.Product(nil), 1))}, map[string]bool{}
	key := Name("key")
	for _, caller := range []*harness.Client{s.REST, s.Buyer(s.Customer(0)), s.Buyer(s.Customer(0))} {
		orderIDs[Expect(t, "PENDING", create.By(caller).Keyed(key).Send(t)).Text("orderId")] = true
	}
	require.Len(t, orderIDs, 3)
}

func (suite) ARefusalDoesNotUseUpItsKey(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 0})
	create := keyed(s, "/v1/orders", Of(Item(mug, 1)))
	Expect(t, "409 OUT_OF_STOCK", create.Send(t))
	Expect(t, "OK", s.Post("/v1/products/"+mug+":adjustStock", JSON{"delta": 1}))
	Expect(t, "PENDING", create.Send(t))
}

func (suite) TwinAdjustmentsCountOnce(t *testing.T, s *Shop) {
	mug, customer := s.Product(JSON{"stock": 5}), s.Customer(500)
	// Taking all that there is, a twin that ran a second time would be refused.
	for _, delta := range []int{-5, 3} {
		raceTwins(t, keyed(s, "/v1/products/"+mug+":adjustStock", JSON{"delta": delta, "reason": "재고 조사"}), "OK", "stock")
		raceTwins(t, keyed(s, "/v1/customers/"+customer+"/points:adjust", JSON{"delta": delta * 100}), "OK", "balance")
	}
	require.Equal(t, 3, s.Stock(mug))
	require.Equal(t, "300+0", s.Points(customer))
}

func (suite) TwinsOfEveryCallOnAnOrderActOnce(t *testing.T, s *Shop) {
	mug := s.Product(JSON{"stock": 5})
	o := s.Create(Of(Item(mug, 2)), JSON{"buyer": JSON{"name": "김토스"}})
	require.Equal(t, map[string]int{"OK": twins}, Tally(Race(t, keyed(s, "/v1/checkoutFailures", JSON{"orderId": o.ID, "code": "USER_CANCEL"}).Times(twins)...)))
	raceTwins(t, o.Confirmation(o.Authenticate(Card)).Keyed(Name("key")), "PAID", "payment.paymentKey")
	for _, verb := range []string{"fulfill", "refresh", "issueToken", "eraseBuyer"} {
		raceTwins(t, keyed(s, o.Path+":"+verb, nil), "PAID", "orderId")
	}
	raceTwins(t, keyed(s, o.Path+"/refunds", JSON{"amount": 3000}), "SUCCEEDED", "refundId")
	raceTwins(t, keyed(s, o.Path+":cancel", JSON{"refundIfPaid": true}), "REFUNDED", "refunds.1.refundId")

	books := o.Books()
	require.Equal(t, tosssim.Money{Charges: 1, Charged: 20000, Refunds: 2, Refunded: 20000}, books.Money)
	require.Equal(t, []int{1, 2}, []int{books.Calls.Confirm, books.Calls.Cancel})
	require.Equal(t, 3, s.Stock(mug), "they have been shipped")
	require.Equal(t, append(slices.Clone(paidOnce),
		"order.fulfilled", "refund.requested", "order.partially_refunded", "refund.requested", "order.refunded"), o.Events())
}

func (suite) TwinQuotesAndReconciliationsAgree(t *testing.T, s *Shop) {
	raceTwins(t, keyed(s, "/v1/orders:quote", harness.OneLine(15000)), "UNSPECIFIED", "amount")
	run := raceTwins(t, keyed(s, "/v1/reconciliations", JSON{"date": "2020-01-02"}), "OK", "reconciliationId")
	require.Equal(t, []string{run.Text("reconciliationId")}, Texts(s.Get("/v1/reconciliations"), `reconciliations.#(date=="2020-01-02")#.reconciliationId`))
}

func (suite) ARefundNeedsAKeyAndAPreviewLeavesItFree(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000)).Pay()
	ExpectInvalid(t, "Idempotency-Key", s.Post(o.Path+"/refunds", JSON{"amount": 1000}))

	refund := keyed(s, o.Path+"/refunds", JSON{"amount": 1000, "validateOnly": true})
	ExpectFields(t, refund.Send(t), JSON{"amount": 1000, "refundId": ""})
	require.Zero(t, o.Books().Calls.Cancel)
	refund.Body = JSON{"amount": 1000}
	made := Expect(t, "SUCCEEDED", refund.Send(t))
	ExpectFields(t, made, JSON{"amount": 1000, "origin": "REFUND_ORIGIN_MERCHANT", "requestedBy": "api-key"})
	require.NotZero(t, made.Get("expectedTime").Time())
	refund.Body = JSON{"amount": 2000}
	Expect(t, "400 IDEMPOTENCY_KEY_REUSED", refund.Send(t))
	Expect(t, "400 REFUND_EXCEEDS_BALANCE", o.Refund(JSON{"amount": 14001}))
	require.Equal(t, int64(1000), o.Books().Refunded)
}

func (suite) TwinRetriesOfARejectedRefundSendItOnce(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000)).Pay()
	s.Inject(o, tosssim.Fault{Operation: tosssim.OpCancel, Code: "NOT_CANCELABLE_PAYMENT", Times: 1})
	refund := keyed(s, o.Path+"/refunds", JSON{"amount": 1000})
	for range 2 {
		require.Equal(t, "NOT_CANCELABLE_PAYMENT", Fact(Expect(t, "402 REFUND_REJECTED", refund.Send(t)), "providerCode"))
	}
	failed := o.Read()
	ExpectFields(t, failed, JSON{"refunds.#": 1, "refunds.0.status": "REFUND_STATUS_FAILED", "refundedAmount": 0})

	raceTwins(t, keyed(s, o.Path+"/refunds/"+failed.Text("refunds.0.refundId")+":retry", nil), "SUCCEEDED", "refundId")
	Expect(t, "SUCCEEDED", refund.Send(t))
	require.Equal(t, 2, o.Books().Calls.Cancel)
	require.Equal(t, int64(1000), o.Books().Refunded)
}

func (suite) APendingRefundKeepsItsKeyAndAdmitsNoOther(t *testing.T, s *Shop) {
	o := s.Create(harness.OneLine(15000)).Pay()
	fault := s.Inject(o, tosssim.Fault{Operation: tosssim.OpCancel, Code: "IDEMPOTENT_REQUEST_PROCESSING", NotReplayed: true})
	refund := keyed(s, o.Path+"/refunds", JSON{"amount": 1000})
	Expect(t, "PENDING", refund.Send(t))
	Expect(t, "PENDING", refund.Send(t))
	Expect(t, "409 REFUND_IN_PROGRESS", o.Refund(JSON{"amount": 2000}))

	require.NoError(t, s.Toss.Clear(t.Context(), fault))
	s.AwaitStatus(t, o.ID, "PARTIALLY_REFUNDED")
	Expect(t, "SUCCEEDED", refund.Send(t))
	require.Equal(t, int64(1000), o.Books().Refunded)
}
