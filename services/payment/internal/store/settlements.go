package store

import (
	"context"
	"database/sql"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store/sqlgen"
)

// Settlements returns what is stored for some payments, without orderIds.
func (s *Store) Settlements(ctx context.Context, paymentKeys []string) ([]provider.Settlement, error) {
	const query = `SELECT payment_key, transaction_key, cancel, amount, fee, fee_vat, payout_amount, payout_date
		FROM settlements WHERE payment_key IN (%s) ORDER BY payment_key, cancel, transaction_key`
	var found []provider.Settlement
	err := s.selectIn(ctx, query, paymentKeys, func(rows *sql.Rows) error {
		var row provider.Settlement
		err := rows.Scan(&row.PaymentKey, &row.TransactionKey, &row.Cancel, &row.Amount, &row.Fee, &row.FeeVAT, &row.PayoutAmount, &row.PayoutDate)
		found = append(found, row)
		return err
	})
	return found, err
}

func putSettlement(ctx context.Context, queries *sqlgen.Queries, row provider.Settlement) error {
	return queries.PutSettlement(ctx, sqlgen.PutSettlementParams{
		PaymentKey: row.PaymentKey, TransactionKey: row.TransactionKey, Cancel: row.Cancel, Amount: row.Amount,
		Fee: row.Fee, FeeVat: row.FeeVAT, PayoutAmount: row.PayoutAmount, PayoutDate: row.PayoutDate,
	})
}
