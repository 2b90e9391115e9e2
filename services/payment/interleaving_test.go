package payment_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

var errKilled = errors.New("killed")

// storm makes random calls about one order, some of them in the middle of others, and checks every snapshot.
type storm struct {
	*sale
	random  *rand.Rand
	refunds []*refund
	depth   int
	seen    map[int64]*paymentv1.Snapshot
}

func TestRandomInterleavingsKeepTheInvariants(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.SQLite(t))
	s.configure(func(settings *tosssim.Settings) { settings.IgnoreRefundableAmount = true })
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s.t = t
			v := s.card()
			if seed%2 == 0 {
				v = s.account()
			}
			(&storm{sale: v, random: rand.New(rand.NewPCG(seed, 0)), seen: map[int64]*paymentv1.Snapshot{}}).run()
		})
	}
}

func (st *storm) run() {
	st.intercept(st.disturb)
	for range 40 {
		st.act()
	}
	st.intercept(nil)
	st.toss.ClearFaults()

	attempt := st.confirmFor(time.Hour)
	require.NotEqual(st.t, pending, attempt.GetState())
	for _, r := range st.refunds {
		if r.cancelFor(16*time.Minute).GetState() == unfinished {
			r.request.Round++
			require.NotEqual(st.t, unfinished, r.cancelFor(16*time.Minute).GetState(), "a person's retry ends it")
		}
	}
	final, books := st.refresh(), st.books()
	st.check(final)
	details := st.in(final).GetPayment()
	require.Equal(st.t, books.Charges == 1, details.GetState() == paid)
	var refunded int64
	for _, cancel := range details.GetCancels() {
		refunded += cancel.GetAmount()
	}
	require.Equal(st.t, books.Refunded, refunded)
	for _, r := range st.refunds {
		moved := 0
		for _, cancel := range books.Payments[0].Cancels {
			if !cancel.BeforeDeposit && cancel.Reason == "반품 ["+r.request.GetIntentId()+"]" {
				moved++
			}
		}
		want := 0
		if r.intentIn(final).GetState() == succeeded && !r.request.GetCloseAccount() {
			want = 1
		}
		require.Equal(st.t, want, moved)
	}
}

// disturb lets other things happen before and after Toss acts on a call, and may kill its caller.
func (st *storm) disturb(request *http.Request) (*http.Response, error) {
	meanwhile := func() {
		for st.depth < 3 && st.random.IntN(4) == 0 {
			st.act()
		}
		if st.random.IntN(15) == 0 {
			panic(errKilled)
		}
	}
	meanwhile()
	response, err := st.toss.RoundTrip(request)
	meanwhile()
	return response, err
}

func (st *storm) act() {
	st.depth++
	defer func() {
		st.depth--
		if cause := recover(); cause != nil && cause != any(errKilled) {
			panic(cause)
		}
	}()
	switch n := st.random.IntN(20); {
	case n < 4:
		st.check(st.confirm())
	case n < 6:
		st.check(st.refresh())
	case n < 12:
		st.cancelSomething()
	case n < 15:
		st.pass(time.Duration(st.random.IntN(8000)) * time.Millisecond)
	case n < 18:
		st.injectFault()
	case n < 19:
		if _, err := st.toss.Deposit(st.key); err != nil {
			_, _ = st.toss.Refund(tosssim.DashboardRefund{PaymentKey: st.key, Amount: 2000}) // Refused unless paid.
		}
	default:
		_, _ = st.toss.ReverseDeposit(st.key) // Refused unless there is a deposit.
	}
}

func (st *storm) cancelSomething() {
	if i := st.random.IntN(3); i < len(st.refunds) {
		r := st.refunds[i]
		step := r.cancel()
		st.check(step)
		if r.intentIn(step).GetState() == failed && r.intentIn(step).GetRound() == r.request.GetRound() {
			r.request.Round++
		}
		return
	}
	r := st.refund(3000)
	if st.random.IntN(5) == 0 {
		r = st.closing()
	}
	st.refunds = append(st.refunds, r)
}

func (st *storm) injectFault() {
	faults := []tosssim.Fault{
		{Reply: tosssim.ReplyLost}, {Reply: tosssim.ReplyCutOff}, {Reply: tosssim.ReplyBadGateway},
		{Code: "PROVIDER_ERROR"}, {Code: "COMMON_ERROR"}, {Delay: 10 * time.Second, HangUp: true},
	}
	fault := faults[st.random.IntN(len(faults))]
	fault.AfterCharge = st.random.IntN(2) == 0
	fault.InTransit = fault.HangUp && !fault.AfterCharge
	if st.random.IntN(4) == 0 { // These promise that nothing was done.
		fault = []tosssim.Fault{{Reply: tosssim.ReplyThrottled}, {Code: "UNAUTHORIZED_KEY", NotReplayed: true}}[st.random.IntN(2)]
	}
	fault.Times = 1
	st.fault(fault)
}

// check holds a snapshot to its contract, and to every other of the same order.
func (st *storm) check(step *paymentv1.Step) {
	snapshot := step.GetSnapshot()
	if same, ok := st.seen[snapshot.GetVersion()]; ok {
		require.True(st.t, proto.Equal(same, snapshot), "one version, two contents")
	}
	st.seen[snapshot.GetVersion()] = snapshot

	details := st.in(step).GetPayment()
	if st.in(step).GetState() == declined {
		require.Zero(st.t, st.books().Charges)
	}
	for _, r := range st.refunds {
		shown := r.request.GetCloseAccount() && details.GetState() == closed
		for _, cancel := range details.GetCancels() {
			shown = shown || cancel.GetIntentId() == r.request.GetIntentId()
		}
		if intent := r.intentIn(step); intent != nil {
			require.Equal(st.t, shown, intent.GetState() == succeeded)
		}
	}
}
