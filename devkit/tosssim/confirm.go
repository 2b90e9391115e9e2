package tosssim

import "encoding/json"

// secretKeys pairs each client key with its secret key.
var secretKeys = map[string]string{APIClientKey: APISecretKey, WidgetClientKey: WidgetSecretKey}

type confirmRequest struct {
	PaymentKey string      `json:"paymentKey"`
	OrderID    string      `json:"orderId"`
	Amount     json.Number `json:"amount"`
}

func (s *Simulator) confirm(c *call, request confirmRequest) (*Payment, *Error) {
	amount, whole := wholeWon(request.Amount)
	switch {
	case request.PaymentKey == "" || request.OrderID == "" || !whole:
		return nil, refusal("INVALID_REQUEST")
	case len(request.PaymentKey) > 200:
		return nil, refusal("INVALID_PAYMENT_KEY")
	case !validOrderID(request.OrderID):
		return nil, refusal("INVALID_ORDER_ID")
	case amount <= 0:
		return nil, refusal("BELOW_ZERO_AMOUNT")
	case c.record == nil:
		return nil, refusal("NOT_FOUND_PAYMENT_SESSION")
	}

	payment := c.record.current
	switch {
	case payment.ClientKey != "" && secretKeys[payment.ClientKey] != c.secretKey:
		return nil, refusal("NOT_FOUND_PAYMENT_SESSION")
	case payment.OrderID != request.OrderID || payment.Amount != amount:
		return nil, refusal("FORBIDDEN_REQUEST")
	case payment.confirmed():
		return nil, refusal("ALREADY_PROCESSED_PAYMENT")
	case c.record.confirming != c:
		return nil, refusal("ALREADY_PROCESSING_REQUEST")
	case payment.Status == StatusAborted:
		return nil, refusal(payment.declineCode())
	case payment.Status != StatusInProgress:
		return nil, refusal("NOT_FOUND_PAYMENT_SESSION")
	}

	payment = payment.next()
	if code := payment.declineCode(); code != "" {
		payment.Status = StatusAborted
		s.publish(payment)
		return nil, refusal(code)
	}
	return s.approve(payment)
}

// declineCode is the reason that the payment cannot be approved, if there is one.
func (p *Payment) declineCode() string {
	switch {
	case p.Decline != "":
		return p.Decline
	case p.Method == MethodCard && p.Amount < 100, p.Method == MethodTransfer && p.Amount < 200:
		return "BELOW_MINIMUM_AMOUNT"
	case p.Method == MethodTransfer && p.Amount > 10_000_000:
		return "EXCEEDS_TRANSFER_AMOUNT_MAXIMUM"
	}
	return ""
}

// Approve confirms a payment with no call to the API, even one that has expired
// or was declined: an approval that comes long after the merchant gave up.
func (s *Simulator) Approve(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		if payment.confirmed() {
			return nil, refusal("ALREADY_PROCESSED_PAYMENT")
		}
		return s.approve(payment)
	})
}

// approve takes the money, or issues the account that will.
func (s *Simulator) approve(payment *Payment) (*Payment, *Error) {
	if s.orderIDUsed(payment.OrderID) {
		return nil, refusal("DUPLICATED_ORDER_ID")
	}
	payment.Secret = "ps_" + s.randomText(alphanumeric, 28)
	if payment.Method == MethodVirtualAccount {
		s.issueAccount(payment)
	} else {
		payment.Status, payment.ApprovedAt = StatusDone, s.now
		s.transact(payment, payment.Amount)
	}
	s.publish(payment)
	return payment, nil
}

func (s *Simulator) orderIDUsed(id string) bool {
	order := s.ledger.orders[id]
	return order != nil && order.confirmed() != nil && !s.settings.AllowSecondApproval
}
