package api

import (
	"fmt"
	"net/mail"
	"net/url"
	"regexp"
	"strings"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/typed"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// cashReceiptTypes are the words of Toss's SDK.
var cashReceiptTypes = map[orderv1.CashReceiptType]string{
	orderv1.CashReceiptType_CASH_RECEIPT_TYPE_PERSONAL: "소득공제",
	orderv1.CashReceiptType_CASH_RECEIPT_TYPE_BUSINESS: "지출증빙",
	orderv1.CashReceiptType_CASH_RECEIPT_TYPE_NONE:     "미발행",
}

func (s *Server) draftOf(caller auth.Caller, r *orderv1.CreateOrderRequest) (draft checkout.Draft, err error) {
	draft = checkout.Draft{
		Points: r.GetPoints(), Discount: r.GetDiscountAmount(), ShippingFee: r.GetShippingFee(),
		CustomerID: r.GetCustomerId(), Reference: strings.TrimSpace(r.GetReference()), Coupon: strings.TrimSpace(r.GetCouponCode()),
		Metadata: r.GetMetadata(), ReturnURL: strings.TrimSpace(r.GetReturnUrl()),
		MerchantConfirms: r.GetConfirmBy() == orderv1.ConfirmBy_CONFIRM_BY_MERCHANT,
		CashReceipt:      cashReceiptTypes[r.GetCashReceiptType()], Escrow: r.GetUseEscrow(),
		ExpiresAt: pbtime.Time(r.GetExpireTime()), DepositDeadline: pbtime.Time(r.GetDepositDeadline()),
	}
	if caller.Kind != auth.Merchant {
		if field := merchantField(r); field != "" {
			return draft, problem.New(problem.PermissionDenied, "only the merchant may set %s", field).With("field", field)
		}
		draft.CustomerID, draft.ByBuyer = caller.CustomerID, true
	}
	if draft.Items, err = itemsOf(r.GetLines()); err != nil {
		return draft, err
	}
	if draft.Buyer, err = buyerOf(r.GetBuyer()); err != nil {
		return draft, err
	}
	return draft, s.checkReturnURL(caller, draft.ReturnURL)
}

// merchantField names a field of the request that only the merchant may set, if there is one.
func merchantField(r *orderv1.CreateOrderRequest) string {
	for i, line := range r.GetLines() {
		if isCustom(line) {
			return fmt.Sprintf("lines[%d].unitPrice", i)
		}
	}
	switch {
	case r.GetDiscountAmount() != 0:
		return "discountAmount"
	case r.GetShippingFee() != 0:
		return "shippingFee"
	case r.GetReference() != "":
		return "reference"
	case len(r.GetMetadata()) > 0:
		return "metadata"
	case r.GetConfirmBy() != orderv1.ConfirmBy_CONFIRM_BY_UNSPECIFIED:
		return "confirmBy"
	case r.GetExpireTime() != nil:
		return "expireTime"
	case r.GetDepositDeadline() != nil:
		return "depositDeadline"
	}
	return ""
}

func isCustom(line *orderv1.LineInput) bool {
	return line.UnitPrice != nil || line.GetName() != "" || line.GetSku() != "" || line.GetTaxFree()
}

func itemsOf(lines []*orderv1.LineInput) ([]checkout.Item, error) {
	items := make([]checkout.Item, len(lines))
	for i, line := range lines {
		var err error
		if items[i], err = itemOf(line, func(name string) string { return fmt.Sprintf("lines[%d].%s", i, name) }); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func itemOf(line *orderv1.LineInput, field func(string) string) (item checkout.Item, err error) {
	item = checkout.Item{ProductID: line.GetProductId(), Quantity: max(1, int64(line.GetQuantity()))}
	name, dated := strings.TrimSpace(line.GetName()), line.GetCheckIn() != "" || line.GetCheckOut() != ""
	switch {
	case item.ProductID != "" && isCustom(line):
		return item, problem.Invalid(field("productId"), "the catalog sets this line's name, price and tax; leave them out, or leave out productId")
	case item.ProductID != "" && dated:
		item.CheckIn, item.CheckOut, err = dateRange(field("checkIn"), line.GetCheckIn(), field("checkOut"), line.GetCheckOut())
		if err == nil && item.CheckIn.Equal(item.CheckOut) {
			err = problem.Invalid(field("checkOut"), "it must be after checkIn")
		}
		return item, err
	case item.ProductID != "":
		return item, nil
	case dated, name == "" && line.UnitPrice == nil:
		return item, problem.Invalid(field("productId"), "a line needs a productId, or else a name and a unitPrice and no dates")
	case name == "":
		return item, problem.Invalid(field("name"), "value is required")
	case line.UnitPrice == nil:
		return item, problem.Invalid(field("unitPrice"), "value is required")
	}
	item.Custom = &pricing.Line{
		Kind: pricing.Custom, Name: name, SKU: line.GetSku(), UnitPrice: line.GetUnitPrice(), Quantity: item.Quantity, TaxFree: line.GetTaxFree(),
	}
	return item, nil
}

func dateOf(field, text string) (time.Time, error) {
	date, err := kst.ParseDate(text)
	if err != nil {
		return date, problem.Invalid(field, "%v", err)
	}
	return date, nil
}

func dateRange(firstField, firstText, lastField, lastText string) (first, last time.Time, err error) {
	if first, err = dateOf(firstField, firstText); err != nil {
		return first, last, err
	}
	if last, err = dateOf(lastField, lastText); err == nil && last.Before(first) {
		err = problem.Invalid(lastField, "it is before %s", firstField)
	}
	return first, last, err
}

var (
	phonePunctuation = strings.NewReplacer("(", "", ")", "", ".", "")
	koreanPrefix     = regexp.MustCompile(`^\+820?`)
	phoneDigits      = regexp.MustCompile(`^[0-9]{8,15}$`)
)

// buyerOf cleans the details now, because Toss's SDK would refuse to open over a hyphen in a phone number.
func buyerOf(m *orderv1.Buyer) (checkout.Buyer, error) {
	buyer := checkout.Buyer{Name: strings.TrimSpace(m.GetName()), Email: strings.ToLower(strings.TrimSpace(m.GetEmail()))}
	if buyer.Email != "" {
		address, err := mail.ParseAddress(buyer.Email)
		if err != nil {
			return buyer, problem.Invalid("buyer.email", "it is not an email address")
		}
		buyer.Email = address.Address
	}
	if phone := phonePunctuation.Replace(typed.Squeeze(m.GetPhone())); phone != "" {
		buyer.Phone = strings.TrimPrefix(koreanPrefix.ReplaceAllString(phone, "0"), "+")
		if !phoneDigits.MatchString(buyer.Phone) {
			return buyer, problem.Invalid("buyer.phone", "it must have 8 to 15 digits")
		}
	}
	return buyer, nil
}

// checkReturnURL keeps a buyer from using our checkout page as a redirect to anywhere.
func (s *Server) checkReturnURL(caller auth.Caller, returnURL string) error {
	if returnURL == "" {
		return nil
	}
	parsed, err := url.Parse(returnURL)
	switch {
	case err != nil, parsed.Scheme != "http" && parsed.Scheme != "https", parsed.Host == "", parsed.User != nil:
		return problem.Invalid("returnUrl", "it must be an absolute http or https URL")
	case caller.Kind != auth.Merchant && !s.isAllowedOrigin(parsed.Scheme+"://"+parsed.Host):
		return problem.Invalid("returnUrl", "its origin is not in ALLOWED_ORIGINS")
	}
	return nil
}
