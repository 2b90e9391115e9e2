// Package page holds what the checkout page and the console share: rendering, headers and assets.
package page

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"google.golang.org/grpc/metadata"
)

// Policy lets a page load its own assets and nothing else.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Protect sets the headers of an answer that must not be stored, framed or sniffed.
func Protect(header http.Header) {
	header.Set("Content-Security-Policy", Policy)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Robots-Tag", "noindex")
}

// Render answers with a whole page, or with an error if it cannot be rendered to its end.
func Render(w http.ResponseWriter, r *http.Request, status int, component templ.Component) {
	templ.Handler(component, templ.WithStatus(status)).ServeHTTP(w, r)
}

// WithBearer returns a context whose RPCs carry the credential.
func WithBearer(ctx context.Context, credential string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+credential)
}

// PolicyPostingTo is Policy for a page whose form may be redirected to the origin of target.
func PolicyPostingTo(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || parsed.Scheme == "" || strings.ContainsAny(parsed.Host, ";,'") {
		return Policy
	}
	return strings.Replace(Policy, "form-action 'self'", "form-action 'self' "+parsed.Scheme+"://"+parsed.Host, 1)
}
