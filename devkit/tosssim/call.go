package tosssim

import (
	"context"
	"time"
)

// call is one request to Toss's API. It takes three steps: admit, execute and finish.
// A fault can park it before any of them. As at Toss, a parked call carries on
// even if its caller has gone: whoever releases it runs the steps that are left.
type call struct {
	operation  Operation
	secretKey  string
	authError  *Error
	testCode   string
	origin     string
	paymentKey string
	orderID    string
	body       []byte
	perform    func() reply
	logged     *Request

	record  *record // of paymentKey, if there is one
	fault   Fault
	traceID string
	claimed *replay // the idempotency key that this call is the first to use

	parkedBy *activeFault
	done     chan struct{} // closed when a parked call finishes

	admitted, answered, executed, finished bool

	reply reply
	rows  any // the body of a list's reply
}

// serve runs a call, and reports whether its caller is still there to be answered.
func (s *Simulator) serve(ctx context.Context, c *call) bool {
	if parked := s.start(c); !parked {
		return true
	}
	if c.fault.HangUp {
		return false
	}
	var elapsed <-chan time.Time
	if c.fault.Delay > 0 {
		// The wait is in real time as well, so that it also ends on a clock that stands still.
		elapsed = time.After(c.fault.Delay)
	}
	select {
	case <-c.done:
	case <-elapsed:
		s.lock()
		defer s.unlock()
		s.finish(c)
	case <-ctx.Done():
		return false
	}
	return true
}

func (s *Simulator) start(c *call) (parked bool) {
	s.lock()
	defer s.unlock()

	c.traceID = s.randomText(hexDigits, 32)
	if c.record = s.ledger.payments[c.paymentKey]; c.record != nil && c.orderID == "" {
		c.orderID = c.record.current.OrderID
	}
	c.logged.OrderID = c.orderID
	s.logRequest(c.logged, c.body)

	// The gateway's refusals come before any fault and leave nothing to replay.
	var fault *activeFault
	switch {
	case c.authError != nil:
		c.answer(reply{Error: c.authError})
	case s.limiter != nil && !s.limiter.AllowN(s.now, 1):
		s.ledger.totals.Throttled++
		c.answer(reply{Error: refusal("TOO_MANY_REQUESTS"), RetryAfter: "1"})
	default:
		if fault = s.faults.take(c.operation, c.orderID); fault != nil {
			c.fault = fault.Fault
		}
	}
	if !c.fault.Hold && c.fault.Delay == 0 {
		s.finish(c)
		return false
	}

	if !c.fault.InTransit {
		s.admit(c)
	}
	if c.fault.AfterCharge {
		s.execute(c)
	}
	s.park(c, fault)
	return true
}

func (c *call) answer(r reply) { c.reply, c.answered = r, true }

// admit takes the call's idempotency key and its payment, so that other calls find them busy.
func (s *Simulator) admit(c *call) {
	if c.admitted || c.answered {
		return
	}
	c.admitted = true
	if c.fault.stopsAtGateway() {
		c.answered = true
		return
	}
	s.claimKey(c)
	if !c.answered && c.operation == OpConfirm && c.record != nil && c.record.confirming == nil {
		c.record.confirming = c
	}
}

// execute does the work, and records the outcome under the idempotency key in the same step.
func (s *Simulator) execute(c *call) {
	if c.executed {
		return
	}
	c.executed = true
	switch {
	case c.answered, c.fault.isError() && !c.fault.AfterCharge:
	case c.testCode == "":
		c.answer(c.perform())
	case knownCode(c.testCode):
		c.answer(reply{Error: refusal(c.testCode)})
	default:
		c.answer(reply{Error: refusal("INVALID_TEST_CODE")})
	}

	outcome := c.reply
	if c.fault.isError() {
		c.answer(c.fault.errorReply(s.now))
		c.logged.Replayed = false
		if !c.fault.NotReplayed {
			outcome = c.reply
		}
	}
	s.recordOutcome(c, outcome)
}

func (s *Simulator) finish(c *call) {
	if c.finished {
		return
	}
	s.admit(c)
	s.execute(c)
	c.finished = true

	if c.claimed != nil {
		c.claimed.running = false
	}
	if c.record != nil && c.record.confirming == c {
		c.record.confirming = nil
	}
	if !c.fault.HangUp {
		c.logged.Status = c.status()
	}
	if c.reply.Error != nil {
		c.logged.Code = c.reply.Error.Code
	}
	if c.done != nil {
		s.unpark(c)
	}
}
