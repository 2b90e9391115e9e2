package steps

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/gate"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/ledger"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/store"
)

// When the breaker lets calls through again, the attempts that waited come back over this long.
const returnSpread = 3 * time.Second

type confirmStep struct {
	step
	paymentKey string
	amount     int64
	attempt    *ledger.Attempt
}

// Confirm records an attempt and moves it one step towards approved or declined.
//
// It begins by assuming that nothing is known about the order, which is nearly always so. The usual
// confirm is then one token, one INSERT that also counts the send, the call, and one UPDATE.
// If the INSERT finds a record, the step starts again from that.
func (e *Engine) Confirm(ctx context.Context, orderID, paymentKey string, amount int64) (Result, error) {
	ctx, cancel := e.detach(ctx, orderID)
	defer cancel()
	s := &confirmStep{paymentKey: paymentKey, amount: amount,
		Engine: e, record: store.Blank(orderID), claim: gate.Claim{Lane: gate.Queued, OrderID: orderID}}
	result, err := s.run(ctx, paymentKey,
		func(now time.Time) ledger.Plan { return s.plan(ctx, now) },
		func(now time.Time) error { return s.confirm(ctx, now) })
	if err == nil && result.RetryAfter > 0 {
		result.RetryAfter = s.adjust(result.RetryAfter, e.Now())
	}
	return result, err
}

func (s *confirmStep) plan(ctx context.Context, now time.Time) ledger.Plan {
	var isNew bool
	s.attempt, isNew = s.record.Present(s.paymentKey, s.amount, now)
	s.record.Age(now)
	switch {
	case !isNew && s.hold.Unticketed:
		// Only newcomers are turned away. This one has lost its ticket, or never had one.
		s.hold, s.claim.MaxWait = gate.Hold{}, 24*time.Hour
	case isNew && s.attempt.State == ledger.Pending && !s.admitNewcomer(ctx):
		s.attempt.TurnAway(now)
	}
	return s.record.PlanConfirm(s.attempt, now)
}

// admitNewcomer reports whether a new attempt can be sent now, or has a fair hope of it later.
func (s *confirmStep) admitNewcomer(ctx context.Context) bool {
	// One who is going to be turned away must not take a slot, which would then go unused.
	s.claim.MaxWait = ledger.ConfirmWindow
	if s.Health.seemedOverloaded() {
		s.claim.MaxWait = 0
	}
	if s.admit(ctx) {
		return true
	}
	report, err := s.Health.Report(ctx)
	if err == nil && report.Overloaded {
		return false
	}
	if s.hold.Unticketed && s.claim.MaxWait == 0 {
		s.hold, s.claim.MaxWait = gate.Hold{}, ledger.ConfirmWindow
		s.admit(ctx)
	}
	return !s.hold.Unticketed
}

func (s *confirmStep) confirm(ctx context.Context, now time.Time) error {
	request, receipt := s.record.CountConfirm(s.attempt, now)
	var outcome provider.Outcome
	err := s.send(ctx, receipt, now,
		func() (*provider.Payment, provider.Reply) { return s.Provider.Confirm(ctx, request) },
		func(answer ledger.Answer) {
			outcome = answer.Reply.Outcome
			attempt, _ := s.record.Present(s.paymentKey, s.amount, now)
			s.record.KeepSecrets(s.Keyring, attempt, answer.Payment)
			s.record.AnswerConfirm(attempt, answer, s.Now())
		})
	if err == nil && outcome == provider.OrderTaken {
		// The order has been approved under some key, perhaps one that we took to be declined.
		_, err = s.lookUpAll(ctx, s.record.Changeable())
	}
	return err
}

// adjust brings attempts back oldest first after an outage, and in time for their deadline.
func (s *confirmStep) adjust(wait time.Duration, now time.Time) time.Duration {
	age := max(now.Sub(s.attempt.CreateTime), 0)
	if s.hold.Reason == gate.BreakerOpen {
		wait += time.Duration(float64(returnSpread) / (1 + age.Minutes()))
	}
	if s.attempt.Sends == 0 {
		wait = min(wait, max(ledger.GiveUpAfter-age, time.Millisecond))
	}
	return wait
}
