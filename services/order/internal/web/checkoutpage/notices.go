package checkoutpage

import (
	"cmp"
	"context"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// The notice in a page's query only picks one of the wordings below, and only for an order that is
// still unpaid. It is an API error code or one of these.
const (
	noticeBadReturn    = "BAD_RETURN"
	noticeNotCanceled  = "NOT_CANCELED"
	noticeWindowPrefix = "WINDOW_" // followed by the failUrl's code
)

type wording struct{ title, advice locale.Text }

// refusals end the checkout: another card would be refused too.
var refusals = map[problem.Code]wording{
	problem.OutOfStock: {
		locale.Text{"품절되었어요", "Sold out"},
		locale.Text{"결제하시는 사이에 재고가 모두 팔렸어요.", "The last one was sold while you were paying."},
	},
	problem.DatesTaken: {
		locale.Text{"예약이 마감되었어요", "These dates are taken"},
		locale.Text{"결제하시는 사이에 다른 예약이 먼저 확정되었어요.", "Someone else booked them while you were paying."},
	},
	problem.CouponUnavailable: {
		locale.Text{"쿠폰을 쓸 수 없어요", "The coupon is no longer available"},
		locale.Text{"쿠폰이 만료되었거나 모두 소진되었어요. 쿠폰 없이 다시 주문해 주세요.", "It has expired or is used up. Please order again without it."},
	},
	problem.InsufficientPoints: {
		locale.Text{"포인트가 부족해요", "Not enough points"},
		locale.Text{"주문한 뒤에 포인트 잔액이 줄었어요. 다시 주문해 주세요.", "Your balance went down after you ordered. Please order again."},
	},
	problem.PurchaseLimitExceeded: {
		locale.Text{"구매 한도를 넘었어요", "Over the purchase limit"},
		locale.Text{"한 사람이 살 수 있는 수량을 넘었어요.", "This is more than one customer may buy."},
	},
	problem.AlreadyOwned: {
		locale.Text{"이미 구매한 상품이에요", "You already own this"},
		locale.Text{"다시 결제하지 않아도 이용할 수 있어요.", "There is no need to pay for it again."},
	},
	problem.ReferenceInUse: {
		locale.Text{"이미 결제한 주문이 있어요", "This is already being paid for"},
		locale.Text{"같은 주문의 다른 결제가 진행 중이거나 완료되었어요.", "Another checkout of the same purchase is under way or complete."},
	},
	problem.OrderClosed: {
		locale.Text{"더 이상 결제할 수 없는 주문이에요", "This order can no longer be paid"},
		locale.Text{"상점에서 다시 주문해 주세요.", "Please order again at the shop."},
	},
}

var mismatch = wording{
	locale.Text{"결제 정보가 주문과 달라요", "The payment did not match this order"},
	locale.Text{"청구된 금액은 없어요. 다시 결제해 주세요.", "You were not charged. Please pay again."},
}

// setbacks leave the buyer free to try again.
var setbacks = map[problem.Code]wording{
	problem.AmountMismatch: mismatch,
	noticeBadReturn:        mismatch,
	problem.PaymentsUnavailable: {
		locale.Text{"지금은 결제할 수 없어요", "Payments are unavailable right now"},
		locale.Text{"청구된 금액은 없어요. 잠시 후 다시 시도해 주세요.", "You were not charged. Please try again in a few minutes."},
	},
	problem.ProviderMisconfigured: {
		locale.Text{"상점의 결제 설정에 문제가 있어요", "The shop's payment settings have a problem"},
		locale.Text{"청구된 금액은 없어요. 상점에 문의해 주세요.", "You were not charged. Please contact the shop."},
	},
	noticeNotCanceled: {
		locale.Text{"주문을 취소하지 못했어요", "The order could not be canceled"},
		locale.Text{"잠시 후 다시 시도해 주세요.", "Please try again in a moment."},
	},
}

// notCharged reports whether a confirm's error promises that its paymentKey was not charged.
func notCharged(code problem.Code) bool {
	_, refused := refusals[code]
	_, setBack := setbacks[code]
	return refused || setBack || code == problem.PaymentDeclined
}

// notice is a message above the payment form. The zero notice is not shown.
type notice struct{ kind, title, body string }

func noticeFor(ctx context.Context, code string, last *orderv1.PaymentFailure) notice {
	if setback, ok := setbacks[problem.Code(code)]; ok {
		return notice{"setback", setback.title.In(ctx), setback.advice.In(ctx)}
	}
	windowCode, fromWindow := strings.CutPrefix(code, noticeWindowPrefix)
	switch {
	case windowCode == "PAY_PROCESS_CANCELED" || windowCode == "USER_CANCEL":
		return notice{
			"canceled", t(ctx, "결제를 취소했어요", "You canceled the payment"),
			t(ctx, "청구된 금액은 없어요. 원하시면 다시 결제할 수 있어요.", "You were not charged. You can pay whenever you are ready."),
		}
	case fromWindow:
		return declined(ctx, locale.Decline(ctx, windowCode))
	case last != nil && !last.GetReported():
		return declined(ctx, cmp.Or(locale.Decline(ctx, last.GetCode()), last.GetMessage()))
	case code == string(problem.PaymentDeclined):
		return declined(ctx, "")
	}
	return notice{}
}

func declined(ctx context.Context, reason string) notice {
	advice := t(ctx, "청구된 금액은 없어요. 다른 카드나 결제수단으로 다시 시도해 주세요.", "You were not charged. Please try another card or method.")
	return notice{"declined", t(ctx, "결제가 승인되지 않았어요", "The payment was declined"), strings.TrimSpace(reason + " " + advice)}
}
