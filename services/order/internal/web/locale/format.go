package locale

import (
	"context"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

// Number writes n with thousands separators, which both languages place alike.
func Number[N int | int32 | int64](n N) string {
	return message.NewPrinter(language.English).Sprintf("%d", n)
}

// Won writes an amount: 10,000원 or ₩10,000.
func Won(ctx context.Context, amount int64) string {
	if amount < 0 {
		return "−" + Won(ctx, -amount)
	}
	digits := Number(amount)
	return T(ctx, digits+"원", "₩"+digits)
}

// Date writes the Korean date of t, or nothing when t is absent.
func Date(ctx context.Context, t *timestamppb.Timestamp) string {
	return format(t, T(ctx, "2006. 1. 2.", "Jan 2, 2006"))
}

// Minute writes t in Korean time, or nothing when t is absent.
func Minute(ctx context.Context, t *timestamppb.Timestamp) string {
	return format(t, T(ctx, "2006. 1. 2. 15:04", "Jan 2, 2006, 15:04"))
}

// Second is Minute with seconds.
func Second(ctx context.Context, t *timestamppb.Timestamp) string {
	return format(t, T(ctx, "2006. 1. 2. 15:04:05", "Jan 2, 2006, 15:04:05"))
}

// Deadline is Minute with the zone spelt out for a reader who may be abroad.
func Deadline(ctx context.Context, t *timestamppb.Timestamp) string {
	return format(t, T(ctx, "2006년 1월 2일 15:04", "Jan 2, 2006, 15:04 MST"))
}

func format(t *timestamppb.Timestamp, layout string) string {
	if t == nil {
		return ""
	}
	return t.AsTime().In(kst.Zone).Format(layout)
}
