package console

import (
	"context"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

var headlines = map[problem.Code]locale.Text{
	problem.InvalidArgument:       {"입력한 내용을 확인해 주세요", "Check what you entered"},
	problem.Unauthenticated:       {"아이디 또는 비밀번호가 맞지 않아요", "The login or password is wrong"},
	problem.PermissionDenied:      {"권한이 없어요", "You may not do this"},
	problem.NotFound:              {"찾을 수 없어요", "Not found"},
	problem.AlreadyExists:         {"이미 있어요", "It already exists"},
	problem.RateLimited:           {"요청이 너무 많아요. 잠시 후 다시 시도해 주세요", "Too many attempts. Wait a little and try again"},
	problem.RefundExceedsBalance:  {"환불할 수 있는 금액을 넘었어요", "That is more than is left to refund"},
	problem.RefundAccountRequired: {"환불받을 계좌가 필요해요", "The buyer's bank account is needed"},
	problem.RefundRejected:        {"환불이 거절되었어요", "The refund was refused"},
	problem.RefundInProgress:      {"앞선 환불이 아직 처리 중이에요", "An earlier refund is still pending"},
	problem.IdempotencyKeyReused:  {"이 양식은 이미 처리되었어요", "This form has already been sent"},
	problem.OrderBusy:             {"주문이 처리 중이에요. 잠시 후 다시 시도해 주세요", "The order is busy. Try again in a moment"},
	problem.AlreadyPaid:           {"이미 결제된 주문이에요", "The order has been paid"},
	problem.NotPaid:               {"결제되지 않은 주문이에요", "The order is not paid"},
	problem.OrderClosed:           {"이미 종료된 주문이에요", "The order is closed"},
	problem.OutOfStock:            {"재고가 부족해요", "There is not enough stock"},
	problem.InsufficientPoints:    {"포인트가 부족해요", "There are not enough points"},
	problem.ProviderMisconfigured: {"토스 키 설정에 문제가 있어요", "Toss refused the shop's keys"},
}

func headline(ctx context.Context, err error) string {
	if text, ok := headlines[problem.CodeOf(err)]; ok {
		return text.In(ctx)
	}
	return t(ctx, "요청을 처리하지 못했어요", "The request did not complete")
}

// explanation is the service's own message. Other errors are for the log, which the request id leads to.
func explanation(ctx context.Context, err error) string {
	if known := problem.From(err); known != nil && known.Code != problem.Internal {
		return known.Message
	}
	return fmt.Sprintf(t(ctx, "다시 시도해 주세요. 요청 ID: %s", "Please try again. Request id: %s"), telemetry.RequestID(ctx))
}

func invalid(ctx context.Context, korean, english string, args ...any) error {
	return problem.New(problem.InvalidArgument, t(ctx, korean, english), args...)
}
