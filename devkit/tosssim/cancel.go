package tosssim

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"
)

type cancelRequest struct {
	Reason           string       `json:"cancelReason"`
	Amount           json.Number  `json:"cancelAmount"`
	TaxFreeAmount    json.Number  `json:"taxFreeAmount"`
	RefundableAmount json.Number  `json:"refundableAmount"`
	RefundAccount    *BankAccount `json:"refundReceiveAccount"`
}

func (s *Simulator) cancelByAPI(c *call, request cancelRequest) (*Payment, *Error) {
	if request.Reason == "" || utf8.RuneCountInString(request.Reason) > 200 {
		return nil, refusal("INVALID_REQUEST")
	}
	if c.record == nil {
		return nil, refusal("NOT_FOUND_PAYMENT")
	}
	payment := c.record.current.next()
	if err := payment.checkCancelable(s.now); err != nil {
		return nil, err
	}

	balance, taxFreeBalance := payment.cancelable()
	cancel := Cancel{Reason: request.Reason, Amount: balance, TaxFreeAmount: taxFreeBalance, RefundAccount: request.RefundAccount}
	if request.Amount != "" {
		var wholeAmount, wholeTaxFree bool
		cancel.Amount, wholeAmount = wholeWon(request.Amount)
		cancel.TaxFreeAmount, wholeTaxFree = wholeWon(cmp.Or(request.TaxFreeAmount, "0"))
		if !wholeAmount || !wholeTaxFree {
			return nil, refusal("INVALID_REQUEST")
		}
	}
	if request.RefundableAmount != "" && !s.settings.IgnoreRefundableAmount {
		if expected, whole := wholeWon(request.RefundableAmount); !whole || expected != balance {
			return nil, refusal("NOT_MATCHES_REFUNDABLE_AMOUNT")
		}
	}
	return s.cancel(payment, cancel)
}

// DashboardRefund is a refund that staff make in Toss's dashboard.
type DashboardRefund struct {
	PaymentKey string `json:"paymentKey"`
	Amount     int64  `json:"amount,omitempty"` // default: all that is left
	// TaxFreeAmount is raised to whatever the taxable balance cannot cover.
	TaxFreeAmount int64  `json:"taxFreeAmount,omitempty"`
	Reason        string `json:"reason,omitempty"`
}

// Refund cancels a payment behind the merchant's back, under the same rules as the API.
func (s *Simulator) Refund(refund DashboardRefund) (Payment, error) {
	return s.update(refund.PaymentKey, func(payment *Payment) (*Payment, *Error) {
		if err := payment.checkCancelable(s.now); err != nil {
			return nil, err
		}
		balance, taxFreeBalance := payment.cancelable()
		amount := cmp.Or(refund.Amount, balance)
		return s.cancel(payment, Cancel{
			Reason:        cmp.Or(refund.Reason, "상점관리자에서 취소"),
			Amount:        amount,
			TaxFreeAmount: max(refund.TaxFreeAmount, amount-(balance-taxFreeBalance)),
			RefundAccount: cmp.Or(payment.RefundAccount, &sampleRefundAccount),
			FromDashboard: true,
		})
	})
}

// checkCancelable applies the rules that do not depend on the amount.
func (p *Payment) checkCancelable(now time.Time) *Error {
	switch {
	case p.Status == StatusCanceled:
		return refusal("ALREADY_CANCELED_PAYMENT")
	case !p.confirmed():
		return refusal("NOT_CANCELABLE_PAYMENT")
	case p.Status == StatusWaitingForDeposit:
		return nil
	}

	var deadline time.Time
	switch approved := p.ApprovedAt.In(korea); p.Method {
	case MethodTransfer:
		deadline = approved.AddDate(0, 0, 180)
	case MethodVirtualAccount:
		deadline = approved.AddDate(0, 0, 365)
	case MethodMobilePhone:
		deadline = time.Date(approved.Year(), approved.Month()+1, 1, 0, 0, 0, 0, korea)
	case MethodCard, MethodEasyPay:
		return nil
	}
	if !now.Before(deadline) {
		return refusal("EXCEED_MAX_REFUND_DUE")
	}
	return nil
}

func (p *Payment) checkCancelAmount(cancel Cancel) *Error {
	balance, taxFreeBalance := p.cancelable()
	switch partial := cancel.Amount < balance; {
	case balance == 0 || cancel.Amount > balance:
		return refusal("NOT_CANCELABLE_AMOUNT")
	case cancel.Amount <= 0 || cancel.TaxFreeAmount < 0 || cancel.TaxFreeAmount > cancel.Amount:
		return refusal("INVALID_REFUND_AMOUNT")
	case partial && p.Status == StatusWaitingForDeposit:
		return refusal("NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT")
	case partial && !p.partialCancelable():
		return refusal("NOT_ALLOWED_PARTIAL_REFUND")
	case cancel.TaxFreeAmount > taxFreeBalance || cancel.Amount-cancel.TaxFreeAmount > balance-taxFreeBalance:
		// The taxable and the tax-free part are each a balance of their own.
		return refusal("NOT_CANCELABLE_AMOUNT")
	}
	return nil
}

func (s *Simulator) cancel(payment *Payment, cancel Cancel) (*Payment, *Error) {
	if err := payment.checkCancelAmount(cancel); err != nil {
		return nil, err
	}
	cancel.BeforeDeposit = payment.Status == StatusWaitingForDeposit
	if payment.Method != MethodVirtualAccount || cancel.BeforeDeposit {
		cancel.RefundAccount = nil
	} else {
		if err := cancel.RefundAccount.validate(); err != nil {
			return nil, err
		}
		payment.VirtualAccount.RefundStatus = RefundPending
	}

	// Toss leaves a payment PARTIAL_CANCELED even when the last part empties it.
	payment.Status = StatusPartialCanceled
	if cancel.Amount == payment.Amount || cancel.BeforeDeposit {
		payment.Status = StatusCanceled
	}
	moved := -cancel.Amount
	if cancel.BeforeDeposit {
		moved = 0
	}
	s.transact(payment, moved)
	cancel.TransactionKey, cancel.At = payment.LastTransactionKey, s.now
	payment.Cancels = append(slices.Clip(payment.Cancels), cancel)
	s.publish(payment)
	return payment, nil
}
