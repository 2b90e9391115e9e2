package steps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// ErrNotNow means that the provider could not be asked, or gave no answer. Asking again is safe.
var ErrNotNow = errors.New("the provider cannot be asked now")

// Refresh looks up every attempt that could still change, and marks what it finds.
func (e *Engine) Refresh(ctx context.Context, orderID string, lane gate.Lane) (Result, error) {
	return e.refresh(ctx, orderID, lane, "")
}

// LookUp is Refresh, in the background, for one recorded attempt that the provider lists a transaction of.
func (e *Engine) LookUp(ctx context.Context, orderID, paymentKey string) (Result, error) {
	return e.refresh(ctx, orderID, gate.Spare, paymentKey)
}

func (e *Engine) refresh(ctx context.Context, orderID string, lane gate.Lane, listedKey string) (Result, error) {
	ctx, cancel := e.detach(ctx, orderID)
	defer cancel()
	began := e.Now()
	record, err := e.Store.Load(ctx, orderID)
	if err != nil {
		return Result{}, err
	}
	s := &step{Engine: e, record: record, claim: gate.Claim{Lane: lane, OrderID: orderID}, markAll: true, listed: listedKey != ""}
	defer s.release()

	unsettled := record.Unsettled()
	record.Age(began)
	record.Marked = record.Unsettled() != unsettled
	if _, err := s.save(ctx); err != nil {
		return Result{}, err
	}
	keys := s.record.Changeable()
	if s.listed {
		keys = []string{listedKey}
	}
	answered, err := s.lookUpAll(ctx, keys)
	if err != nil {
		return Result{}, err
	}
	if !answered {
		return s.result(ledger.Plan{Move: ledger.LookUp}), nil
	}
	return Result{Record: s.record, LookupTime: began}, nil
}

// lookUpAll takes the tokens for all its lookups at once. One at a time, a small bucket would always
// run out before the last.
func (s *step) lookUpAll(ctx context.Context, paymentKeys []string) (allAnswered bool, err error) {
	s.claim.Calls = len(paymentKeys)
	allAnswered = true
	for i, key := range paymentKeys {
		if i > 0 && s.hold.Reason == "" {
			s.pass, s.hold = s.Gate.Admit(ctx, gate.Claim{Lane: gate.Prepaid})
		}
		answered, err := s.lookUp(ctx, key)
		if err != nil {
			return false, err
		}
		allAnswered = allAnswered && answered
	}
	return allAnswered, nil
}

// Adopt looks up a payment that we have no attempt for, records it as an attempt for amount and marks
// the change. It reports false if the provider shows no such approved payment for this order and amount.
func (e *Engine) Adopt(ctx context.Context, orderID, paymentKey string, amount int64) (adopted bool, err error) {
	ctx, cancel := e.detach(ctx, orderID)
	defer cancel()
	record, err := e.Store.Load(ctx, orderID)
	if err != nil {
		return false, err
	}
	s := &step{Engine: e, record: record, claim: gate.Claim{Lane: gate.Spare}, markAll: true, listed: true}
	defer s.release()

	if record.Attempt(paymentKey) != nil { // Order has presented it since, or an earlier call adopted it.
		answered, err := s.lookUp(ctx, paymentKey)
		if err == nil && !answered {
			err = ErrNotNow
		}
		return answered && s.record.Attempt(paymentKey).State == ledger.Succeeded, err
	}
	if !s.admit(ctx) {
		return false, fmt.Errorf("%w: %s for %s", ErrNotNow, s.hold.Reason, s.hold.Wait.Round(time.Millisecond))
	}
	payment, reply := s.call(ctx, func() (*provider.Payment, provider.Reply) { return e.Provider.LookUp(ctx, paymentKey) })
	switch {
	case reply.Outcome == provider.NotFound:
		return false, nil
	case reply.Outcome != provider.OK:
		return false, fmt.Errorf("%w: %s", ErrNotNow, reply)
	case !record.Adopt(paymentKey, amount, payment, e.Now()):
		return false, nil
	}
	record.KeepSecrets(e.Keyring, record.Attempt(paymentKey), payment)
	saved, err := s.save(ctx)
	if err == nil && !saved {
		err = ErrContended
	}
	return saved, err
}

// CheckKeys looks up a payment that cannot exist. Being told so proves that the key is accepted.
func (e *Engine) CheckKeys(ctx context.Context) (accepted bool, detail string, err error) {
	pass, hold := e.Gate.Admit(ctx, gate.Claim{Lane: gate.Direct, OrderID: "key-check"})
	if pass == nil {
		return false, "", fmt.Errorf("%w: %s for %s", ErrNotNow, hold.Reason, hold.Wait.Round(time.Millisecond))
	}
	_, reply := e.Provider.LookUp(context.WithoutCancel(ctx), "hanbeon-key-check")
	pass.Done(ctx, reply)
	return reply.Outcome == provider.NotFound || reply.Outcome == provider.OK, reply.String(), nil
}
