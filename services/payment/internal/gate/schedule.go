package gate

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
)

const (
	// A ticket is honoured for this long after its slot.
	ticketLife = 10 * time.Minute
	// Background work that finds no token is spread over this long at most.
	spareSpread = 30 * time.Second
)

// pace is a rate, as the times that one claim is measured against.
type pace struct {
	// interval refills one token. It is zero when there is no limit.
	interval time.Duration
	// gap separates slots. It is 2% longer, so that a queue leaves the bucket a little to spare
	// for callers who are late, and the provider does not see two of them bunched at the limit.
	gap time.Duration
	// slack is how far from full the bucket may be.
	slack time.Duration
}

func paceOf(rate ratelimit.Rate, claim Claim) pace {
	if rate.PerSecond <= 0 {
		return pace{}
	}
	interval := time.Duration(math.Ceil(1e6/rate.PerSecond)) * time.Microsecond
	spare := rate.Burst - claim.cost()
	if claim.Lane == Spare {
		spare -= rate.Burst / 2 // The reserve, which a burst of confirms finds waiting.
	}
	return pace{interval: interval, gap: interval + interval/50, slack: time.Duration(max(spare, 0)) * interval}
}

// turn is the schedule's answer to a claim.
type turn struct {
	// wait is zero if tokens were taken.
	wait       time.Duration
	unticketed bool
	paused     time.Duration
	queued     time.Duration
}

// schedule is a token bucket with a queue in front of it. budget.lua is the same for all replicas.
//
// Nobody waits in the queue. A caller who finds no token gets a ticket for the next free slot and
// comes back then, so the work done for each does not grow with their number. A slot is only a turn:
// the token is taken on return, so callers who come back together cannot exceed the limit. One who
// loses it is fitted in as soon as possible, rather than sent to the back.
type schedule struct {
	// fullAt is when the bucket will be full again, which is its whole state.
	fullAt      time.Time
	pausedUntil time.Time
	// The last slot given to anybody, to somebody who lost a token, and to background work.
	queueEnd, retryEnd, spareEnd time.Time

	tickets map[string]time.Time
	sweptAt time.Time
}

func (s *schedule) take(now time.Time, p pace, claim Claim, pause time.Duration) turn {
	s.fullAt = latest(s.fullAt, now)
	s.pause(now, pause)
	at, unticketed := s.place(now, p, claim)
	return turn{wait: at.Sub(now), unticketed: unticketed, paused: s.pausedUntil.Sub(now), queued: latest(s.queueEnd, now).Sub(now)}
}

func (s *schedule) pause(now time.Time, d time.Duration) {
	s.pausedUntil = latest(s.pausedUntil, now.Add(d))
}

// place returns now if it took tokens, and otherwise when to come back.
func (s *schedule) place(now time.Time, p pace, claim Claim) (at time.Time, unticketed bool) {
	ready := latest(s.fullAt.Add(-p.slack), s.pausedUntil)
	busy := ready.After(now) || s.queueEnd.After(now)
	slot, holder := s.tickets[claim.OrderID]
	holder = holder && claim.Lane != Spare

	switch {
	case claim.Lane == Prepaid:
		return s.pausedUntil, false
	case claim.Lane == Spare && busy:
		free := latest(ready, s.queueEnd)
		s.spareEnd = free.Add(min(latest(free, s.spareEnd.Add(p.gap)).Sub(free), spareSpread))
		return s.spareEnd, false
	case holder && slot.After(now):
		return slot, false
	case claim.Lane == Queued && !holder && busy:
		slot = latest(ready, s.queueEnd.Add(p.gap))
		if slot.Sub(now) > claim.MaxWait {
			return slot, true
		}
		return s.issue(now, claim.OrderID, slot), false
	case ready.After(now):
		s.retryEnd = latest(ready, s.retryEnd.Add(p.gap))
		return s.issue(now, claim.OrderID, s.retryEnd), false
	}
	if holder {
		delete(s.tickets, claim.OrderID)
	}
	s.fullAt = s.fullAt.Add(time.Duration(claim.cost()) * p.interval)
	return now, false
}

func (s *schedule) issue(now time.Time, orderID string, slot time.Time) time.Time {
	if now.Sub(s.sweptAt) > ticketLife {
		maps.DeleteFunc(s.tickets, func(_ string, slot time.Time) bool { return now.Sub(slot) > ticketLife })
		s.sweptAt = now
	}
	s.tickets[orderID] = slot
	s.queueEnd = latest(s.queueEnd, slot)
	return slot
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
