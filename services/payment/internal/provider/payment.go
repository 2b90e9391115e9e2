package provider

import "time"

// Status is where a payment stands at the provider.
type Status string

// The statuses. A word that the adapter does not know is StatusUnknown, which decides nothing.
const (
	StatusUnknown         Status = ""
	StatusUnapproved      Status = "unapproved"
	StatusFailed          Status = "failed"
	StatusAwaitingDeposit Status = "awaiting_deposit"
	StatusPaid            Status = "paid"
	StatusCanceled        Status = "canceled" // in whole or in part
)

// Approved reports whether the buyer was charged or an account was issued.
func (s Status) Approved() bool {
	return s == StatusAwaitingDeposit || s == StatusPaid || s == StatusCanceled
}

// Method is how the buyer pays.
type Method string

// The methods.
const (
	Card            Method = "card"
	EasyPay         Method = "easy_pay"
	Transfer        Method = "transfer"
	VirtualAccount  Method = "virtual_account"
	MobilePhone     Method = "mobile_phone"
	GiftCertificate Method = "gift_certificate"
	OtherMethod     Method = "other"
)

// Payment is the provider's account of one paymentKey.
type Payment struct {
	PaymentKey string
	OrderID    string
	// Amount is the original amount in won, and 0 for any other currency.
	Amount int64
	Status Status
	// FailureCode and FailureMessage say why the Status is StatusFailed.
	FailureCode    string
	FailureMessage string
	Details        Details
	Cancels        []Cancel

	// Secret and RefundAccount are never stored or logged as they are.
	Secret        string
	RefundAccount *BankAccount
}

// Details describes an approved payment. It is stored as it is, so its times are in UTC.
type Details struct {
	Method Method `json:"method"`
	// TaxFreeAmount is the tax-free part of the original amount.
	TaxFreeAmount     int64     `json:"taxFree,omitempty"`
	ApproveTime       time.Time `json:"approveTime,omitzero"`
	TransactionKey    string    `json:"transactionKey,omitempty"`
	RefundableUntil   time.Time `json:"refundableUntil,omitzero"`
	PartialRefundable bool      `json:"partial,omitempty"`
	Institution       string    `json:"institution,omitempty"`
	MaskedCardNumber  string    `json:"card,omitempty"`
	InstallmentMonths int32     `json:"installments,omitempty"`
	ApprovalNumber    string    `json:"approvalNumber,omitempty"`
	ReceiptURL        string    `json:"receipt,omitempty"`
	CashReceiptURL    string    `json:"cashReceipt,omitempty"`
	Escrow            bool      `json:"escrow,omitempty"`
	Account           Account   `json:"account,omitzero"`
}

// Account is the virtual account into which the buyer deposits.
type Account struct {
	BankCode string     `json:"bank"`
	Number   string     `json:"number"`
	DueTime  time.Time  `json:"dueTime,omitzero"`
	Refund   BankRefund `json:"refund,omitempty"`
}

// BankRefund is how the bank transfers that carry a virtual account's refunds are going.
type BankRefund string

// The states of a bank refund.
const (
	NoBankRefund        BankRefund = ""
	BankRefundPending   BankRefund = "pending"
	BankRefundCompleted BankRefund = "completed"
	BankRefundBounced   BankRefund = "bounced"
)

// BankAccount is where a refund is sent.
type BankAccount struct {
	BankCode   string `json:"bank"`
	Number     string `json:"number"`
	HolderName string `json:"holder"`
}

// CancelState tells a completed cancel from one that a foreign wallet is still working on, or gave up.
type CancelState string

// The states of a cancel.
const (
	CancelDone    CancelState = "done"
	CancelRunning CancelState = "running"
	CancelAborted CancelState = "aborted"
)

// Cancel is one cancel of a payment, whoever made it.
type Cancel struct {
	TransactionKey string      `json:"transactionKey"`
	State          CancelState `json:"state"`
	Amount         int64       `json:"amount"`
	TaxFreeAmount  int64       `json:"taxFree,omitempty"`
	Reason         string      `json:"reason,omitempty"`
	// Reference is what looks like a CancelRequest.Reference. Staff can type one too.
	Reference string    `json:"reference,omitempty"`
	Time      time.Time `json:"time,omitzero"`
	// ExpectedTime is when the buyer should see the money.
	ExpectedTime time.Time `json:"expectedTime,omitzero"`
}
