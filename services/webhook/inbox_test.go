package webhook_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
)

func TestTenEventsAtOnceMakeOneLookup(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		var senders sync.WaitGroup
		for range 10 {
			senders.Go(func() { f.deliver(deposit("order-1", secret)) })
		}
		senders.Wait()
		require.Equal(t, 1, f.count("river_job"))

		f.run()
		f.awaitEmptyInbox()
		require.Len(t, f.payments.seen(), 1)
		require.False(t, f.payments.seen()[0].GetBackground())
	})
}

func TestAnEventDuringTheLookupGetsAnother(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		entered, release := f.payments.thenHold()
		f.run()
		f.deliver(deposit("order-1", secret))
		<-entered

		_, err := f.locks.TryLock(t.Context(), "order-1")
		require.ErrorIs(t, err, orderlock.ErrBusy, "the job holds the order")
		f.deliver(deposit("order-1", secret)) // Answered while Toss hangs and the order is locked.
		release()

		f.awaitEmptyInbox()
		require.Len(t, f.payments.seen(), 2)
	})
}

func TestTheLookupWaitsForTheOrdersLock(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		release, err := f.locks.Lock(t.Context(), "order-held")
		require.NoError(t, err)
		f.deliver(deposit("order-held", secret))
		f.deliver(deposit("order-other", secret))

		require.Equal(t, 1, f.runOnce())
		require.Equal(t, "order-other", f.payments.seen()[0].GetOrderId())

		release()
		f.advance(time.Second)
		require.Equal(t, 1, f.runOnce())
		require.Zero(t, f.count("inbox"))
	})
}

func TestOnlyAnAnsweredLookupEndsTheJob(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		const failures = 70 // Enough to overflow a backoff that kept doubling.
		for range failures / 2 {
			f.payments.thenReply(nil, status.Error(codes.Unavailable, "payment is restarting"))
			f.payments.thenReply(&paymentv1.Step{Snapshot: &paymentv1.Snapshot{Version: 3}}, nil)
		}
		f.deliver(deposit("order-1", secret))

		for i := range failures {
			require.Zero(t, f.runOnce())
			require.Zero(t, f.runOnce())
			require.Len(t, f.payments.seen(), i+1, "the second pass came too early")
			f.advance(30 * time.Second)
		}
		require.Equal(t, 1, f.runOnce())
		require.Zero(t, f.count("inbox"))
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		f.payments.thenReply(&paymentv1.Step{RetryAfter: durationpb.New(2 * time.Minute)}, nil)
		f.deliver(deposit("order-1", secret))
		require.Zero(t, f.runOnce())

		f.advance(2*time.Minute - time.Second)
		f.deliver(deposit("order-1", secret))
		require.Zero(t, f.runOnce())
		f.advance(time.Second)
		require.Equal(t, 1, f.runOnce())
		require.Len(t, f.payments.seen(), 2)
	})
}

func TestAVouchedEventOvertakesAnUnvouchedOne(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		f.payments.thenReply(&paymentv1.Step{RetryAfter: durationpb.New(time.Hour)}, nil)
		f.deliver(unvouched("order-1"))
		f.run()
		require.Eventually(t, func() bool { return f.count("inbox WHERE due_at > received_at") == 1 }, patience, 10*time.Millisecond)

		f.deliver(deposit("order-1", secret))
		f.awaitEmptyInbox()

		lookups := f.payments.seen()
		require.Len(t, lookups, 2)
		require.True(t, lookups[0].GetBackground())
		require.False(t, lookups[1].GetBackground())
	})
}

func TestACancelEventLooksUpTheOrderThatPaymentNames(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		f.deliver(`{"eventType":"CANCEL_STATUS_CHANGED","data":{"transactionKey":"tx9","cancelStatus":"DONE"}}`)
		require.Equal(t, 1, f.runOnce())
		require.Equal(t, "of-tx9", f.payments.seen()[0].GetOrderId())
	})
}

func TestTheJobOfAKilledProcessIsRescued(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		f.deliver(deposit("order-1", secret))
		_, err := f.db.ExecContext(t.Context(), "UPDATE river_job SET state = 'running', attempt = 1, attempted_at = created_at")
		require.NoError(t, err)

		f.advance(11 * time.Second)
		f.run()
		f.awaitEmptyInbox()
		require.Len(t, f.payments.seen(), 1)
	})
}

func TestASlowLookupIsNotRepeatedByItsRescuer(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, f *fixture) {
		entered, release := f.payments.thenHold()
		f.run()
		f.deliver(deposit("order-1", secret))
		<-entered

		f.advance(11 * time.Second)
		require.Eventually(t, func() bool { return f.count("river_job") == 2 }, patience, 10*time.Millisecond)
		release()

		f.awaitEmptyInbox()
		require.Len(t, f.payments.seen(), 1)
	})
}
