package console

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/alexedwards/scs/v2/memstore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// service signs anyone in, and answers refunds with the error that a test chooses.
type service struct {
	orderv1.UnimplementedOrderServiceServer
	orderv1.UnimplementedStaffServiceServer
	callerErr  error
	refundErr  error
	refundKeys []string
}

func (*service) SignIn(context.Context, *orderv1.SignInRequest) (*orderv1.SignInResponse, error) {
	return &orderv1.SignInResponse{Credential: "credential"}, nil
}

func (s *service) GetCaller(context.Context, *orderv1.GetCallerRequest) (*orderv1.Caller, error) {
	return &orderv1.Caller{Role: orderv1.Role_ROLE_SUPPORT}, s.callerErr
}

func (*service) GetOrder(context.Context, *orderv1.GetOrderRequest) (*orderv1.Order, error) {
	return &orderv1.Order{OrderId: "ord_1", Amount: 10000, Status: orderv1.OrderStatus_ORDER_STATUS_PAID}, nil
}

func (s *service) CreateRefund(ctx context.Context, request *orderv1.CreateRefundRequest) (*orderv1.Refund, error) {
	if request.GetValidateOnly() {
		return &orderv1.Refund{Amount: request.GetAmount()}, nil
	}
	s.refundKeys = append(s.refundKeys, metadata.ValueFromIncomingContext(ctx, "idempotency-key")...)
	return &orderv1.Refund{Amount: request.GetAmount()}, s.refundErr
}

// browser posts forms and keeps the session's cookie.
type browser struct {
	t       *testing.T
	handler http.Handler
	session *http.Cookie
	site    string // Sec-Fetch-Site
}

func newBrowser(t *testing.T, s *service) *browser {
	conn := rpc.NewLocal()
	orderv1.RegisterOrderServiceServer(conn, s)
	orderv1.RegisterStaffServiceServer(conn, s)
	return &browser{t: t, handler: New(conn, Config{PublicURL: "https://pay.example.com", Sessions: memstore.NewWithCleanupInterval(0), Now: time.Now})}
}

func (b *browser) post(path string, form url.Values) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(b.t.Context(), http.MethodPost, path, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Sec-Fetch-Site", b.site)
	if b.session != nil {
		request.AddCookie(b.session)
	}
	answer := httptest.NewRecorder()
	b.handler.ServeHTTP(answer, request)
	if cookie, err := http.ParseSetCookie(answer.Header().Get("Set-Cookie")); err == nil {
		b.session = cookie
	}
	return answer
}

// confirmation returns the fields of the form that carries out a refund.
func confirmation(t *testing.T, page *httptest.ResponseRecorder) url.Values {
	t.Helper()
	_, form, found := strings.Cut(page.Body.String(), `action="/console/payments/ord_1/refunds"`)
	require.True(t, found, page.Body.String())
	fields := url.Values{}
	for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(form, -1) {
		fields.Add(field[1], field[2])
	}
	return fields
}

func TestARefundOfUnknownOutcomeCanOnlyBeResentUnderItsKey(t *testing.T) {
	s := &service{}
	b := newBrowser(t, s)
	b.post("/console/login", nil)
	typed := url.Values{"mode": {"amount"}, "amount": {"3,000"}}
	page := b.post("/console/payments/ord_1/refund", typed)

	for _, s.refundErr = range []error{context.DeadlineExceeded, problem.New(problem.Unavailable, "?"), problem.New(problem.OrderBusy, "?")} {
		page = b.post("/console/payments/ord_1/refunds", confirmation(t, page))
		assert.NotContains(t, page.Body.String(), `id="refund-form"`)
	}
	s.callerErr = problem.New(problem.Unavailable, "the database is still away")
	page = b.post("/console/payments/ord_1/refunds", confirmation(t, page))

	s.callerErr, s.refundErr = nil, problem.New(problem.RefundRejected, "no")
	page = b.post("/console/payments/ord_1/refunds", confirmation(t, page))
	assert.Contains(t, page.Body.String(), `name="amount" value="3,000"`, "a clear refusal gives the form back")
	first := s.refundKeys[0]
	assert.Equal(t, []string{first, first, first, first}, s.refundKeys)

	assert.NotEqual(t, first, confirmation(t, b.post("/console/payments/ord_1/refund", typed)).Get(keyField), "a second refund is meant")
}

func TestSigningInRenewsTheSessionAndStaysInTheConsole(t *testing.T) {
	b := newBrowser(t, &service{})
	sessions := map[string]bool{}
	for next, want := range map[string]string{
		"/console/cases?status=resolved": "/console/cases?status=resolved",
		"https://example.com/console/":   root, "//example.com": root, "/console/..//example.com": root, "": root,
	} {
		assert.Equal(t, want, b.post("/console/login", url.Values{"next": {next}}).Header().Get("Location"))
		assert.True(t, b.session.Secure && b.session.HttpOnly && b.session.SameSite == http.SameSiteLaxMode)
		assert.False(t, sessions[b.session.Value])
		sessions[b.session.Value] = true
	}
}

func TestTheNextToSignInSeesNoReportOfTheLast(t *testing.T) {
	b := newBrowser(t, &service{})
	for signInBetween, shown := range map[bool]bool{false: true, true: false} {
		b.post("/console/login", nil)
		b.post("/console/payments/ord_1/refunds", url.Values{"mode": {"amount"}, "amount": {"3,210"}})
		if signInBetween {
			b.post("/console/login", nil)
		}
		assert.Equal(t, shown, strings.Contains(b.post("/console/payments/ord_1/refund", nil).Body.String(), "3,210"))
	}
}

func TestAFormFromAnotherOriginIsRefused(t *testing.T) {
	s := &service{}
	b := newBrowser(t, s)
	b.post("/console/login", nil)
	form := confirmation(t, b.post("/console/payments/ord_1/refund", url.Values{"mode": {"all"}, "balance": {"10000"}}))
	for _, b.site = range []string{"cross-site", "same-site", "same-origin"} {
		b.post("/console/payments/ord_1/refunds", form)
	}
	assert.Len(t, s.refundKeys, 1)
}

func TestAnOversizedFormIsRefused(t *testing.T) {
	answer := newBrowser(t, &service{}).post("/console/login", url.Values{"login": {strings.Repeat("a", maxFormBytes)}})
	assert.Equal(t, http.StatusBadRequest, answer.Code)
}

func assertNamed[E ~int32, V any](t *testing.T, names map[int32]string, wordings map[E]V) {
	t.Helper()
	for value, name := range names {
		if value != 0 {
			assert.Contains(t, wordings, E(value), name)
		}
	}
}

func TestEveryStateHasAWording(t *testing.T) {
	assertNamed(t, orderv1.OrderStatus_name, orderStatuses)
	assertNamed(t, orderv1.RefundStatus_name, refundStatuses)
	assertNamed(t, orderv1.RefundOrigin_name, refundOrigins)
	assertNamed(t, orderv1.BankRefundStatus_name, bankRefundStatuses)
	assertNamed(t, orderv1.CancelStatus_name, cancelStatuses)
	assertNamed(t, orderv1.CaseKind_name, caseKinds)
	assertNamed(t, orderv1.FindingKind_name, findingKinds)
	assertNamed(t, orderv1.DeliveryStatus_name, deliveryStatuses)
	assertNamed(t, orderv1.ExportRowKind_name, exportKinds)
	assertNamed(t, orderv1.PurchaseStatus_name, purchaseStatuses)
	assertNamed(t, orderv1.ProductKind_name, productKinds)
	assertNamed(t, orderv1.Role_name, roles)
	for _, eventType := range lifecycle.EventTypes {
		assert.Contains(t, eventLabels, string(eventType))
	}
}

func TestChartsStayInTheirBox(t *testing.T) {
	for _, highest := range []int64{-5000, 0, 1, 4000, 4001, 9_999_999, 3_000_000_000_000} {
		p := salesPlot([]*orderv1.Totals{{SalesAmount: highest}, {RefundAmount: highest / 2}})
		share := p.share(float64(highest))
		assert.True(t, share >= 0 && share <= 1, highest)
		if highest >= 4000 {
			assert.Greater(t, share, 0.6, "%d leaves most of the chart empty", highest)
		}
	}
	for _, rate := range []float64{0, 0.35, 0.8, 1} {
		p := ratePlot([]*orderv1.Totals{{}, {ApprovalRate: &rate}})
		assert.True(t, p.floor <= rate && p.floor < p.ceiling, rate)
		assert.Equal(t, -1, p.previousRate(1))
	}
}
