package tosssim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"time"
)

const apiVersion = "2022-11-16"

// wirePayment is Toss's Payment object. As at Toss, an absent part is null and never left out.
type wirePayment struct {
	MID                string  `json:"mId"`
	Version            string  `json:"version"`
	PaymentKey         string  `json:"paymentKey"`
	OrderID            string  `json:"orderId"`
	OrderName          string  `json:"orderName"`
	Type               string  `json:"type"`
	Status             Status  `json:"status"`
	Method             *string `json:"method"`
	Currency           string  `json:"currency"`
	Country            string  `json:"country"`
	TotalAmount        int64   `json:"totalAmount"`
	BalanceAmount      int64   `json:"balanceAmount"`
	SuppliedAmount     int64   `json:"suppliedAmount"`
	VAT                int64   `json:"vat"`
	TaxFreeAmount      int64   `json:"taxFreeAmount"`
	TaxExemptionAmount int64   `json:"taxExemptionAmount"`
	RequestedAt        string  `json:"requestedAt"`
	ApprovedAt         *string `json:"approvedAt"`
	LastTransactionKey *string `json:"lastTransactionKey"`
	UseEscrow          *bool   `json:"useEscrow"`
	CultureExpense     bool    `json:"cultureExpense"`
	PartialCancelable  bool    `json:"isPartialCancelable"`
	Secret             *string `json:"secret"`
	wireMethods
	Cancels      []wireCancel      `json:"cancels"`
	CashReceipt  object            `json:"cashReceipt"`
	CashReceipts []object          `json:"cashReceipts"`
	Discount     object            `json:"discount"`
	Receipt      *wireLink         `json:"receipt"`
	Checkout     wireLink          `json:"checkout"`
	Failure      *wireError        `json:"failure"`
	Metadata     map[string]string `json:"metadata"`
}

// object is a part of a reply that is too rare to be worth a type.
type object map[string]any

type wireLink struct {
	URL string `json:"url"`
}

type wireError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type wireCancel struct {
	TransactionKey         string  `json:"transactionKey"`
	Reason                 string  `json:"cancelReason"`
	Amount                 int64   `json:"cancelAmount"`
	TaxFreeAmount          int64   `json:"taxFreeAmount"`
	RefundableAmount       int64   `json:"refundableAmount"`
	CanceledAt             string  `json:"canceledAt"`
	Status                 string  `json:"cancelStatus"`
	TaxExemptionAmount     int64   `json:"taxExemptionAmount"`
	CardDiscountAmount     int64   `json:"cardDiscountAmount"`
	TransferDiscountAmount int64   `json:"transferDiscountAmount"`
	EasyPayDiscountAmount  int64   `json:"easyPayDiscountAmount"`
	ReceiptKey             *string `json:"receiptKey"`
	CancelRequestID        *string `json:"cancelRequestId"`
}

// snapshot is a payment as one reply or webhook shows it.
type snapshot struct {
	Payment    *Payment  `json:"payment"`
	At         time.Time `json:"at"`
	WithSecret bool      `json:"withSecret,omitempty"`
	// Origin is the simulator's own address, for links to its pages.
	Origin string `json:"origin,omitempty"`
}

func (v *snapshot) onWire() *wirePayment {
	p := v.Payment
	balance, taxFree := p.cancelable()
	vat := vatWithin(balance - taxFree)
	wire := &wirePayment{
		MID: MerchantID, Version: apiVersion, Type: "NORMAL", Currency: "KRW", Country: "KR",
		PaymentKey: p.PaymentKey, OrderID: p.OrderID, OrderName: p.OrderName, Status: p.Status,
		TotalAmount: p.Amount, BalanceAmount: balance, SuppliedAmount: balance - taxFree - vat, VAT: vat, TaxFreeAmount: taxFree,
		RequestedAt:        wireTime(p.RequestedAt),
		LastTransactionKey: nullable(p.LastTransactionKey),
		PartialCancelable:  p.partialCancelable(),
		Cancels:            cancelsOnWire(p),
		Checkout:           wireLink{pageURL(v.Origin, "window", p)},
	}
	if p.Window != nil {
		wire.Metadata = p.Window.Metadata
	}
	if p.Status != StatusReady && p.Status != StatusExpired {
		wire.Method, wire.UseEscrow = new(koreanMethods[p.Method]), new(p.Escrow)
	}
	switch {
	case p.confirmed():
		wire.wireMethods = methodsOnWire(p, v.At)
		wire.Receipt = &wireLink{pageURL(v.Origin, "receipts", p)}
		if v.WithSecret {
			wire.Secret = &p.Secret
		}
	case p.Status == StatusAborted:
		wire.Failure = refusal(p.declineCode()).onWire()
	case p.Status == StatusExpired:
		wire.Failure = refusal("EXPIRED_PAYMENT").onWire()
	}
	if !p.ApprovedAt.IsZero() {
		wire.ApprovedAt = new(wireTime(p.ApprovedAt))
	}
	if p.hasCashReceipt() {
		wire.CashReceipt, wire.CashReceipts = cashReceiptsOnWire(p, wire.Receipt.URL)
	}
	return wire
}

func cancelsOnWire(p *Payment) []wireCancel {
	var cancels []wireCancel
	balance := p.Amount
	for _, cancel := range p.Cancels {
		balance -= cancel.Amount
		wire := wireCancel{
			TransactionKey: cancel.TransactionKey, Reason: cancel.Reason, Status: "DONE", CanceledAt: wireTime(cancel.At),
			Amount: cancel.Amount, TaxFreeAmount: cancel.TaxFreeAmount, RefundableAmount: balance,
		}
		if p.hasCashReceipt() {
			wire.ReceiptKey = new("c_" + cancel.TransactionKey)
		}
		cancels = append(cancels, wire)
	}
	return cancels
}

// pageURL links to one of the simulator's pages. A webhook or a list has no origin to use.
func pageURL(origin, page string, p *Payment) string {
	return cmp.Or(origin, "https://simulator.invalid") + "/" + page + "/" + p.PaymentKey
}

// vatWithin is the tenth that was added to make amount, rounded half up.
func vatWithin(amount int64) int64 { return amount/11 + (amount%11+5)/11 }

func wireTime(t time.Time) string { return t.In(korea).Format(time.RFC3339) }

func nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// serialNumber is a stable eight-digit number for a payment, such as its approval number.
func serialNumber(p *Payment) string {
	return fmt.Sprintf("%08d", crc32.ChecksumIEEE([]byte(p.PaymentKey))%100_000_000)
}

// wholeWon reads an amount, which Toss also takes in the form 1000.0.
func wholeWon(number json.Number) (int64, bool) {
	if won, err := number.Int64(); err == nil {
		return won, true
	}
	won, err := number.Float64()
	if err != nil || won != math.Trunc(won) || math.Abs(won) > 1<<53 {
		return 0, false
	}
	return int64(won), true
}
