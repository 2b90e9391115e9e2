package browser

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// The console is tested on two replicas behind a load balancer, so every session has to work on both.
func TestConsole(t *testing.T) {
	t.Parallel()
	s := startShop(t, harness.Options{Layout: harness.Serve, Replicas: 2})
	t.Run("EmptyPages", s.emptyPages)
	for name, test := range map[string]func(*testing.T){
		"SignInAndOut":         s.signInAndOut,
		"SearchAndRefund":      s.searchAndRefund,
		"RefundItemsToABank":   s.refundItemsToABank,
		"ViewerCannotRefund":   s.viewerCannotRefund,
		"AnotherSiteCannotAct": s.anotherSiteCannotAct,
		"FailureLog":           s.failureLog,
		"ResolveACase":         s.resolveACase,
		"Accounting":           s.accounting,
		"Catalog":              s.catalog,
		"Deliveries":           s.deliveries,
		"StaffAndKeys":         s.staffAndKeys,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

type member struct{ login, password string }

func (s shop) newMember(t *testing.T, role string) member {
	t.Helper()
	login := strings.ToLower(role + "-" + rand.Text()[:5] + "@example.com")
	created := s.REST.OK(t, http.MethodPost, "/v1/staff", harness.JSON{"login": login, "role": "ROLE_" + role})
	return member{login, created.Text("password")}
}

func (b *tab) signIn(s shop, m member) {
	b.t.Helper()
	b.open(s.URL + "/console")
	b.enterPassword(m)
	b.see("#sign-out")
}

func (b *tab) enterPassword(m member) {
	b.t.Helper()
	b.fill("[name=login]", m.login)
	b.fill("[name=password]", m.password)
	b.follow("[type=submit]")
}

// console returns a tab in which a new member has signed in.
func (s shop) console(t *testing.T, role, language string) *tab {
	t.Helper()
	b := newTab(t, desktop, language)
	b.signIn(s, s.newMember(t, role))
	return b
}

// submitDialog opens the dialog whose action ends as given, fills it in and sends it.
func (b *tab) submitDialog(action string, fields map[string]string) {
	b.t.Helper()
	b.click("[data-opens$='" + action + "']")
	for name, text := range fields {
		b.fill("dialog[open] [name="+name+"]", text)
	}
	b.follow("dialog[open] [type=submit]")
}

func (s shop) emptyPages(t *testing.T) {
	b := s.console(t, "ADMIN", "ko")
	b.inspect("console-overview-empty")
	links := b.evaluate[[]string]("[...document.querySelectorAll('.sidebar nav a, .member')].map(a => a.href)")
	assert.Len(t, links, 13)
	for _, link := range links {
		for _, lang := range []string{"ko", "en"} {
			assert.Equal(t, http.StatusOK, b.evaluate[int]("fetch(%q).then(answer => answer.status)", link+"?lang="+lang), link)
		}
	}
	b.open(s.URL + "/console/payments/ord_missing")
	assert.Contains(t, b.text("#error"), "Not found")
	b.inspect("console-not-found")
}

func (s shop) signInAndOut(t *testing.T) {
	m := s.newMember(t, "VIEWER")
	b := newTab(t, desktop, "ko")
	b.open(s.URL + "/console/cases?status=resolved")
	b.enterPassword(member{m.login, "not the password"})
	assert.Contains(t, b.text("[role=alert]"), "비밀번호가 맞지 않아요")
	b.inspect("console-sign-in")

	b.enterPassword(member{" " + strings.ToUpper(m.login) + " ", m.password})
	assert.Equal(t, s.URL+"/console/cases?status=resolved", b.url())
	assert.Empty(t, b.evaluate[string]("document.cookie"), "scripts must not see the session")

	b.follow("#language")
	b.follow(".member")
	assert.Equal(t, "Your account", b.text("h1"))
	b.inspect("console-account")
	b.fill("[name=current]", m.password)
	m.password = "a longer pass phrase"
	b.fill("[name=new]", m.password)
	b.fill("[name=again]", m.password)
	b.follow("main [type=submit]")
	b.see("#flash")

	b.follow("#sign-out")
	b.open(s.URL + "/console/payments")
	b.enterPassword(m)
	b.see("#sign-out")

	s.REST.OK(t, http.MethodPatch, "/v1/staff/"+m.login, harness.JSON{"disabled": true})
	b.eventually("the disabled member to be signed out", func(context.Context) (bool, error) {
		return strings.Contains(b.evaluate[string]("fetch(location).then(answer => answer.url)"), "/console/login"), nil
	})
}
