package locale

import (
	"context"
	"fmt"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

// Methods names the ways to pay.
var Methods = map[orderv1.PaymentMethod]Text{
	orderv1.PaymentMethod_PAYMENT_METHOD_CARD:             {"카드", "Card"},
	orderv1.PaymentMethod_PAYMENT_METHOD_EASY_PAY:         {"간편결제", "Easy pay"},
	orderv1.PaymentMethod_PAYMENT_METHOD_TRANSFER:         {"계좌이체", "Bank transfer"},
	orderv1.PaymentMethod_PAYMENT_METHOD_VIRTUAL_ACCOUNT:  {"가상계좌", "Virtual account"},
	orderv1.PaymentMethod_PAYMENT_METHOD_MOBILE_PHONE:     {"휴대폰", "Mobile phone"},
	orderv1.PaymentMethod_PAYMENT_METHOD_GIFT_CERTIFICATE: {"상품권", "Gift certificate"},
	orderv1.PaymentMethod_PAYMENT_METHOD_OTHER:            {"기타", "Other"},
}

// Method names a way to pay.
func Method(ctx context.Context, method orderv1.PaymentMethod) string { return Methods[method].In(ctx) }

// Instrument describes what a payment was made with, such as "Card · 신한 · 3 months".
func Instrument(ctx context.Context, payment *orderv1.Payment) string {
	parts := []string{Method(ctx, payment.GetMethod())}
	if institution := payment.GetInstitution(); institution != "" {
		parts = append(parts, institution)
	}
	if months := payment.GetInstallmentMonths(); months > 1 {
		parts = append(parts, fmt.Sprintf(T(ctx, "%d개월 할부", "%d months"), months))
	}
	return strings.Join(parts, " · ")
}

// LineName names an order's line, translating the one that the service adds for shipping.
func LineName(ctx context.Context, line *orderv1.Line) string {
	if line.GetShipping() {
		return T(ctx, "배송비", "Shipping")
	}
	return line.GetName()
}

// Toss words its refusals in Korean only, and a failUrl's wording can be forged.
var declines = map[string]Text{
	"REJECT_CARD_PAYMENT":                             {"한도 초과 또는 잔액 부족입니다.", "The card is over its limit or has too little balance."},
	"REJECT_ACCOUNT_PAYMENT":                          {"계좌 잔액이 부족합니다.", "The account has too little balance."},
	"REJECT_CARD_COMPANY":                             {"카드사가 결제를 거절했습니다.", "The card issuer refused the payment."},
	"INVALID_REJECT_CARD":                             {"카드사가 결제를 거절했습니다.", "The card issuer refused the payment."},
	"INVALID_STOPPED_CARD":                            {"정지된 카드입니다.", "The card is suspended."},
	"INVALID_CARD_EXPIRATION":                         {"카드 유효기간을 확인해 주세요.", "The card's expiry date is wrong."},
	"INVALID_CARD_NUMBER":                             {"카드 번호를 확인해 주세요.", "The card number is wrong."},
	"INVALID_CARD_LOST_OR_STOLEN":                     {"분실 또는 도난 신고된 카드입니다.", "The card is reported lost or stolen."},
	"INVALID_PASSWORD":                                {"결제 비밀번호가 맞지 않습니다.", "The payment password is wrong."},
	"EXCEED_MAX_DAILY_PAYMENT_COUNT":                  {"하루 결제 가능 횟수를 넘었습니다.", "The daily number of payments is used up."},
	"EXCEED_MAX_ONE_DAY_AMOUNT":                       {"하루 결제 한도를 넘었습니다.", "The daily limit is used up."},
	"EXCEED_MAX_AMOUNT":                               {"결제 한도를 넘었습니다.", "The amount is over this method's limit."},
	"BELOW_MINIMUM_AMOUNT":                            {"이 결제수단의 최소 금액보다 적습니다.", "The amount is under this method's minimum."},
	"NOT_AVAILABLE_BANK":                              {"은행 서비스 시간이 아닙니다.", "The bank is outside its service hours."},
	"NOT_FOUND_PAYMENT_SESSION":                       {"결제 시간이 지났습니다.", "The payment timed out."},
	"PAY_PROCESS_ABORTED":                             {"결제창에서 결제가 중단되었습니다.", "The payment stopped in the payment window."},
	"PAY_PROCESS_CANCELED":                            {"구매자가 결제창을 닫았습니다.", "The buyer left the payment window."},
	"USER_CANCEL":                                     {"구매자가 결제창을 닫았습니다.", "The buyer left the payment window."},
	"NOT_SUPPORTED_INSTALLMENT_PLAN_CARD_OR_MERCHANT": {"할부가 지원되지 않는 카드입니다.", "The card does not offer these instalments."},
}

// Decline explains one of Toss's common refusal codes, and returns nothing for the others.
func Decline(ctx context.Context, code string) string { return declines[code].In(ctx) }
