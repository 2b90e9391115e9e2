package tosssim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Reply is what a fault gives the caller in place of the true reply.
type Reply string

// The replies of a fault. For one of Toss's errors, set Fault.Code instead.
const (
	ReplyLost       Reply = "lost"       // the connection closes; a webhook is never sent
	ReplyBadGateway Reply = "badGateway" // 502 with an HTML body
	ReplyCutOff     Reply = "cutOff"     // the first half of the JSON
	ReplyThrottled  Reply = "throttled"  // 429
)

// Fault makes matching calls go wrong. A call meets one fault at most: the
// oldest for its order, or else the oldest for every order.
type Fault struct {
	// Operation is the kind of call. Empty matches every call to the API, but no webhook.
	Operation Operation `json:"operation,omitempty"`
	// OrderID narrows the fault to one order, so that tests can share a simulator.
	OrderID string `json:"orderId,omitempty"`
	// Times is how many calls it strikes. Zero is until cleared.
	Times int `json:"times,omitempty"`

	// AfterCharge lets the call take effect (charge, refund or read) before the fault strikes.
	// Without it, a Delay or Hold comes first, and a Reply or Code means that nothing is done.
	AfterCharge bool `json:"afterCharge,omitempty"`

	// Delay parks the call for a time. In JSON it is text, such as "1.5s".
	Delay time.Duration `json:"-"`
	// Hold parks the call until Release or Clear.
	Hold bool `json:"hold,omitempty"`
	// InTransit parks it in the network, where it holds neither its idempotency key nor its payment.
	InTransit bool `json:"inTransit,omitempty"`
	// HangUp closes the connection as soon as the call is parked. The call carries on.
	HangUp bool `json:"hangUp,omitempty"`

	Reply Reply `json:"reply,omitempty"`
	// Code answers with an error, be it one of Toss's or a made-up one.
	Code string `json:"code,omitempty"`
	// Status replaces the HTTP status that goes with Code.
	Status int `json:"status,omitempty"`
	// RetryAfter is the header's value in seconds. Zero sends none.
	RetryAfter       int  `json:"retryAfter,omitempty"`
	RetryAfterAsDate bool `json:"retryAfterAsDate,omitempty"`
	// NotReplayed keeps a Code or a 429 from being replayed under the call's idempotency key.
	NotReplayed bool `json:"notReplayed,omitempty"`

	// Duplicates is the number of extra copies of a webhook.
	Duplicates int `json:"duplicates,omitempty"`
	// Reorder keeps a change's webhooks back until the order's next one has been sent, for 5 s at most.
	Reorder bool `json:"reorder,omitempty"`
}

// Outage is the fault under which no call reaches Toss, until it is cleared.
func Outage() Fault { return Fault{Reply: ReplyLost} }

func (f Fault) validate() *Error {
	parks := f.Hold || f.Delay > 0
	switch {
	case !slices.Contains([]Operation{"", OpConfirm, OpCancel, OpLookup, OpList, OpWebhook}, f.Operation):
		return invalid("operation must be confirm, cancel, lookup, list or webhook")
	case !slices.Contains([]Reply{"", ReplyLost, ReplyBadGateway, ReplyCutOff, ReplyThrottled}, f.Reply):
		return invalid("reply must be lost, badGateway, cutOff or throttled")
	case f.Times < 0 || f.Delay < 0 || f.RetryAfter < 0 || f.Duplicates < 0 || f.Duplicates > 1000:
		return invalid("times, delay, retryAfter and duplicates must not be negative, and duplicates is at most 1000")
	case !parks && f.Reply == "" && f.Code == "" && f.Duplicates == 0 && !f.Reorder:
		return invalid("the fault does nothing: set delay, hold, reply, code, duplicates or reorder")
	case f.Operation == OpWebhook && (f.Hold || f.Code != "" || f.Reply != "" && f.Reply != ReplyLost):
		return invalid("a webhook fault takes delay, duplicates, reorder or the reply lost")
	case f.Operation != OpWebhook && (f.Duplicates > 0 || f.Reorder):
		return invalid("duplicates and reorder need the operation webhook")
	case f.Hold && f.Delay > 0, f.Code != "" && f.Reply != "", f.InTransit && f.AfterCharge:
		return invalid("choose one of hold and delay, one of code and reply, and one of inTransit and afterCharge")
	case (f.InTransit || f.HangUp) && !parks:
		return invalid("inTransit and hangUp need a delay or a hold")
	case f.Status != 0 && (f.Code == "" || f.Status < 400 || f.Status > 599):
		return invalid("status needs a code, and must be between 400 and 599")
	}
	return nil
}

func (f Fault) isError() bool { return f.Code != "" || f.Reply == ReplyThrottled }

// stopsAtGateway reports whether the call never reaches the part of Toss that remembers idempotency keys.
func (f Fault) stopsAtGateway() bool {
	if f.isError() {
		return !f.AfterCharge && f.NotReplayed
	}
	return !f.AfterCharge && f.Reply != ""
}

func (f Fault) errorReply(now time.Time) reply {
	answer := reply{Error: refusal(cmp.Or(f.Code, "TOO_MANY_REQUESTS"))}
	answer.Error.Status = cmp.Or(f.Status, answer.Error.Status)
	switch {
	case f.RetryAfter == 0:
	case f.RetryAfterAsDate:
		// A date has no fraction, so round up: the wait is never shorter than asked for.
		answer.RetryAfter = now.Add(time.Duration(f.RetryAfter+1)*time.Second - 1).UTC().Format(http.TimeFormat)
	default:
		answer.RetryAfter = strconv.Itoa(f.RetryAfter)
	}
	return answer
}

type (
	plainFault Fault
	faultJSON  struct {
		*plainFault
		Delay duration `json:"delay,omitempty"`
	}
)

// MarshalJSON writes Delay as text.
func (f Fault) MarshalJSON() ([]byte, error) {
	return json.Marshal(faultJSON{(*plainFault)(&f), duration(f.Delay)})
}

// UnmarshalJSON reads Delay as text, and refuses a field that it does not know.
func (f *Fault) UnmarshalJSON(data []byte) error {
	decoded := faultJSON{plainFault: (*plainFault)(f)}
	if err := decodeStrictly(data, &decoded); err != nil {
		return err
	}
	f.Delay = time.Duration(decoded.Delay)
	return nil
}

// duration is a time.Duration that is text in JSON.
type duration time.Duration

func (d duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = duration(parsed)
	return err
}
