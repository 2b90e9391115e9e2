package payment_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

// together runs work n times at once, spread over two replicas.
func (s *shop) together(n int, work func(i int, on *replica) error) {
	replicas, start := []*replica{s.replica, s.start()}, make(chan struct{})
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			<-start
			assert.NoError(s.t, work(i, replicas[i%2]))
		})
	}
	close(start)
	all.Wait()
}

func TestSimultaneousStepsWithNoLock(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.Postgres(t))
	s.configure(func(settings *tosssim.Settings) {
		settings.AllowSecondApproval, settings.IgnoreRefundableAmount = true, true
	})

	for range 5 {
		v := s.card()
		s.together(20, func(_ int, on *replica) error {
			_, err := on.Confirm(t.Context(), v.confirmRequest())
			return err
		})
		require.Equal(t, approved, v.confirmFor(0).GetState())
		require.Equal(t, tosssim.Calls{Confirm: 1}, v.books().Calls)

		r := v.refund(3000)
		s.together(20, func(_ int, on *replica) error {
			_, err := on.Cancel(t.Context(), proto.CloneOf(r.request))
			return err
		})
		require.Equal(t, succeeded, r.cancelFor(0).GetState())
		require.Equal(t, 1, v.books().Calls.Cancel)

		rivals := []*refund{v.refund(6000), v.refund(6000)}
		s.together(2, func(i int, on *replica) error {
			_, err := on.Cancel(t.Context(), rivals[i].request)
			return err
		})
		require.ElementsMatch(t, []paymentv1.IntentState{succeeded, failed},
			[]paymentv1.IntentState{rivals[0].cancelFor(time.Minute).GetState(), rivals[1].cancelFor(time.Minute).GetState()})
		require.Equal(t, 2, v.books().Calls.Cancel)

		cards := []*sale{s.card()}
		for range 9 {
			cards = append(cards, cards[0].anotherCard())
		}
		s.together(len(cards), func(i int, on *replica) error {
			_, err := on.Confirm(t.Context(), cards[i].confirmRequest())
			return err
		})
		require.Equal(t, 1, cards[0].books().Calls.Confirm)
	}
}

func TestTwoThousandCallsAreInFlightAtOnce(t *testing.T) {
	t.Parallel()
	const buyers = 2000
	s := newShop(t, testenv.Postgres(t))
	var arrived atomic.Int64
	everyone := make(chan struct{})
	s.intercept(func(request *http.Request) (*http.Response, error) {
		if arrived.Add(1) == buyers {
			close(everyone)
		}
		select {
		case <-everyone:
			return s.toss.RoundTrip(request)
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	})
	sales := make([]*sale, buyers)
	for i := range sales {
		sales[i] = s.card()
	}
	s.together(buyers, func(i int, _ *replica) error {
		_, err := s.Confirm(t.Context(), sales[i].confirmRequest())
		return err
	})
	require.Equal(t, buyers, s.toss.Totals().Charges)
	require.Zero(t, s.status().GetBacklog())
}

func benchShop(b *testing.B) *shop {
	s := newShop(b, testenv.Postgres(b))
	s.configure(func(settings *tosssim.Settings) { settings.SkipRequestLog = true })
	return s
}

func (s *shop) sellAll(n int) {
	var sold atomic.Int64
	s.together(16, func(_ int, on *replica) error {
		for sold.Add(1) <= int64(n) {
			if _, err := on.Confirm(s.t.Context(), s.card().confirmRequest()); err != nil {
				return err
			}
		}
		return nil
	})
}

func BenchmarkConfirm(b *testing.B) {
	s := benchShop(b)
	b.ReportAllocs()
	b.ResetTimer()
	s.sellAll(b.N)
}
