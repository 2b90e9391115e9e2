package console

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

// visit is what every template may know about the request that it answers.
type visit struct {
	shopName  string
	url       *url.URL
	posted    url.Values // nil unless a form was posted
	caller    *orderv1.Caller
	openCases *orderv1.ListCasesResponse
	flash     flash
	err       error // why the posted form was refused
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit {
	v, _ := ctx.Value(visitKey{}).(*visit)
	return v
}

const languageCookie = "hanbeon_lang"

func (s *server) withVisit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page.Protect(w.Header())
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")

		v := &visit{shopName: s.shopName, url: r.URL}
		r = r.WithContext(context.WithValue(locale.With(r.Context(), s.language(w, r)), visitKey{}, v))
		if r.Method == http.MethodPost {
			if err := r.ParseForm(); err != nil {
				showError(w, r, invalid(r.Context(), "입력한 내용이 너무 크거나 손상되었어요.", "The form is too large or damaged."))
				return
			}
			v.posted = r.PostForm
		}
		next.ServeHTTP(w, r)
	})
}

// language returns the reader's language, and remembers a choice made with ?lang=.
func (s *server) language(w http.ResponseWriter, r *http.Request) locale.Lang {
	if lang, chosen := locale.Parse(r.URL.Query().Get("lang")); chosen {
		http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure follows the public URL, as the session's cookie does.
			Name: languageCookie, Value: string(lang), Path: root, MaxAge: 365 * 24 * 60 * 60,
			HttpOnly: true, Secure: s.sessions.Cookie.Secure, SameSite: http.SameSiteLaxMode,
		})
		return lang
	}
	if cookie, err := r.Cookie(languageCookie); err == nil {
		return locale.Negotiate(r, cookie.Value)
	}
	return locale.Negotiate(r, "")
}

func canSupport(ctx context.Context) bool {
	return visitOf(ctx).caller.GetRole() >= orderv1.Role_ROLE_SUPPORT
}

func canAdminister(ctx context.Context) bool {
	return visitOf(ctx).caller.GetRole() >= orderv1.Role_ROLE_ADMIN
}

// section returns the first segment of the path below /console/.
func (v *visit) section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.url.Path, root), "/")
	return section
}

// param returns a parameter of the page's query, without the spaces that come with pasting.
func param(ctx context.Context, name string) string {
	return strings.TrimSpace(visitOf(ctx).url.Query().Get(name))
}

// withParam returns the first page of the current list with one parameter changed, or removed if value is empty.
func withParam(ctx context.Context, name, value string) string {
	v := visitOf(ctx)
	target, query := v.url.EscapedPath(), v.url.Query()
	if v.posted != nil { // an action's URL cannot be fetched
		target, query = v.home(), url.Values{}
	}
	query.Del("page")
	query.Del("lang")
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(target+"?"+query.Encode(), "?")
}

// home returns the page that the current action belongs to.
func (v *visit) home() string {
	segments := strings.Split(strings.TrimPrefix(v.url.EscapedPath(), root), "/")
	switch segments[0] {
	case "payments", "customers", "products": // these have a page for each item
		return root + strings.Join(segments[:min(len(segments), 2)], "/")
	case "logout":
		return root
	}
	return root + segments[0]
}
