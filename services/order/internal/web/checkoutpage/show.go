package checkoutpage

import (
	"context"
	"io"
	"net/http"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

// The warning is a courtesy, so it may not hold up the page.
const statusWait = 2 * time.Second

// show draws the order as it is now. It changes nothing.
func (s *server) show(w http.ResponseWriter, r *http.Request, v *visit) {
	switch v.order.GetStatus() {
	case orderv1.OrderStatus_ORDER_STATUS_PENDING:
		s.showPending(w, r, v)
	case orderv1.OrderStatus_ORDER_STATUS_AWAITING_DEPOSIT:
		page.Render(w, r, http.StatusOK, depositPage(v))
	case orderv1.OrderStatus_ORDER_STATUS_PAID:
		page.Render(w, r, http.StatusOK, paidPage(v))
	case orderv1.OrderStatus_ORDER_STATUS_PARTIALLY_REFUNDED, orderv1.OrderStatus_ORDER_STATUS_REFUNDED:
		page.Render(w, r, http.StatusOK, refundedPage(v))
	case orderv1.OrderStatus_ORDER_STATUS_CANCELED:
		page.Render(w, r, http.StatusOK, canceledPage(v))
	case orderv1.OrderStatus_ORDER_STATUS_EXPIRED:
		page.Render(w, r, http.StatusOK, expiredPage(v))
	case orderv1.OrderStatus_ORDER_STATUS_FAILED:
		page.Render(w, r, http.StatusOK, failedPage(v))
	default:
		page.Render(w, r, http.StatusOK, processingPage(v))
	}
}

func (s *server) showPending(w http.ResponseWriter, r *http.Request, v *visit) {
	ctx := r.Context()
	code := r.URL.Query().Get("notice")
	if refusal, ok := refusals[problem.Code(code)]; ok {
		page.Render(w, r, http.StatusOK, refusedPage(v, code, refusal))
		return
	}
	form := paymentForm{notice: noticeFor(ctx, code, v.order.GetLastFailure())}
	if v.order.GetAmount() > 0 {
		form.delayed = !s.flowing(ctx)
		form.sdkURL = s.sdkURL
		form.setup = newSDKSetup(v.order.GetCheckout(), s.publicURL+v.path("/success", ""), s.publicURL+v.path("/fail", ""))
		w.Header().Set("Content-Security-Policy", s.paymentPolicy)
	} else {
		// Browsers hold a form's redirect to form-action, and this one may lead to the merchant.
		w.Header().Set("Content-Security-Policy", page.PolicyPostingTo(v.order.GetReturnUrl()))
	}
	page.Render(w, r, http.StatusOK, payPage(v, form))
}

func (s *server) flowing(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, statusWait)
	defer cancel()
	status, err := s.orders.GetStatus(ctx, &orderv1.GetStatusRequest{})
	// Being told to slow down says nothing about Toss.
	return status.GetFlowing() || problem.CodeOf(err) == problem.RateLimited
}

// status answers the poll of a page that waits for the order to move.
func (*server) status(w http.ResponseWriter, _ *http.Request, v *visit) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, v.order.GetStatus().String()) //nolint:gosec // The name of an enum value, as plain text.
}

// showUnreadable answers when the order could not be read. The buyer may have paid, so it never says "failed".
func showUnreadable(w http.ResponseWriter, r *http.Request, v *visit, err error) {
	switch problem.CodeOf(err) {
	case problem.Unauthenticated, problem.PermissionDenied, problem.NotFound, problem.InvalidArgument:
		page.Render(w, r, http.StatusNotFound, unknownLinkPage(v))
	case problem.RateLimited:
		w.Header().Set("Retry-After", "2")
		page.Render(w, r, http.StatusTooManyRequests, retryingPage(v))
	default:
		w.Header().Set("Retry-After", "2")
		page.Render(w, r, http.StatusServiceUnavailable, retryingPage(v))
	}
}
