// Package kst handles Korean time, in which every date of the API and of Toss is written.
package kst

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Zone is Korean Standard Time. It has no daylight saving, so it needs no zone database.
var Zone = time.FixedZone("KST", 9*60*60)

// Day is the length of every Korean day.
const Day = 24 * time.Hour

// Date returns the Korean date of t, such as 2027-03-01.
func Date(t time.Time) string { return t.In(Zone).Format(time.DateOnly) }

func isDateSeparator(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) || strings.ContainsRune("./년월일", r)
}

// ParseDate returns the start of a Korean date written as 2027-03-01, 2027. 3. 1., 2027/3/1,
// 2027년 3월 1일 or 20270301.
func ParseDate(s string) (time.Time, error) {
	clean := strings.Join(strings.FieldsFunc(norm.NFKC.String(s), isDateSeparator), "-")
	layout := "2006-1-2"
	if !strings.Contains(clean, "-") {
		layout = "20060102"
	}
	t, err := time.ParseInLocation(layout, clean, Zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a date such as 2027-03-01", s)
	}
	return t, nil
}
