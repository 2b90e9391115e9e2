package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

const credentialKey = "credential"

func newSessions(store scs.Store, secure bool) *scs.SessionManager {
	// Not scs.New, which starts a goroutine for a store that we would throw away.
	return &scs.SessionManager{
		Store:    store,
		Codec:    scs.GobCodec{},
		Lifetime: 12 * time.Hour, // as long as the credential that it holds
		Cookie: scs.SessionCookie{
			Name: "hanbeon_console", Path: root, Persist: true, HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode,
		},
	}
}

// requireMember asks the service who is signed in on every request, so a change of role or a
// disabled account takes effect at once. The RPCs of next carry the member's credential.
func (s *server) requireMember(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		credential := s.sessions.GetString(r.Context(), credentialKey)
		if credential == "" {
			redirectToSignIn(w, r)
			return
		}
		ctx := page.WithBearer(r.Context(), credential)
		caller, err := s.staff.GetCaller(ctx, &orderv1.GetCallerRequest{})
		if err != nil {
			showError(w, r, err)
			return
		}
		visitOf(ctx).caller = caller
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func redirectToSignIn(w http.ResponseWriter, r *http.Request) {
	next := r.URL.RequestURI()
	if r.Method != http.MethodGet {
		next = visitOf(r.Context()).home()
	}
	http.Redirect(w, r, link("login")+"?next="+url.QueryEscape(next), http.StatusSeeOther)
}

func (*server) signInForm(w http.ResponseWriter, r *http.Request) {
	page.Render(w, r, http.StatusOK, signInPage(r.FormValue("next")))
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	answer, err := s.staff.SignIn(ctx, &orderv1.SignInRequest{Login: typed(r, "login"), Password: r.PostFormValue("password")})
	if err == nil {
		err = s.sessions.RenewToken(ctx) // a token that was planted before signing in must not become valid
	}
	if err != nil {
		visitOf(ctx).err = err
		page.Render(w, r, problem.CodeOf(err).HTTPStatus(), signInPage(r.FormValue("next")))
		return
	}
	s.sessions.Remove(ctx, flashKey) // It may hold a secret of whoever used this browser before.
	s.sessions.Put(ctx, credentialKey, answer.GetCredential())
	http.Redirect(w, r, insideConsole(r.FormValue("next")), http.StatusSeeOther)
}

// insideConsole returns next if it is a page of the console, and the overview otherwise.
func insideConsole(next string) string {
	if !strings.HasPrefix(next, root) || strings.Contains(next, "..") {
		return root
	}
	return next
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) {
	_, err := s.staff.SignOut(r.Context(), &orderv1.SignOutRequest{})
	if err = cmp.Or(s.sessions.Destroy(r.Context()), err); err != nil {
		showError(w, r, err)
		return
	}
	http.Redirect(w, r, link("login"), http.StatusSeeOther)
}
