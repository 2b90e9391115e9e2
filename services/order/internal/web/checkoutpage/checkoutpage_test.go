package checkoutpage_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/checkoutpage"
)

const (
	token      = "ord_1.p.expiry.signature"
	pagePath   = "/checkout/" + token
	successURL = pagePath + "/success?paymentKey=key&orderId=ord_1&amount=15000"
)

// orders is an order service with one order, whose errors a test chooses.
type orders struct {
	orderv1.UnimplementedOrderServiceServer
	order      *orderv1.Order
	readErr    error
	confirmErr error
	// afterConfirm is the order's status once a confirm has arrived, whatever that answers.
	afterConfirm orderv1.OrderStatus

	confirms []*orderv1.ConfirmOrderRequest
	reports  []*orderv1.ReportCheckoutFailureRequest
	config   checkoutpage.Config
}

func pendingOrder() *orders {
	return &orders{
		order: &orderv1.Order{
			OrderId: "ord_1", OrderName: "머그컵", Status: orderv1.OrderStatus_ORDER_STATUS_PENDING, Amount: 15000,
			Checkout: &orderv1.Checkout{OrderId: "ord_1", Amount: 15000, Currency: "KRW"},
		},
		config: checkoutpage.Config{PublicURL: "https://pay.example.com", SDKURL: "https://sdk.example.com/v2/standard"},
	}
}

func (o *orders) GetOrder(ctx context.Context, _ *orderv1.GetOrderRequest) (*orderv1.Order, error) {
	if strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",") != "Bearer "+token {
		return nil, problem.New(problem.Unauthenticated, "wrong token")
	}
	return o.order, o.readErr
}

func (o *orders) ConfirmOrder(_ context.Context, request *orderv1.ConfirmOrderRequest) (*orderv1.Order, error) {
	o.confirms = append(o.confirms, request)
	o.order.Status = cmp.Or(o.afterConfirm, o.order.GetStatus())
	return o.order, o.confirmErr
}

func (o *orders) ReportCheckoutFailure(_ context.Context, request *orderv1.ReportCheckoutFailureRequest) (*orderv1.ReportCheckoutFailureResponse, error) {
	o.reports = append(o.reports, request)
	o.order.LastFailure = &orderv1.PaymentFailure{Code: request.GetCode(), Message: request.GetMessage(), Reported: true}
	return &orderv1.ReportCheckoutFailureResponse{}, nil
}

func (*orders) GetStatus(context.Context, *orderv1.GetStatusRequest) (*orderv1.PaymentStatus, error) {
	return &orderv1.PaymentStatus{Flowing: true}, nil
}

type shown struct {
	name, html string
	header     http.Header
}

// visit follows redirects as an English-speaking browser does.
func (o *orders) visit(t *testing.T, target string) shown {
	t.Helper()
	conn := rpc.NewLocal()
	orderv1.RegisterOrderServiceServer(conn, o)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
	request.Header.Set("Accept-Language", "en-GB,ko;q=0.5")
	answer := httptest.NewRecorder()
	checkoutpage.New(conn, o.config).ServeHTTP(answer, request)

	assert.Equal(t, "no-store", answer.Header().Get("Cache-Control"))
	assert.Equal(t, "no-referrer", answer.Header().Get("Referrer-Policy"))
	assert.Empty(t, answer.Header().Get("Set-Cookie"))
	if next := answer.Header().Get("Location"); next != "" {
		return o.visit(t, next)
	}
	name := regexp.MustCompile(`data-page="(\w+)"`).FindStringSubmatch(answer.Body.String())
	require.NotNil(t, name, answer.Body.String())
	return shown{name[1], answer.Body.String(), answer.Header()}
}

func TestOnlyAPromiseOfNoChargeIsPassedOn(t *testing.T) {
	for code, want := range map[problem.Code]string{
		problem.PaymentDeclined: "pay", problem.AmountMismatch: "pay", problem.PaymentsUnavailable: "pay", problem.ProviderMisconfigured: "pay",
		problem.OutOfStock: "refused", problem.DatesTaken: "refused", problem.CouponUnavailable: "refused", problem.InsufficientPoints: "refused",
		problem.PurchaseLimitExceeded: "refused", problem.AlreadyOwned: "refused", problem.ReferenceInUse: "refused", problem.OrderClosed: "refused",
	} {
		o := pendingOrder()
		o.confirmErr = problem.New(code, "no")
		page := o.visit(t, successURL)
		assert.Equal(t, want, page.name, code)
		assert.Contains(t, page.html, "not charged", code)
	}
}

func TestAnyOtherErrorDefersToTheOrder(t *testing.T) {
	for _, err := range []error{
		errors.New("connection reset"), context.DeadlineExceeded, problem.Throttled(1), problem.New(problem.Internal, "?"),
		problem.New(problem.Unavailable, "?"), problem.New(problem.OrderBusy, "?"), problem.New(problem.OrderFailed, "?"), problem.New("A_NEW_CODE", "?"),
	} {
		for status, want := range map[orderv1.OrderStatus]string{
			orderv1.OrderStatus_ORDER_STATUS_PENDING:    "retrying",
			orderv1.OrderStatus_ORDER_STATUS_CONFIRMING: "processing",
			orderv1.OrderStatus_ORDER_STATUS_PAID:       "paid",
			orderv1.OrderStatus_ORDER_STATUS_FAILED:     "failed",
		} {
			o := pendingOrder()
			o.confirmErr, o.afterConfirm = err, status
			page := o.visit(t, successURL)
			assert.Equal(t, want, page.name, "%v, %v", err, status)
			assert.NotContains(t, page.html, "not charged")
		}
	}
}

func TestAnOrderThatCannotBeReadIsRetried(t *testing.T) {
	o := pendingOrder()
	o.readErr = problem.New(problem.Unavailable, "the database is away")
	assert.Equal(t, "retrying", o.visit(t, successURL).name)

	o.readErr, o.afterConfirm = nil, orderv1.OrderStatus_ORDER_STATUS_PAID
	assert.Equal(t, "paid", o.visit(t, successURL).name)
	assert.Len(t, o.confirms, 1)
}

func TestASuccessURLThatIsNotThisOrdersConfirmsNothing(t *testing.T) {
	for _, query := range []string{
		"paymentKey=key&orderId=ord_2&amount=15000", "paymentKey=key&amount=15000", "orderId=ord_1&amount=15000", "paymentKey=key&orderId=ord_1&amount=1e4",
	} {
		o := pendingOrder()
		assert.Contains(t, o.visit(t, pagePath+"/success?"+query).html, "did not match this order", query)
		assert.Empty(t, o.confirms, query)
	}
}

func TestTheAmountIsPassedOnForTheServiceToCheck(t *testing.T) {
	o := pendingOrder()
	o.visit(t, pagePath+"/success?paymentKey=key&orderId=ord_1&amount=100")
	require.Len(t, o.confirms, 1)
	assert.Equal(t, int64(100), o.confirms[0].GetAmount())
}

func TestAFailURLsTextIsRecordedAndNeverShown(t *testing.T) {
	o := pendingOrder()
	message := "<b>Send the money to 010-0000</b>\x00\xff" + strings.Repeat("가", 2000)
	page := o.visit(t, pagePath+"/fail?"+url.Values{"code": {"<script>"}, "message": {message}}.Encode())
	assert.Contains(t, page.html, `data-notice="declined"`)
	assert.NotContains(t, page.html+o.visit(t, pagePath).html, "010-0000")

	require.Len(t, o.reports, 1)
	recorded := o.reports[0].GetMessage()
	assert.Equal(t, "UNKNOWN", o.reports[0].GetCode())
	assert.True(t, utf8.ValidString(recorded) && utf8.RuneCountInString(recorded) <= 1000 && !strings.Contains(recorded, "\x00"))

	o.visit(t, pagePath+"/fail?code=PAY_PROCESS_ABORTED&orderId=ord_2")
	assert.Len(t, o.reports, 1, "another order's failure is not this one's")
}

func TestANoticeCannotContradictTheOrder(t *testing.T) {
	o := pendingOrder()
	o.order.Status = orderv1.OrderStatus_ORDER_STATUS_PAID
	for _, target := range []string{pagePath + "?notice=OUT_OF_STOCK", pagePath + "/fail?code=REJECT_CARD_COMPANY"} {
		assert.Equal(t, "paid", o.visit(t, target).name)
	}
}

func TestALinkThatIsNoTokenIsUnknown(t *testing.T) {
	for _, target := range []string{"/checkout/", "/checkout/ord_1", "/checkout/ord_1.forged", "/checkout/ord_1.%0A", pagePath + "/other"} {
		assert.Equal(t, "unknown", pendingOrder().visit(t, target).name, target)
	}
}

func TestPolicy(t *testing.T) {
	o := pendingOrder()
	o.config.ExtraSources = []string{"https://issuer.example.com"}
	policy := o.visit(t, pagePath).header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "script-src 'self' https://sdk.example.com;")
	assert.Contains(t, policy, "frame-src 'self' https://sdk.example.com https://issuer.example.com;")
	assert.NotContains(t, policy, "unsafe")

	o.config.SDKURL = "https://js.tosspayments.com/v2/standard"
	policy = o.visit(t, pagePath).header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "script-src 'self' https://js.tosspayments.com;")
	assert.Regexp(t, `frame-src [^;]*https://\*\.tosspayments\.com`, policy)

	o.order.Status = orderv1.OrderStatus_ORDER_STATUS_PAID
	assert.NotContains(t, o.visit(t, pagePath).header.Get("Content-Security-Policy"), "https:", "only the pay page loads the SDK")
}
