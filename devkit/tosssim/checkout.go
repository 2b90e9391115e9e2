package tosssim

import (
	"cmp"
	"regexp"
	"time"
	"unicode/utf8"
)

// Toss's two clocks.
const (
	authenticateWithin = 30 * time.Minute
	confirmWithin      = 10 * time.Minute
)

const maxValidHours = 2160

var orderIDPattern = regexp.MustCompile(`^[A-Za-z0-9_=-]+$`)

// Checkout is what a page and its buyer put into the payment window.
type Checkout struct {
	OrderID       string `json:"orderId"`
	Amount        int64  `json:"amount"`
	OrderName     string `json:"orderName,omitempty"` // default: the orderId
	Method        Method `json:"method,omitempty"`    // default: card
	TaxFreeAmount int64  `json:"taxFreeAmount,omitempty"`
	Options
}

// Options are the less common parts of a Checkout.
type Options struct {
	// ClientKey ties the payment to that key's secret key. Without one, either secret key confirms it.
	ClientKey    string `json:"clientKey,omitempty"`
	CustomerName string `json:"customerName,omitempty"`
	// Decline is an error code. The confirm fails with it and the payment becomes ABORTED.
	Decline string `json:"decline,omitempty"`
	// CashReceipt is 소득공제 or 지출증빙, for a transfer or a virtual account.
	CashReceipt     string `json:"cashReceipt,omitempty"`
	Escrow          bool   `json:"escrow,omitempty"`
	NoPartialCancel bool   `json:"noPartialCancel,omitempty"`

	// ValidHours or DueDate ends a virtual account's life. The default is 7 days.
	ValidHours    int          `json:"validHours,omitempty"`
	DueDate       time.Time    `json:"dueDate,omitzero"`
	RefundAccount *BankAccount `json:"refundAccount,omitempty"`

	// Window is set for a payment that the browser SDK opened.
	Window *Window `json:"window,omitempty"`
}

// Window is what the browser SDK tells the payment window.
type Window struct {
	SuccessURL string            `json:"successUrl"`
	FailURL    string            `json:"failUrl"`
	Metadata   map[string]string `json:"metadata,omitempty"`
}

var noOptions Options

// Authenticate does what a buyer does in the payment window. The payment then
// waits 10 minutes for its confirm; no money has moved.
func (s *Simulator) Authenticate(checkout Checkout) (Payment, error) {
	s.lock()
	defer s.unlock()
	payment, err := s.newPayment(checkout)
	if err != nil {
		return Payment{}, err
	}
	s.authenticate(payment)
	return *payment, nil
}

// Charge makes a confirmed payment with no call to the API, as another system
// under the same shop id would.
func (s *Simulator) Charge(checkout Checkout) (Payment, error) {
	s.lock()
	defer s.unlock()
	payment, err := s.newPayment(checkout)
	if err != nil {
		return Payment{}, err
	}
	return result(s.approve(payment))
}

func (s *Simulator) authenticate(payment *Payment) {
	payment.Status = StatusInProgress
	payment.ExpiresAt = s.now.Add(confirmWithin)
	s.store(payment)
}

// newPayment returns a READY payment that is not stored yet.
func (s *Simulator) newPayment(checkout Checkout) (*Payment, *Error) {
	checkout.Method = cmp.Or(checkout.Method, MethodCard)
	checkout.OrderName = cmp.Or(checkout.OrderName, checkout.OrderID)
	if err := checkout.validate(s.now); err != nil {
		return nil, err
	}
	payment := &Payment{
		OrderID:       checkout.OrderID,
		OrderName:     checkout.OrderName,
		Status:        StatusReady,
		Method:        checkout.Method,
		Amount:        checkout.Amount,
		TaxFreeAmount: checkout.TaxFreeAmount,
		Options:       &noOptions,
		RequestedAt:   s.now,
		ExpiresAt:     s.now.Add(authenticateWithin),
	}
	if checkout.Options != noOptions {
		payment.Options = new(checkout.Options)
	}
	for payment.PaymentKey == "" || s.ledger.payments[payment.PaymentKey] != nil {
		payment.PaymentKey = "tsim" + s.now.Format("20060102150405") + s.randomText(alphanumeric, 12)
	}
	return payment, nil
}

func (c *Checkout) validate(now time.Time) *Error {
	switch {
	case !validOrderID(c.OrderID):
		return refusal("INVALID_ORDER_ID")
	case c.Amount <= 0:
		return refusal("BELOW_ZERO_AMOUNT")
	case c.TaxFreeAmount < 0 || c.TaxFreeAmount > c.Amount:
		return invalid("taxFreeAmount must be between 0 and the amount")
	case utf8.RuneCountInString(c.OrderName) > 100 || utf8.RuneCountInString(c.CustomerName) > 100:
		return invalid("orderName and customerName take at most 100 characters")
	case koreanMethods[c.Method] == "":
		return refusal("NOT_SUPPORTED_METHOD")
	case c.ClientKey != "" && secretKeys[c.ClientKey] == "":
		return refusal("INVALID_CLIENT_KEY")
	case c.Decline != "" && !knownCode(c.Decline):
		return invalid("decline must be one of Toss's error codes, such as REJECT_CARD_PAYMENT")
	case c.CashReceipt != "" && c.CashReceipt != "소득공제" && c.CashReceipt != "지출증빙":
		return invalid("cashReceipt must be 소득공제 or 지출증빙")
	case c.ValidHours != 0 && !c.DueDate.IsZero():
		return refusal("INVALID_VALID_HOURS_WITH_DUE_DATE_AND_SINGLE")
	case c.ValidHours < 0 || !c.DueDate.IsZero() && !c.DueDate.After(now):
		return invalid("the deposit deadline must be in the future")
	case c.ValidHours > maxValidHours:
		return refusal("EXCEED_MAX_VALID_HOURS")
	case c.DueDate.After(now.Add(maxValidHours * time.Hour)):
		return refusal("EXCEED_MAX_DUE_DATE")
	case c.RefundAccount != nil:
		return c.RefundAccount.validate()
	}
	return nil
}

func validOrderID(id string) bool {
	return len(id) >= 6 && len(id) <= 64 && orderIDPattern.MatchString(id)
}

// expire ends a payment whose clock has run out, unless it has moved on since the timer was set.
func (s *Simulator) expire(record *record) {
	if payment := record.current; payment.open() && !s.now.Before(payment.ExpiresAt) {
		payment = payment.next()
		payment.Status = StatusExpired
		s.publish(payment)
	}
}
