// Package console is the back office at /console, for a shop's support staff, accountant and admins.
//
// It holds no authority of its own. Every call to the order service carries the signed-in member's
// credential, so the service enforces roles and writes the audit trail; the pages only leave out
// what the member could not use.
package console

import (
	"cmp"
	"context"
	"embed"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"
	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/page"
)

// Config is what the console needs besides the order service.
type Config struct {
	// PublicURL is the address that staff see. With https, cookies are marked Secure.
	PublicURL string
	// ShopName heads every page. The default is Hanbeon.
	ShopName string
	// Sessions is shared by all replicas.
	Sessions scs.Store
	// Now is the shop's clock.
	Now func() time.Time
}

const (
	root         = "/console/"
	pageSize     = 25
	maxFormBytes = 1 << 20
)

//go:embed assets
var assetFiles embed.FS

var assets = page.NewAssets(assetFiles, root+"assets/")

type server struct {
	orders     orderv1.OrderServiceClient
	catalog    orderv1.CatalogServiceClient
	customers  orderv1.CustomerServiceClient
	operations orderv1.OperationsServiceClient
	events     orderv1.EventServiceClient
	reports    orderv1.ReportServiceClient
	staff      orderv1.StaffServiceClient

	sessions *scs.SessionManager
	shopName string
	now      func() time.Time
}

// New returns the handler of everything under /console/.
func New(conn grpc.ClientConnInterface, cfg Config) http.Handler {
	s := &server{
		orders:     orderv1.NewOrderServiceClient(conn),
		catalog:    orderv1.NewCatalogServiceClient(conn),
		customers:  orderv1.NewCustomerServiceClient(conn),
		operations: orderv1.NewOperationsServiceClient(conn),
		events:     orderv1.NewEventServiceClient(conn),
		reports:    orderv1.NewReportServiceClient(conn),
		staff:      orderv1.NewStaffServiceClient(conn),
		sessions:   newSessions(cfg.Sessions, strings.HasPrefix(cfg.PublicURL, "https:")),
		shopName:   cmp.Or(cfg.ShopName, "Hanbeon"),
		now:        cfg.Now,
	}
	s.sessions.ErrorFunc = showError
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		showError(w, r, problem.New(problem.PermissionDenied, "this request came from another site"))
	}))

	mux := http.NewServeMux()
	mux.Handle("GET "+root+"assets/{name}", assets)
	mux.Handle(root, s.withVisit(sameOrigin.Handler(s.sessions.LoadAndSave(s.routes()))))
	return http.MaxBytesHandler(mux, maxFormBytes)
}

// link returns the path of a console page, with each segment escaped.
func link(segments ...string) string {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return root + strings.Join(escaped, "/")
}

func t(ctx context.Context, korean, english string) string { return locale.T(ctx, korean, english) }
