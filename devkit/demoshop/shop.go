// Package demoshop is the small shop that `hanbeon dev` serves at /. It is a merchant like any other:
// it knows only the public REST API, and its API key never leaves the server.
package demoshop

import (
	"context"
	"crypto/rand"
	"embed"
	"net/http"
	"strings"
	"time"
)

//go:embed assets
var assets embed.FS

// Shop is the demo shop's HTTP handler.
type Shop struct {
	// SimulatorURL is the simulator's dashboard, linked from the shop unless empty. Set it before serving.
	SimulatorURL string

	api     api
	handler http.Handler
}

// New returns a shop that sells through the Hanbeon at apiURL.
func New(apiURL, apiKey string) *Shop {
	s := &Shop{api: api{url: strings.TrimRight(apiURL, "/"), key: apiKey, client: &http.Client{Timeout: 40 * time.Second}}}
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{name}", http.FileServerFS(assets))
	mux.Handle("GET /{$}", s.withVisitor(s.home))
	mux.Handle("POST /shop/buy", s.withVisitor(s.buy))
	mux.Handle("GET /shop/orders/{orderId}", s.withVisitor(s.openOrder))
	mux.Handle("POST /shop/orders/{orderId}/refund", s.withVisitor(s.refund))
	s.handler = http.NewCrossOriginProtection().Handler(mux)
	return s
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	s.handler.ServeHTTP(w, r)
}

// visitor stands in for the signed-in customer of a real shop.
type visitor struct {
	customerID string
	english    bool
}

func (v visitor) t(korean, english string) string {
	if v.english {
		return english
	}
	return korean
}

// withVisitor recognises the visitor by their cookies, and answers an error of next with the shop front.
func (s *Shop) withVisitor(next func(http.ResponseWriter, *http.Request, visitor) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		preferred := r.Header.Get("Accept-Language")
		lang := remembered(w, r, "demo_lang", r.URL.Query().Get("lang"), preferred[:min(2, len(preferred))])
		v := visitor{
			customerID: remembered(w, r, "demo_customer", "", "demo-"+strings.ToLower(rand.Text()[:10])),
			english:    lang != "ko" && lang != "",
		}
		if err := next(w, r, v); err != nil {
			s.render(w, r, v, err)
		}
	}
}

// remembered returns the chosen value, or else the cookie's, or else the fallback, and keeps it in the cookie.
func remembered(w http.ResponseWriter, r *http.Request, name, chosen, fallback string) string {
	if chosen == "" {
		if cookie, err := r.Cookie(name); err == nil {
			return cookie.Value
		}
		chosen = fallback
	}
	//nolint:gosec // The demo is served over plain HTTP on loopback.
	http.SetCookie(w, &http.Cookie{Name: name, Value: chosen, Path: "/", MaxAge: 365 * 24 * 60 * 60, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	return chosen
}

func (s *Shop) products(ctx context.Context) ([]product, error) {
	var list struct{ Products []product }
	err := s.api.call(ctx, http.MethodGet, "/v1/products?pageSize=60", nil, &list)
	return list.Products, err
}
