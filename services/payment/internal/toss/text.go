package toss

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lengths in characters, at or above Toss's own limits.
const (
	maxCode    = 100
	maxKey     = 200
	maxName    = 100
	maxReason  = 200
	maxMessage = 510
	maxURL     = 2000
)

var (
	// Nine digits or more, however they are grouped, may be an account or card number.
	longNumber = regexp.MustCompile(`\d(?:[ -]?\d){8,}`)
	reasonTag  = regexp.MustCompile(`\[([^\[\]]+)\]$`)
)

// clean makes text from Toss safe to store and to send on: valid, on one line and bounded.
func clean(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	if utf8.RuneCountInString(text) > limit {
		text = string([]rune(text)[:limit])
	}
	return text
}

// scrub cleans a message, which may quote the request or pass on a bank's own words.
func scrub(message string, private []string) string {
	for _, value := range private {
		if value != "" {
			message = strings.ReplaceAll(message, value, "***")
		}
	}
	return clean(longNumber.ReplaceAllString(message, "***"), maxMessage)
}

// link returns raw if a page can safely link to it.
func link(raw string) string {
	parsed, err := url.Parse(raw)
	if err != nil || len(raw) > maxURL || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return ""
	}
	return raw
}

// tagReason ends the reason with our reference: a domestic cancel has no other field that comes back.
func tagReason(reason, reference string) string {
	tag := "[" + reference + "]"
	room := max(maxReason-utf8.RuneCountInString(tag)-1, 0)
	// Toss may count UTF-16 units, of which a character beyond the basic plane takes two.
	for _, r := range clean(reason, room) {
		if r > 0xFFFF {
			room--
		}
	}
	return strings.TrimSpace(clean(reason, room) + " " + tag)
}

func referenceIn(reason string) string {
	if tag := reasonTag.FindStringSubmatch(reason); tag != nil {
		return tag[1]
	}
	return ""
}
