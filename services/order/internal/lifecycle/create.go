package lifecycle

import (
	"cmp"
	"fmt"
	"time"
	"unicode/utf16"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

const (
	defaultLifetime = time.Hour
	// As long as Toss keeps a virtual account open unless it is told otherwise.
	defaultDepositWait = 7 * kst.Day
	// MaxLifetime bounds how long an order may stay pending.
	MaxLifetime = 30 * kst.Day
	// Toss keeps a virtual account open for 90 days at most.
	maxDepositWait = 90 * kst.Day
	maxNameLength  = 100
)

// Create makes a pending order. It fills in the terms' name and times.
func Create(id string, bill pricing.Bill, terms Terms, now time.Time) (*Change, error) {
	terms.Name, terms.CreatedAt = orderName(bill.Lines), now
	if terms.ExpiresAt.IsZero() {
		terms.ExpiresAt = now.Add(defaultLifetime)
	}
	if !terms.ExpiresAt.After(now) || terms.ExpiresAt.After(now.Add(MaxLifetime)) {
		return nil, problem.Invalid("expireTime", "it must be within the next 30 days")
	}
	if deadline := terms.DepositDeadline; !deadline.IsZero() && (!deadline.After(now) || deadline.After(now.Add(maxDepositWait))) {
		return nil, problem.Invalid("depositDeadline", "it must be within the next 90 days")
	}

	if terms.DepositDeadline.IsZero() {
		terms.DepositDeadline = terms.ExpiresAt.Add(cmp.Or(terms.DepositWait, defaultDepositWait))
	}

	var arrival time.Time
	for i := range bill.Lines {
		arrival = earliest(arrival, bill.Lines[i].Arrival())
	}
	if !arrival.IsZero() {
		terms.ExpiresAt = earliest(terms.ExpiresAt, arrival.Add(kst.Day)).UTC()
		// A booking at short notice has as long to deposit as to pay.
		deadline := latest(arrival, earliest(terms.ExpiresAt, now.Add(defaultLifetime)))
		terms.DepositDeadline = earliest(terms.DepositDeadline, deadline).UTC()
	}

	c := &Change{Order: &Order{ID: id, Bill: bill, Terms: terms}, now: now}
	c.enter(Pending, Event{Type: OrderCreated})
	return c, nil
}

// orderName is the first line's name and a count of the others, as Korean shops write it.
func orderName(lines []pricing.Line) string {
	others := len(lines) - 1
	if lines[others].Kind == pricing.Shipping {
		others--
	}
	suffix := ""
	if others > 0 {
		suffix = fmt.Sprintf(" 외 %d건", others)
	}
	return shorten(lines[0].Name, maxNameLength-utf16Length(suffix)) + suffix
}

// shorten counts as JavaScript does, since Toss's SDK checks the length in the browser.
func shorten(s string, limit int) string {
	if utf16Length(s) <= limit {
		return s
	}
	length := 0
	for i, r := range s {
		if length += utf16.RuneLen(r); length >= limit {
			return s[:i] + "…"
		}
	}
	return s
}

func utf16Length(s string) (length int) {
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}
