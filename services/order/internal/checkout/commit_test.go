package checkout_test

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/checkout"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// desk is one pending order, and a payment service that approves its card.
type desk struct {
	paymentv1.PaymentServiceClient
	paymentv1.ReconciliationServiceClient
	t       *testing.T
	db      *database.DB
	orderID string

	duringConfirm  func()
	statusAtCancel []lifecycle.Status
	marked         bool
	acknowledged   []int64
}

func eachDesk(t *testing.T, test func(t *testing.T, d *desk)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations.Files))
		d := &desk{t: t, db: db, duringConfirm: func() {}}
		mug := &pricing.Line{Kind: pricing.Custom, Name: "머그", UnitPrice: 5_000, Quantity: 1}
		order, err := d.replica(orderlock.New(nil), 0).Create(t.Context(), checkout.Draft{Items: []checkout.Item{{Custom: mug}}})
		require.NoError(t, err)
		d.orderID = order.ID
		test(t, d)
	})
}

func (d *desk) replica(locks orderlock.Locker, ahead time.Duration) *checkout.Service {
	return checkout.New(checkout.Config{AnswerWithin: time.Minute}, checkout.Deps{
		DB: d.db, Locks: locks, Payments: d, Reconciliations: d, Rand: rand.Reader, Now: func() time.Time { return time.Now().Add(ahead) },
	})
}

func (d *desk) confirm() *lifecycle.Order {
	order, err := d.replica(orderlock.New(nil), 0).Confirm(d.t.Context(), d.orderID, lifecycle.Confirmation{PaymentKey: "card", Amount: 5_000})
	require.NoError(d.t, err)
	return order
}

// work makes a pass of background work, late enough to take over from a request.
func (d *desk) work(locks orderlock.Locker) {
	_, err := d.replica(locks, time.Minute).RunOnce(d.t.Context())
	assert.NoError(d.t, err)
}

func (d *desk) status() lifecycle.Status {
	order, err := orderdb.Get(d.t.Context(), d.db, d.orderID)
	if !assert.NoError(d.t, err) {
		return ""
	}
	return order.Status
}

func (d *desk) exec(statement string) {
	_, err := d.db.ExecContext(d.t.Context(), statement)
	require.NoError(d.t, err)
}

// refuse makes every transaction that appends an event of these types break a constraint.
func (d *desk) refuse(types string) {
	d.exec("CREATE UNIQUE INDEX refusal ON events (order_id) WHERE type IN ('order.created', " + types + ")")
}

func (d *desk) approved() *paymentv1.Snapshot {
	return &paymentv1.Snapshot{OrderId: d.orderID, Version: 7, Attempts: []*paymentv1.Attempt{{
		PaymentKey: "card", State: paymentv1.AttemptState_ATTEMPT_STATE_APPROVED,
		Payment: &paymentv1.Payment{State: paymentv1.PaymentState_PAYMENT_STATE_PAID},
	}}}
}

func (d *desk) Confirm(context.Context, *paymentv1.ConfirmRequest, ...grpc.CallOption) (*paymentv1.Step, error) {
	meanwhile := d.duringConfirm
	d.duringConfirm = func() {}
	meanwhile()
	return &paymentv1.Step{Snapshot: d.approved()}, nil
}

func (d *desk) Cancel(context.Context, *paymentv1.CancelRequest, ...grpc.CallOption) (*paymentv1.Step, error) {
	d.statusAtCancel = append(d.statusAtCancel, d.status())
	return &paymentv1.Step{Snapshot: d.approved()}, nil
}

func (d *desk) ListChanges(context.Context, *paymentv1.ListChangesRequest, ...grpc.CallOption) (*paymentv1.ListChangesResponse, error) {
	if !d.marked {
		return &paymentv1.ListChangesResponse{}, nil
	}
	return &paymentv1.ListChangesResponse{Snapshots: []*paymentv1.Snapshot{d.approved()}}, nil
}

func (d *desk) AcknowledgeChange(_ context.Context, r *paymentv1.AcknowledgeChangeRequest, _ ...grpc.CallOption) (*paymentv1.AcknowledgeChangeResponse, error) {
	d.acknowledged = append(d.acknowledged, r.GetVersion())
	return &paymentv1.AcknowledgeChangeResponse{}, nil
}

func (*desk) ListOpenFindings(context.Context, *paymentv1.ListOpenFindingsRequest, ...grpc.CallOption) (*paymentv1.ListOpenFindingsResponse, error) {
	return &paymentv1.ListOpenFindingsResponse{}, nil
}

func TestAStaleWriterChangesNothing(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		// The lock has lapsed: another replica finishes the order, and it is shipped, before Toss's reply arrives.
		d.duringConfirm = func() {
			d.work(orderlock.New(nil))
			_, err := d.replica(orderlock.New(nil), 0).Fulfill(t.Context(), d.orderID)
			assert.NoError(t, err)
		}
		require.NotZero(t, d.confirm().FulfilledAt, "it answers with the newer order")
		require.Equal(t, lifecycle.Paid, d.status())
		var events int
		require.NoError(t, d.db.QueryRowContext(t.Context(), "SELECT count(*) FROM events").Scan(&events))
		require.Equal(t, 4, events, "created, confirming, paid and fulfilled")
		require.Empty(t, d.statusAtCancel)
	})
}

func TestFailedIsCommittedBeforeAnyCancel(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		d.refuse("'order.paid', 'order.failed'")
		d.confirm()
		d.work(orderlock.New(nil))
		require.Equal(t, lifecycle.Confirming, d.status())
		require.Empty(t, d.statusAtCancel, "FAILED could not be committed either")

		d.exec("DROP INDEX refusal")
		d.refuse("'order.paid'")
		for _, ahead := range []time.Duration{2 * time.Minute, 3 * time.Minute} {
			_, err := d.replica(orderlock.New(nil), ahead).RunOnce(t.Context())
			require.NoError(t, err)
		}
		require.Equal(t, []lifecycle.Status{lifecycle.Failed}, d.statusAtCancel)
	})
}

func TestAMarkIsAcknowledgedOnlyOnceApplied(t *testing.T) {
	eachDesk(t, func(t *testing.T, d *desk) {
		d.marked = true // a late approval
		locks := orderlock.New(nil)
		release, err := locks.Lock(t.Context(), d.orderID)
		require.NoError(t, err)
		d.work(locks)
		release()
		require.Empty(t, d.acknowledged, "the order was locked")

		d.refuse("'order.failed'")
		d.work(locks)
		require.Empty(t, d.acknowledged, "the commit failed")

		d.exec("DROP INDEX refusal")
		d.work(locks)
		require.Equal(t, lifecycle.Failed, d.status())
		require.Equal(t, []int64{7}, d.acknowledged)
	})
}
