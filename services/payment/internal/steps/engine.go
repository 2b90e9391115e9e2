// Package steps carries out what the ledger decides: it writes the intent, calls the provider with no
// transaction open, and writes the result on condition that nobody else has written meanwhile.
//
// A step holds no lock, never sleeps and sends at most one request that can move money.
// Retrying is the caller's job.
package steps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

const (
	// Every lost race is another writer's progress, so few are lost in a row.
	maxConflicts = 20
	// A lookup that loses the race costs a call.
	maxLookups = 3

	// A process that was frozen for longer between counting a request and making it does not make it:
	// the others may since have decided that it will never arrive.
	sendWithin = 30 * time.Second

	// The time that a step may spend on the database, beyond its calls.
	storeTimeout = 30 * time.Second
)

// ErrContended means that other writers kept winning. Asking again is safe.
var ErrContended = errors.New("the order's payments are being changed by other requests")

// Engine takes steps.
type Engine struct {
	Store    *store.Store
	Provider provider.Provider
	Gate     *gate.Gate
	Keyring  *seal.Keyring
	Health   *Health
	Now      func() time.Time
	// CallTimeout is the provider's own.
	CallTimeout time.Duration
}

// Result is where an order stands after a step.
type Result struct {
	Record *ledger.Record
	// RetryAfter and RetryReason are set when there is no use in coming back sooner.
	RetryAfter  time.Duration
	RetryReason string
	// LookupTime is set by a refresh in which every lookup answered.
	LookupTime time.Time
}

// step is one call's work on one record.
type step struct {
	*Engine
	record *ledger.Record
	// claim is made for the next call, unless there is a pass left over or the step is held.
	claim gate.Claim
	pass  *gate.Pass
	hold  gate.Hold
	// sent means that the one request has been made; looked, that nothing new is to be had by a lookup.
	sent, looked bool
	// markAll marks every change, because the caller will not apply it.
	markAll bool
	// listed means that the provider lists a transaction of the payment, so no error dismisses it.
	listed bool
}

// detach lets a step outlive its caller: a reply that nobody waits for must still be recorded.
func (e *Engine) detach(ctx context.Context, orderID string) (context.Context, context.CancelFunc) {
	return context.WithTimeout(telemetry.WithOrderID(context.WithoutCancel(ctx), orderID), 3*e.CallTimeout+storeTimeout)
}

// admit reports whether the step holds a pass.
func (s *step) admit(ctx context.Context) bool {
	if s.pass == nil && s.hold.Reason == "" {
		s.pass, s.hold = s.Gate.Admit(ctx, s.claim)
	}
	return s.pass != nil
}

// call spends the pass. Whatever follows finishes what has been begun, and does not queue again.
func (s *step) call(ctx context.Context, request func() (*provider.Payment, provider.Reply)) (*provider.Payment, provider.Reply) {
	payment, reply := request()
	s.hold, s.pass = s.pass.Done(ctx, reply), nil
	if s.claim.Lane != gate.Spare {
		s.claim.Lane = gate.Direct
	}
	s.claim.Calls = 1
	return payment, reply
}

func (s *step) release() { s.pass.Release() }

// save writes the record. If somebody else has written first, it reads theirs and reports false.
func (s *step) save(ctx context.Context) (bool, error) {
	err := s.Store.Save(ctx, s.record)
	if !errors.Is(err, store.ErrConflict) {
		return err == nil, err
	}
	record, err := s.Store.Load(ctx, s.record.OrderID)
	if err == nil {
		s.record = record
	}
	return false, err
}

// send makes a request that has been counted in the record, once that count is committed.
// It then has answer apply the reply, to whichever version of the record is current.
func (s *step) send(ctx context.Context, receipt ledger.Receipt, counted time.Time,
	request func() (*provider.Payment, provider.Reply), answer func(ledger.Answer),
) error {
	if saved, err := s.save(ctx); !saved {
		return err
	}
	s.sent = true
	got := ledger.Answer{Receipt: receipt, Reply: provider.Reply{Outcome: provider.NotSent}}
	if s.Now().Sub(counted) < sendWithin {
		got.Payment, got.Reply = s.call(ctx, request)
	}
	// A provider that has just kept us waiting, or has not finished, gets no second call in this step.
	s.looked = got.Reply.Outcome == provider.NoReply || got.Reply.Outcome == provider.NotSent || got.Reply.Outcome == provider.InProgress

	for range maxConflicts {
		answer(got)
		if saved, err := s.save(ctx); saved || err != nil {
			return err
		}
		got.Overtaken = true
	}
	return ErrContended
}

// lookUp asks the provider about an attempt and applies the answer. If the record was written in the
// meantime, the answer may be older than that write, so it is dropped and the question asked again.
func (s *step) lookUp(ctx context.Context, paymentKey string) (answered bool, err error) {
	s.looked = true
	for range maxLookups {
		if !s.admit(ctx) {
			return false, nil
		}
		began := s.Now()
		payment, reply := s.call(ctx, func() (*provider.Payment, provider.Reply) { return s.Provider.LookUp(ctx, paymentKey) })
		attempt := s.record.Attempt(paymentKey)
		if attempt == nil {
			return false, fmt.Errorf("the record of %s has lost an attempt", s.record.OrderID)
		}
		if reply.Outcome != provider.OK && reply.Outcome != provider.NotFound {
			return !s.listed && attempt.Dismisses(reply), nil
		}
		was := attempt.State
		s.record.KeepSecrets(s.Keyring, attempt, payment)
		answered := s.record.Observe(attempt, payment, began)
		s.record.Marked = s.record.Marked || s.markAll && attempt.State != was
		if saved, err := s.save(ctx); saved || err != nil {
			return answered && saved, err
		}
	}
	return false, nil
}

// run makes the moves that plan asks for, until the step can do no more.
// plan is called afresh for every version of the record, and may change it.
func (s *step) run(ctx context.Context, paymentKey string, plan func(time.Time) ledger.Plan, send func(time.Time) error) (Result, error) {
	defer s.release()
	for range maxConflicts {
		now := s.Now()
		next := plan(now)
		if next.Move == ledger.Send && !s.sent && s.admit(ctx) {
			if err := send(now); err != nil {
				return Result{}, err
			}
			continue
		}
		saved, err := s.save(ctx)
		switch {
		case err != nil:
			return Result{}, err
		case !saved:
		case next.Move == ledger.LookUp && !s.looked:
			if _, err := s.lookUp(ctx, paymentKey); err != nil {
				return Result{}, err
			}
		default:
			return s.result(next), nil
		}
	}
	return Result{}, ErrContended
}

// The reason given when it is our own pacing that holds a step back.
const reasonBackoff = "BACKOFF"

func (s *step) result(next ledger.Plan) Result {
	result := Result{Record: s.record}
	switch {
	case next.Move == ledger.Done:
	case s.hold.Reason != "" && (next.Move != ledger.Wait || s.hold.Wait >= next.Rest):
		result.RetryAfter, result.RetryReason = s.hold.Wait, string(s.hold.Reason)
	case next.Rest > 0:
		result.RetryAfter, result.RetryReason = next.Rest, reasonBackoff
	}
	return result
}
