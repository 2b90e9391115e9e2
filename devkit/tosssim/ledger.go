package tosssim

// ledger indexes every payment. Slices give the order; maps are never ranged over.
type ledger struct {
	payments     map[string]*record
	orders       map[string]*order
	allPayments  []*record
	allOrders    []*order       // those with a payment
	transactions []*transaction // sorted by key, and so by time
	settlements  []*transaction // those of the above that moved money
	totals       Totals
}

// record is the place of one payment, whichever version is current.
type record struct {
	current    *Payment
	confirming *call // the confirm that is running, if any
}

type order struct {
	id       string
	payments []*record
	calls    Calls
	requests []*Request
	overdue  []*webhook // held back until a later webhook has overtaken them
}

func (l *ledger) order(id string) *order {
	found := l.orders[id]
	if found == nil {
		found = &order{id: id}
		l.orders[id] = found
	}
	return found
}

// confirmed returns the order's first confirmed payment, or nil.
func (o *order) confirmed() *Payment {
	for _, record := range o.payments {
		if record.current.confirmed() {
			return record.current
		}
	}
	return nil
}

// store makes payment the current version, and sets the timer that its state calls for.
func (s *Simulator) store(payment *Payment) {
	ledger := &s.ledger
	order := ledger.order(payment.OrderID)
	ledger.totals.add(order, -1)

	place := ledger.payments[payment.PaymentKey]
	if place == nil {
		place = &record{}
		ledger.payments[payment.PaymentKey] = place
		ledger.allPayments = append(ledger.allPayments, place)
		if len(order.payments) == 0 {
			ledger.allOrders = append(ledger.allOrders, order)
		}
		order.payments = append(order.payments, place)
	}
	place.current = payment
	ledger.totals.add(order, +1)
	s.journal.add(change{Payment: payment})

	switch {
	case payment.open():
		s.timers.add(payment.ExpiresAt, func() { s.expire(place) })
	case payment.bankRefundPending():
		s.timers.add(payment.bankRefundDue(), func() { s.completeDueRefund(place) })
	}
}

// publish stores a change that Toss sends webhooks for.
func (s *Simulator) publish(payment *Payment) {
	s.store(payment)
	s.announce(payment)
}

// update runs one step on a copy of a payment.
func (s *Simulator) update(paymentKey string, step func(*Payment) (*Payment, *Error)) (Payment, error) {
	s.lock()
	defer s.unlock()
	record := s.ledger.payments[paymentKey]
	if record == nil {
		return Payment{}, refusal("NOT_FOUND_PAYMENT")
	}
	return result(step(record.current.next()))
}

// result turns a step's outcome into an exported method's, without wrapping a nil *Error in an error.
func result(payment *Payment, err *Error) (Payment, error) {
	if err != nil {
		return Payment{}, err
	}
	return *payment, nil
}

func (s *Simulator) lookUp(record *record) (*Payment, *Error) {
	if record == nil {
		return nil, refusal("NOT_FOUND_PAYMENT")
	}
	payment := record.current
	if s.settings.HideUnapproved && (payment.open() || payment.Status == StatusExpired) {
		return nil, refusal("NOT_FOUND_PAYMENT")
	}
	return payment, nil
}

// lookUpOrder returns the confirmed payment if there is one, and else the latest attempt.
func (s *Simulator) lookUpOrder(c *call) (*Payment, *Error) {
	if c.secretKey != APISecretKey {
		return nil, refusal("NOT_FOUND_MERCHANT")
	}
	order := s.ledger.orders[c.orderID]
	if order == nil || len(order.payments) == 0 {
		return nil, refusal("NOT_FOUND_PAYMENT")
	}
	if payment := order.confirmed(); payment != nil {
		return payment, nil
	}
	return s.lookUp(order.payments[len(order.payments)-1])
}
