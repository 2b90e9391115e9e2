// Package provider is the port through which money moves. It speaks of outcomes, and knows nothing
// of any provider's URLs, bodies or codes.
package provider

import (
	"context"
	"time"
)

// Provider makes exactly one request for each call, and never retries.
// Whatever goes wrong is in the Reply, because a failed call may still have moved money.
type Provider interface {
	Confirm(ctx context.Context, request ConfirmRequest) (*Payment, Reply)
	Cancel(ctx context.Context, request CancelRequest) (*Payment, Reply)
	LookUp(ctx context.Context, paymentKey string) (*Payment, Reply)
	Transactions(ctx context.Context, query TransactionQuery) ([]Transaction, Reply)
	Settlements(ctx context.Context, query SettlementQuery) ([]Settlement, Reply)
	// StatusOf reads a status as the provider writes it in a webhook.
	StatusOf(word string) Status
	// KnowsEvent reports whether the provider has a webhook of this name about payments.
	KnowsEvent(name string) bool
}

// ConfirmRequest asks to charge a payment that the buyer has authenticated.
type ConfirmRequest struct {
	IdempotencyKey string
	OrderID        string
	PaymentKey     string
	Amount         int64
}

// CancelRequest asks to return money, or to close an account that holds none.
type CancelRequest struct {
	IdempotencyKey string
	PaymentKey     string
	Amount         int64
	TaxFreeAmount  int64
	// Balance is what we believe is left before this cancel. The provider refuses any other.
	Balance int64
	Reason  string
	// Reference comes back as Cancel.Reference.
	Reference     string
	RefundAccount *BankAccount
}

// Outcome says what one request did. It says nothing about earlier requests.
type Outcome string

// Unknown, NoReply and InProgress may have moved money. The others, but for OK, moved none.
const (
	// OK comes with the payment or the list that was asked for.
	OK Outcome = "ok"
	// Unknown is a reply that proves nothing. Its idempotency key may replay it from now on.
	Unknown Outcome = "unknown"
	// NoReply is a timeout, a dropped connection or a body cut short.
	NoReply Outcome = "no_reply"
	// InProgress means that an earlier request under the same key is still running.
	InProgress Outcome = "in_progress"
	// NotSent means that no connection was made.
	NotSent Outcome = "not_sent"
	// Throttled means that we are calling too often, and every call should wait.
	Throttled Outcome = "throttled"
	// Later means that the same request may work at another time.
	Later Outcome = "later"
	// Refused is a decline, or a refund that cannot be made.
	Refused Outcome = "refused"
	// Misconfigured blames our keys, our request or the shop's contract.
	Misconfigured Outcome = "misconfigured"
	// AccountNeeded means that the refund needs another bank account.
	AccountNeeded Outcome = "account_needed"
	// Outdated means that the payment's balance is not what the cancel assumed.
	Outdated Outcome = "outdated"
	// OrderTaken means that the orderId was approved before, perhaps under another paymentKey.
	OrderTaken Outcome = "order_taken"
	// NotFound answers the lookup of a payment that the provider does not show.
	NotFound Outcome = "not_found"
	// BadCursor means that a list cannot be continued from where it stopped.
	BadCursor Outcome = "bad_cursor"
)

// Reply is how a call ended. It holds no secret and no account number.
type Reply struct {
	Outcome Outcome
	Code    string
	Message string
	// Summary is the reply as a small JSON object, for people to read. Only cancels have one.
	Summary string
	// RetryAfter is set when the Outcome is Throttled.
	RetryAfter time.Duration
	// Outage is a timeout, a transport error or a server error.
	Outage bool
	// BadKey means that the provider does not accept our credentials.
	BadKey bool
}

// String describes the reply for a log or an operator.
func (r Reply) String() string {
	if r.Code == "" {
		return string(r.Outcome)
	}
	return r.Code + ": " + r.Message
}
