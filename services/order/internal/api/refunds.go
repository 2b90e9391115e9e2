package api

import (
	"context"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/bank"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// CreateRefund implements OrderService.
func (s *Server) CreateRefund(ctx context.Context, r *orderv1.CreateRefundRequest) (*orderv1.Refund, error) {
	byAmount, byLines := r.Amount != nil, len(r.GetLines()) > 0
	switch {
	case byAmount == byLines:
		return nil, problem.Invalid("amount", "give either an amount or lines; to refund everything, cancel the order with refundIfPaid")
	case byAmount && r.GetFee() > 0:
		return nil, problem.Invalid("fee", "it goes with lines, so name what is canceled")
	case byLines && r.TaxFreeAmount != nil:
		return nil, problem.Invalid("taxFreeAmount", "it goes with an amount; lines have their own")
	case !r.GetValidateOnly() && !idempotency.Present(ctx):
		return nil, problem.Invalid("Idempotency-Key", "a refund needs this header, so that sending it again cannot refund twice")
	}
	account, err := accountOf(r.GetRefundAccount())
	if err != nil {
		return nil, err
	}
	request := lifecycle.RefundRequest{
		Amount: r.GetAmount(), TaxFree: r.TaxFreeAmount, Fee: r.GetFee(), ExpectedBalance: r.ExpectedBalance,
		RefundTerms: refundTerms(auth.From(ctx), r.GetReason()),
		Lines: each(r.GetLines(), func(line *orderv1.RefundLine) pricing.Pick {
			return pricing.Pick{LineID: line.GetLineId(), Quantity: int64(line.GetQuantity())}
		}),
	}
	request.Manual, request.Restock = r.GetManual(), r.Restock == nil || r.GetRestock()

	act := s.deps.Checkout.Refund
	if r.GetValidateOnly() {
		act = s.deps.Checkout.PreviewRefund
	}
	refund, err := act(ctx, r.GetOrderId(), request, account)
	if err != nil {
		return nil, err
	}
	return refundMessage(r.GetOrderId(), refund), nil
}

// RetryRefund implements OrderService.
func (s *Server) RetryRefund(ctx context.Context, r *orderv1.RetryRefundRequest) (*orderv1.Refund, error) {
	account, err := accountOf(r.GetRefundAccount())
	if err != nil {
		return nil, err
	}
	refund, err := s.deps.Checkout.RetryRefund(ctx, r.GetOrderId(), r.GetRefundId(), account)
	if err != nil {
		return nil, err
	}
	return refundMessage(r.GetOrderId(), refund), nil
}

func refundTerms(caller auth.Caller, reason string) lifecycle.RefundTerms {
	terms := lifecycle.RefundTerms{Origin: lifecycle.ByBuyer, RequestedBy: caller.Name, Reason: strings.TrimSpace(reason), Restock: true}
	if caller.Kind == auth.Merchant {
		terms.Origin = lifecycle.ByMerchant
	}
	return terms
}

func accountOf(m *orderv1.RefundAccount) (*checkout.Account, error) {
	if m == nil {
		return nil, nil
	}
	code, knownBank := bank.Code(m.GetBank())
	number, isNumber := bank.AccountNumber(m.GetAccountNumber())
	holder := strings.TrimSpace(m.GetHolderName())
	switch {
	case !knownBank:
		return nil, problem.Invalid("refundAccount.bank", "it is not a bank's code or name, such as 88 or 신한")
	case !isNumber:
		return nil, problem.Invalid("refundAccount.accountNumber", "it must have 6 to 20 digits")
	case holder == "":
		return nil, problem.Invalid("refundAccount.holderName", "value is required")
	}
	return &checkout.Account{Bank: code, Number: number, Holder: holder}, nil
}
