// Package kst handles Korean time, in which every date of the API and of Toss is written.
package kst

import (
	"fmt"
	"strings"
	"time"
)

// Zone is Korean Standard Time. It has no daylight saving, so it needs no zone database.
var Zone = time.FixedZone("KST", 9*60*60)

// Day is the length of every Korean day.
const Day = 24 * time.Hour

// Date returns the Korean date of t, such as 2027-03-01.
func Date(t time.Time) string { return t.In(Zone).Format(time.DateOnly) }

var dateSeparators = strings.NewReplacer(" ", "", ".", "-", "/", "-")

// ParseDate returns the start of a Korean date written as 2027-03-01, 2027. 3. 1., 2027/3/1 or 20270301.
func ParseDate(s string) (time.Time, error) {
	clean := strings.TrimSuffix(dateSeparators.Replace(s), "-")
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
