package console

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

func (s *server) routes() http.Handler {
	members := http.NewServeMux()
	get := func(path string, view viewer) { members.Handle("GET "+root+path, s.show(view)) }
	// When the action is refused, back is drawn again with the error and what was typed.
	post := func(path string, act action, back viewer) { members.Handle("POST "+root+path, s.perform(act, back)) }

	get("{$}", s.overview)

	get("payments", s.payments)
	get("payments/{orderId}", s.payment)
	post("payments/{orderId}/refresh", s.refreshOrder, s.payment)
	post("payments/{orderId}/fulfill", s.fulfillOrder, s.payment)
	post("payments/{orderId}/cancel", s.cancelOrder, s.payment)
	post("payments/{orderId}/link", s.issueCheckoutLink, s.payment)
	post("payments/{orderId}/erase", s.eraseBuyer, s.payment)
	get("payments/{orderId}/refund", s.refundForm)
	members.Handle("POST "+root+"payments/{orderId}/refund", s.show(s.refundPreview))
	post("payments/{orderId}/refunds", s.createRefund, s.refundPreviewAgain)
	post("payments/{orderId}/refunds/{refundId}/retry", s.retryRefund, s.payment)
	get("customers/{customerId}", s.customer)
	post("customers/{customerId}/points", s.adjustPoints, s.customer)

	get("failures", s.failures)
	get("cases", s.cases)
	post("cases/{caseId}/resolve", s.resolveCase, s.cases)
	get("reconciliations", s.reconciliations)
	post("reconciliations", s.startReconciliation, s.reconciliations)
	get("reconciliations/{runId}", s.reconciliation)
	get("export", s.export)
	members.HandleFunc("GET "+root+"export/{format}", s.download)

	get("products", s.products)
	post("products", s.createProduct, s.products)
	get("products/{productId}", s.product)
	post("products/{productId}", s.saveProduct, s.product)
	post("products/{productId}/stock", s.adjustStock, s.product)
	post("products/{productId}/nights", s.putNights, s.product)
	get("coupons", s.coupons)
	post("coupons", s.createCoupon, s.coupons)
	post("coupons/{code}", s.saveCoupon, s.coupons)

	get("events", s.deliveries)
	post("events/endpoints", s.createEndpoint, s.deliveries)
	post("events/endpoints/{endpointId}/delete", s.deleteEndpoint, s.deliveries)
	post("events/deliveries/{deliveryId}/replay", s.replayDelivery, s.deliveries)

	get("staff", s.staffMembers)
	post("staff", s.createMember, s.staffMembers)
	post("staff/{login}", s.updateMember, s.staffMembers)
	get("keys", s.apiKeys)
	post("keys", s.createAPIKey, s.apiKeys)
	post("keys/{keyId}/revoke", s.revokeAPIKey, s.apiKeys)
	get("audit", s.auditTrail)
	get("account", s.account)
	post("account", s.changePassword, s.account)
	members.HandleFunc("POST "+root+"logout", s.signOut)

	members.Handle(root, s.show(func(*http.Request) (templ.Component, error) {
		return nil, problem.New(problem.NotFound, "there is no such page")
	}))

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+root+"login", s.signInForm)
	mux.HandleFunc("POST "+root+"login", s.signIn)
	mux.Handle(root, s.requireMember(members))
	return mux
}
