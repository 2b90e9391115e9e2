// Package typed cleans up codes and numbers as people type or paste them.
package typed

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Squeeze drops spaces, dashes and invisible characters, and turns full-width characters into plain ones.
func Squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Pd, unicode.Cf) {
			return -1
		}
		return r
	}, norm.NFKC.String(s))
}
