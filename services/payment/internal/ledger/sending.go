package ledger

import (
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

const (
	// A send with no recorded outcome is probably still out. Resending at once would only get a 409,
	// and would make its refusal, if one comes, no longer final.
	inFlightGrace = 2 * time.Second

	// After this long, a request that got no reply is taken to have arrived or died.
	quietAfter = 2 * time.Minute

	// The first resends go at the caller's pace. Later ones double their distance up to slowPace,
	// which is short enough that a backlog is paid promptly when an outage ends.
	promptTries = 4
	slowPace    = 20 * time.Second
)

// Move is what a step should do next.
type Move int

// The moves.
const (
	Done Move = iota
	Send
	LookUp
	Wait
)

// Plan is a move, and how long to stay away if the step ends without settling anything.
type Plan struct {
	Move Move
	Rest time.Duration
}

// Sending counts the requests made for an attempt or an intent. Each is counted, and the count
// committed, before it is made: so the count is never too low, whatever crashes.
type Sending struct {
	// KeyNumber is the last part of the current idempotency key.
	KeyNumber int `json:"n"`
	// KeyTime is when the current key was first sent.
	KeyTime time.Time `json:"keyTime,omitzero"`
	// Sends is how many requests may have reached the provider and moved money.
	// A refusal is final only when it is 1.
	Sends int `json:"sends,omitempty"`
	// Serial only grows. It tells whether anything has been sent since a given request.
	Serial int `json:"serial,omitempty"`
	// Tries paces resends.
	Tries    int       `json:"tries,omitempty"`
	LastSend time.Time `json:"lastSend,omitzero"`
	// LastOutcome is empty while the last request is out, or if its sender died.
	LastOutcome provider.Outcome `json:"lastOutcome,omitempty"`
	// Unread means that a lookup must come before anything else.
	Unread bool `json:"unread,omitempty"`
	// Held is a refusal of a sole send that becomes final unless a lookup explains it away.
	Held *Refusal `json:"held,omitempty"`
}

// Receipt identifies a counted request when its reply comes.
type Receipt struct {
	serial int
	// first means that the request was the first under its key, so its reply cannot be an old replay.
	first bool
}

// Answer is the end of a counted request.
type Answer struct {
	Receipt Receipt
	Payment *provider.Payment
	Reply   provider.Reply
	// Overtaken means that the record was written while the request was out,
	// so Payment may be older than what the record holds.
	Overtaken bool
}

// current reports whether Payment is the provider's state as of this request.
func (a Answer) current() bool {
	return a.Reply.Outcome == provider.OK && a.Receipt.first && !a.Overtaken
}

func (s *Sending) count(now time.Time) {
	s.Sends++
	s.Serial++
	s.Tries++
	s.LastSend, s.LastOutcome = now, ""
}

// untilNextSend returns how long the next request has to wait, or zero or less.
func (s *Sending) untilNextSend(now time.Time, slowest time.Duration) time.Duration {
	var gap time.Duration
	if s.Tries > promptTries {
		gap = min(time.Second<<min(s.Tries-promptTries, 10), slowest)
	}
	if s.Sends > 0 && s.LastOutcome == "" {
		gap = max(gap, inFlightGrace)
	}
	if gap == 0 {
		return 0
	}
	return s.LastSend.Add(gap).Sub(now)
}

// mayStillLand reports whether the last request could take effect after t.
func (s *Sending) mayStillLand(t time.Time) bool {
	unanswered := s.LastOutcome == "" || s.LastOutcome == provider.NoReply || s.LastOutcome == provider.InProgress
	return s.Sends > 0 && unanswered && t.Sub(s.LastSend) < quietAfter
}
