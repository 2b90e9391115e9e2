package sheet

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

type language int

const (
	korean language = iota
	english
)

// label is one term in each language.
type label [2]string

// columns lists the headings, and their widths in a spreadsheet, in the order of cells.
var columns = []struct {
	heading label
	width   float64
}{
	{label{"일시", "Time"}, 20},
	{label{"구분", "Kind"}, 14},
	{label{"주문번호", "Order id"}, 40},
	{label{"주문명", "Order name"}, 32},
	{label{"참조번호", "Reference"}, 18},
	{label{"고객번호", "Customer id"}, 18},
	{label{"결제수단", "Method"}, 14},
	{label{"금액", "Amount"}, 14},
	{label{"공급가액", "Supply amount"}, 14},
	{label{"부가세", "VAT"}, 12},
	{label{"면세 금액", "Tax-free amount"}, 14},
	{label{"수수료", "Fee"}, 12},
	{label{"수수료 부가세", "Fee VAT"}, 14},
	{label{"정산 금액", "Payout amount"}, 14},
	{label{"정산 지급일", "Payout date"}, 14},
	{label{"승인 일시", "Approved at"}, 20},
	{label{"승인번호", "Approval number"}, 16},
	{label{"결제 키", "Payment key"}, 36},
	{label{"환불번호", "Refund id"}, 40},
	{label{"이벤트 번호", "Event id"}, 44},
}

var kinds = map[orderv1.ExportRowKind]label{
	orderv1.ExportRowKind_EXPORT_ROW_KIND_CHARGE:        {"결제", "Charge"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_REFUND:        {"환불", "Refund"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_MANUAL_REFUND: {"직접 환불", "Manual refund"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_REVERSAL:      {"입금 취소", "Reversed deposit"},
}

var methods = map[orderv1.PaymentMethod]label{
	orderv1.PaymentMethod_PAYMENT_METHOD_CARD:             {"카드", "Card"},
	orderv1.PaymentMethod_PAYMENT_METHOD_EASY_PAY:         {"간편결제", "Easy pay"},
	orderv1.PaymentMethod_PAYMENT_METHOD_TRANSFER:         {"계좌이체", "Bank transfer"},
	orderv1.PaymentMethod_PAYMENT_METHOD_VIRTUAL_ACCOUNT:  {"가상계좌", "Virtual account"},
	orderv1.PaymentMethod_PAYMENT_METHOD_MOBILE_PHONE:     {"휴대폰", "Mobile phone"},
	orderv1.PaymentMethod_PAYMENT_METHOD_GIFT_CERTIFICATE: {"상품권", "Gift certificate"},
	orderv1.PaymentMethod_PAYMENT_METHOD_OTHER:            {"기타", "Other"},
}

func headings(lang language) []any {
	line := make([]any, len(columns))
	for i, column := range columns {
		line[i] = column.heading[lang]
	}
	return line
}

// cells returns one line. A cell is a string, an int64 of won, a time.Time, or nil when unknown.
func cells(row *orderv1.ExportRow, lang language) []any {
	var fee, feeVAT, payout any
	if settled := row.GetSettlement(); settled != nil {
		fee, feeVAT, payout = settled.GetFee(), settled.GetFeeVat(), settled.GetPayoutAmount()
	}
	return []any{
		koreanTime(row.GetTime()), kinds[row.GetKind()][lang],
		row.GetOrderId(), row.GetOrderName(), row.GetReference(), row.GetCustomerId(), methods[row.GetMethod()][lang],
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
