// Package locale writes the pages' words, amounts and times in Korean or English.
//
// Both wordings of a text stand side by side where it is used, so neither can go missing.
package locale

import (
	"context"
	"net/http"

	"golang.org/x/text/language"
)

// Lang is a language of the pages, as the lang attribute writes it.
type Lang string

// The languages of the pages.
const (
	Korean  Lang = "ko"
	English Lang = "en"
)

// English comes first, so that it is what a reader of some third language gets.
var matcher = language.NewMatcher([]language.Tag{language.English, language.Korean})

// Parse returns the language that s names.
func Parse(s string) (Lang, bool) {
	lang := Lang(s)
	return lang, lang == Korean || lang == English
}

// Negotiate returns the language that the reader chose, or else the one their browser prefers.
func Negotiate(r *http.Request, chosen string) Lang {
	if lang, ok := Parse(chosen); ok {
		return lang
	}
	preferred, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language"))
	if _, index, _ := matcher.Match(preferred...); index == 0 && len(preferred) > 0 {
		return English
	}
	return Korean
}

// Other returns the language to offer a switch to.
func (l Lang) Other() Lang {
	if l == English {
		return Korean
	}
	return English
}

// Name returns what the language calls itself.
func (l Lang) Name() string {
	if l == English {
		return "English"
	}
	return "한국어"
}

type contextKey struct{}

// With returns a context whose pages are written in lang.
func With(ctx context.Context, lang Lang) context.Context {
	return context.WithValue(ctx, contextKey{}, lang)
}

// From returns the language of ctx, Korean unless set.
func From(ctx context.Context) Lang {
	if lang, ok := ctx.Value(contextKey{}).(Lang); ok {
		return lang
	}
	return Korean
}

// T returns the wording in the language of ctx.
func T(ctx context.Context, korean, english string) string { return Text{korean, english}.In(ctx) }

// Text is a Korean wording followed by the English one.
type Text [2]string

// In returns the wording in the language of ctx.
func (t Text) In(ctx context.Context) string { return t.For(From(ctx)) }

// For returns the wording in lang.
func (t Text) For(lang Lang) string {
	if lang == English {
		return t[1]
	}
	return t[0]
}
