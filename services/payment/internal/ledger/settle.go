package ledger

import (
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// settleIntents ends every intent that the attempt's payment decides, so that one snapshot never
// shows a cancel without its intent's success, or the reverse.
func (r *Record) settleIntents(a *Attempt, now time.Time) {
	for _, in := range r.Intents {
		if in.PaymentKey == a.PaymentKey {
			in.settle(a, now)
		}
	}
}

// settle ends an intent on what the payment shows. Time alone never fails one.
func (in *Intent) settle(a *Attempt, now time.Time) {
	payment := a.Payment
	balance, _ := a.balance()
	switch aborts := payment.count(in, provider.CancelAborted); {
	case in.State == Succeeded:
	case in.carriedOut(payment):
		in.State, in.Refusal, in.Stalled, in.SettleTime, in.RefundAccount = Succeeded, nil, false, now, nil
	case in.State == Failed || payment.count(in, provider.CancelRunning) > 0:
	case in.Close:
		if payment.State == Paid {
			in.fail(new(depositArrived), now)
		}
	case aborts > in.Aborts:
		in.Aborts = aborts
		in.nextKey()
		in.fail(new(cancelAborted), now)
	case payment.State == Closed || payment.State == AwaitingDeposit && in.Sends == 0:
		// A request that is still out could land after the next deposit, so that one stays pending.
		in.fail(new(noDeposit), now)
	case balance < in.Amount:
		// A balance only falls, so not even a request that is still out can go through.
		in.fail(new(exceedsBalance), now)
	case payment.Method == provider.VirtualAccount && in.RefundAccount == nil && a.RefundAccount == nil:
		in.fail(new(accountMissing), now)
	}
}

func (in *Intent) carriedOut(payment *Payment) bool {
	if in.Close {
		return payment.State == Closed
	}
	return payment.count(in, provider.CancelDone) > 0
}

// checkIntents tells the attempt's pending intents that a lookup begun at began did not settle them.
func (r *Record) checkIntents(a *Attempt, began time.Time) {
	balance, _ := a.balance()
	for _, in := range r.Intents {
		if in.PaymentKey != a.PaymentKey || in.State != Pending {
			continue
		}
		if in.Held != nil && balance == in.SentBalance {
			in.fail(in.Held, began)
			continue
		}
		if !in.Close && a.Payment.lapsed(began) {
			// No deposit can come now, so a request that is still out has nothing to refund.
			in.fail(new(noDeposit), began)
			continue
		}
		in.Unread, in.Held, in.CheckTime = false, nil, began
		if in.Renew && !in.mayStillLand(began) {
			in.Renew = false
			if in.Sends > 0 {
				in.nextKey()
			}
			in.settle(a, began)
		}
	}
}

func (in *Intent) fail(refusal *Refusal, now time.Time) {
	if in.State == Pending {
		in.State, in.Refusal, in.Stalled, in.SettleTime = Failed, refusal, false, now
		in.Unread, in.Held = false, nil
	}
}
