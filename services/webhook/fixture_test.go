package webhook_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

const (
	secret   = "ps_theDepositSecret"
	patience = 30 * time.Second
)

func TestMain(m *testing.M) { testenv.Main(m) }

// payments stands in for the payment service. An orderId's first word decides its verdict.
type payments struct {
	paymentv1.PaymentServiceClient

	mu      sync.Mutex
	lookups []*paymentv1.RefreshRequest
	script  []func(context.Context) (*paymentv1.Step, error) // The next lookups; later ones answer.
}

func (*payments) VerifyEvent(_ context.Context, claim *paymentv1.VerifyEventRequest, _ ...grpc.CallOption) (*paymentv1.VerifyEventResponse, error) {
	answer := &paymentv1.VerifyEventResponse{OrderId: claim.GetOrderId(), Verdict: paymentv1.Verdict_VERDICT_UNVOUCHED}
	switch word, _, _ := strings.Cut(claim.GetOrderId(), "-"); {
	case word == "":
		answer.OrderId = "of-" + claim.GetTransactionKey()
	case word == "down":
		return nil, status.Error(codes.Unavailable, "no replica is ready")
	case word == "odd":
		answer.Verdict = paymentv1.Verdict_VERDICT_UNSPECIFIED
	case word == "foreign":
		answer.Verdict = paymentv1.Verdict_VERDICT_FOREIGN
	case word == "settled":
		answer.Verdict = paymentv1.Verdict_VERDICT_NOTHING_NEW
	case claim.GetSecret() == secret:
		answer.Verdict = paymentv1.Verdict_VERDICT_VOUCHED
	case claim.GetSecretRequired():
		answer.Verdict = paymentv1.Verdict_VERDICT_WRONG_SECRET
	}
	return answer, nil
}

func (p *payments) Refresh(ctx context.Context, request *paymentv1.RefreshRequest, _ ...grpc.CallOption) (*paymentv1.Step, error) {
	p.mu.Lock()
	p.lookups = append(p.lookups, request)
	next := answered
	if len(p.script) > 0 {
		next, p.script = p.script[0], p.script[1:]
	}
	p.mu.Unlock()
	return next(ctx)
}

func answered(context.Context) (*paymentv1.Step, error) {
	return &paymentv1.Step{LookupTime: timestamppb.Now()}, nil
}

func (p *payments) then(next func(context.Context) (*paymentv1.Step, error)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = append(p.script, next)
}

func (p *payments) thenReply(step *paymentv1.Step, err error) {
	p.then(func(context.Context) (*paymentv1.Step, error) { return step, err })
}

// thenHold keeps the next lookup inside Toss until release is called.
func (p *payments) thenHold() (entered <-chan struct{}, release func()) {
	inside, released := make(chan struct{}), make(chan struct{})
	p.then(func(ctx context.Context) (*paymentv1.Step, error) {
		close(inside)
		select {
		case <-released:
			return answered(ctx)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
	return inside, func() { close(released) }
}

func (p *payments) seen() []*paymentv1.RefreshRequest {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.lookups)
}

// fixture is the service on a clock that moves only when told to.
type fixture struct {
	*webhook.Service

	t        *testing.T
	db       *database.DB
	payments *payments
	locks    orderlock.Locker
	elapsed  atomic.Int64
}

func setup(t *testing.T, db *database.DB, config webhook.Config) *fixture {
	t.Helper()
	f := &fixture{t: t, db: db, payments: &payments{}, locks: orderlock.New(nil)}
	start := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	var err error
	f.Service, err = webhook.New(t.Context(), config, webhook.Deps{
		DB: db, Payments: f.payments, Locks: f.locks, Rand: rand.Reader,
		Now: func() time.Time { return start.Add(time.Duration(f.elapsed.Load())) },
	})
	require.NoError(t, err)
	return f
}

func eachDatabase(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Helper()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		t.Helper()
		test(t, setup(t, db, webhook.Config{}))
	})
}

func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

// run starts the background loops, until the test ends.
func (f *fixture) run() {
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(f.t, f.Run(f.t.Context())) })
	f.t.Cleanup(running.Wait)
}

func (f *fixture) runOnce() int {
	f.t.Helper()
	done, err := f.RunOnce(f.t.Context())
	require.NoError(f.t, err)
	return done
}

func (f *fixture) post(body string, changes ...func(*http.Request)) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(f.t.Context(), http.MethodPost, webhook.Path, strings.NewReader(body))
	for _, change := range changes {
		change(request)
	}
	response := httptest.NewRecorder()
	f.Handler().ServeHTTP(response, request)
	return response
}

func (f *fixture) deliver(body string) {
	f.t.Helper()
	response := f.post(body)
	assert.Equal(f.t, http.StatusOK, response.Code, response.Body.String())
}

func (f *fixture) count(from string) int {
	var n int
	assert.NoError(f.t, f.db.QueryRowContext(f.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (f *fixture) awaitEmptyInbox() {
	f.t.Helper()
	require.Eventually(f.t, func() bool { return f.count("inbox") == 0 }, patience, 10*time.Millisecond)
}

func deposit(orderID, secret string) string {
	return fmt.Sprintf(`{"orderId":%q,"secret":%q,"status":"DONE","transactionKey":"tx"}`, orderID, secret)
}

func unvouched(orderID string) string {
	return fmt.Sprintf(`{"eventType":"PAYMENT_STATUS_CHANGED","data":{"orderId":%q,"status":"DONE","secret":null}}`, orderID)
}
