package toss

import (
	"cmp"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

func methodOf(word string) provider.Method {
	switch word {
	case "카드", "CARD":
		return provider.Card
	case "간편결제", "EASY_PAY":
		return provider.EasyPay
	case "계좌이체", "TRANSFER":
		return provider.Transfer
	case "가상계좌", "VIRTUAL_ACCOUNT":
		return provider.VirtualAccount
	case "휴대폰", "MOBILE_PHONE":
		return provider.MobilePhone
	case "문화상품권", "도서문화상품권", "게임문화상품권", "CULTURE_GIFT_CERTIFICATE", "BOOK_GIFT_CERTIFICATE", "GAME_GIFT_CERTIFICATE":
		return provider.GiftCertificate
	default:
		return provider.OtherMethod
	}
}

// refundableUntil returns when Toss stops taking refunds, or the zero time if it names no deadline.
func refundableUntil(method provider.Method, approved time.Time) time.Time {
	if approved.IsZero() {
		return time.Time{}
	}
	switch method {
	case provider.Transfer:
		return approved.Add(180 * kst.Day)
	case provider.VirtualAccount:
		return approved.Add(365 * kst.Day)
	case provider.MobilePhone:
		year, month, _ := approved.In(kst.Zone).Date()
		return time.Date(year, month+1, 1, 0, 0, -1, 0, kst.Zone).UTC()
	default:
		return time.Time{}
	}
}

// refundArrival returns when the buyer should see the money: the late end of what Toss says is usual.
func refundArrival(payment *provider.Payment, cancel provider.Cancel) time.Time {
	if cancel.Time.IsZero() {
		return time.Time{}
	}
	switch payment.Details.Method {
	case provider.Card, provider.EasyPay:
		// Cards are captured overnight. Until then a full cancel only voids the approval.
		if cancel.Amount == payment.Amount && kst.Date(cancel.Time) == kst.Date(payment.Details.ApproveTime) {
			return cancel.Time
		}
		return endOfBusinessDay(cancel.Time, 4)
	case provider.Transfer:
		return cancel.Time
	case provider.MobilePhone:
		return endOfBusinessDay(cancel.Time, 0)
	case provider.VirtualAccount:
		return endOfBusinessDay(cancel.Time, 2)
	default:
		return endOfBusinessDay(cancel.Time, 5)
	}
}

// endOfBusinessDay returns the last second of the Korean weekday that is days after t.
// Public holidays are set by decree each year, and are not counted.
func endOfBusinessDay(t time.Time, days int) time.Time {
	day := t.In(kst.Zone)
	for days > 0 {
		day = day.Add(kst.Day)
		if day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
			days--
		}
	}
	return time.Date(day.Year(), day.Month(), day.Day(), 23, 59, 59, 0, kst.Zone).UTC()
}

// Card companies have their own codes, which are not the banks'.
var issuers = map[string]string{
	"11": "KB국민카드", "15": "카카오뱅크", "21": "하나카드", "24": "토스뱅크", "31": "BC카드", "33": "우리카드", "W1": "우리카드",
	"41": "신한카드", "51": "삼성카드", "61": "현대카드", "71": "롯데카드", "91": "NH농협카드", "4V": "Visa", "4M": "Mastercard",
}

func issuerName(code string) string { return cmp.Or(issuers[code], code) }
