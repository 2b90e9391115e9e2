package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"log/slog"
	"net/http"
	"path"
	"strings"

	"github.com/a-h/templ"
	"google.golang.org/grpc/metadata"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

// A viewer reads what a page shows. It changes nothing.
type viewer func(*http.Request) (templ.Component, error)

// An action carries out a posted form with one write, and says what came of it.
type action func(*http.Request) (flash, error)

// flash is an action's report, shown once on the next page.
type flash struct {
	Message string
	// Secret is a key, password or link that cannot be read again.
	Secret string
	// next is the page to go to. The default is the one that the action belongs to.
	next string
}

const (
	flashKey = "flash"
	// keyField holds a form's Idempotency-Key, which makes a double click or a resent POST one action.
	keyField = "idempotencyKey"
)

func init() { gob.Register(flash{}) }

func done(ctx context.Context, korean, english string) flash {
	return flash{Message: t(ctx, korean, english)}
}

func (f flash) revealing(secret string) flash {
	f.Secret = secret
	return f
}

func (f flash) leadingTo(next string) flash {
	f.next = next
	return f
}

func (s *server) show(view viewer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, v := r.Context(), visitOf(r.Context())
		// The page is worth showing without the count beside Cases.
		v.openCases, _ = s.operations.ListCases(ctx, &orderv1.ListCasesRequest{Status: orderv1.CaseStatus_CASE_STATUS_OPEN, PageSize: pageSize})
		component, err := view(r)
		if err != nil {
			showError(w, r, err)
			return
		}
		v.flash, _ = s.sessions.Pop(ctx, flashKey).(flash)
		status := http.StatusOK
		if v.err != nil {
			status = problem.CodeOf(v.err).HTTPStatus()
		}
		page.Render(w, r, status, component)
	}
}

func (s *server) perform(act action, back viewer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, v := r.Context(), visitOf(r.Context())
		result, err := act(r.WithContext(metadata.AppendToOutgoingContext(ctx, "idempotency-key", r.PostFormValue(keyField))))
		if err != nil {
			v.err = err
			s.show(back)(w, r)
			return
		}
		s.sessions.Put(ctx, flashKey, result)
		http.Redirect(w, r, cmp.Or(result.next, v.home()), http.StatusSeeOther)
	}
}

// idempotencyKey returns the key for a form. A form that comes back without a clear answer keeps its
// key, because its action may have gone through.
func idempotencyKey(ctx context.Context) string {
	if posted := refilled(ctx); posted.Get(keyField) != "" && outcomeUnknown(visitOf(ctx).err) {
		return posted.Get(keyField)
	}
	return rand.Text()
}

func outcomeUnknown(err error) bool {
	code := problem.CodeOf(err)
	return code.HTTPStatus() >= http.StatusInternalServerError && code != problem.ProviderMisconfigured ||
		code == problem.OrderBusy || code == problem.RateLimited
}

func showError(w http.ResponseWriter, r *http.Request, err error) {
	switch problem.CodeOf(err) {
	case problem.Unauthenticated:
		redirectToSignIn(w, r)
		return
	case "":
		slog.ErrorContext(r.Context(), "console request failed", "error", err)
	default:
	}
	shown := errorPage(err)
	// The session can fail before or after the refund itself, and starting over would take a new key.
	if order, isRefund := strings.CutSuffix(r.URL.Path, "/refunds"); isRefund && r.Method == http.MethodPost && outcomeUnknown(err) {
		shown = refundUnknownPage(path.Base(order))
	}
	page.Render(w, r, problem.CodeOf(err).HTTPStatus(), shown)
}

// besideForm has a mistake in what was typed shown on the page itself, and returns any other error.
func besideForm(ctx context.Context, err error) error {
	if problem.CodeOf(err) != problem.InvalidArgument {
		return err
	}
	visitOf(ctx).err = err
	return nil
}
