package tosssim

import (
	"encoding/json"
	"time"
)

// Status is a payment's status, in Toss's words.
type Status string

// The statuses of a payment.
const (
	StatusReady             Status = "READY"
	StatusInProgress        Status = "IN_PROGRESS"
	StatusWaitingForDeposit Status = "WAITING_FOR_DEPOSIT"
	StatusDone              Status = "DONE"
	StatusPartialCanceled   Status = "PARTIAL_CANCELED"
	StatusCanceled          Status = "CANCELED"
	StatusAborted           Status = "ABORTED"
	StatusExpired           Status = "EXPIRED"
)

// Method is a way to pay, as the browser SDK names it.
type Method string

// The methods that the simulator offers.
const (
	MethodCard           Method = "CARD"
	MethodEasyPay        Method = "EASY_PAY"
	MethodTransfer       Method = "TRANSFER"
	MethodMobilePhone    Method = "MOBILE_PHONE"
	MethodVirtualAccount Method = "VIRTUAL_ACCOUNT"
)

// koreanMethods are the names that the API answers with.
var koreanMethods = map[Method]string{
	MethodCard:           "카드",
	MethodEasyPay:        "간편결제",
	MethodTransfer:       "계좌이체",
	MethodMobilePhone:    "휴대폰",
	MethodVirtualAccount: "가상계좌",
}

// RefundStatus is how far the bank transfer behind a virtual account's refund has come.
type RefundStatus string

// The values of virtualAccount.refundStatus.
const (
	RefundNone          RefundStatus = "NONE"
	RefundPending       RefundStatus = "PENDING"
	RefundCompleted     RefundStatus = "COMPLETED"
	RefundFailed        RefundStatus = "FAILED"
	RefundPartialFailed RefundStatus = "PARTIAL_FAILED"
)

// Payment is the simulator's own record of a payment, not the object that the API returns.
//
// A stored Payment is never modified: each change stores a new one. Replays and
// queued webhooks keep the version they saw for the price of a pointer, and
// replies are encoded outside the lock. Treat what it points to as read-only.
type Payment struct {
	PaymentKey    string `json:"paymentKey"`
	OrderID       string `json:"orderId"`
	OrderName     string `json:"orderName"`
	Status        Status `json:"status"`
	Method        Method `json:"method"`
	Amount        int64  `json:"amount"`
	TaxFreeAmount int64  `json:"taxFreeAmount,omitempty"`
	// Options is never nil. Payments with no options share one value, which keeps a million of them small.
	*Options

	RequestedAt time.Time `json:"requestedAt"`
	// ExpiresAt ends the time to authenticate, and then the time to confirm.
	ExpiresAt time.Time `json:"expiresAt"`
	// ApprovedAt is set while the buyer's money has been taken, refunded since or not.
	ApprovedAt time.Time `json:"approvedAt,omitzero"`

	Secret             string          `json:"secret,omitempty"`
	LastTransactionKey string          `json:"lastTransactionKey,omitempty"`
	VirtualAccount     *VirtualAccount `json:"virtualAccount,omitempty"`
	Cancels            []Cancel        `json:"cancels,omitempty"`
}

// VirtualAccount is the account issued for one payment.
type VirtualAccount struct {
	Number       string       `json:"number"`
	DueDate      time.Time    `json:"dueDate"`
	RefundStatus RefundStatus `json:"refundStatus"`
	// DepositKey is the transactionKey of the deposit that stands.
	DepositKey string `json:"depositKey,omitempty"`
}

// BankAccount is a buyer's account for refunds.
type BankAccount struct {
	Bank          string `json:"bank"`
	AccountNumber string `json:"accountNumber"`
	HolderName    string `json:"holderName"`
}

// Cancel is a refund, or the closing of a virtual account that held no money.
type Cancel struct {
	TransactionKey string       `json:"transactionKey"`
	Reason         string       `json:"reason"`
	Amount         int64        `json:"amount"`
	TaxFreeAmount  int64        `json:"taxFreeAmount,omitempty"`
	At             time.Time    `json:"at"`
	RefundAccount  *BankAccount `json:"refundAccount,omitempty"`
	BeforeDeposit  bool         `json:"beforeDeposit,omitempty"`
	FromDashboard  bool         `json:"fromDashboard,omitempty"`
}

// Charged is the money taken from the buyer, before refunds.
func (p *Payment) Charged() int64 {
	if p.ApprovedAt.IsZero() {
		return 0
	}
	return p.Amount
}

// Refunded is the money sent back to the buyer.
func (p *Payment) Refunded() int64 {
	var total int64
	for _, cancel := range p.Cancels {
		if !cancel.BeforeDeposit {
			total += cancel.Amount
		}
	}
	return total
}

// cancelable is Toss's balanceAmount and the tax-free part of it. It is no proof of payment.
func (p *Payment) cancelable() (amount, taxFree int64) {
	amount, taxFree = p.Amount, p.TaxFreeAmount
	for _, cancel := range p.Cancels {
		amount -= cancel.Amount
		taxFree -= cancel.TaxFreeAmount
	}
	return amount, taxFree
}

// confirmed reports whether a confirm went through, whatever has happened since.
func (p *Payment) confirmed() bool { return p.LastTransactionKey != "" }

// open reports whether one of the two clocks is still running.
func (p *Payment) open() bool { return p.Status == StatusReady || p.Status == StatusInProgress }

func (p *Payment) partialCancelable() bool { return !p.Escrow && !p.NoPartialCancel }

// next returns a copy to change and then store.
func (p *Payment) next() *Payment {
	next := *p
	if p.VirtualAccount != nil {
		next.VirtualAccount = new(*p.VirtualAccount)
	}
	return &next
}

// UnmarshalJSON keeps Options from being nil when the JSON has none of them.
func (p *Payment) UnmarshalJSON(data []byte) error {
	type plain Payment
	p.Options = &Options{}
	return json.Unmarshal(data, (*plain)(p))
}
