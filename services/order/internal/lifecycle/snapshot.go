package lifecycle

import "time"

// Snapshot is what the payment service knows about an order.
type Snapshot struct {
	Version  int64
	Attempts []Attempt
	Intents  []Intent
	// LookedUpAt is set when Toss has just been asked: the snapshot was current then.
	LookedUpAt time.Time
	// Attended means that whoever asked for this step is still waiting, and will be told of a refusal.
	Attended bool
}

// Attempt is one paymentKey: approved if it has a Payment, declined if it has a Refusal, else undecided.
type Attempt struct {
	PaymentKey string
	Payment    *Payment
	Cancels    []Cancel
	Refusal    *Refusal
}

// PaymentState says whether an approved payment's money has arrived.
type PaymentState string

// The states of an approved payment.
const (
	AccountOpen   PaymentState = "AWAITING_DEPOSIT"
	MoneyArrived  PaymentState = "PAID"
	AccountClosed PaymentState = "CLOSED"
)

// Payment is an approved payment.
type Payment struct {
	State             PaymentState    `json:"state"`
	Method            string          `json:"method"`
	TaxFree           int64           `json:"taxFree,omitempty"`
	ApprovedAt        time.Time       `json:"approvedAt,omitzero"`
	TransactionKey    string          `json:"transactionKey,omitempty"`
	RefundableUntil   time.Time       `json:"refundableUntil,omitzero"`
	PartialRefundable bool            `json:"partialRefundable,omitempty"`
	Institution       string          `json:"institution,omitempty"`
	MaskedCard        string          `json:"maskedCard,omitempty"`
	Installments      int32           `json:"installments,omitempty"`
	ApprovalNumber    string          `json:"approvalNumber,omitempty"`
	ReceiptURL        string          `json:"receiptUrl,omitempty"`
	CashReceiptURL    string          `json:"cashReceiptUrl,omitempty"`
	Escrow            bool            `json:"escrow,omitempty"`
	Account           *VirtualAccount `json:"account,omitempty"`
}

// VirtualAccount is the account that the buyer deposits into.
type VirtualAccount struct {
	Bank          string       `json:"bank"`
	Number        string       `json:"number"`
	DueAt         time.Time    `json:"dueAt"`
	BankRefund    BankRefund   `json:"bankRefund,omitempty"`
	RefundAccount *BankAccount `json:"refundAccount,omitempty"`
}

// BankRefund says how the transfers that carry a virtual account's refunds are going.
type BankRefund string

// The states of those transfers that an order acts on.
const (
	BankRefundPending BankRefund = "PENDING"
	BankRefundBounced BankRefund = "BOUNCED"
)

// BankAccount is a buyer's own account, with its number masked.
type BankAccount struct {
	Bank         string `json:"bank"`
	MaskedNumber string `json:"maskedNumber"`
}

// Cancel is money that Toss has returned.
type Cancel struct {
	TransactionKey string
	RefundID       string // empty when somebody else made it
	Cash, TaxFree  int64
	Reason         string
	ExpectedAt     time.Time
}

// Intent is how a refund or closing that the order asked for is going.
type Intent struct {
	ID      string
	Round   int32
	Refusal *Refusal // set once it has failed
	Stalled bool
	Reply   string
}

// RefusalKind says whose fault a refusal is.
type RefusalKind string

// The kinds of refusal.
const (
	Declined      RefusalKind = "DECLINED"
	Misconfigured RefusalKind = "MISCONFIGURED"
	Unavailable   RefusalKind = "UNAVAILABLE"
	AccountNeeded RefusalKind = "ACCOUNT_NEEDED"
	// Reported is only the browser's word, from failUrl.
	Reported RefusalKind = "REPORTED"
)

// Refusal is why no money moved.
type Refusal struct {
	Kind    RefusalKind `json:"kind"`
	Code    string      `json:"code"`
	Message string      `json:"message,omitempty"`
	At      time.Time   `json:"at"`
}

func (s *Snapshot) attempt(paymentKey string) Attempt {
	for _, attempt := range s.Attempts {
		if attempt.PaymentKey == paymentKey {
			return attempt
		}
	}
	return Attempt{}
}

// Refuses reports whether a refund, which may be nil, has failed in its current round.
func (s *Snapshot) Refuses(refund *Refund) bool {
	return refund != nil && s.intent(refund.ID, refund.Round).Refusal != nil
}

// intent ignores what the snapshot says about an earlier round, which a person has since retried.
func (s *Snapshot) intent(id string, round int32) Intent {
	for _, intent := range s.Intents {
		if intent.ID == id && intent.Round == round {
			return intent
		}
	}
	return Intent{}
}
