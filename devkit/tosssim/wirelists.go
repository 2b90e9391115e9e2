package tosssim

import "time"

// feeBasisPoints is the fee on every method, VAT included.
const feeBasisPoints = 330

// wireRow is what the rows of both lists have in common.
type wireRow struct {
	MID            string `json:"mId"`
	TransactionKey string `json:"transactionKey"`
	PaymentKey     string `json:"paymentKey"`
	OrderID        string `json:"orderId"`
	Method         string `json:"method"`
	Currency       string `json:"currency"`
	Amount         int64  `json:"amount"`
}

type wireTransaction struct {
	wireRow
	CustomerKey   *string `json:"customerKey"`
	UseEscrow     bool    `json:"useEscrow"`
	ReceiptURL    string  `json:"receiptUrl"`
	Status        Status  `json:"status"`
	TransactionAt string  `json:"transactionAt"`
}

type wireSettlement struct {
	wireRow
	InterestFee  int64     `json:"interestFee"`
	Fees         []wireFee `json:"fees"`
	SupplyAmount int64     `json:"supplyAmount"`
	VAT          int64     `json:"vat"`
	PayOutAmount int64     `json:"payOutAmount"`
	ApprovedAt   string    `json:"approvedAt"`
	SoldDate     string    `json:"soldDate"`
	PaidOutDate  string    `json:"paidOutDate"`
	wireMethods
	Cancel *wireCancel `json:"cancel"`
}

type wireFee struct {
	Type string `json:"type"`
	Fee  int64  `json:"fee"`
}

func (t *transaction) rowOnWire(amount int64) wireRow {
	return wireRow{
		MID: MerchantID, TransactionKey: t.Key, PaymentKey: t.Payment.PaymentKey, OrderID: t.Payment.OrderID,
		Method: koreanMethods[t.Payment.Method], Currency: "KRW", Amount: amount,
	}
}

// transactionOnWire shows a refund as a positive amount.
func transactionOnWire(t *transaction) wireTransaction {
	return wireTransaction{
		wireRow:       t.rowOnWire(max(t.Moved, -t.Moved)),
		UseEscrow:     t.Payment.Escrow,
		ReceiptURL:    pageURL("", "receipts", t.Payment),
		Status:        t.Status,
		TransactionAt: wireTime(time.Unix(t.At, 0)),
	}
}

// settlementOnWire shows a refund, and the fee that it gives back, as negative amounts.
func settlementOnWire(t *transaction) wireSettlement {
	sold := time.Unix(t.At, 0).In(korea)
	fee := t.Moved * feeBasisPoints / 10_000
	wire := wireSettlement{
		wireRow:      t.rowOnWire(t.Moved),
		Fees:         []wireFee{{Type: "BASE", Fee: fee}},
		VAT:          vatWithin(max(fee, -fee)),
		PayOutAmount: t.Moved - fee,
		ApprovedAt:   wireTime(t.Payment.ApprovedAt),
		SoldDate:     sold.Format(time.DateOnly),
		PaidOutDate:  sold.AddDate(0, 0, payoutAfterDays).Format(time.DateOnly),
		wireMethods:  methodsOnWire(t.Payment, sold),
	}
	if t.Moved < 0 {
		cancels := cancelsOnWire(t.Payment)
		wire.Cancel, wire.VAT = &cancels[len(cancels)-1], -wire.VAT
	}
	wire.SupplyAmount = fee - wire.VAT
	return wire
}
