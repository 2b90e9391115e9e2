package guards

var (
	lifecycle = in("order/internal/lifecycle", "")
	checkout  = in("order/internal/checkout", "sqlite")
	payment   = in("payment", "sqlite")
	ledger    = in("payment/internal/ledger", "")
)

// rules are the rules of the protocol, each with the guards that keep it.
var rules = map[string][]guard{
	"A snapshot that skips states is walked through them": {
		{
			"skipped states", "order/internal/lifecycle/apply.go",
			"own.Payment != nil && c.Order.Status.Accepted()", "own.Payment != nil && o.Status.Accepted()",
			lifecycle("TestSkippedStatesAreWalkedThrough"),
		},
	},
	"A decline counts even at a version already seen": {
		{
			"decline at a seen version", "order/internal/lifecycle/apply.go",
			"s.Version < o.SeenVersion", "s.Version <= o.SeenVersion",
			lifecycle("TestDeclineAtAVersionAlreadySeen"),
		},
	},
	"An order that is being confirmed never expires": {
		{
			"confirming never expires", "order/internal/lifecycle/commands.go",
			"o.Status == Pending && !now.Before(", "(o.Status == Pending || o.Status == Confirming) && !now.Before(",
			lifecycle("TestConfirmingNeverExpires"),
		},
	},
	"A second paymentKey waits for the first to be settled": {
		{
			"second key is busy", "order/internal/lifecycle/commands.go",
			"case o.Knows(confirmation.PaymentKey):", "case o.Knows(confirmation.PaymentKey):\ncase o.Status == Confirming: c.Order.PaymentKey = confirmation.PaymentKey",
			lifecycle("TestConfirmRefusals"),
		},
	},
	"A deposit drops a pending close": {
		{
			"deposit drops the close", "order/internal/lifecycle/apply.go",
			"o.Closing = nil // the deposit", "// the deposit",
			lifecycle("TestADepositThatCameAndWentStillDropsTheClose"),
		},
		{
			"filled account is not closed", "order/internal/lifecycle/apply.go",
			"case payment != nil && payment.State != AccountOpen:", "case payment != nil && payment.State == AccountClosed:",
			lifecycle("TestLateAccountIsClosedOrItsDepositRefunded"),
		},
	},
	"A deposit is watched until a lookup after the reversal window": {
		{
			"deposit stays due", "order/internal/lifecycle/apply.go",
			"o.WatchReversalUntil = c.now.Add(reversalWindow)", "",
			lifecycle("TestDepositStaysDueUntilALookupAfterTheReversalWindow"),
		},
		{
			"only a lookup ends the watch", "order/internal/lifecycle/apply.go",
			"!lookedUpAt.Before(o.WatchReversalUntil)", "!c.now.Before(o.WatchReversalUntil)",
			lifecycle("TestDepositStaysDueUntilALookupAfterTheReversalWindow"),
		},
	},
	"Closing an empty account is not a refund": {
		{
			"closing is no refund", "payment/internal/ledger/payment.go",
			"cancels = cancels[:len(cancels)-1]", "",
			payment("TestClosingAnAccountIsNotARefund"),
		},
	},
	"An order gives back only what it still holds": {
		{
			"give back what is held", "order/internal/lifecycle/holdings.go",
			"from, to := before.held(), after.held()", "from, to := before.held(), after.held()\nif after.Status == Refunded { whole := *before; whole.Refunds = nil; from = whole.held() }",
			lifecycle("TestFullRefundGivesBackOnlyWhatIsStillHeld"),
		},
	},
	"An older snapshot is ignored": {
		{
			"older snapshot", "order/internal/lifecycle/apply.go",
			"s.Version < o.SeenVersion", "false",
			lifecycle("TestOlderSnapshotIsIgnored"),
		},
	},
	"A write to a payment record is conditional on the version read before the call to Toss": {
		{
			"record version", "payment/internal/store/sqlgen/queries.sql.go",
			"AND version = $7", "AND (version = $7 OR TRUE)",
			payment("TestAFrozenStepCannotUndoNewerWrites"),
		},
		{
			"overtaken reply", "payment/internal/steps/engine.go",
			"got.Overtaken = true", "",
			payment("TestALateReplyToARefund"),
		},
	},
	"A payment is accepted only if its orderId, paymentKey and amount are ours": {
		{
			"our orderId", "payment/internal/ledger/payment.go",
			"payment.OrderID == r.OrderID", "true",
			payment("TestOnlyOurOwnPaymentIsAccepted"),
		},
		{
			"our paymentKey", "payment/internal/ledger/payment.go",
			"payment.PaymentKey == a.PaymentKey", "true",
			payment("TestOnlyOurOwnPaymentIsAccepted"),
		},
		{
			"our amount", "payment/internal/ledger/payment.go",
			"payment.Amount == a.Amount", "true",
			payment("TestOnlyOurOwnPaymentIsAccepted"),
		},
	},
	"Each send is counted before it is made, and only a sole send's refusal is final": {
		{
			"count before sending", "payment/internal/steps/engine.go",
			"s.save(ctx); !saved {", "true, error(nil); !saved {",
			payment("TestASendIsCountedBeforeItIsMade"),
		},
		{
			"sole confirm", "payment/internal/ledger/attempt.go",
			"sole := a.Sends == 1", "sole := true",
			payment("TestRefusalAfterAnEarlierSendIsNotFinal"),
		},
		{
			"sole cancel", "payment/internal/ledger/intent.go",
			"sole := in.Sends == 1", "sole := true",
			payment("TestARefusedRefund"),
		},
	},
	"A 429 to a sole send moves on to the next key": {
		{
			"new confirm key after 429", "payment/internal/ledger/attempt.go",
			"a.Sends = 0\n\t\ta.nextKey()", "a.Sends = 0",
			payment("TestKeys"),
		},
		{
			"new cancel key after 429", "payment/internal/ledger/intent.go",
			"provider.Later):\n\t\tin.nextKey()", "provider.Later):\nin.Sends = 0",
			payment("TestAnUnknownRefundMovesMoneyOnce"),
		},
	},
	"An attempt that has been unknown is declined only by a lookup": {
		{
			"only a lookup declines", "payment/internal/ledger/attempt.go",
			"case a.State != Pending || a.Sends > 0:", "case a.State != Pending:",
			payment("TestAnUnknownAttemptIsDeclinedOnlyByALookup"),
		},
	},
	"An approval seen later overrides a decline": {
		{
			"late approval in a reply", "payment/internal/ledger/attempt.go",
			"a.State == Failed && outcome == provider.OK", "false",
			ledger("TestAReplyThatApprovesOverridesADecline"),
		},
		{
			"late approval in a lookup", "payment/internal/ledger/payment.go",
			"payment != nil && r.accept(", "payment != nil && a.State != Failed && r.accept(",
			payment("TestALateApprovalOverridesADecline"),
		},
	},
	"A cancel names the balance that it assumes, and its refund": {
		{
			"refundableAmount", "payment/internal/toss/client.go",
			`json:"refundableAmount"`, `json:"-"`,
			payment("TestRefundNamesItsAmountsAndItself"),
		},
		{
			"tagged reason", "payment/internal/toss/client.go",
			"tagReason(request.Reason, request.Reference)", "request.Reason",
			payment("TestRefundNamesItsAmountsAndItself"),
		},
	},
	"An unknown cancel is resent under the same key": {
		{
			"same cancel key", "payment/internal/ledger/intent.go",
			"default:\n\t\tin.Unread = true", "default:\nin.Unread = true\nin.nextKey()",
			payment("TestAnUnknownRefundMovesMoneyOnce"),
		},
	},
	"Time never fails a refund": {
		{
			"time never fails a refund", "payment/internal/ledger/record.go",
			"in.Stalled = in.State", "if now.Sub(in.RoundTime) >= stallAfter { in.fail(new(neverSent), now) }\nin.Stalled = in.State",
			payment("TestTimeNeverFailsARefundAndOnlyAPersonChangesItsKey"),
		},
	},
	"A change that no due order waits for is marked until order has applied it": {
		{
			"change to a finished attempt is marked", "payment/internal/ledger/payment.go",
			"r.Marked = true", "",
			payment("TestChangesAreMarkedUntilTheirVersionIsAcknowledged"),
		},
		{
			"refresh marks what it settles", "payment/internal/steps/engine.go",
			"s.markAll && attempt.State != was", "false && attempt.State != was",
			payment("TestAbandonedAttemptsAreSettledAndMarked"),
		},
		{
			"locked order keeps its mark", "order/internal/checkout/changes.go",
			"applied := false", "applied := true",
			checkout("TestAMarkIsAcknowledgedOnlyOnceApplied"),
		},
		{
			"failed commit keeps its mark", "order/internal/checkout/changes.go",
			"applied = err == nil\n\t\treturn err", "applied = true\nreturn err",
			checkout("TestAMarkIsAcknowledgedOnlyOnceApplied"),
		},
	},
}
