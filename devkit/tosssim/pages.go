package tosssim

import (
	"embed"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

//go:embed assets
var assets embed.FS

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'self'"

func (s *Simulator) routePages() {
	s.mux.Handle("GET /assets/", http.FileServerFS(assets))
	s.mux.HandleFunc("GET /v2/standard", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		http.ServeFileFS(w, r, assets, "assets/sdk.js")
	})
	s.mux.HandleFunc("POST /sdk/payments", func(w http.ResponseWriter, r *http.Request) {
		// Any shop's page may open a payment window, which moves no money.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		withBody(s.openWindow).ServeHTTP(w, r)
	})

	s.page("GET /widgets/methods", func(_ *http.Request, l lang) (templ.Component, error) { return methodsWidget(l), nil })
	s.page("GET /widgets/agreement", func(_ *http.Request, l lang) (templ.Component, error) { return agreementWidget(l), nil })
	s.page("GET /window/{paymentKey}", func(r *http.Request, l lang) (templ.Component, error) {
		payment, err := s.Payment(r.PathValue("paymentKey"))
		return windowPage(l, &payment), err
	})
	s.control("POST /window/{paymentKey}", func(r *http.Request) (any, error) {
		return withBody(func(choice windowChoice) (windowOutcome, error) {
			return s.closeWindow(r.PathValue("paymentKey"), choice)
		})(r)
	})
	s.page("GET /receipts/{paymentKey}", func(r *http.Request, l lang) (templ.Component, error) {
		payment, err := s.Payment(r.PathValue("paymentKey"))
		return receiptPage(l, &payment), err
	})
	s.page("GET /{$}", func(r *http.Request, l lang) (templ.Component, error) {
		return dashboardPage(l, s.dashboard(strings.TrimSpace(r.FormValue("q")), r.FormValue("page"))), nil
	})
}

func (s *Simulator) page(pattern string, build func(*http.Request, lang) (templ.Component, error)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		l, status := langOf(r), http.StatusOK
		component, err := build(r, l)
		if err != nil {
			component, status = missingPage(l), asError(err).Status
		}
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("Cache-Control", "no-store")
		templ.Handler(component, templ.WithStatus(status)).ServeHTTP(w, r)
	})
}

// lang is the language of a page: "ko" or "en".
type lang string

func langOf(r *http.Request) lang {
	wanted := r.FormValue("lang")
	if wanted == "" {
		wanted = r.Header.Get("Accept-Language")
	}
	if wanted == "" || strings.HasPrefix(strings.ToLower(wanted), "ko") {
		return "ko"
	}
	return "en"
}

// phrase is one text in both languages.
type phrase struct{ korean, english string }

func (l lang) say(korean, english string) string {
	if l == "ko" {
		return korean
	}
	return english
}

func (l lang) of(p phrase) string { return l.say(p.korean, p.english) }

func (l lang) won(amount int64) string {
	return message.NewPrinter(language.Korean).Sprintf(l.say("%d원", "₩%d"), amount)
}

// offeredMethods are in the order that the window and the widget show them.
var offeredMethods = []Method{MethodCard, MethodEasyPay, MethodTransfer, MethodVirtualAccount, MethodMobilePhone}

func (l lang) method(method Method) string {
	return l.say(koreanMethods[method], map[Method]string{
		MethodCard: "Card", MethodEasyPay: "Easy pay", MethodTransfer: "Bank transfer",
		MethodVirtualAccount: "Virtual account", MethodMobilePhone: "Phone",
	}[method])
}
