package console

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/bank"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// What a refund names. A full refund is an amount too: the balance that the member saw.
const (
	refundAll    = "all"
	refundAmount = "amount"
	refundLines  = "lines"

	quantityField = "quantity." // followed by a lineId
)

func (s *server) refundForm(r *http.Request) (templ.Component, error) { return s.refundPage(r, nil) }

func (s *server) refundPage(r *http.Request, preview *orderv1.Refund) (templ.Component, error) {
	if !canSupport(r.Context()) {
		return nil, problem.New(problem.PermissionDenied, "%s", t(r.Context(), "환불하려면 고객 지원 권한이 필요해요.", "Refunds need the support role."))
	}
	order, err := s.orders.GetOrder(r.Context(), &orderv1.GetOrderRequest{OrderId: r.PathValue("orderId")})
	return refundPage(order, preview), err
}

// refundPreview shows what the form would refund, beside the button that does it.
func (s *server) refundPreview(r *http.Request) (templ.Component, error) {
	preview, err := s.sendRefund(r, true)
	visitOf(r.Context()).err = err
	return s.refundPage(r, preview)
}

// refundPreviewAgain follows a refund that was not accepted. If it may have gone through all the
// same, the only thing on offer is to send it again under its own key.
func (s *server) refundPreviewAgain(r *http.Request) (templ.Component, error) {
	if outcomeUnknown(visitOf(r.Context()).err) {
		return refundUnknownPage(r.PathValue("orderId")), nil
	}
	return s.refundForm(r)
}

func (s *server) createRefund(r *http.Request) (flash, error) {
	refund, err := s.sendRefund(r, false)
	return refundReport(r.Context(), refund), err
}

func (s *server) sendRefund(r *http.Request, validateOnly bool) (*orderv1.Refund, error) {
	form := reader{r: r}
	request := &orderv1.CreateRefundRequest{
		OrderId:       r.PathValue("orderId"),
		ValidateOnly:  validateOnly,
		Reason:        typed(r, "reason"),
		Restock:       new(checked(r, "restock")),
		Manual:        checked(r, "manual"),
		RefundAccount: typedAccount(r),
		// A reload, the back button or a colleague must not make one refund two.
		ExpectedBalance: form.optional("balance"),
	}
	switch r.PostFormValue("mode") {
	case refundAll:
		request.Amount = request.ExpectedBalance
	case refundAmount:
		request.Amount, request.TaxFreeAmount = form.optional("amount"), form.optional("taxFree")
	case refundLines:
		request.Lines, request.Fee = typedLines(&form), form.number("fee")
	}
	if request.GetAmount() <= 0 && len(request.GetLines()) == 0 {
		form.fail("환불할 금액이나 수량을 0보다 크게 입력해 주세요.", "Enter an amount or a quantity above zero.")
	}
	if form.err != nil {
		return nil, form.err
	}
	refund, err := s.orders.CreateRefund(r.Context(), request)
	if refusal := problem.From(err); refusal != nil && refusal.Facts["balance"] != "" {
		refusal.Message = t(r.Context(), "이 화면을 연 뒤에 환불이 처리되었어요. 아래 환불 내역을 먼저 확인해 주세요.",
			"A refund has been made since you opened this form. Check the refunds below first.")
		return nil, refusal
	}
	return refund, err
}

// typedLines are sorted, so that the same form is always the same request.
func typedLines(form *reader) []*orderv1.RefundLine {
	var lines []*orderv1.RefundLine
	for _, name := range slices.Sorted(maps.Keys(form.r.PostForm)) {
		if lineID, ok := strings.CutPrefix(name, quantityField); ok && form.count(name) > 0 {
			lines = append(lines, &orderv1.RefundLine{LineId: lineID, Quantity: form.count(name)})
		}
	}
	return lines
}

func typedAccount(r *http.Request) *orderv1.RefundAccount {
	account := &orderv1.RefundAccount{Bank: typed(r, "bank"), AccountNumber: typed(r, "accountNumber"), HolderName: typed(r, "holderName")}
	if account.GetBank()+account.GetAccountNumber()+account.GetHolderName() == "" {
		return nil
	}
	return account
}

func (s *server) retryRefund(r *http.Request) (flash, error) {
	refund, err := s.orders.RetryRefund(r.Context(), &orderv1.RetryRefundRequest{
		OrderId: r.PathValue("orderId"), RefundId: r.PathValue("refundId"), RefundAccount: typedAccount(r),
	})
	return refundReport(r.Context(), refund), err
}

func refundReport(ctx context.Context, refund *orderv1.Refund) flash {
	wording := t(ctx, "%s 환불을 접수했어요. 토스가 확인할 때까지 자동으로 계속 진행돼요.", "The refund of %s is pending. It carries on by itself until Toss confirms it.")
	if refund.GetStatus() == orderv1.RefundStatus_REFUND_STATUS_SUCCEEDED {
		wording = t(ctx, "%s을 환불했어요.", "Refunded %s.")
	}
	return flash{Message: fmt.Sprintf(wording, locale.Won(ctx, refund.GetAmount()))}
}

func describeAccount(account *orderv1.RefundAccount) string {
	return joined(bank.Name(account.GetBank()), account.GetAccountNumber(), account.GetHolderName())
}
