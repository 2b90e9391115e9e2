// Package checkoutpage is the hosted checkout: the page that opens Toss's payment window, and the
// pages that Toss sends the buyer back to.
//
// It keeps no state and sets no cookie. The order's token is in the path, so a phone that returns in
// another browser carries on, and every page is drawn from the order as it is now.
package checkoutpage

import (
	"cmp"
	"context"
	"embed"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

// Config is what the pages need to know about the shop.
type Config struct {
	// PublicURL is the address that buyers see.
	PublicURL string
	// SDKURL is where the browser loads Toss's SDK from.
	SDKURL string
	// ShopName heads every page. The default is Hanbeon.
	ShopName string
	// ExtraSources are more origins that the payment window may call, frame or post to.
	ExtraSources []string
}

//go:embed assets
var assetFiles embed.FS

var assets = page.NewAssets(assetFiles, "/checkout/assets/-/")

type server struct {
	orders        orderv1.OrderServiceClient
	publicURL     string
	sdkURL        string
	shopName      string
	paymentPolicy string
}

// New returns the handler of everything under /checkout/.
func New(conn grpc.ClientConnInterface, cfg Config) http.Handler {
	s := &server{
		orders:        orderv1.NewOrderServiceClient(conn),
		publicURL:     strings.TrimRight(cfg.PublicURL, "/"),
		sdkURL:        cfg.SDKURL,
		shopName:      cmp.Or(cfg.ShopName, "Hanbeon"),
		paymentPolicy: paymentPolicy(cfg.SDKURL, cfg.ExtraSources),
	}
	mux := http.NewServeMux()
	mux.Handle("GET /checkout/assets/-/{name}", assets)
	mux.Handle("GET /checkout/{token}", s.withOrder(s.show))
	mux.Handle("GET /checkout/{token}/status", s.withOrder(s.status))
	mux.Handle("GET /checkout/{token}/success", s.withOrder(s.success))
	mux.Handle("GET /checkout/{token}/fail", s.withOrder(s.fail))
	mux.Handle("POST /checkout/{token}/complete", s.withOrder(s.completeFree))
	mux.Handle("POST /checkout/{token}/cancel", s.withOrder(s.cancel))
	mux.HandleFunc("/checkout/", func(w http.ResponseWriter, r *http.Request) {
		page.Render(w, r, http.StatusNotFound, unknownLinkPage(s.newVisit(r)))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page.Protect(w.Header())
		// The path holds the token.
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin-allow-popups")
		lang := locale.Negotiate(r, r.URL.Query().Get("lang"))
		mux.ServeHTTP(w, r.WithContext(locale.With(r.Context(), lang)))
	})
}

// visit is one request for one order's page.
type visit struct {
	shopName string
	token    string
	current  *url.URL
	order    *orderv1.Order
}

func (s *server) newVisit(r *http.Request) *visit {
	return &visit{shopName: s.shopName, token: r.PathValue("token"), current: r.URL}
}

var tokenForm = regexp.MustCompile(`^([\w-]{1,128})\.[\w.~=-]{1,512}$`)

// withOrder reads the token's order for next, whose RPCs then carry the token.
func (s *server) withOrder(next func(http.ResponseWriter, *http.Request, *visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(r)
		parts := tokenForm.FindStringSubmatch(v.token)
		if parts == nil {
			page.Render(w, r, http.StatusNotFound, unknownLinkPage(v))
			return
		}
		r = r.WithContext(page.WithBearer(r.Context(), v.token))
		var err error
		if v.order, err = s.readOrder(r.Context(), parts[1]); err != nil {
			showUnreadable(w, r, v, err)
			return
		}
		next(w, r, v)
	}
}

func (s *server) readOrder(ctx context.Context, orderID string) (*orderv1.Order, error) {
	return s.orders.GetOrder(ctx, &orderv1.GetOrderRequest{OrderId: orderID})
}

// path returns one of the order's own URLs. A language that the buyer chose travels in the query.
func (v *visit) path(suffix string, notice string) string {
	query := url.Values{}
	if lang, chosen := locale.Parse(v.current.Query().Get("lang")); chosen {
		query.Set("lang", string(lang))
	}
	if notice != "" {
		query.Set("notice", notice)
	}
	return (&url.URL{Path: "/checkout/" + v.token + suffix, RawQuery: query.Encode()}).String()
}

// inLanguage returns the current page in another language.
func (v *visit) inLanguage(lang locale.Lang) string {
	query := v.current.Query()
	query.Set("lang", string(lang))
	return "?" + query.Encode()
}

// returnURL returns the merchant's returnUrl with the orderId and the given pairs added, or "" if there is none.
func (v *visit) returnURL(extra url.Values) string {
	target, err := url.Parse(v.order.GetReturnUrl())
	if err != nil || target.Scheme == "" {
		return ""
	}
	query := target.Query()
	query.Set("orderId", v.order.GetOrderId())
	maps.Copy(query, extra)
	target.RawQuery = query.Encode()
	return target.String()
}

func t(ctx context.Context, korean, english string) string { return locale.T(ctx, korean, english) }
