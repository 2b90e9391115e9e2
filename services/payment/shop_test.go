package payment_test

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

const (
	price = 10_000

	pending  = paymentv1.AttemptState_ATTEMPT_STATE_PENDING
	approved = paymentv1.AttemptState_ATTEMPT_STATE_APPROVED
	declined = paymentv1.AttemptState_ATTEMPT_STATE_DECLINED

	unfinished = paymentv1.IntentState_INTENT_STATE_PENDING
	succeeded  = paymentv1.IntentState_INTENT_STATE_SUCCEEDED
	failed     = paymentv1.IntentState_INTENT_STATE_FAILED

	awaitingDeposit = paymentv1.PaymentState_PAYMENT_STATE_AWAITING_DEPOSIT
	paid            = paymentv1.PaymentState_PAYMENT_STATE_PAID
	closed          = paymentv1.PaymentState_PAYMENT_STATE_CLOSED
)

var buyersAccount = tosssim.BankAccount{Bank: "20", AccountNumber: "1002777888999", HolderName: "김환불"}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	testenv.Main(m)
}

// shop is a payment service and a simulated Toss on one controlled clock. Its tests play the order service.
type shop struct {
	*replica
	t      testing.TB
	db     *database.DB
	toss   *tosssim.Simulator
	micros atomic.Int64

	mu   sync.Mutex
	hook func(*http.Request) (*http.Response, error)
}

type replica struct {
	paymentv1.PaymentServiceClient
	paymentv1.ReconciliationServiceClient
	service *payment.Service
}

type option func(*payment.Config, *payment.Deps)

func eachShop(t *testing.T, test func(*testing.T, *shop), options ...option) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) { test(t, newShop(t, db, options...)) })
}

func newShop(t testing.TB, db *database.DB, options ...option) *shop {
	s := &shop{t: t, db: db}
	s.micros.Store(time.Date(2027, 3, 4, 10, 0, 0, 0, kst.Zone).UnixMicro()) // A Thursday.
	var err error
	s.toss, err = tosssim.New(tosssim.Config{Now: s.now})
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.toss.Close() })
	s.replica = s.start(options...)
	return s
}

func keyring(t testing.TB, current byte, old ...byte) *seal.Keyring {
	var olds [][]byte
	for _, b := range old {
		olds = append(olds, bytes.Repeat([]byte{b}, seal.KeySize))
	}
	ring, err := seal.NewKeyring(bytes.Repeat([]byte{current}, seal.KeySize), olds...)
	require.NoError(t, err)
	return ring
}

// start adds a replica.
func (s *shop) start(options ...option) *replica {
	config := payment.Config{TossURL: "http://toss.invalid", TossSecretKey: tosssim.WidgetSecretKey, ReconcileEvery: -1}
	deps := payment.Deps{DB: s.db, Keyring: keyring(s.t, 1), Now: s.now, Transport: s, NoBreaker: true}
	for _, apply := range options {
		apply(&config, &deps)
	}
	service, err := payment.New(s.t.Context(), config, deps)
	require.NoError(s.t, err)
	conn := rpc.NewLocal()
	service.Register(conn)
	return &replica{paymentv1.NewPaymentServiceClient(conn), paymentv1.NewReconciliationServiceClient(conn), service}
}

func (s *shop) now() time.Time       { return time.UnixMicro(s.micros.Load()) }
func (s *shop) pass(d time.Duration) { s.micros.Add(d.Microseconds()) }

func (s *shop) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	hook := s.hook
	s.mu.Unlock()
	if hook != nil {
		return hook(request)
	}
	return s.toss.RoundTrip(request)
}

func (s *shop) intercept(hook func(*http.Request) (*http.Response, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// beforeCall runs meanwhile when the next request with this method has left us and not yet reached Toss.
func (s *shop) beforeCall(method string, meanwhile func()) { s.around(method, meanwhile, func() {}) }

// beforeReply runs meanwhile when Toss has answered the next such request and we have not yet heard.
func (s *shop) beforeReply(method string, meanwhile func()) { s.around(method, func() {}, meanwhile) }

func (s *shop) around(method string, before, after func()) {
	s.intercept(func(request *http.Request) (*http.Response, error) {
		if request.Method != method {
			return s.toss.RoundTrip(request)
		}
		s.intercept(nil)
		before()
		defer after()
		return s.toss.RoundTrip(request)
	})
}

func (s *shop) configure(edit func(*tosssim.Settings)) { require.NoError(s.t, s.toss.Configure(edit)) }

// sale is one authenticated paymentKey.
type sale struct {
	*shop
	orderID, key string
}

func (s *shop) authenticate(checkout tosssim.Checkout) *sale {
	checkout.OrderID = cmp.Or(checkout.OrderID, ids.New(ids.OrderPrefix, s.now(), rand.Reader))
	checkout.Amount = cmp.Or(checkout.Amount, price)
	authenticated, err := s.toss.Authenticate(checkout)
	require.NoError(s.t, err)
	return &sale{shop: s, orderID: checkout.OrderID, key: authenticated.PaymentKey}
}

func (s *shop) card() *sale { return s.authenticate(tosssim.Checkout{}) }

func (s *shop) paidCard() *sale { return s.card().mustApprove() }

func (s *shop) account() *sale {
	return s.authenticate(tosssim.Checkout{Method: tosssim.MethodVirtualAccount, RefundAccount: &buyersAccount})
}

func (s *shop) paidAccount() *sale {
	v := s.account().mustApprove()
	v.atToss(s.toss.Deposit)
	require.Equal(s.t, paid, v.in(v.refresh()).GetPayment().GetState())
	return v
}

func (v *sale) mustApprove() *sale {
	require.Equal(v.t, approved, v.in(v.confirm()).GetState())
	return v
}

func (v *sale) anotherCard() *sale { return v.authenticate(tosssim.Checkout{OrderID: v.orderID}) }

func (v *sale) atToss(act func(string) (tosssim.Payment, error)) tosssim.Payment {
	after, err := act(v.key)
	require.NoError(v.t, err)
	return after
}

func (v *sale) refundInDashboard(amount int64) {
	_, err := v.toss.Refund(tosssim.DashboardRefund{PaymentKey: v.key, Amount: amount})
	require.NoError(v.t, err)
}

func (v *sale) fault(fault tosssim.Fault) int {
	fault.OrderID = v.orderID
	id, err := v.toss.Inject(fault)
	require.NoError(v.t, err)
	return id
}

func (v *sale) books() tosssim.Books { return v.toss.Books(v.orderID) }

// keyNumbers lists the last part of each idempotency key that Toss saw.
func (v *sale) keyNumbers(op tosssim.Operation) string {
	var numbers []string
	for _, request := range v.toss.Requests(v.orderID, op) {
		numbers = append(numbers, request.IdempotencyKey[strings.LastIndex(request.IdempotencyKey, ":")+1:])
	}
	return strings.Join(numbers, " ")
}

func (v *sale) confirmRequest() *paymentv1.ConfirmRequest {
	return &paymentv1.ConfirmRequest{OrderId: v.orderID, PaymentKey: v.key, Amount: price}
}

func (v *sale) confirm() *paymentv1.Step {
	step, err := v.Confirm(v.t.Context(), v.confirmRequest())
	require.NoError(v.t, err)
	return step
}

func (v *sale) refresh() *paymentv1.Step {
	step, err := v.Refresh(v.t.Context(), &paymentv1.RefreshRequest{OrderId: v.orderID})
	require.NoError(v.t, err)
	return step
}

// in returns this sale's attempt.
func (v *sale) in(step *paymentv1.Step) *paymentv1.Attempt {
	for _, attempt := range step.GetSnapshot().GetAttempts() {
		if attempt.GetPaymentKey() == v.key {
			return attempt
		}
	}
	return nil
}

// repeat steps as the due loop does, until finished says so or limit has passed.
func (s *shop) repeat(limit time.Duration, step func() *paymentv1.Step, finished func(*paymentv1.Step) bool) *paymentv1.Step {
	end, backoff := s.now().Add(limit), 250*time.Millisecond
	for {
		result := step()
		if finished(result) || !s.now().Before(end) {
			return result
		}
		s.pass(cmp.Or(result.GetRetryAfter().AsDuration(), backoff))
		backoff = min(2*backoff, 10*time.Second)
	}
}

func (v *sale) confirmFor(limit time.Duration) *paymentv1.Attempt {
	return v.in(v.repeat(limit, v.confirm, func(step *paymentv1.Step) bool { return v.in(step).GetState() != pending }))
}

// mark returns the order's marked snapshot, or nil.
func (v *sale) mark() *paymentv1.Snapshot {
	changes, err := v.ListChanges(v.t.Context(), &paymentv1.ListChangesRequest{PageSize: 1000})
	require.NoError(v.t, err)
	for _, snapshot := range changes.GetSnapshots() {
		if snapshot.GetOrderId() == v.orderID {
			return snapshot
		}
	}
	return nil
}

func (v *sale) acknowledge(version int64) {
	_, err := v.AcknowledgeChange(v.t.Context(), &paymentv1.AcknowledgeChangeRequest{OrderId: v.orderID, Version: version})
	require.NoError(v.t, err)
}

// refund is one cancel intent.
type refund struct {
	*sale
	request *paymentv1.CancelRequest
}

func (v *sale) refund(amount int64) *refund {
	return &refund{sale: v, request: &paymentv1.CancelRequest{
		OrderId: v.orderID, PaymentKey: v.key, IntentId: ids.New("rf_", v.now(), rand.Reader), Round: 1, Amount: amount, Reason: "반품",
	}}
}

func (v *sale) closing() *refund {
	r := v.refund(price)
	r.request.CloseAccount = true
	return r
}

func (r *refund) cancel() *paymentv1.Step {
	step, err := r.Cancel(r.t.Context(), r.request)
	require.NoError(r.t, err)
	return step
}

func (r *refund) intentIn(step *paymentv1.Step) *paymentv1.CancelIntent {
	for _, intent := range step.GetSnapshot().GetIntents() {
		if intent.GetId() == r.request.GetIntentId() {
			return intent
		}
	}
	return nil
}

func (r *refund) cancelFor(limit time.Duration) *paymentv1.CancelIntent {
	return r.intentIn(r.repeat(limit, r.cancel, func(step *paymentv1.Step) bool { return r.intentIn(step).GetState() != unfinished }))
}
