package tosssim

import (
	"cmp"
	"time"
)

// wireMethods are the per-method objects of a Payment or a Settlement.
type wireMethods struct {
	Card            *wireCard `json:"card"`
	EasyPay         object    `json:"easyPay"`
	Transfer        object    `json:"transfer"`
	MobilePhone     object    `json:"mobilePhone"`
	VirtualAccount  object    `json:"virtualAccount"`
	GiftCertificate object    `json:"giftCertificate"`
}

type wireCard struct {
	Amount                int64   `json:"amount"`
	IssuerCode            string  `json:"issuerCode"`
	AcquirerCode          string  `json:"acquirerCode"`
	Number                string  `json:"number"`
	InstallmentPlanMonths int     `json:"installmentPlanMonths"`
	IsInterestFree        bool    `json:"isInterestFree"`
	InterestPayer         *string `json:"interestPayer"`
	ApproveNo             string  `json:"approveNo"`
	UseCardPoint          bool    `json:"useCardPoint"`
	CardType              string  `json:"cardType"`
	OwnerType             string  `json:"ownerType"`
	AcquireStatus         string  `json:"acquireStatus"`
}

func methodsOnWire(p *Payment, at time.Time) wireMethods {
	switch p.Method {
	case MethodEasyPay:
		return wireMethods{Card: cardOnWire(p), EasyPay: object{"provider": "토스페이", "amount": 0, "discountAmount": 0}}
	case MethodTransfer:
		return wireMethods{Transfer: object{"bankCode": "88", "settlementStatus": "INCOMPLETED"}}
	case MethodMobilePhone:
		return wireMethods{MobilePhone: object{
			"customerMobilePhone": "01000000000", "settlementStatus": "INCOMPLETED", "receiptUrl": pageURL("", "receipts", p),
		}}
	case MethodVirtualAccount:
		return wireMethods{VirtualAccount: accountOnWire(p, at)}
	default:
		return wireMethods{Card: cardOnWire(p)}
	}
}

func cardOnWire(p *Payment) *wireCard {
	return &wireCard{
		Amount: p.Amount, IssuerCode: "41", AcquirerCode: "41", Number: "40000012****345*",
		ApproveNo: serialNumber(p), CardType: "신용", OwnerType: "개인", AcquireStatus: "READY",
	}
}

func accountOnWire(p *Payment, at time.Time) object {
	var refundAccount object
	if account := p.RefundAccount; account != nil && at.Sub(p.RequestedAt) < refundAccountReadable {
		refundAccount = object{"bankCode": bankCode(account.Bank), "accountNumber": account.AccountNumber, "holderName": account.HolderName}
	}
	return object{
		"accountType":          "일반",
		"accountNumber":        p.VirtualAccount.Number,
		"bankCode":             "88",
		"customerName":         cmp.Or(p.CustomerName, "구매자"),
		"depositorName":        nil,
		"dueDate":              wireTime(p.VirtualAccount.DueDate),
		"expired":              at.After(p.VirtualAccount.DueDate),
		"refundStatus":         p.VirtualAccount.RefundStatus,
		"settlementStatus":     "INCOMPLETED",
		"refundReceiveAccount": refundAccount,
	}
}

// hasCashReceipt reports whether a receipt was asked for and the cash has arrived.
func (p *Payment) hasCashReceipt() bool {
	return p.CashReceipt != "" && p.Charged() > 0 && (p.Method == MethodTransfer || p.Method == MethodVirtualAccount)
}

func cashReceiptsOnWire(p *Payment, url string) (receipt object, history []object) {
	entry := func(key, kind string, amount, taxFree int64, at time.Time) object {
		return object{
			"receiptKey": key, "transactionType": kind, "amount": amount, "taxFreeAmount": taxFree, "requestedAt": wireTime(at),
			"orderId": p.OrderID, "orderName": p.OrderName, "type": p.CashReceipt, "issueNumber": serialNumber(p), "receiptUrl": url,
			"businessNumber": "0000000000", "customerIdentityNumber": "01000000000", "issueStatus": "COMPLETED", "failure": nil,
		}
	}
	key := "rc_" + p.PaymentKey
	history = []object{entry(key, "CONFIRM", p.Amount, p.TaxFreeAmount, p.ApprovedAt)}
	for _, cancel := range p.Cancels {
		history = append(history, entry("c_"+cancel.TransactionKey, "CANCEL", cancel.Amount, cancel.TaxFreeAmount, cancel.At))
	}
	return object{
		"type": p.CashReceipt, "receiptKey": key, "issueNumber": serialNumber(p), "receiptUrl": url,
		"amount": p.Amount, "taxFreeAmount": p.TaxFreeAmount,
	}, history
}
