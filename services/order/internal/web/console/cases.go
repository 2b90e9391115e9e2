package console

import (
	"cmp"
	"context"
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

func (s *server) failures(r *http.Request) (templ.Component, error) {
	list, err := s.operations.ListFailures(r.Context(), &orderv1.ListFailuresRequest{PageSize: pageSize, PageToken: param(r.Context(), "page")})
	return failuresPage(list), err
}

func (s *server) cases(r *http.Request) (templ.Component, error) {
	ctx := r.Context()
	list, err := s.operations.ListCases(ctx, &orderv1.ListCasesRequest{
		PageSize:  pageSize,
		PageToken: param(ctx, "page"),
		Status:    enumValue[orderv1.CaseStatus](orderv1.CaseStatus_value, "CASE_STATUS_", cmp.Or(param(ctx, "status"), "open")),
		OrderId:   param(ctx, "order"),
	})
	return casesPage(list), err
}

func (s *server) resolveCase(r *http.Request) (flash, error) {
	_, err := s.operations.ResolveCase(r.Context(), &orderv1.ResolveCaseRequest{CaseId: r.PathValue("caseId"), Note: typed(r, "note")})
	return done(r.Context(), "해결된 일로 옮겼어요.", "The case is resolved."), err
}

// The service words each case's action in English.
var caseKinds = map[orderv1.CaseKind]struct {
	title        locale.Text
	koreanAction string
}{
	orderv1.CaseKind_CASE_KIND_REFUND_FAILED: {
		locale.Text{"환불 실패", "A refund failed"},
		"원인(대개 구매자의 환불 계좌)을 해결하고 환불을 다시 시도하세요. 토스로 환불할 수 없다면 다른 방법으로 돌려주고, 결제 완료된 주문이면 수기 환불로 기록하세요.",
	},
	orderv1.CaseKind_CASE_KIND_REFUND_STALLED: {
		locale.Text{"환불 결과 미확인", "A refund has not settled"},
		"토스 상점관리자에서 결제를 찾아보고, 취소 내역이 없으면 환불을 다시 시도하세요. 처리 중인 동안에는 다른 방법으로 돌려주지 마세요.",
	},
	orderv1.CaseKind_CASE_KIND_REFUND_BOUNCED: {
		locale.Text{"환불 이체 반송", "A refund transfer bounced"},
		"구매자에게 정상 계좌를 받아 토스 고객센터에 재이체를 요청하세요. 여기서 다시 환불하지 마세요.",
	},
	orderv1.CaseKind_CASE_KIND_CLOSE_FAILED: {
		locale.Text{"가상계좌를 닫지 못함", "A virtual account could not be closed"},
		"토스 상점관리자에서 가상계좌를 취소하거나, 구매자에게 입금하지 말라고 안내하세요.",
	},
	orderv1.CaseKind_CASE_KIND_DEPOSIT_REVERSED: {
		locale.Text{"은행이 입금을 취소함", "The bank reversed a deposit"},
		"배송을 멈추고 구매자에게 다시 입금을 요청하세요. 이미 나간 상품이나 환불금은 회수하세요.",
	},
	orderv1.CaseKind_CASE_KIND_SECOND_APPROVAL: {
		locale.Text{"이중 승인", "An order was paid twice"},
		"두 번째 결제는 자동으로 환불돼요. 실패 로그에서 확인한 뒤 구매자에게 알려 주세요.",
	},
	orderv1.CaseKind_CASE_KIND_GIVE_BACK_FAILED: {
		locale.Text{"재고·쿠폰 반환 실패", "Stock or coupons were not given back"},
		"데이터베이스 오류를 고친 뒤 해결 처리하세요. 그때 모두 반환돼요.",
	},
	orderv1.CaseKind_CASE_KIND_TAX_MISMATCH: {
		locale.Text{"면세 금액 불일치", "The tax-free amount differs"},
		"구매자 영수증의 부가세가 주문과 달라요. 환불하고 다시 결제받거나, 부가세 신고에서 바로잡으세요.",
	},
	orderv1.CaseKind_CASE_KIND_OVER_REFUNDED: {
		locale.Text{"초과 환불", "More was refunded than paid"},
		"구매자에게 차액 반환을 요청하거나 손실로 처리하세요.",
	},
	orderv1.CaseKind_CASE_KIND_UNEXPLAINED_TRANSACTION: {
		locale.Text{"설명되지 않는 거래", "An unexplained transaction"},
		"토스 상점관리자에서 거래를 찾아 상품을 제공하거나 그곳에서 환불하고, 어느 쪽인지 메모에 남기세요.",
	},
	orderv1.CaseKind_CASE_KIND_PAYMENT_UNSETTLED: {
		locale.Text{"결제 결과 미확인", "A payment is unsettled"},
		"hanbeon doctor를 실행하고, 결제가 조회되지 않는 이유를 토스에 문의하세요. 토스가 답하면 저절로 확정되니 그때까지 다시 결제받지 마세요.",
	},
	orderv1.CaseKind_CASE_KIND_ORDER_STUCK: {
		locale.Text{"주문 처리 멈춤", "An order is stuck"},
		"데이터베이스 오류를 고치세요. 주문은 성공할 때까지 재시도되고, 그러면 이 일도 저절로 해결돼요.",
	},
}

func caseTitle(ctx context.Context, c *orderv1.Case) string {
	return cmp.Or(caseKinds[c.GetKind()].title.In(ctx), c.GetKind().String())
}

func caseAction(ctx context.Context, c *orderv1.Case) string {
	return t(ctx, cmp.Or(caseKinds[c.GetKind()].koreanAction, c.GetAction()), c.GetAction())
}

// retryResolves reports whether sending the case's refund again is its way out.
func retryResolves(c *orderv1.Case) bool {
	return c.GetRefundId() != "" &&
		(c.GetKind() == orderv1.CaseKind_CASE_KIND_REFUND_FAILED || c.GetKind() == orderv1.CaseKind_CASE_KIND_REFUND_STALLED)
}
