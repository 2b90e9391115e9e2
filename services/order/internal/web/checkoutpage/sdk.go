package checkoutpage

import (
	"slices"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// Toss takes 100 won by card, but 200 from a bank account.
const minimumWithoutCard = 200

// paymentForm is what the pay page shows besides the order.
type paymentForm struct {
	notice  notice
	delayed bool
	sdkURL  string
	setup   *sdkSetup // nil for an order of 0 won
}

// sdkSetup is read by assets/pay.js and handed to Toss's SDK.
type sdkSetup struct {
	ClientKey   string     `json:"clientKey"`
	CustomerKey string     `json:"customerKey,omitempty"`
	Widget      bool       `json:"widget"`
	Amount      sdkAmount  `json:"amount"`
	Request     sdkRequest `json:"request"`
	// The SDK refuses the options of any method but the chosen one.
	Options map[string]sdkOptions `json:"options"`

	tooLateToDeposit bool
}

type sdkAmount struct {
	Currency string `json:"currency"`
	Value    int64  `json:"value"`
}

type sdkRequest struct {
	OrderID             string `json:"orderId"`
	OrderName           string `json:"orderName"`
	SuccessURL          string `json:"successUrl"`
	FailURL             string `json:"failUrl"`
	TaxFreeAmount       int64  `json:"taxFreeAmount"`
	CustomerName        string `json:"customerName,omitempty"`
	CustomerEmail       string `json:"customerEmail,omitempty"`
	CustomerMobilePhone string `json:"customerMobilePhone,omitempty"`
}

type sdkOptions struct {
	UseEscrow   bool           `json:"useEscrow,omitzero"`
	CashReceipt sdkCashReceipt `json:"cashReceipt,omitzero"`
	DueDate     string         `json:"dueDate,omitzero"`
}

type sdkCashReceipt struct {
	Type string `json:"type"`
}

func newSDKSetup(checkout *orderv1.Checkout, successURL, failURL string) *sdkSetup {
	transfer := sdkOptions{UseEscrow: checkout.GetUseEscrow(), CashReceipt: sdkCashReceipt{checkout.GetCashReceiptType()}}
	account := transfer
	if !checkout.GetWidget() { // the widget has no deadline option; the order service closes the account itself
		account.DueDate = checkout.GetVirtualAccountDueDate()
	}
	options := map[string]sdkOptions{}
	for name, chosen := range map[string]sdkOptions{"transfer": transfer, "virtualAccount": account} {
		if chosen != (sdkOptions{}) {
			options[name] = chosen
		}
	}
	return &sdkSetup{
		ClientKey:   checkout.GetClientKey(),
		CustomerKey: checkout.GetCustomerKey(),
		Widget:      checkout.GetWidget(),
		Amount:      sdkAmount{checkout.GetCurrency(), checkout.GetAmount()},
		Options:     options,
		Request: sdkRequest{
			OrderID:             checkout.GetOrderId(),
			OrderName:           checkout.GetOrderName(),
			SuccessURL:          successURL,
			FailURL:             failURL,
			TaxFreeAmount:       checkout.GetTaxFreeAmount(),
			CustomerName:        checkout.GetCustomerName(),
			CustomerEmail:       checkout.GetCustomerEmail(),
			CustomerMobilePhone: checkout.GetCustomerMobilePhone(),
		},
		tooLateToDeposit: checkout.GetVirtualAccountDueDate() == "",
	}
}

func (s *sdkSetup) cardOnly() bool { return s.Amount.Value < minimumWithoutCard }

// windowMethod is a choice on the page of a payment-window key. The widget draws its own.
type windowMethod struct {
	code, optionsName string
	name, hint        locale.Text
}

func (s *sdkSetup) methods() []windowMethod {
	methods := []windowMethod{
		{"CARD", "card", locale.Text{"카드 · 간편결제", "Card or easy pay"}, locale.Text{"신용·체크카드, 토스페이, 카카오페이 등", "Credit and debit cards, Toss Pay, Kakao Pay and more"}},
		{"TRANSFER", "transfer", locale.Text{"계좌이체", "Bank transfer"}, locale.Text{"내 계좌에서 바로 이체", "Straight from your bank account"}},
		{"VIRTUAL_ACCOUNT", "virtualAccount", locale.Text{"가상계좌", "Virtual account"}, locale.Text{"계좌번호를 받아 기한 안에 입금", "Get an account number and deposit later"}},
		{"MOBILE_PHONE", "mobilePhone", locale.Text{"휴대폰", "Mobile phone"}, locale.Text{"다음 달 통신요금에 합산", "Added to your phone bill"}},
	}
	if s.cardOnly() {
		return methods[:1]
	}
	return slices.DeleteFunc(methods, func(m windowMethod) bool { return s.tooLateToDeposit && m.code == "VIRTUAL_ACCOUNT" })
}
