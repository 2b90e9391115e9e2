package checkoutpage

import (
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

// success is Toss's successUrl: the buyer has authenticated, and nothing is charged yet.
func (s *server) success(w http.ResponseWriter, r *http.Request, v *visit) {
	query := r.URL.Query()
	paymentKey := query.Get("paymentKey")
	amount, err := strconv.ParseInt(query.Get("amount"), 10, 64)
	if err != nil || paymentKey == "" || query.Get("orderId") != v.order.GetOrderId() {
		v.redirect(w, r, noticeBadReturn)
		return
	}
	s.confirm(w, r, v, paymentKey, amount)
}

// completeFree finishes an order that discounts and points have paid for.
func (s *server) completeFree(w http.ResponseWriter, r *http.Request, v *visit) {
	if v.order.GetAmount() != 0 {
		v.redirect(w, r, "")
		return
	}
	s.confirm(w, r, v, "", 0)
}

func (s *server) confirm(w http.ResponseWriter, r *http.Request, v *visit, paymentKey string, amount int64) {
	if v.order.GetConfirmBy() == orderv1.ConfirmBy_CONFIRM_BY_MERCHANT {
		forwardToMerchant(w, r, v, paymentKey, amount)
		return
	}
	ctx, orderID := r.Context(), v.order.GetOrderId()
	_, err := s.orders.ConfirmOrder(ctx, &orderv1.ConfirmOrderRequest{OrderId: orderID, PaymentKey: paymentKey, Amount: amount})
	code := problem.CodeOf(err)
	if err == nil || notCharged(code) {
		v.redirect(w, r, string(code))
		return
	}
	// Any other error says nothing about the money. The order does.
	order, err := s.readOrder(ctx, orderID)
	switch {
	case err != nil:
		showUnreadable(w, r, v, err)
	case order.GetStatus() != orderv1.OrderStatus_ORDER_STATUS_PENDING:
		v.redirect(w, r, "")
	case code == problem.InvalidArgument:
		v.redirect(w, r, noticeBadReturn)
	default:
		// The confirm did not take. This URL still holds the paymentKey, so the page sends it again.
		page.Render(w, r, http.StatusAccepted, retryingPage(v))
	}
}

func forwardToMerchant(w http.ResponseWriter, r *http.Request, v *visit, paymentKey string, amount int64) {
	result := url.Values{"amount": {strconv.FormatInt(amount, 10)}}
	if paymentKey != "" {
		result.Set("paymentKey", paymentKey)
	}
	target := v.returnURL(result)
	if target == "" {
		v.redirect(w, r, string(problem.ProviderMisconfigured))
		return
	}
	http.Redirect(w, r, target, http.StatusSeeOther) //nolint:gosec // It is the order's stored returnUrl.
}

var failureCodeForm = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,99}$`)

// fail is Toss's failUrl. Anyone who has the link can write its query, so the message is recorded as
// a report and never shown.
func (s *server) fail(w http.ResponseWriter, r *http.Request, v *visit) {
	query := r.URL.Query()
	code := query.Get("code")
	if !failureCodeForm.MatchString(code) {
		code = "UNKNOWN"
	}
	// Toss leaves the orderId out when the buyer quits.
	if named := query.Get("orderId"); named == "" || named == v.order.GetOrderId() {
		message := []rune(strings.ReplaceAll(query.Get("message"), "\x00", ""))
		_, err := s.orders.ReportCheckoutFailure(r.Context(), &orderv1.ReportCheckoutFailureRequest{
			OrderId: v.order.GetOrderId(), Code: code, Message: string(message[:min(len(message), 500)]),
		})
		if err != nil {
			slog.WarnContext(r.Context(), "could not record a checkout failure", "error", err)
		}
	}
	v.redirect(w, r, noticeWindowPrefix+code)
}

// cancel closes an unpaid order. If a payment got there first, the page that follows shows it.
func (s *server) cancel(w http.ResponseWriter, r *http.Request, v *visit) {
	_, err := s.orders.CancelOrder(r.Context(), &orderv1.CancelOrderRequest{OrderId: v.order.GetOrderId(), Reason: "구매자 취소"})
	if err != nil {
		v.redirect(w, r, noticeNotCanceled)
		return
	}
	v.redirect(w, r, "")
}

// redirect leads to the order's page, which is safe to reload.
func (v *visit) redirect(w http.ResponseWriter, r *http.Request, notice string) {
	http.Redirect(w, r, v.path("", notice), http.StatusSeeOther) //nolint:gosec // The path is ours, with a token of checked form.
}
