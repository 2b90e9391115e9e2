package tosssim

// Money is what moved, for one order or for all. An unpaid or reversed deposit counts for nothing.
type Money struct {
	Charges  int   `json:"charges"`
	Charged  int64 `json:"charged"`
	Refunds  int   `json:"refunds"`
	Refunded int64 `json:"refunded"`
	// Balance is what Toss holds: Charged less Refunded.
	Balance int64 `json:"balance"`
}

// Books is all that the simulator knows of one order.
type Books struct {
	OrderID string `json:"orderId"`
	Money
	Calls    Calls     `json:"calls"`
	Payments []Payment `json:"payments"` // oldest first
}

// Totals sums the books of every order.
type Totals struct {
	Money
	Orders int `json:"orders"`
	// DoubleCharges counts the orders that were charged more than once.
	DoubleCharges int   `json:"doubleCharges"`
	Calls         Calls `json:"calls"`
	// Throttled counts the calls refused by Settings.RateLimit.
	Throttled       int `json:"throttled"`
	PendingWebhooks int `json:"pendingWebhooks"`
}

// Books returns one order's books. They are empty for an order that the simulator has never seen.
func (s *Simulator) Books(orderID string) Books {
	s.lock()
	defer s.unlock()
	if order := s.ledger.orders[orderID]; order != nil {
		return order.books()
	}
	return Books{OrderID: orderID, Payments: []Payment{}}
}

// ListBooks returns a page of the books of the orders that have a payment, oldest first.
func (s *Simulator) ListBooks(offset, limit int) []Books {
	s.lock()
	defer s.unlock()
	books := []Books{}
	for _, order := range page(s.ledger.allOrders, offset, limit) {
		books = append(books, order.books())
	}
	return books
}

// Payment returns a payment's current state.
func (s *Simulator) Payment(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) { return payment, nil })
}

// Totals returns the sums over every order.
func (s *Simulator) Totals() Totals {
	s.lock()
	defer s.unlock()
	totals := s.ledger.totals
	totals.Orders = len(s.ledger.allOrders)
	totals.PendingWebhooks = s.webhooks.pending
	return totals
}

func (o *order) books() Books {
	books := Books{OrderID: o.id, Money: o.money(), Calls: o.calls, Payments: make([]Payment, len(o.payments))}
	for i, record := range o.payments {
		books.Payments[i] = *record.current
	}
	return books
}

func (o *order) money() Money {
	var money Money
	for _, record := range o.payments {
		payment := record.current
		if payment.Charged() > 0 {
			money.Charges++
		}
		for _, cancel := range payment.Cancels {
			if !cancel.BeforeDeposit {
				money.Refunds++
			}
		}
		money.Charged += payment.Charged()
		money.Refunded += payment.Refunded()
	}
	money.Balance = money.Charged - money.Refunded
	return money
}

// add counts an order into the totals (sign +1) or out of them (-1).
func (t *Totals) add(order *order, sign int) {
	money := order.money()
	t.Charges += sign * money.Charges
	t.Refunds += sign * money.Refunds
	t.Charged += int64(sign) * money.Charged
	t.Refunded += int64(sign) * money.Refunded
	t.Balance = t.Charged - t.Refunded
	if money.Charges > 1 {
		t.DoubleCharges += sign
	}
}

func page[T any](all []T, offset, limit int) []T {
	all = all[min(max(offset, 0), len(all)):]
	return all[:min(max(limit, 0), len(all))]
}
