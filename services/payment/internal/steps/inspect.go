package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Inspect returns an order's record with its attempts, and any others named, as the provider shows
// them now. It writes nothing. If the budget has no room to spare, it returns only how long to wait.
func (e *Engine) Inspect(ctx context.Context, orderID string, paymentKeys []string) (*ledger.Record, time.Duration, error) {
	ctx, cancel := e.detach(ctx, orderID)
	defer cancel()
	record, err := e.Store.Load(ctx, orderID)
	if err != nil {
		return nil, 0, err
	}
	keys := slices.Compact(slices.Sorted(slices.Values(slices.Concat(record.Changeable(), paymentKeys))))
	claim := gate.Claim{Lane: gate.Spare, Calls: len(keys)}
	for _, key := range keys {
		var payment *provider.Payment
		wait, err := e.read(ctx, claim, func() (reply provider.Reply) {
			payment, reply = e.Provider.LookUp(ctx, key)
			// A key that the caller names has a transaction behind it, so no error dismisses it.
			if reply.Outcome == provider.NotFound || !slices.Contains(paymentKeys, key) && record.Attempt(key).Dismisses(reply) {
				reply.Outcome = provider.OK
			}
			return reply
		})
		if wait > 0 || err != nil {
			return nil, wait, err
		}
		record.Mirror(key, payment, e.Now())
		claim = gate.Claim{Lane: gate.Prepaid}
	}
	return record, 0, nil
}

// Transactions reads a page of the provider's list, or returns how long to wait for room in the budget.
func (e *Engine) Transactions(ctx context.Context, query provider.TransactionQuery) (rows []provider.Transaction, wait time.Duration, err error) {
	ctx = context.WithoutCancel(ctx) // A caller who leaves says nothing about the provider.
	wait, err = e.read(ctx, gate.Claim{Lane: gate.Spare}, func() (reply provider.Reply) {
		rows, reply = e.Provider.Transactions(ctx, query)
		return reply
	})
	return rows, wait, err
}

// read makes a call that moves no money, unless the gate holds it.
func (e *Engine) read(ctx context.Context, claim gate.Claim, call func() provider.Reply) (time.Duration, error) {
	pass, hold := e.Gate.Admit(ctx, claim)
	if pass == nil {
		return hold.Wait, nil
	}
	defer pass.Release()
	reply := call()
	if hold = pass.Done(ctx, reply); hold.Wait <= 0 && reply.Outcome != provider.OK {
		return 0, fmt.Errorf("%w: %s", ErrNotNow, reply)
	}
	return hold.Wait, nil
}
