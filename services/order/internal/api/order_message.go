package api

import (
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/bank"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// orderMessage is an order as lists and events show it: with no token, no checkout and no buyer.
func orderMessage(o *lifecycle.Order) *orderv1.Order {
	balance := o.Balance()
	m := &orderv1.Order{
		OrderId: o.ID, OrderName: o.Name, Status: enum[orderv1.OrderStatus](orderv1.OrderStatus_value, "ORDER_STATUS_", o.Status), Version: o.Version,
		Amount: o.Amount, TaxFreeAmount: o.TaxFree, RefundedAmount: o.RefundedAmount(), Subtotal: o.Subtotal,
		DiscountAmount: o.Discount, CouponCode: o.Coupon, Points: o.Points,
		LastFailure: failureMessage(o.LastFailure), Payment: paymentMessage(o),
		CustomerId: o.CustomerID, Reference: o.Reference, Metadata: o.Metadata, ReturnUrl: o.ReturnURL, ConfirmBy: orderv1.ConfirmBy_CONFIRM_BY_BUYER,
		CreateTime: pbtime.Stamp(o.CreatedAt), UpdateTime: pbtime.Stamp(o.UpdatedAt), ExpireTime: pbtime.Stamp(o.ExpiresAt),
		DepositDeadline: pbtime.Stamp(o.DepositDeadline), FulfillTime: pbtime.Stamp(o.FulfilledAt), BuyerCancelUntil: pbtime.Stamp(o.BuyerCancelUntil()),
		CancelReason: o.CancelReason, Closing: o.Closing != nil && o.Closing.PaymentKey == o.PaymentKey,
	}
	if o.MerchantConfirms {
		m.ConfirmBy = orderv1.ConfirmBy_CONFIRM_BY_MERCHANT
	}
	if o.CustomerID != "" && (o.Status == lifecycle.Pending || o.Status.Live()) {
		m.EarnedPoints = balance.Earned()
	}
	for i := range o.Lines {
		line := &o.Lines[i]
		m.Lines = append(m.Lines, &orderv1.Line{
			LineId: pricing.LineID(i), ProductId: line.ProductID, Name: line.Name, Sku: line.SKU, UnitPrice: line.UnitPrice,
			Quantity: int32(line.Quantity), TaxFree: line.TaxFree, Shipping: line.Kind == pricing.Shipping, CheckIn: line.CheckIn, CheckOut: line.CheckOut,
			Amount: line.Cash, DiscountAmount: line.Discount, Points: line.Points, RefundedQuantity: int32(line.Quantity - balance.Kept(i)),
		})
	}
	for i := range o.Refunds {
		m.Refunds = append(m.Refunds, refundMessage(o.ID, &o.Refunds[i]))
	}
	return m
}

func paymentMessage(o *lifecycle.Order) *orderv1.Payment {
	p := o.Payment
	if p == nil {
		return nil
	}
	m := &orderv1.Payment{
		PaymentKey: o.PaymentKey, Method: enum[orderv1.PaymentMethod](orderv1.PaymentMethod_value, "PAYMENT_METHOD_", p.Method),
		ApproveTime: pbtime.Stamp(p.ApprovedAt), Institution: p.Institution, MaskedCardNumber: p.MaskedCard, InstallmentMonths: p.Installments,
		ApprovalNumber: p.ApprovalNumber, ReceiptUrl: p.ReceiptURL, CashReceiptUrl: p.CashReceiptURL, Escrow: p.Escrow,
		RefundableUntil: pbtime.Stamp(p.RefundableUntil), PartialRefundable: p.PartialRefundable,
	}
	if account := p.Account; account != nil {
		m.VirtualAccount = &orderv1.VirtualAccount{
			BankCode: account.Bank, BankName: bank.Name(account.Bank), AccountNumber: account.Number, DueTime: pbtime.Stamp(o.DepositDue()),
			RefundStatus:  enum[orderv1.BankRefundStatus](orderv1.BankRefundStatus_value, "BANK_REFUND_STATUS_", account.BankRefund),
			RefundAccount: accountMessage(account.RefundAccount),
		}
	}
	return m
}

func refundMessage(orderID string, r *lifecycle.Refund) *orderv1.Refund {
	return &orderv1.Refund{
		RefundId: r.ID, OrderId: orderID, Status: enum[orderv1.RefundStatus](orderv1.RefundStatus_value, "REFUND_STATUS_", r.Status),
		Amount: r.Cash, Points: r.Points, TaxFreeAmount: r.TaxFree, Fee: r.Fee, Restock: r.Restock, Reason: r.Reason,
		Lines: each(r.Units, func(u pricing.Units) *orderv1.RefundLine {
			return &orderv1.RefundLine{LineId: pricing.LineID(u.Line), Quantity: int32(u.Quantity)}
		}),
		Origin: enum[orderv1.RefundOrigin](orderv1.RefundOrigin_value, "REFUND_ORIGIN_", r.Origin), RequestedBy: r.RequestedBy, Manual: r.Manual,
		RefundAccount: accountMessage(r.Account), Failure: failureMessage(r.Refusal), Stalled: r.Stalled,
		PaymentKey: r.PaymentKey, TransactionKey: r.TransactionKey,
		CreateTime: pbtime.Stamp(r.CreatedAt), CompleteTime: pbtime.Stamp(r.CompletedAt), ExpectedTime: pbtime.Stamp(r.ExpectedAt),
	}
}

func accountMessage(a *lifecycle.BankAccount) *orderv1.RefundAccount {
	if a == nil {
		return nil
	}
	return &orderv1.RefundAccount{Bank: a.Bank, AccountNumber: a.MaskedNumber}
}

func failureMessage(r *lifecycle.Refusal) *orderv1.PaymentFailure {
	if r == nil {
		return nil
	}
	return &orderv1.PaymentFailure{Code: r.Code, Message: r.Message, Time: pbtime.Stamp(r.At), Reported: r.Kind == lifecycle.Reported}
}

// enum returns the protobuf value of a name. Our own types spell their values as the enums do, less the prefix.
func enum[Enum ~int32, Name ~string](values map[string]int32, prefix string, name Name) Enum {
	return Enum(values[prefix+string(name)])
}
