package toss

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/hanbeon-pay/hanbeon/internal/bank"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// These do not quote the body, which may hold a secret.
var (
	errNotPayment = errors.New("the body is not a Payment")
	errBadCancels = errors.New("the Payment's cancels do not add up")
)

// paymentJSON is the part of Toss's Payment that we use. Absent and null are alike.
type paymentJSON struct {
	PaymentKey          string       `json:"paymentKey"`
	OrderID             string       `json:"orderId"`
	Status              string       `json:"status"`
	Method              string       `json:"method"`
	Currency            string       `json:"currency"`
	TotalAmount         won          `json:"totalAmount"`
	TaxFreeAmount       won          `json:"taxFreeAmount"`
	TaxExemptionAmount  won          `json:"taxExemptionAmount"`
	ApprovedAt          instant      `json:"approvedAt"`
	LastTransactionKey  string       `json:"lastTransactionKey"`
	UseEscrow           bool         `json:"useEscrow"`
	IsPartialCancelable bool         `json:"isPartialCancelable"`
	Secret              string       `json:"secret"`
	Failure             failureJSON  `json:"failure"`
	Cancels             []cancelJSON `json:"cancels"`
	VirtualAccount      accountJSON  `json:"virtualAccount"`

	Card struct {
		IssuerCode            string `json:"issuerCode"`
		Number                string `json:"number"`
		InstallmentPlanMonths won    `json:"installmentPlanMonths"`
		ApproveNo             string `json:"approveNo"`
	} `json:"card"`
	EasyPay struct {
		Provider string `json:"provider"`
	} `json:"easyPay"`
	Transfer struct {
		BankCode string `json:"bankCode"`
	} `json:"transfer"`
	GiftCertificate struct {
		ApproveNo string `json:"approveNo"`
	} `json:"giftCertificate"`
	Receipt struct {
		URL string `json:"url"`
	} `json:"receipt"`
	CashReceipt struct {
		ReceiptURL string `json:"receiptUrl"`
	} `json:"cashReceipt"`
}

type failureJSON struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type accountJSON struct {
	AccountNumber        string  `json:"accountNumber"`
	BankCode             string  `json:"bankCode"`
	DueDate              instant `json:"dueDate"`
	RefundStatus         string  `json:"refundStatus"`
	RefundReceiveAccount struct {
		BankCode      string `json:"bankCode"`
		AccountNumber string `json:"accountNumber"`
		HolderName    string `json:"holderName"`
	} `json:"refundReceiveAccount"`
}

type cancelJSON struct {
	TransactionKey   string  `json:"transactionKey"`
	CancelAmount     won     `json:"cancelAmount"`
	TaxFreeAmount    won     `json:"taxFreeAmount"`
	RefundableAmount won     `json:"refundableAmount"`
	CancelReason     string  `json:"cancelReason"`
	CancelStatus     string  `json:"cancelStatus"`
	CanceledAt       instant `json:"canceledAt"`
}

func parsePayment(body []byte) (*provider.Payment, error) {
	var wire paymentJSON
	if json.Unmarshal(body, &wire) != nil || wire.PaymentKey == "" || wire.OrderID == "" || wire.Status == "" || wire.TotalAmount <= 0 {
		return nil, errNotPayment
	}
	payment := &provider.Payment{
		PaymentKey: wire.PaymentKey,
		OrderID:    wire.OrderID,
		Status:     statusOf(wire.Status),
		Secret:     wire.Secret,
	}
	if cmp.Or(wire.Currency, "KRW") != "KRW" || !wire.TotalAmount.whole() {
		return payment, nil // Its amount of 0 matches no order.
	}
	payment.Amount = wire.TotalAmount.rounded()
	if payment.Status == provider.StatusFailed {
		payment.FailureCode = clean(cmp.Or(wire.Failure.Code, wire.Status), maxCode)
		payment.FailureMessage = scrub(wire.Failure.Message, []string{wire.Secret})
	}
	if saved := wire.VirtualAccount.RefundReceiveAccount; saved.AccountNumber != "" {
		number, _ := bank.AccountNumber(clean(saved.AccountNumber, maxName))
		payment.RefundAccount = &provider.BankAccount{
			BankCode: clean(saved.BankCode, maxCode), Number: number, HolderName: clean(saved.HolderName, maxName),
		}
	}
	payment.Details = wire.details()
	if err := wire.addCancels(payment); err != nil {
		return nil, err
	}
	return payment, nil
}

func (wire *paymentJSON) details() provider.Details {
	method := methodOf(wire.Method)
	details := provider.Details{
		Method:            method,
		TaxFreeAmount:     wire.TaxFreeAmount.rounded(),
		ApproveTime:       wire.ApprovedAt.Time,
		RefundableUntil:   refundableUntil(method, wire.ApprovedAt.Time),
		PartialRefundable: wire.IsPartialCancelable && !wire.UseEscrow && (method != provider.Card || wire.TaxExemptionAmount == 0),
		Institution: clean(cmp.Or(wire.EasyPay.Provider, issuerName(wire.Card.IssuerCode),
			bank.Name(cmp.Or(wire.Transfer.BankCode, wire.VirtualAccount.BankCode))), maxName),
		MaskedCardNumber:  clean(wire.Card.Number, maxName),
		InstallmentMonths: int32(min(max(wire.Card.InstallmentPlanMonths.rounded(), 0), 120)),
		ApprovalNumber:    clean(cmp.Or(wire.Card.ApproveNo, wire.GiftCertificate.ApproveNo), maxName),
		ReceiptURL:        link(wire.Receipt.URL),
		CashReceiptURL:    link(wire.CashReceipt.ReceiptURL),
		Escrow:            wire.UseEscrow,
	}
	if wire.Status == "DONE" && len(wire.Cancels) == 0 {
		details.TransactionKey = clean(wire.LastTransactionKey, maxKey)
	}
	if account := wire.VirtualAccount; method == provider.VirtualAccount {
		details.Account = provider.Account{
			BankCode: clean(account.BankCode, maxCode),
			Number:   clean(account.AccountNumber, maxName),
			DueTime:  account.DueDate.Time,
			Refund:   bankRefundOf(account.RefundStatus),
		}
	}
	return details
}

// addCancels lists the cancels oldest first, and restores the tax-free amount that they took away.
func (wire *paymentJSON) addCancels(payment *provider.Payment) error {
	// Toss promises no order, and its times are whole seconds. The balance after each breaks a tie.
	slices.SortStableFunc(wire.Cancels, func(a, b cancelJSON) int {
		return cmp.Or(a.CanceledAt.Compare(b.CanceledAt.Time), cmp.Compare(b.RefundableAmount, a.RefundableAmount))
	})
	var canceled int64
	for _, entry := range wire.Cancels {
		cancel := provider.Cancel{
			TransactionKey: clean(entry.TransactionKey, maxKey),
			State:          cancelStateOf(entry.CancelStatus),
			Amount:         entry.CancelAmount.rounded(),
			TaxFreeAmount:  entry.TaxFreeAmount.rounded(),
			Reason:         clean(entry.CancelReason, maxReason),
			Time:           entry.CanceledAt.Time,
		}
		if cancel.TransactionKey == "" || cancel.Amount < 0 {
			return errBadCancels
		}
		cancel.Reference = referenceIn(cancel.Reason)
		cancel.ExpectedTime = refundArrival(payment, cancel)
		if cancel.State == provider.CancelDone {
			canceled += cancel.Amount
			payment.Details.TaxFreeAmount += cancel.TaxFreeAmount
		}
		payment.Cancels = append(payment.Cancels, cancel)
	}
	// Only an account can be canceled with no entry to show for it: old API versions write a reversal so.
	unexplained := payment.Status == provider.StatusCanceled && len(payment.Cancels) == 0 && payment.Details.Method != provider.VirtualAccount
	if unexplained || canceled > payment.Amount {
		return errBadCancels
	}
	return nil
}

func cancelStateOf(word string) provider.CancelState {
	switch word {
	case "DONE", "": // Older bodies have no cancelStatus.
		return provider.CancelDone
	case "ABORTED":
		return provider.CancelAborted
	default:
		return provider.CancelRunning
	}
}

func bankRefundOf(word string) provider.BankRefund {
	switch word {
	case "NONE", "":
		return provider.NoBankRefund
	case "COMPLETED":
		return provider.BankRefundCompleted
	case "FAILED", "PARTIAL_FAILED":
		return provider.BankRefundBounced
	default:
		return provider.BankRefundPending
	}
}
