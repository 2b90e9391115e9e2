package tosssim

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	localTimeLayout = "2006-01-02T15:04:05"
	defaultPageSize = 100
	maxPageSize     = 5000
	payoutAfterDays = 7
)

// transaction is one row of the transaction list.
type transaction struct {
	Key    string `json:"key"`
	At     int64  `json:"at"` // Unix seconds
	Status Status `json:"status"`
	// Moved is positive for a charge, negative for a refund, and zero when no money moved.
	Moved   int64    `json:"moved"`
	Payment *Payment `json:"payment"`
}

// transact adds a row for the change that payment is about to be stored with.
func (s *Simulator) transact(payment *Payment, moved int64) {
	// Keys sort by time, so one binary search finds a date or a cursor.
	payment.LastTransactionKey = fmt.Sprintf("txrd_%09x%08x%s", s.now.Unix(), len(s.ledger.transactions), s.randomText(hexDigits, 8))
	row := &transaction{Key: payment.LastTransactionKey, At: s.now.Unix(), Status: payment.Status, Moved: moved, Payment: payment}
	s.ledger.insert(row)
	s.journal.add(change{Transaction: row})
}

func (l *ledger) insert(row *transaction) {
	l.transactions = insertByKey(l.transactions, row)
	if row.Moved != 0 {
		l.settlements = insertByKey(l.settlements, row)
	}
}

// unsettle takes a reversed deposit out of the settlements.
func (s *Simulator) unsettle(key string) {
	if i, found := findKey(s.ledger.settlements, key); found {
		s.ledger.settlements = slices.Delete(s.ledger.settlements, i, i+1)
	}
	s.journal.add(change{Unsettled: key})
}

func insertByKey(rows []*transaction, row *transaction) []*transaction {
	if len(rows) == 0 || rows[len(rows)-1].Key < row.Key {
		return append(rows, row)
	}
	i, _ := findKey(rows, row.Key) // The clock was set back.
	return slices.Insert(rows, i, row)
}

func findKey(rows []*transaction, key string) (int, bool) {
	return slices.BinarySearchFunc(rows, key, func(row *transaction, key string) int { return strings.Compare(row.Key, key) })
}

// between returns the rows from start up to, but without, end.
func between(rows []*transaction, start, end time.Time) []*transaction {
	compare := func(row *transaction, at time.Time) int { return cmp.Compare(row.At, at.Unix()) }
	first, _ := slices.BinarySearchFunc(rows, start, compare)
	count, _ := slices.BinarySearchFunc(rows[first:], end, compare)
	return rows[first : first+count]
}

func (s *Simulator) listTransactions(query url.Values) (any, *Error) {
	start, end, err := dateRange(query, localTimeLayout, time.DateOnly)
	if err != nil {
		return nil, err
	}
	limit, err := pageSize(query.Get("limit"))
	if err != nil {
		return nil, err
	}
	rows := between(s.ledger.transactions, start, end.Add(time.Second))
	if cursor := query.Get("startingAfter"); cursor != "" {
		if _, known := findKey(s.ledger.transactions, cursor); !known {
			return nil, refusal("INVALID_PAGING_KEY")
		}
		after, found := findKey(rows, cursor)
		if found {
			after++
		}
		rows = rows[after:]
	}
	return mapRows(page(rows, 0, limit), transactionOnWire), nil
}

func (s *Simulator) listSettlements(query url.Values) (any, *Error) {
	start, end, err := dateRange(query, time.DateOnly)
	if err != nil {
		return nil, err
	}
	size, err := pageSize(query.Get("size"))
	if err != nil {
		return nil, err
	}
	number, parseErr := strconv.ParseInt(cmp.Or(query.Get("page"), "1"), 10, 32)
	if parseErr != nil || number < 1 {
		return nil, refusal("INVALID_REQUEST")
	}

	switch query.Get("dateType") {
	case "", "soldDate":
	case "paidOutDate":
		start, end = start.AddDate(0, 0, -payoutAfterDays), end.AddDate(0, 0, -payoutAfterDays)
	default:
		return nil, refusal("INVALID_REQUEST")
	}
	end = end.AddDate(0, 0, 1)
	if today := time.Date(s.now.Year(), s.now.Month(), s.now.Day(), 0, 0, 0, 0, korea); end.After(today) && !s.settings.SettleAtOnce {
		end = today
	}
	return mapRows(page(between(s.ledger.settlements, start, end), int(number-1)*size, size), settlementOnWire), nil
}

func mapRows[T any](rows []*transaction, convert func(*transaction) T) []T {
	converted := make([]T, len(rows))
	for i, row := range rows {
		converted[i] = convert(row)
	}
	return converted
}

func dateRange(query url.Values, layouts ...string) (start, end time.Time, err *Error) {
	if query.Get("startDate") == "" || query.Get("endDate") == "" {
		return start, end, refusal("INVALID_REQUIRED_PARAM")
	}
	start, startOK := parseKorean(query.Get("startDate"), layouts...)
	end, endOK := parseKorean(query.Get("endDate"), layouts...)
	switch {
	case !startOK || !endOK:
		return start, end, refusal("INVALID_ISO_DATE_FORMAT")
	case end.Before(start):
		return start, end, refusal("INVALID_DATE")
	}
	return start, end, nil
}

func parseKorean(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.ParseInLocation(layout, text, korea); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

func pageSize(text string) (int, *Error) {
	if text == "" {
		return defaultPageSize, nil
	}
	switch size, err := strconv.Atoi(text); {
	case err != nil || size < 1:
		return 0, refusal("INVALID_REQUEST")
	case size > maxPageSize:
		return 0, refusal("EXCEED_MAX_QUERY_LIMIT")
	default:
		return size, nil
	}
}
