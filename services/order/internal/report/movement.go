package report

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/report/sqlgen"
)

// movement is one row of the export, and where to find its settlement.
type movement struct {
	row       *orderv1.ExportRow
	settledAs settlementKey // zero if Toss never settles it
}

type settlementKey struct {
	paymentKey string
	cancel     string // the transactionKey of a cancel; empty for the charge
}

func newMovement(event sqlgen.ListCashEventsRow) (movement, error) {
	o, err := orderdb.Decode(event.Body)
	if err != nil {
		return movement{}, err
	}
	taxable := event.Amount - event.TaxFreeAmount
	m := movement{row: &orderv1.ExportRow{
		EventId: event.ID, Time: pbtime.Micros(event.CreatedAt), RefundId: event.RefundID,
		OrderId: o.ID, OrderName: o.Name, Reference: o.Reference, CustomerId: o.CustomerID, PaymentKey: o.PaymentKey,
		Amount: event.Amount, TaxFreeAmount: event.TaxFreeAmount, Vat: vat(taxable),
	}}
	switch refund := o.Refund(event.RefundID); {
	case refund != nil:
		m.refund(o, refund, taxable)
	case event.Amount < 0:
		m.row.Kind = orderv1.ExportRowKind_EXPORT_ROW_KIND_REVERSAL
	default:
		m.charge(o, lifecycle.EventType(event.Type))
	}
	m.row.SupplyAmount = taxable - m.row.GetVat()
	if paid := o.Payment; paid != nil && m.row.GetPaymentKey() == o.PaymentKey {
		m.row.Method = orderv1.PaymentMethod(orderv1.PaymentMethod_value["PAYMENT_METHOD_"+paid.Method])
		m.row.ApprovalNumber = paid.ApprovalNumber
		if event.Amount > 0 && !paid.ApprovedAt.IsZero() {
			m.row.ApproveTime = timestamppb.New(paid.ApprovedAt)
		}
	}
	return m, nil
}

func (m *movement) charge(o *lifecycle.Order, kind lifecycle.EventType) {
	m.row.Kind = orderv1.ExportRowKind_EXPORT_ROW_KIND_CHARGE
	first := o.PaidAt.Equal(o.UpdatedAt)
	if kind == lifecycle.UnwantedPaymentReceived {
		for _, failure := range o.Failures {
			if failure.Received {
				m.row.PaymentKey, first = failure.PaymentKey, true
			}
		}
	}
	// A payment is settled once. If its deposit was reversed and made again, the first row has the fee.
	if first {
		m.settledAs = settlementKey{paymentKey: m.row.GetPaymentKey()}
	}
}

func (m *movement) refund(o *lifecycle.Order, refund *lifecycle.Refund, taxable int64) {
	m.row.Kind, m.row.PaymentKey = orderv1.ExportRowKind_EXPORT_ROW_KIND_REFUND, refund.PaymentKey
	if refund.Manual {
		m.row.Kind = orderv1.ExportRowKind_EXPORT_ROW_KIND_MANUAL_REFUND
	} else {
		m.settledAs = settlementKey{refund.PaymentKey, refund.TransactionKey}
	}
	// A refund's VAT is what it takes off the VAT of the balance. Rounded one by one, the refunds of
	// a whole payment could miss its VAT by a won or two.
	left := o.Amount - o.ChargedTaxFree()
	for _, done := range o.Refunds {
		if done.Status == lifecycle.RefundSucceeded && done.PaymentKey == refund.PaymentKey {
			left -= done.Cash - done.TaxFree
		}
	}
	m.row.Vat = vat(left) - vat(left-taxable)
}

// vat is the tenth that a taxable amount includes, rounded half away from zero as Toss does.
func vat(taxable int64) int64 {
	if taxable < 0 {
		return -vat(-taxable)
	}
	return (taxable + 5) / 11
}
