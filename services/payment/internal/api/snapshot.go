package api

import (
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

var (
	attemptStates = map[ledger.State]paymentv1.AttemptState{
		ledger.Pending:   paymentv1.AttemptState_ATTEMPT_STATE_PENDING,
		ledger.Succeeded: paymentv1.AttemptState_ATTEMPT_STATE_APPROVED,
		ledger.Failed:    paymentv1.AttemptState_ATTEMPT_STATE_DECLINED,
	}
	intentStates = map[ledger.State]paymentv1.IntentState{
		ledger.Pending:   paymentv1.IntentState_INTENT_STATE_PENDING,
		ledger.Succeeded: paymentv1.IntentState_INTENT_STATE_SUCCEEDED,
		ledger.Failed:    paymentv1.IntentState_INTENT_STATE_FAILED,
	}
	refusalKinds = map[ledger.RefusalKind]paymentv1.RefusalKind{
		ledger.Declined:      paymentv1.RefusalKind_REFUSAL_KIND_DECLINED,
		ledger.Misconfigured: paymentv1.RefusalKind_REFUSAL_KIND_MISCONFIGURED,
		ledger.Unavailable:   paymentv1.RefusalKind_REFUSAL_KIND_UNAVAILABLE,
		ledger.AccountNeeded: paymentv1.RefusalKind_REFUSAL_KIND_ACCOUNT_NEEDED,
	}
	paymentStates = map[ledger.PaymentState]paymentv1.PaymentState{
		ledger.AwaitingDeposit: paymentv1.PaymentState_PAYMENT_STATE_AWAITING_DEPOSIT,
		ledger.Paid:            paymentv1.PaymentState_PAYMENT_STATE_PAID,
		ledger.Closed:          paymentv1.PaymentState_PAYMENT_STATE_CLOSED,
	}
	methods = map[provider.Method]paymentv1.Method{
		provider.Card:            paymentv1.Method_METHOD_CARD,
		provider.EasyPay:         paymentv1.Method_METHOD_EASY_PAY,
		provider.Transfer:        paymentv1.Method_METHOD_TRANSFER,
		provider.VirtualAccount:  paymentv1.Method_METHOD_VIRTUAL_ACCOUNT,
		provider.MobilePhone:     paymentv1.Method_METHOD_MOBILE_PHONE,
		provider.GiftCertificate: paymentv1.Method_METHOD_GIFT_CERTIFICATE,
		provider.OtherMethod:     paymentv1.Method_METHOD_OTHER,
	}
	bankRefundStates = map[provider.BankRefund]paymentv1.BankRefundState{
		provider.BankRefundPending:   paymentv1.BankRefundState_BANK_REFUND_STATE_PENDING,
		provider.BankRefundCompleted: paymentv1.BankRefundState_BANK_REFUND_STATE_COMPLETED,
		provider.BankRefundBounced:   paymentv1.BankRefundState_BANK_REFUND_STATE_BOUNCED,
	}
)

func snapshotMessage(record *ledger.Record) *paymentv1.Snapshot {
	snapshot := &paymentv1.Snapshot{
		OrderId: record.OrderID, Version: record.Version,
		Attempts: convert(record.Attempts, attemptMessage), Intents: convert(record.Intents, intentMessage),
	}
	for _, attempt := range snapshot.GetAttempts() {
		for _, cancel := range attempt.GetPayment().GetCancels() {
			if intent := record.Intent(cancel.GetIntentId()); intent != nil {
				cancel.Reason = intent.Reason // The provider has it shortened and tagged.
			}
		}
	}
	return snapshot
}

func attemptMessage(attempt *ledger.Attempt) *paymentv1.Attempt {
	message := &paymentv1.Attempt{
		PaymentKey: attempt.PaymentKey, Amount: attempt.Amount, State: attemptStates[attempt.State], CreateTime: pbtime.Stamp(attempt.CreateTime),
	}
	switch attempt.State {
	case ledger.Succeeded:
		message.Payment = paymentMessage(attempt)
	case ledger.Failed:
		message.Refusal = refusalMessage(attempt.Refusal)
		if attempt.Refusal.Kind == ledger.Misconfigured { // The provider's words are meant for the shop.
			message.Refusal.Message = "The shop cannot take this payment at the moment. Nothing was charged."
		}
	case ledger.Pending:
	}
	return message
}

func paymentMessage(attempt *ledger.Attempt) *paymentv1.Payment {
	payment := attempt.Payment
	message := &paymentv1.Payment{
		State:             paymentStates[payment.State],
		Method:            methods[payment.Method],
		TaxFreeAmount:     payment.TaxFreeAmount,
		ApproveTime:       pbtime.Stamp(payment.ApproveTime),
		TransactionKey:    payment.TransactionKey,
		RefundableUntil:   pbtime.Stamp(payment.RefundableUntil),
		PartialRefundable: payment.PartialRefundable,
		Institution:       payment.Institution,
		MaskedCardNumber:  payment.MaskedCardNumber,
		InstallmentMonths: payment.InstallmentMonths,
		ApprovalNumber:    payment.ApprovalNumber,
		ReceiptUrl:        payment.ReceiptURL,
		CashReceiptUrl:    payment.CashReceiptURL,
		Escrow:            payment.Escrow,
	}
	for _, cancel := range payment.Cancels {
		if cancel.State == provider.CancelDone {
			message.Cancels = append(message.Cancels, &paymentv1.Cancel{
				TransactionKey: cancel.TransactionKey, Amount: cancel.Amount, TaxFreeAmount: cancel.TaxFreeAmount,
				IntentId: cancel.IntentID, Reason: cancel.Reason, CancelTime: pbtime.Stamp(cancel.Time), ExpectedTime: pbtime.Stamp(cancel.ExpectedTime),
			})
		}
	}
	if payment.Method != provider.VirtualAccount {
		return message
	}
	account := payment.Account
	message.VirtualAccount = &paymentv1.VirtualAccount{
		BankCode: account.BankCode, AccountNumber: account.Number,
		DueTime: pbtime.Stamp(account.DueTime), RefundState: bankRefundStates[account.Refund],
	}
	if saved := attempt.MaskedRefundAccount; attempt.RefundAccount != nil {
		message.VirtualAccount.SavedRefundAccount = &paymentv1.BankAccount{BankCode: saved.BankCode, AccountNumber: saved.Number}
	}
	return message
}

func intentMessage(intent *ledger.Intent) *paymentv1.CancelIntent {
	return &paymentv1.CancelIntent{
		Id: intent.ID, PaymentKey: intent.PaymentKey, Round: intent.Round, State: intentStates[intent.State],
		Refusal: refusalMessage(intent.Refusal), Stalled: intent.Stalled, Reply: intent.Reply,
	}
}

func refusalMessage(refusal *ledger.Refusal) *paymentv1.Refusal {
	if refusal == nil {
		return nil
	}
	return &paymentv1.Refusal{Kind: refusalKinds[refusal.Kind], Code: refusal.Code, Message: refusal.Message}
}
