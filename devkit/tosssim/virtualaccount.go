package tosssim

import (
	"cmp"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"
)

const (
	defaultValidHours     = 7 * 24
	refundAccountReadable = 30 * time.Minute // from the opening of the payment window
	bankRefundTakes       = 48 * time.Hour
)

var (
	accountNumberPattern = regexp.MustCompile(`^[0-9]{1,20}$`)
	sampleRefundAccount  = BankAccount{Bank: "20", AccountNumber: "1002000000001", HolderName: "홍길동"}
)

// banks holds the code, and then the names that requests may use in its place.
var banks = [][]string{
	{"02", "산업", "KDB"}, {"03", "기업", "IBK"}, {"06", "국민", "KOOKMIN"}, {"07", "수협", "SUHYEOP"},
	{"11", "농협", "NONGHYEOP"}, {"12", "지역농축협"}, {"20", "우리", "WOORI"}, {"23", "SC제일", "SC"},
	{"27", "씨티", "CITI"}, {"31", "대구", "DAEGUBANK"}, {"32", "부산", "BUSANBANK"}, {"34", "광주", "GWANGJUBANK"},
	{"35", "제주", "JEJUBANK"}, {"37", "전북", "JEONBUKBANK"}, {"39", "경남", "KYONGNAMBANK"},
	{"45", "새마을금고", "SAEMAUL"}, {"48", "신협", "SHINHYUP"}, {"50", "저축은행", "SAVINGBANK"}, {"54", "HSBC"},
	{"64", "산림조합", "SANLIM"}, {"71", "우체국", "POST"}, {"81", "하나", "HANA"}, {"88", "신한", "SHINHAN"},
	{"89", "케이뱅크", "KBANK"}, {"90", "카카오뱅크", "KAKAOBANK"}, {"92", "토스뱅크", "TOSSBANK"},
}

// bankCode returns the code of a bank given by code or name, or "" for none.
func bankCode(bank string) string {
	if len(bank) == 2 && bank[0] == 'S' && bank != "SC" {
		return bank // a securities firm
	}
	for _, names := range banks {
		if slices.Contains(names, bank) {
			return names[0]
		}
	}
	return ""
}

func (a *BankAccount) validate() *Error {
	switch {
	case a == nil || a.HolderName == "" || utf8.RuneCountInString(a.HolderName) > 60:
		return refusal("INVALID_REFUND_ACCOUNT_INFO")
	case bankCode(a.Bank) == "":
		return refusal("INVALID_BANK")
	case !accountNumberPattern.MatchString(a.AccountNumber):
		return refusal("INVALID_REFUND_ACCOUNT_NUMBER")
	}
	return nil
}

func (s *Simulator) issueAccount(payment *Payment) {
	due := payment.DueDate
	if due.IsZero() {
		due = s.now.Add(time.Duration(cmp.Or(payment.ValidHours, defaultValidHours)) * time.Hour)
	}
	payment.Status = StatusWaitingForDeposit
	payment.VirtualAccount = &VirtualAccount{
		Number:       "X" + s.randomText(digits, 13),
		DueDate:      due.Truncate(time.Second),
		RefundStatus: RefundNone,
	}
	s.transact(payment, 0)
}

// Deposit pays into a virtual account. The bank refuses it after the due date.
func (s *Simulator) Deposit(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		if payment.Status != StatusWaitingForDeposit {
			return nil, conflict("the payment is %s, not waiting for a deposit", payment.Status)
		}
		if s.now.After(payment.VirtualAccount.DueDate) {
			return nil, conflict("the account's due date has passed")
		}
		payment.Status, payment.ApprovedAt = StatusDone, s.now
		s.transact(payment, payment.Amount)
		payment.VirtualAccount.DepositKey = payment.LastTransactionKey
		if len(payment.Cancels) > 0 {
			payment.Status = StatusPartialCanceled
		}
		s.publish(payment)
		return payment, nil
	})
}

// ReverseDeposit has the bank withdraw its notice of a deposit, even one that was partly refunded since.
func (s *Simulator) ReverseDeposit(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		if !payment.reversible() {
			return nil, conflict("the payment has no deposit to reverse")
		}
		payment.Status, payment.ApprovedAt = StatusWaitingForDeposit, time.Time{}
		s.unsettle(payment.VirtualAccount.DepositKey)
		payment.VirtualAccount.DepositKey = ""
		s.transact(payment, 0)
		s.publish(payment)
		return payment, nil
	})
}

func (p *Payment) reversible() bool {
	balance, _ := p.cancelable()
	return p.Method == MethodVirtualAccount && p.Charged() > 0 && balance > 0
}

// CompleteRefund ends a virtual account's pending refund now, instead of after two days.
func (s *Simulator) CompleteRefund(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		return s.endBankRefund(payment, RefundCompleted)
	})
}

// BounceRefund has the buyer's bank refuse a virtual account's pending refund. No webhook tells of it.
func (s *Simulator) BounceRefund(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		if payment.Status == StatusCanceled {
			return s.endBankRefund(payment, RefundFailed)
		}
		return s.endBankRefund(payment, RefundPartialFailed)
	})
}

func (s *Simulator) endBankRefund(payment *Payment, status RefundStatus) (*Payment, *Error) {
	if !payment.bankRefundPending() {
		return nil, conflict("the payment has no bank refund pending")
	}
	payment.VirtualAccount.RefundStatus = status
	s.store(payment)
	return payment, nil
}

func (p *Payment) bankRefundPending() bool {
	return p.VirtualAccount != nil && p.VirtualAccount.RefundStatus == RefundPending
}

func (p *Payment) bankRefundDue() time.Time {
	return p.Cancels[len(p.Cancels)-1].At.Add(bankRefundTakes)
}

func (s *Simulator) completeDueRefund(record *record) {
	if payment := record.current; payment.bankRefundPending() && !s.now.Before(payment.bankRefundDue()) {
		payment = payment.next()
		payment.VirtualAccount.RefundStatus = RefundCompleted
		s.store(payment)
	}
}
