package checkout

import (
	"context"
	"encoding/json"
	"fmt"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/bank"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// Buyer is who an order is for. It is kept in the vault and never in the order's document or events.
type Buyer struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	Phone string `json:"phone,omitempty"`
}

// Account is the bank account that a refund goes to. It too is kept in the vault.
type Account struct {
	Bank   string `json:"bank"`
	Number string `json:"number"`
	Holder string `json:"holder"`
}

func buyerName(orderID string) string    { return "buyer:" + orderID }
func accountName(refundID string) string { return "account:" + refundID }

// Buyer returns an order's buyer, which is zero if none was given or it has been erased.
func (s *Service) Buyer(ctx context.Context, o *lifecycle.Order) (buyer Buyer, err error) {
	if o.HasBuyer {
		err = s.fetch(ctx, buyerName(o.ID), &buyer)
	}
	return buyer, err
}

// EraseBuyer erases an order's buyer, and the bank accounts that no pending refund needs, here and in payment.
func (s *Service) EraseBuyer(ctx context.Context, orderID string) (*lifecycle.Order, error) {
	return s.attend(ctx, orderID, func(ctx context.Context, t *turn) error {
		names := []string{buyerName(orderID)}
		for _, refund := range t.order.Refunds {
			if refund.Account != nil && refund.Status != lifecycle.RefundPending {
				names = append(names, accountName(refund.ID))
			}
		}
		for _, name := range names {
			if err := s.deps.Vault.Delete(ctx, s.deps.DB, name); err != nil {
				return err
			}
		}
		if err := t.eraseAccountsInPayment(ctx); err != nil {
			return err
		}
		_, err := t.intend(ctx, lifecycle.ForgetBuyer, nil)
		return err
	})
}

func (t *turn) eraseAccountsInPayment(ctx context.Context) error {
	if t.order.Payment == nil {
		return nil
	}
	reply, err := t.deps.Payments.EraseAccounts(ctx, &paymentv1.EraseAccountsRequest{OrderId: t.order.ID, KeepSaved: t.order.PendingRefund() != nil})
	if err != nil {
		return fmt.Errorf("call payment: %w", err)
	}
	_, err = t.apply(ctx, snapshotOf(reply.GetSnapshot(), nil), 0)
	return err
}

func (a *Account) masked() *lifecycle.BankAccount {
	if a == nil {
		return nil
	}
	return &lifecycle.BankAccount{Bank: a.Bank, MaskedNumber: bank.Mask(a.Number)}
}

func (s *Service) keepAccount(ctx context.Context, tx database.Querier, refundID string, account *Account) error {
	if account == nil {
		return nil
	}
	return s.keep(ctx, tx, accountName(refundID), account)
}

// refundAccount returns the account that a refund named; without one, payment uses the one that it has saved.
func (s *Service) refundAccount(ctx context.Context, refund *lifecycle.Refund) (*paymentv1.BankAccount, error) {
	if refund.Account == nil {
		return nil, nil
	}
	var account Account
	if err := s.fetch(ctx, accountName(refund.ID), &account); err != nil || account == (Account{}) { // erased
		return nil, err
	}
	return &paymentv1.BankAccount{BankCode: account.Bank, AccountNumber: account.Number, HolderName: account.Holder}, nil
}

func (s *Service) keep(ctx context.Context, tx database.Querier, name string, value any) error {
	plain, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.deps.Vault.Put(ctx, tx, name, plain)
}

func (s *Service) fetch(ctx context.Context, name string, into any) error {
	plain, err := s.deps.Vault.Get(ctx, s.deps.DB, name)
	if err != nil || plain == nil {
		return err
	}
	return json.Unmarshal(plain, into)
}
