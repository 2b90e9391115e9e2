package console

import (
	"context"
	"maps"
	"slices"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// tone is the colour of a badge, as a CSS class.
type tone string

const (
	neutral tone = "neutral"
	good    tone = "good"
	busy    tone = "busy"
	caution tone = "caution"
	bad     tone = "bad"
)

// label is a state as a badge shows it.
type label struct {
	tone            tone
	korean, english string
}

func (l label) in(ctx context.Context) string { return locale.T(ctx, l.korean, l.english) }

var orderStatuses = map[orderv1.OrderStatus]label{
	orderv1.OrderStatus_ORDER_STATUS_PENDING:            {neutral, "결제 전", "Unpaid"},
	orderv1.OrderStatus_ORDER_STATUS_CONFIRMING:         {busy, "승인 중", "Confirming"},
	orderv1.OrderStatus_ORDER_STATUS_AWAITING_DEPOSIT:   {caution, "입금 대기", "Awaiting deposit"},
	orderv1.OrderStatus_ORDER_STATUS_PAID:               {good, "결제 완료", "Paid"},
	orderv1.OrderStatus_ORDER_STATUS_PARTIALLY_REFUNDED: {busy, "부분 환불", "Partly refunded"},
	orderv1.OrderStatus_ORDER_STATUS_REFUNDED:           {neutral, "환불 완료", "Refunded"},
	orderv1.OrderStatus_ORDER_STATUS_CANCELED:           {neutral, "취소", "Canceled"},
	orderv1.OrderStatus_ORDER_STATUS_EXPIRED:            {neutral, "만료", "Expired"},
	orderv1.OrderStatus_ORDER_STATUS_FAILED:             {bad, "실패", "Failed"},
}

var refundStatuses = map[orderv1.RefundStatus]label{
	orderv1.RefundStatus_REFUND_STATUS_PENDING:   {busy, "처리 중", "Pending"},
	orderv1.RefundStatus_REFUND_STATUS_SUCCEEDED: {good, "완료", "Succeeded"},
	orderv1.RefundStatus_REFUND_STATUS_FAILED:    {bad, "실패", "Failed"},
}

var refundOrigins = map[orderv1.RefundOrigin]locale.Text{
	orderv1.RefundOrigin_REFUND_ORIGIN_MERCHANT:  {"상점", "Shop"},
	orderv1.RefundOrigin_REFUND_ORIGIN_BUYER:     {"구매자", "Buyer"},
	orderv1.RefundOrigin_REFUND_ORIGIN_AUTOMATIC: {"자동 환불", "Automatic"},
	orderv1.RefundOrigin_REFUND_ORIGIN_EXTERNAL:  {"토스 상점관리자", "Toss's dashboard"},
}

var bankRefundStatuses = map[orderv1.BankRefundStatus]locale.Text{
	orderv1.BankRefundStatus_BANK_REFUND_STATUS_PENDING:   {"이체 중", "On its way"},
	orderv1.BankRefundStatus_BANK_REFUND_STATUS_COMPLETED: {"이체 완료", "Arrived"},
	orderv1.BankRefundStatus_BANK_REFUND_STATUS_BOUNCED:   {"반송됨", "Bounced"},
}

var cancelStatuses = map[orderv1.CancelStatus]label{
	orderv1.CancelStatus_CANCEL_STATUS_PENDING:   {busy, "환불 시도 중", "Still trying"},
	orderv1.CancelStatus_CANCEL_STATUS_SUCCEEDED: {good, "환불 완료", "Refunded"},
	orderv1.CancelStatus_CANCEL_STATUS_FAILED:    {bad, "담당자 확인 필요", "Needs a person"},
}

var failureTypes = map[string]locale.Text{
	"DATABASE_ERROR":  {"승인 후 저장 실패", "Could not be saved after approval"},
	"LATE_APPROVAL":   {"뒤늦은 승인", "Approved too late"},
	"SECOND_APPROVAL": {"이중 승인", "Approved a second time"},
}

var findingKinds = map[orderv1.FindingKind]label{
	orderv1.FindingKind_FINDING_KIND_CORRECTED:     {good, "장부에 반영함", "Booked"},
	orderv1.FindingKind_FINDING_KIND_FOREIGN:       {neutral, "다른 시스템", "Another system's"},
	orderv1.FindingKind_FINDING_KIND_UNEXPLAINED:   {bad, "설명되지 않음", "Unexplained"},
	orderv1.FindingKind_FINDING_KIND_UNKNOWN_ORDER: {bad, "기록에 없는 주문", "Unknown order"},
}

var deliveryStatuses = map[orderv1.DeliveryStatus]label{
	orderv1.DeliveryStatus_DELIVERY_STATUS_PENDING:   {caution, "전송 중", "Pending"},
	orderv1.DeliveryStatus_DELIVERY_STATUS_SUCCEEDED: {good, "전달됨", "Delivered"},
	orderv1.DeliveryStatus_DELIVERY_STATUS_FAILED:    {bad, "실패", "Failed"},
}

var exportKinds = map[orderv1.ExportRowKind]label{
	orderv1.ExportRowKind_EXPORT_ROW_KIND_CHARGE:        {good, "결제", "Charge"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_REFUND:        {neutral, "환불", "Refund"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_MANUAL_REFUND: {neutral, "수기 환불", "Manual refund"},
	orderv1.ExportRowKind_EXPORT_ROW_KIND_REVERSAL:      {caution, "입금 취소", "Reversal"},
}

var purchaseStatuses = map[orderv1.PurchaseStatus]label{
	orderv1.PurchaseStatus_PURCHASE_STATUS_ACTIVE:    {good, "이용 중", "Active"},
	orderv1.PurchaseStatus_PURCHASE_STATUS_SUSPENDED: {caution, "정지", "Suspended"},
	orderv1.PurchaseStatus_PURCHASE_STATUS_REFUNDED:  {neutral, "환불됨", "Refunded"},
}

var productKinds = map[orderv1.ProductKind]locale.Text{
	orderv1.ProductKind_PRODUCT_KIND_GOODS:  {"일반 상품", "Goods"},
	orderv1.ProductKind_PRODUCT_KIND_ACCESS: {"이용권", "Access"},
	orderv1.ProductKind_PRODUCT_KIND_STAY:   {"숙박", "Stay"},
}

var roles = map[orderv1.Role]locale.Text{
	orderv1.Role_ROLE_VIEWER:  {"조회", "Viewer"},
	orderv1.Role_ROLE_SUPPORT: {"고객 지원", "Support"},
	orderv1.Role_ROLE_ADMIN:   {"관리자", "Admin"},
}

// counted writes a count of things: 3건, or 3 refunds.
func counted(ctx context.Context, n int64, englishNoun string) string {
	if n != 1 {
		englishNoun += "s"
	}
	return locale.Number(n) + t(ctx, "건", " "+englishNoun)
}

// enumChoices offers the named values of an enum, in the order of their numbers.
func enumChoices[E interface {
	~int32
	String() string
}](names map[E]locale.Text) []choice {
	var choices []choice
	for _, value := range slices.Sorted(maps.Keys(names)) {
		choices = append(choices, choice{value.String(), names[value][0], names[value][1]})
	}
	return choices
}
