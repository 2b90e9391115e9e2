package toss

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

const (
	localTime = "2006-01-02T15:04:05"

	// Far above any payment, and exact in a float64 even when thousands are added up.
	maxAmount = 1e12
)

var (
	errAmount = errors.New("an amount is not a number in range")
	errTime   = errors.New("a time is not in a known form")
)

// won reads an amount written as 1000, 1000.0 or "1000". Only other currencies have fractions.
type won float64

func (w *won) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || math.IsNaN(value) || math.Abs(value) > maxAmount {
		return errAmount
	}
	*w = won(value)
	return nil
}

func (w won) rounded() int64 { return int64(math.Round(float64(w))) }

func (w won) whole() bool { return float64(w) == math.Trunc(float64(w)) }

// instant reads a time into UTC. One without an offset is Korean.
type instant struct{ time.Time }

func (i *instant) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "null" || text == "" {
		return nil
	}
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		parsed, err = time.ParseInLocation(localTime, text, kst.Zone)
	}
	if err != nil || parsed.Year() < 1970 || parsed.Year() > 9000 {
		return errTime
	}
	i.Time = parsed.UTC()
	return nil
}

func statusOf(word string) provider.Status {
	switch word {
	case "READY", "IN_PROGRESS":
		return provider.StatusUnapproved
	case "ABORTED", "EXPIRED":
		return provider.StatusFailed
	case "WAITING_FOR_DEPOSIT":
		return provider.StatusAwaitingDeposit
	case "DONE":
		return provider.StatusPaid
	case "CANCELED", "PARTIAL_CANCELED":
		return provider.StatusCanceled
	default:
		return provider.StatusUnknown
	}
}
