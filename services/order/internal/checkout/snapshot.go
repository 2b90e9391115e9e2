package checkout

import (
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// snapshotOf translates the payment service's message into the life cycle's terms.
func snapshotOf(m *paymentv1.Snapshot, lookedUpAt *timestamppb.Timestamp) *lifecycle.Snapshot {
	snapshot := &lifecycle.Snapshot{Version: m.GetVersion(), LookedUpAt: pbtime.Time(lookedUpAt)}
	for _, a := range m.GetAttempts() {
		attempt := lifecycle.Attempt{PaymentKey: a.GetPaymentKey()}
		switch a.GetState() {
		case paymentv1.AttemptState_ATTEMPT_STATE_APPROVED:
			attempt.Payment, attempt.Cancels = paymentOf(a.GetPayment()), cancelsOf(a.GetPayment())
		case paymentv1.AttemptState_ATTEMPT_STATE_DECLINED:
			attempt.Refusal = refusalOf(a.GetRefusal())
		default: // undecided
		}
		snapshot.Attempts = append(snapshot.Attempts, attempt)
	}
	for _, i := range m.GetIntents() {
		intent := lifecycle.Intent{ID: i.GetId(), Round: i.GetRound(), Stalled: i.GetStalled(), Reply: i.GetReply()}
		if i.GetState() == paymentv1.IntentState_INTENT_STATE_FAILED {
			intent.Refusal = refusalOf(i.GetRefusal())
		}
		snapshot.Intents = append(snapshot.Intents, intent)
	}
	return snapshot
}

func paymentOf(m *paymentv1.Payment) *lifecycle.Payment {
	payment := &lifecycle.Payment{
		State:  lifecycle.PaymentState(strings.TrimPrefix(m.GetState().String(), "PAYMENT_STATE_")),
		Method: strings.TrimPrefix(m.GetMethod().String(), "METHOD_"), TaxFree: m.GetTaxFreeAmount(),
		ApprovedAt: pbtime.Time(m.GetApproveTime()), TransactionKey: m.GetTransactionKey(),
		RefundableUntil: pbtime.Time(m.GetRefundableUntil()), PartialRefundable: m.GetPartialRefundable(),
		Institution: m.GetInstitution(), MaskedCard: m.GetMaskedCardNumber(), Installments: m.GetInstallmentMonths(),
		ApprovalNumber: m.GetApprovalNumber(), ReceiptURL: m.GetReceiptUrl(), CashReceiptURL: m.GetCashReceiptUrl(), Escrow: m.GetEscrow(),
	}
	account := m.GetVirtualAccount()
	if account == nil && payment.State == lifecycle.MoneyArrived {
		return payment
	}
	payment.Account = &lifecycle.VirtualAccount{Bank: account.GetBankCode(), Number: account.GetAccountNumber(), DueAt: pbtime.Time(account.GetDueTime())}
	if state := account.GetRefundState(); state != paymentv1.BankRefundState_BANK_REFUND_STATE_UNSPECIFIED {
		payment.Account.BankRefund = lifecycle.BankRefund(strings.TrimPrefix(state.String(), "BANK_REFUND_STATE_"))
	}
	if saved := account.GetSavedRefundAccount(); saved != nil {
		payment.Account.RefundAccount = &lifecycle.BankAccount{Bank: saved.GetBankCode(), MaskedNumber: saved.GetAccountNumber()}
	}
	return payment
}

func cancelsOf(m *paymentv1.Payment) (cancels []lifecycle.Cancel) {
	for _, c := range m.GetCancels() {
		cancels = append(cancels, lifecycle.Cancel{
			TransactionKey: c.GetTransactionKey(), RefundID: c.GetIntentId(), Cash: c.GetAmount(), TaxFree: c.GetTaxFreeAmount(),
			Reason: c.GetReason(), ExpectedAt: pbtime.Time(c.GetExpectedTime()),
		})
	}
	return cancels
}

func refusalOf(m *paymentv1.Refusal) *lifecycle.Refusal {
	kind := lifecycle.RefusalKind(strings.TrimPrefix(m.GetKind().String(), "REFUSAL_KIND_"))
	return &lifecycle.Refusal{Kind: kind, Code: m.GetCode(), Message: m.GetMessage()}
}
