package api

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"
	"uuid"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// tokenLifetime lets a buyer come back for the receipt or to cancel. A token also outlives the deadlines and check-ins of its order.
const tokenLifetime = 30 * kst.Day

// listed is an order as a caller may see it in a list. What the merchant keeps on it is not the buyer's to read.
func listed(caller auth.Caller, o *lifecycle.Order) *orderv1.Order {
	m := orderMessage(o)
	if caller.Kind != auth.Merchant {
		m.Metadata = nil
		for i, refund := range m.Refunds {
			refund.RequestedBy, refund.Failure = "", failureMessage(o.Refunds[i].RefusalForBuyer())
		}
	}
	return m
}

// answer is the order as the reply to a call about it.
func (s *Server) answer(ctx context.Context, o *lifecycle.Order, err error) (*orderv1.Order, error) {
	if err != nil {
		return nil, err
	}
	m := listed(auth.From(ctx), o)
	if o.Status == lifecycle.Pending {
		m.Checkout = s.checkoutMessage(o)
	}
	return m, nil
}

func (s *Server) checkoutMessage(o *lifecycle.Order) *orderv1.Checkout {
	m := &orderv1.Checkout{
		SdkUrl: s.config.SDKURL, ClientKey: s.config.ClientKey, Widget: strings.Contains(s.config.ClientKey, "_gck_"), CustomerKey: "@@ANONYMOUS",
		OrderId: o.ID, OrderName: o.Name, Currency: "KRW", Amount: o.Amount, TaxFreeAmount: o.TaxFree,
		UseEscrow: o.Escrow, CashReceiptType: o.CashReceipt,
	}
	if o.CustomerID != "" { // Toss wants a key that cannot be guessed, which a customerId may well be
		digest := sha256.Sum256(slices.Concat(s.config.CustomerKeySalt, []byte(o.CustomerID)))
		m.CustomerKey = uuid.UUID(digest[:16]).String()
	}
	if o.DepositDeadline.After(s.deps.Now()) {
		m.VirtualAccountDueDate = o.DepositDeadline.In(kst.Zone).Format("2006-01-02T15:04:05")
	}
	return m
}

func addBuyer(m *orderv1.Order, caller auth.Caller, buyer checkout.Buyer) {
	if buyer != (checkout.Buyer{}) && !caller.Page {
		m.Buyer = &orderv1.Buyer{Name: buyer.Name, Email: buyer.Email, Phone: buyer.Phone}
	}
	if m.Checkout != nil {
		m.Checkout.CustomerName, m.Checkout.CustomerEmail, m.Checkout.CustomerMobilePhone = buyer.Name, buyer.Email, buyer.Phone
	}
}

func (s *Server) addTokens(m *orderv1.Order, o *lifecycle.Order) {
	needed := []time.Time{o.ExpiresAt, o.DepositDeadline}
	for i := range o.Lines {
		needed = append(needed, o.Lines[i].Arrival())
	}
	expiresAt := s.deps.Now().Add(tokenLifetime)
	if last := slices.MaxFunc(needed, time.Time.Compare).Add(kst.Day); last.After(expiresAt) {
		expiresAt = last
	}
	// The page's token is in the path, because a phone may come back from its wallet in another browser.
	page := s.config.PublicURL + "/checkout/" + s.deps.Tokens.Issue(o.ID, auth.PageScope, expiresAt)
	m.OrderToken, m.CheckoutUrl = new(s.deps.Tokens.Issue(o.ID, auth.OrderScope, expiresAt)), &page
	if m.Checkout != nil {
		m.Checkout.SuccessUrl, m.Checkout.FailUrl = new(page+"/success"), new(page+"/fail")
	}
}
