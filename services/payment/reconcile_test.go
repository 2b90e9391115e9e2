package payment_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/payment"
)

func smallPages(config *payment.Config, _ *payment.Deps) { config.ReconcilePageSize = 4 }

func (s *shop) startRun() string {
	run, err := s.StartRun(s.t.Context(), &paymentv1.StartRunRequest{Date: kst.Date(s.now())})
	require.NoError(s.t, err)
	return run.GetRunId()
}

// work gives the service one pass, and returns the run.
func (s *shop) work(runID string) *paymentv1.Run {
	_, err := s.service.RunOnce(s.t.Context())
	require.NoError(s.t, err)
	run, err := s.GetRun(s.t.Context(), &paymentv1.GetRunRequest{RunId: runID})
	require.NoError(s.t, err)
	return run
}

func (s *shop) reconcile() *paymentv1.Run {
	runID := s.startRun()
	for range 300 {
		if run := s.work(runID); run.GetState() == paymentv1.RunState_RUN_STATE_DONE {
			return run
		}
		s.pass(time.Second)
	}
	require.Fail(s.t, "the run did not finish")
	return nil
}

func (s *shop) openFindings() []*paymentv1.Finding {
	open, err := s.ListOpenFindings(s.t.Context(), &paymentv1.ListOpenFindingsRequest{PageSize: 100})
	require.NoError(s.t, err)
	return open.GetFindings()
}

func TestReconciliationBooksWhatWebhooksMissed(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.configure(func(settings *tosssim.Settings) { settings.SettleAtOnce = true })
		level := s.paidCard()
		level.refund(3000).cancel()
		deposited, refunded, reversed := s.account().mustApprove(), s.paidCard(), s.paidAccount()
		late := s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
		late.confirm()
		reversed.acknowledge(reversed.mark().GetVersion())
		s.pass(time.Second)
		deposited.atToss(s.toss.Deposit)
		refunded.refundInDashboard(2000)
		reversed.atToss(s.toss.ReverseDeposit)
		late.atToss(s.toss.Approve)
		_, err := s.toss.Charge(tosssim.Checkout{OrderID: "another-system-1", Amount: 500})
		require.NoError(t, err)

		queued := s.startRun()
		run := s.reconcile()
		require.Equal(t, queued, run.GetRunId())
		require.Equal(t, []int64{11, 4, 1, 0, 6},
			[]int64{run.GetTransactionCount(), run.GetCorrectedCount(), run.GetForeignCount(), run.GetUnexplainedCount(), run.GetSettlementCount()})
		require.Equal(t, paymentv1.FindingKind_FINDING_KIND_FOREIGN, run.GetFindings()[4].GetKind())
		require.Zero(t, level.books().Calls.Lookup+s.toss.Books("another-system-1").Calls.API())
		require.Equal(t, paid, deposited.mark().GetAttempts()[0].GetPayment().GetState())
		require.Len(t, refunded.mark().GetAttempts()[0].GetPayment().GetCancels(), 1)
		require.Equal(t, awaitingDeposit, reversed.mark().GetAttempts()[0].GetPayment().GetState())
		require.Equal(t, approved, late.mark().GetAttempts()[0].GetState())
		require.Zero(t, s.reconcile().GetCorrectedCount())

		listed, err := s.ListSettlements(t.Context(), &paymentv1.ListSettlementsRequest{PaymentKeys: []string{level.key}})
		require.NoError(t, err)
		require.Len(t, listed.GetSettlements(), 2)
		charge, cancel := listed.GetSettlements()[0], listed.GetSettlements()[1]
		require.Equal(t, "2027-03-11", charge.GetPayoutDate())
		require.Greater(t, charge.GetFee(), charge.GetFeeVat())
		require.EqualValues(t, -3000, cancel.GetAmount())
		require.Negative(t, cancel.GetFee())
	}, smallPages, limitedTo(1, 20))
}

func TestAFailedLookupOfALateApprovalIsMadeAgain(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		late := s.authenticate(tosssim.Checkout{Decline: "REJECT_CARD_PAYMENT"})
		late.confirm()
		late.atToss(s.toss.Approve)
		late.fault(tosssim.Fault{Operation: tosssim.OpLookup, Code: "PROVIDER_ERROR", Times: 1})

		require.Zero(t, s.reconcile().GetUnexplainedCount())
		require.Equal(t, approved, late.mark().GetAttempts()[0].GetState())
	})
}

func TestReconciliationExplainsWhatItCan(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		inFlight := s.card()
		s.crash(func() { inFlight.confirm() })
		inFlight.fault(tosssim.Fault{Operation: tosssim.OpLookup, Code: "NOT_FOUND_PAYMENT"})
		redeposited := s.paidAccount()
		redeposited.refund(3000).cancel()
		redeposited.atToss(s.toss.ReverseDeposit)
		redeposited.atToss(s.toss.Deposit)
		s.account().mustApprove().closing().cancel()
		require.Zero(t, s.reconcile().GetUnexplainedCount())

		// Toss charged another amount than ours, and will not show a second payment.
		cheap := s.authenticate(tosssim.Checkout{Amount: 100})
		require.Equal(t, declined, cheap.confirmFor(time.Minute).GetState())
		cheap.atToss(s.toss.Approve)
		hidden := s.paidCard()
		hidden.refundInDashboard(1000)
		hidden.fault(tosssim.Fault{Operation: tosssim.OpLookup, Code: "COMMON_ERROR"})
		require.EqualValues(t, 2, s.reconcile().GetUnexplainedCount())

		require.Len(t, s.openFindings(), 2)
		for _, finding := range s.openFindings() {
			_, err := s.AcknowledgeFinding(t.Context(), &paymentv1.AcknowledgeFindingRequest{FindingId: finding.GetFindingId()})
			require.NoError(t, err)
		}
		require.EqualValues(t, 2, s.reconcile().GetUnexplainedCount())
		require.Empty(t, s.openFindings(), "a finding is raised once")
	})
}

func TestPaymentsAreAdoptedAfterARestore(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		v, other := s.paidCard(), s.authenticate(tosssim.Checkout{Amount: 100})
		r := v.refund(3000)
		r.cancel()
		other.atToss(s.toss.Approve)
		_, err := s.db.ExecContext(t.Context(), "DELETE FROM records")
		require.NoError(t, err)

		s.reconcile()
		acknowledgeAll := func() (err error) {
			for _, finding := range s.openFindings() {
				require.Equal(t, paymentv1.FindingKind_FINDING_KIND_UNKNOWN_ORDER, finding.GetKind())
				_, err = s.AcknowledgeFinding(t.Context(), &paymentv1.AcknowledgeFindingRequest{FindingId: finding.GetFindingId(), AdoptAmount: price})
			}
			return err
		}
		_, err = s.toss.Inject(tosssim.Outage())
		require.NoError(t, err)
		require.Equal(t, problem.Unavailable, problem.CodeOf(acknowledgeAll()))
		require.Len(t, s.openFindings(), 2)

		s.toss.ClearFaults()
		require.NoError(t, acknowledgeAll())
		require.Len(t, v.mark().GetAttempts()[0].GetPayment().GetCancels(), 1)
		require.Nil(t, other.mark())
		require.Equal(t, paymentv1.FindingKind_FINDING_KIND_UNEXPLAINED, s.openFindings()[0].GetKind())

		require.Equal(t, succeeded, r.cancelFor(0).GetState(), "the refund is recognised by its tag")
		require.Equal(t, 1, v.books().Calls.Cancel)
	})
}

func TestARunResumesOnOneReplicaAtATime(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for range 10 {
			s.paidCard()
			s.pass(time.Hour)
		}
		runID, first, second := s.startRun(), s.replica, s.start(smallPages)
		pages := 0
		s.intercept(func(request *http.Request) (*http.Response, error) {
			if pages++; pages == 2 { // The first replica freezes.
				s.replica = second
				require.EqualValues(t, 4, s.work(runID).GetTransactionCount(), "the lease holds")
				s.pass(2 * time.Minute)
				require.Equal(t, paymentv1.RunState_RUN_STATE_DONE, s.work(runID).GetState())
				s.replica = first
			}
			return s.toss.RoundTrip(request)
		})
		require.EqualValues(t, 10, s.work(runID).GetTransactionCount())
		require.Equal(t, 5, pages, "three pages, one of them twice, and the settlements")

		// Toss refuses every cursor.
		s.intercept(func(request *http.Request) (*http.Response, error) {
			if request.URL.Query().Has("startingAfter") {
				request.URL.RawQuery = "startingAfter=refused&" + request.URL.RawQuery
			}
			return s.toss.RoundTrip(request)
		})
		require.EqualValues(t, 10, s.reconcile().GetTransactionCount())

		_, err := s.StartRun(t.Context(), &paymentv1.StartRunRequest{Date: "2999-01-01"})
		require.Equal(t, problem.InvalidArgument, problem.CodeOf(err))
		_, err = s.GetRun(t.Context(), &paymentv1.GetRunRequest{RunId: "rec_none"})
		require.Equal(t, problem.NotFound, problem.CodeOf(err))
	}, smallPages)
}

func TestScheduledRunsCoverMidnightAndDowntime(t *testing.T) {
	hourly := func(config *payment.Config, _ *payment.Deps) { config.ReconcileEvery = time.Hour }
	eachShop(t, func(t *testing.T, s *shop) {
		v, second := s.paidCard(), s.start(hourly)
		runsAfter := func(d time.Duration) (dates []string) {
			s.pass(d)
			for _, replica := range []*replica{s.replica, second} {
				_, err := replica.service.RunOnce(t.Context())
				require.NoError(t, err)
			}
			runs, err := s.ListRuns(t.Context(), &paymentv1.ListRunsRequest{PageSize: 100})
			require.NoError(t, err)
			for _, run := range runs.GetRuns() {
				if run.GetCreateTime().AsTime().Equal(s.now()) {
					dates = append(dates, run.GetDate()[5:])
				}
			}
			return dates
		}
		require.ElementsMatch(t, []string{"03-03", "03-04"}, runsAfter(13*time.Hour+30*time.Minute))
		require.Empty(t, runsAfter(29*time.Minute+59*time.Second))
		v.refundInDashboard(1000) // At 23:59:59.
		require.Equal(t, []string{"03-05"}, runsAfter(time.Minute+time.Second))
		require.Nil(t, v.mark())
		require.Equal(t, []string{"03-04"}, runsAfter(10*time.Minute))
		require.NotNil(t, v.mark())
		require.ElementsMatch(t, []string{"03-04", "03-05", "03-06", "03-07", "03-08"}, runsAfter(3*kst.Day))
	}, hourly)
}

func BenchmarkReconcile(b *testing.B) {
	for _, transactions := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(transactions), func(b *testing.B) {
			s := benchShop(b)
			s.sellAll(transactions)
			for b.Loop() {
				require.EqualValues(b, transactions, s.reconcile().GetTransactionCount())
			}
			require.Zero(b, s.toss.Totals().Calls.Lookup)
		})
	}
}
