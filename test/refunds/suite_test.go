// Package refunds_test drives refunds, virtual accounts and webhooks through the built binaries,
// on PostgreSQL and Redis, and counts what moved in the simulator's own books.
package refunds_test

import (
	"flag"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "16") // These tests mostly wait. The command line still overrides it.
	m.Run()
}

type scenario func(s *shop)

// TestSideBySide runs the scenarios that touch only their own orders, in parallel.
func TestSideBySide(t *testing.T) {
	t.Parallel()
	eachLayout(t, harness.Settings{"CONFIRM_WAIT": "60s"}, func(s *shop) {
		s.configureToss(func(settings *tosssim.Settings) { settings.AllowSecondApproval = true })
		for _, play := range []scenario{
			eachMethodIsRefunded, somePaymentsAreRefundedOnlyInFull, linesAreRefundedWithTheirShares, manualRefundsSkipToss,
			aRefusedRefundChangesNothingUntilRetried, buyingAgainRevivesThePurchase, aVagueRefundIsRefused,
			aRepeatedRequestRefundsOnce, twoRefundsCannotSpendOneBalance,

			threeDoorsShareOneLock, tenWebhooksGrantOnce, ourOwnRefundsWebhookBooksNothing, aDashboardRefundIsBookedOnce,
			staleEventsDoNotUnpayAnOrder, forgedCallbacksChangeNothing, aCallbackForARefundedOrderIsAccepted,

			aReversalSuspendsThePurchase, anAccountIsClosedBeforeItsDeposit, aDepositBeatsTheCancel, aDepositIsFoundWithoutWebhooks,
			anAccountExpiresAtItsDueDate, ourOwnDeadlineClosesTheAccount, aBouncedRefundOpensACase,
			accountsAreReadAsPeopleTypeThem, theSavedAccountIsUsedAndHidden, erasingTheBuyerErasesTheirAccounts,

			aFailedPaidTransactionIsRefunded, aRefusedAutomaticRefundOpensACase, aLateApprovalIsRefunded, aSecondApprovalIsRefunded,
		} {
			s.parallel(nameOf(play), play)
		}
	})
}

// TestOneAtATime runs the scenarios that restart processes or change how Toss behaves.
func TestOneAtATime(t *testing.T) {
	t.Parallel()
	eachLayout(t, nil, func(s *shop) {
		s.run(nameOf(aLostRefundReplyRefundsOnce), aLostRefundReplyRefundsOnce)
		s.configureToss(func(settings *tosssim.Settings) { settings.IgnoreRefundableAmount = true })
		for _, play := range []scenario{aLostRefundReplyRefundsOnce, twoRefundsCannotSpendOneBalance} {
			s.run(nameOf(play)+"WhenTossIgnoresTheBalance", play)
		}
		for _, play := range []scenario{aPhonePaymentIsRefundedOnlyInItsMonth, theEncryptionKeyIsRotated} {
			s.run(nameOf(play), play)
		}
	})
}

func eachLayout(t *testing.T, settings harness.Settings, play scenario) {
	t.Helper()
	for _, layout := range []harness.Layout{harness.Serve, harness.Split} {
		t.Run(string(layout), func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t, harness.Options{Layout: layout, Settings: settings, Unstarted: true})
			// Several deployments share this machine, so a slow new connection is not an outage.
			const patient = "&connect_timeout=60&pool_max_conns=5"
			for _, process := range d.Processes() {
				process.Settings["DATABASE_URL"] += patient
			}
			start(t, d)
			db, err := database.OpenPostgres(t.Context(), d.Postgres.URL+patient, "public")
			require.NoError(t, err)
			t.Cleanup(func() {
				_ = db.Close()
				assertCleanBooksAndLogs(t, d)
			})
			play(&shop{Deployment: d, t: t, db: db})
		})
	}
}

// start starts payment first, so that the others' first call finds it.
func start(t *testing.T, d *harness.Deployment) {
	t.Helper()
	harness.StartAll(t, d.Payments...)
	harness.StartAll(t, d.Processes()[len(d.Payments):]...)
}

// assertCleanBooksAndLogs does not stop the test: that would hide what its parallel subtests reported.
func assertCleanBooksAndLogs(t *testing.T, d *harness.Deployment) {
	t.Helper()
	for _, process := range d.Processes() {
		assert.NotContains(t, process.Logs(), accountNumber, process.Name)
		assert.NotRegexp(t, `\bps_\w+`, process.Logs(), "%s logged a deposit secret", process.Name)
	}
	output, code := d.Command(t, "audit")
	assert.Zero(t, code, output)
}

func nameOf(play scenario) string {
	name := runtime.FuncForPC(reflect.ValueOf(play).Pointer()).Name()
	return name[strings.LastIndexByte(name, '.')+1:]
}

func (s *shop) run(name string, play scenario) {
	s.t.Run(name, func(t *testing.T) { play(&shop{Deployment: s.Deployment, t: t, db: s.db}) })
}

func (s *shop) parallel(name string, play scenario) {
	s.run(name, func(s *shop) {
		s.t.Parallel()
		play(s)
	})
}
