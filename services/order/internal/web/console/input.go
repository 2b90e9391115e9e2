package console

import (
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

func typed(r *http.Request, name string) string { return strings.TrimSpace(r.PostFormValue(name)) }

func checked(r *http.Request, name string) bool { return r.PostFormValue(name) != "" }

// reader reads the typed numbers and dates of a form, and keeps the first mistake.
type reader struct {
	r   *http.Request
	err error
}

// optional returns a whole number, or nil if its field was left empty.
func (f *reader) optional(name string) *int64 {
	text := typed(f.r, name)
	if text == "" {
		return nil
	}
	n, ok := parseAmount(text)
	if !ok {
		f.fail("“%s”은(는) 10,000 같은 정수가 아니에요.", "“%s” is not a whole number such as 10,000.", text)
	}
	return &n
}

// number is optional with 0 for an empty field.
func (f *reader) number(name string) int64 {
	if n := f.optional(name); n != nil {
		return *n
	}
	return 0
}

func (f *reader) count(name string) int32 {
	n := f.number(name)
	if n < 0 || n > math.MaxInt32 {
		f.fail("%d은(는) 쓸 수 있는 범위를 벗어났어요.", "%d is out of range.", n)
	}
	return int32(n)
}

// percent returns a whole percentage such as 10 or 10%, or 0 for an empty field. It is the only
// whole number that may have a % sign, and takes no other unit: 10% and 10원 must not pass for each other.
func (f *reader) percent(name string) int32 {
	text := typed(f.r, name)
	n, err := strconv.ParseUint(strings.TrimSpace(strings.TrimSuffix(norm.NFKC.String(text), "%")), 10, 16)
	if err != nil && text != "" {
		f.fail("“%s”은(는) 10%% 같은 비율이 아니에요.", "“%s” is not a percentage such as 10%%.", text)
	}
	return int32(n)
}

// scaled returns a decimal such as 1.5 or 1.5% multiplied by unit, or 0 for an empty field.
func (f *reader) scaled(name string, unit float64) int64 {
	text := strings.TrimSpace(strings.TrimSuffix(typed(f.r, name), "%"))
	if text == "" {
		return 0
	}
	n, err := strconv.ParseFloat(text, 64)
	if inRange := n >= 0 && n*unit <= math.MaxInt32; err != nil || !inRange {
		f.fail("“%s”은(는) 쓸 수 있는 숫자가 아니에요.", "“%s” is not a number in range.", text)
		return 0
	}
	return int64(math.Round(n * unit))
}

func (f *reader) date(name string) time.Time {
	date, err := kst.ParseDate(typed(f.r, name))
	if err != nil {
		f.fail("“%s”은(는) 2027-03-01 같은 날짜가 아니에요.", "“%s” is not a date such as 2027-03-01.", typed(f.r, name))
	}
	return date
}

func (f *reader) fail(korean, english string, args ...any) {
	if f.err == nil {
		f.err = invalid(f.r.Context(), korean, english, args...)
	}
}

var (
	// Commas must group by three, because 10,00 is more likely a slip than a thousand won.
	plainAmount  = regexp.MustCompile(`^([+-]?)(?:₩|\\|KRW)?(\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(?:원|WON|KRW|P|개)?$`)
	spokenAmount = regexp.MustCompile(`^(?:(\d{1,9})만)?(?:(\d)천)?원?$`)
)

// parseAmount reads a whole number as people write won: 10000, 10,000원, ₩10,000 or 1만 5천원.
func parseAmount(text string) (int64, bool) {
	text = strings.ToUpper(strings.Join(strings.Fields(norm.NFKC.String(text)), ""))
	if parts := plainAmount.FindStringSubmatch(text); parts != nil {
		n, err := strconv.ParseInt(parts[1]+strings.ReplaceAll(parts[2], ",", ""), 10, 64)
		return n, err == nil
	}
	parts := spokenAmount.FindStringSubmatch(text)
	if parts == nil || parts[1]+parts[2] == "" {
		return 0, false
	}
	tenThousands, _ := strconv.ParseInt(parts[1], 10, 64) // 0 when absent
	thousands, _ := strconv.ParseInt(parts[2], 10, 64)
	return tenThousands*10_000 + thousands*1000, true
}

// enumValue returns the value of a protobuf enum that prefix + name stands for, or 0.
func enumValue[E ~int32](values map[string]int32, prefix, name string) E {
	return E(values[prefix+strings.ToUpper(name)])
}
