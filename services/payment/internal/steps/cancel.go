package steps

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Cancel records an intent and moves it one step towards succeeded or failed.
// account, if given, overrides the refund account that the payment window collected.
func (e *Engine) Cancel(ctx context.Context, orderID string, terms ledger.Terms, account *provider.BankAccount) (Result, error) {
	ctx, cancel := e.detach(ctx, orderID)
	defer cancel()
	record, err := e.Store.Load(ctx, orderID)
	if err != nil {
		return Result{}, err
	}
	if account != nil {
		terms.RefundAccount = ledger.SealAccount(e.Keyring, orderID, *account)
	}
	if known := record.Intent(terms.ID); known != nil {
		terms.PaymentKey = known.PaymentKey
	}
	s := &step{Engine: e, record: record, claim: gate.Claim{Lane: gate.Direct, OrderID: orderID}}

	var intent *ledger.Intent
	plan := func(now time.Time) ledger.Plan {
		intent = s.record.Request(terms, now)
		s.record.Age(now)
		return s.record.PlanCancel(intent, now)
	}
	send := func(now time.Time) error {
		account, err := s.record.RefundAccount(e.Keyring, intent)
		if err != nil {
			return err
		}
		request, receipt := s.record.CountCancel(intent, now)
		request.RefundAccount = account
		return s.send(ctx, receipt, now,
			func() (*provider.Payment, provider.Reply) { return e.Provider.Cancel(ctx, request) },
			func(answer ledger.Answer) { s.record.AnswerCancel(s.record.Request(terms, now), answer, e.Now()) })
	}
	return s.run(ctx, terms.PaymentKey, plan, send)
}

// EraseAccounts erases the refund accounts that no pending intent needs.
func (e *Engine) EraseAccounts(ctx context.Context, orderID string, keepSaved bool) (Result, error) {
	record, err := e.Store.Load(ctx, orderID)
	if err != nil {
		return Result{}, err
	}
	s := &step{Engine: e, record: record}
	return s.run(ctx, "", func(time.Time) ledger.Plan {
		s.record.EraseAccounts(keepSaved)
		return ledger.Plan{Move: ledger.Done}
	}, nil)
}
