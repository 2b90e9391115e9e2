package provider

import "time"

// TransactionQuery asks for the transactions made from Start until just before End, both whole seconds.
type TransactionQuery struct {
	Start, End time.Time
	// After is the key of the last transaction of the page before.
	After string
	Limit int
}

// Transaction is an approval, a deposit, a cancel or the issue of an account.
// The provider promises no order.
type Transaction struct {
	Key        string
	PaymentKey string
	OrderID    string
	Status     Status
	Amount     int64
	Time       time.Time
}

// SettlementQuery asks for one page, counted from 1, of what was sold on a Korean date.
type SettlementQuery struct {
	Date  string
	Page  int
	Limit int
}

// Settlement is what the shop is paid for one transaction. A cancel's amounts are negative.
type Settlement struct {
	TransactionKey string
	PaymentKey     string
	OrderID        string
	Cancel         bool
	Amount         int64
	// Fee includes FeeVAT.
	Fee          int64
	FeeVAT       int64
	PayoutAmount int64
	PayoutDate   string
}
