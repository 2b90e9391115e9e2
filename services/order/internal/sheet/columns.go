package sheet

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// columns lists the headings, and their widths in a spreadsheet, in the order of cells.
var columns = []struct {
	heading locale.Text
	width   float64
}{
	{locale.Text{"일시", "Time"}, 20},
	{locale.Text{"구분", "Kind"}, 14},
	{locale.Text{"주문번호", "Order id"}, 40},
	{locale.Text{"주문명", "Order name"}, 32},
	{locale.Text{"참조번호", "Reference"}, 18},
	{locale.Text{"고객번호", "Customer id"}, 18},
	{locale.Text{"결제수단", "Method"}, 14},
	{locale.Text{"금액", "Amount"}, 14},
	{locale.Text{"공급가액", "Supply amount"}, 14},
	{locale.Text{"부가세", "VAT"}, 12},
	{locale.Text{"면세 금액", "Tax-free amount"}, 14},
	{locale.Text{"수수료", "Fee"}, 12},
	{locale.Text{"수수료 부가세", "Fee VAT"}, 14},
	{locale.Text{"정산 금액", "Payout amount"}, 14},
	{locale.Text{"정산 지급일", "Payout date"}, 14},
	{locale.Text{"승인 일시", "Approved at"}, 20},
	{locale.Text{"승인번호", "Approval number"}, 16},
	{locale.Text{"결제 키", "Payment key"}, 36},
	{locale.Text{"환불번호", "Refund id"}, 40},
	{locale.Text{"이벤트 번호", "Event id"}, 44},
}

var kinds = map[orderv1.ExportRowKind]locale.Text{
	orderv1.ExportRowKind_EXPORT_ROW_KIND_CHARGE:        {"결제", "Charge"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_REFUND:        {"환불", "Refund"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_MANUAL_REFUND: {"직접 환불", "Manual refund"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_REVERSAL:      {"입금 취소", "Reversed deposit"},
}

func headings(lang locale.Lang) []any {
	line := make([]any, len(columns))
	for i, column := range columns {
		line[i] = column.heading.For(lang)
	}
	return line
}

// cells returns one line. A cell is a string, an int64 of won, a time.Time, or nil when unknown.
func cells(row *orderv1.ExportRow, lang locale.Lang) []any {
	var fee, feeVAT, payout any
	if settled := row.GetSettlement(); settled != nil {
		fee, feeVAT, payout = settled.GetFee(), settled.GetFeeVat(), settled.GetPayoutAmount()
	}
	return []any{
		koreanTime(row.GetTime()), kinds[row.GetKind()].For(lang),
		row.GetOrderId(), row.GetOrderName(), row.GetReference(), row.GetCustomerId(), locale.Methods[row.GetMethod()].For(lang),
		row.GetAmount(), row.GetSupplyAmount(), row.GetVat(), row.GetTaxFreeAmount(),
		fee, feeVAT, payout, row.GetSettlement().GetPayoutDate(),
		koreanTime(row.GetApproveTime()), row.GetApprovalNumber(), row.GetPaymentKey(), row.GetRefundId(), row.GetEventId(),
	}
}

// koreanTime drops the fraction, which Excel would round into the next day just before midnight.
func koreanTime(t *timestamppb.Timestamp) any {
	if t == nil {
		return nil
	}
	return t.AsTime().Truncate(time.Second).In(kst.Zone)
}
