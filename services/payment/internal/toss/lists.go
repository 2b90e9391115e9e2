package toss

import (
	"encoding/json"
	"errors"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

var errNotList = errors.New("the body is not a list of transactions")

// rowJSON is what rows of both lists have.
type rowJSON struct {
	TransactionKey string `json:"transactionKey"`
	PaymentKey     string `json:"paymentKey"`
	OrderID        string `json:"orderId"`
	Amount         won    `json:"amount"`
}

func parseTransactions(body []byte) ([]provider.Transaction, error) {
	var rows []struct {
		rowJSON
		Status        string  `json:"status"`
		TransactionAt instant `json:"transactionAt"`
	}
	if json.Unmarshal(body, &rows) != nil || rows == nil {
		return nil, errNotList
	}
	transactions := make([]provider.Transaction, len(rows))
	for i, row := range rows {
		transactions[i] = provider.Transaction{
			Key:        clean(row.TransactionKey, maxKey),
			PaymentKey: clean(row.PaymentKey, maxKey),
			OrderID:    clean(row.OrderID, maxKey),
			Status:     statusOf(row.Status),
			Amount:     abs(row.Amount.rounded()),
			Time:       row.TransactionAt.Time,
		}
	}
	return transactions, nil
}

func parseSettlements(body []byte) ([]provider.Settlement, error) {
	var rows []struct {
		rowJSON
		VAT          won       `json:"vat"`
		PayOutAmount won       `json:"payOutAmount"`
		PaidOutDate  string    `json:"paidOutDate"`
		Cancel       *struct{} `json:"cancel"`
	}
	if json.Unmarshal(body, &rows) != nil || rows == nil {
		return nil, errNotList
	}
	settlements := make([]provider.Settlement, len(rows))
	for i, row := range rows {
		// Toss does not say how a cancel's amounts are signed, and writes its fees in two shapes.
		// The fee is whatever is not paid out.
		cancel, sign := row.Cancel != nil || row.Amount < 0, int64(1)
		if cancel {
			sign = -1
		}
		amount, payout := sign*abs(row.Amount.rounded()), row.PayOutAmount.rounded()
		if cancel {
			payout = -abs(payout)
		}
		settlements[i] = provider.Settlement{
			TransactionKey: clean(row.TransactionKey, maxKey),
			PaymentKey:     clean(row.PaymentKey, maxKey),
			OrderID:        clean(row.OrderID, maxKey),
			Cancel:         cancel,
			Amount:         amount,
			Fee:            amount - payout,
			FeeVAT:         sign * abs(row.VAT.rounded()),
			PayoutAmount:   payout,
			PayoutDate:     clean(row.PaidOutDate, maxCode),
		}
	}
	return settlements, nil
}

func abs(n int64) int64 { return max(n, -n) }
