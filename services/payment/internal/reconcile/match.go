package reconcile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

// match is how a transaction stands towards our record.
type match int

const (
	level match = iota
	foreign
	unknownOrder
	// A lookup is needed. If the record is no different after it, what is doubtful has been explained
	// by something that happened since, and what differs has not.
	doubtful
	differs
)

// compare matches one transaction, whatever the order in which they come. record is nil if we have none.
func compare(record *ledger.Record, row provider.Transaction) match {
	if record == nil && !ids.IsOrder(row.OrderID) {
		return foreign
	}
	if row.Status == provider.StatusFailed || row.Status == provider.StatusUnapproved {
		return level
	}
	if record == nil || record.Attempt(row.PaymentKey) == nil {
		return unknownOrder
	}
	switch attempt := record.Attempt(row.PaymentKey); attempt.State {
	case ledger.Pending:
		return doubtful // Still in flight.
	case ledger.Succeeded:
		return compareApproved(attempt, row)
	default:
		return differs
	}
}

func compareApproved(attempt *ledger.Attempt, row provider.Transaction) match {
	payment := attempt.Payment
	account := payment.Method == provider.VirtualAccount
	if cancel, ok := payment.Cancel(row.Key); ok {
		return levelIf(cancel.State != provider.CancelRunning, doubtful)
	}
	if payment.State == ledger.Closed {
		return level
	}
	switch row.Status {
	case provider.StatusPaid:
		sameCharge := payment.State == ledger.Paid && (payment.TransactionKey == row.Key || payment.TransactionKey == "")
		switch {
		case row.Amount != attempt.Amount:
			return differs
		case account: // It may be a deposit that was reversed since.
			return levelIf(sameCharge, doubtful)
		default:
			return levelIf(sameCharge, differs)
		}
	case provider.StatusAwaitingDeposit:
		if !account {
			return differs
		}
		// It is the issue of the account, or the reversal of a deposit.
		return levelIf(payment.State != ledger.Paid || row.Time.Before(payment.ApproveTime), doubtful)
	case provider.StatusCanceled:
		if account && row.Amount == attempt.Amount && len(payment.Cancels) > 0 {
			return doubtful // A second deposit after a partial refund keeps the status of that refund.
		}
		// The provider may show an approval under its payment's present status.
		return levelIf(row.Key == payment.TransactionKey && len(payment.Cancels) > 0, differs)
	default:
		return doubtful
	}
}

func levelIf(condition bool, otherwise match) match {
	if condition {
		return level
	}
	return otherwise
}

// findingOf names a finding after its subject, so that every run comes to the same one.
func findingOf(kind store.FindingKind, row provider.Transaction, detail string) store.Finding {
	subject := row.Key
	if kind == store.UnknownOrder { // One adoption, or one case, covers all of a payment's transactions.
		subject = ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", kind, row.PaymentKey, subject))
	return store.Finding{
		ID: "fnd_" + hex.EncodeToString(sum[:16]), Kind: kind,
		OrderID: row.OrderID, PaymentKey: row.PaymentKey, TransactionKey: row.Key, Amount: row.Amount, Detail: detail,
	}
}

func describe(row provider.Transaction) string {
	switch row.Status {
	case provider.StatusPaid:
		return fmt.Sprintf("a charge of %d won", row.Amount)
	case provider.StatusCanceled:
		return fmt.Sprintf("a cancel of %d won", row.Amount)
	case provider.StatusAwaitingDeposit:
		return "an account waiting for its deposit"
	default:
		return fmt.Sprintf("a transaction of %d won", row.Amount)
	}
}
