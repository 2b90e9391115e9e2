package simulation

// situation is a fault or a rare outcome. A run of many seeds has to reach every one.
type situation string

// The faults that strike by chance. Each seed switches on some of them, and leaves the others off:
// a fault that is always present hides those that need a quiet stretch.
const (
	stalled            situation = "stall: a process stands still while others run on"
	crashed            situation = "crash: between commits"
	crashedInCommit    situation = "crash: inside a transaction"
	statementFailed    situation = "database: a passing error"
	commitAmbiguous    situation = "database: a commit succeeds and reports an error"
	rpcLost            situation = "rpc: request lost"
	rpcReplyLost       situation = "rpc: reply lost"
	rpcLate            situation = "rpc: arrives after the caller gave up"
	rpcRepeated        situation = "rpc: arrives twice"
	tossLost           situation = "toss: request lost"
	tossReplyLost      situation = "toss: reply lost"
	tossLate           situation = "toss: arrives after the caller gave up"
	tossRepeated       situation = "toss: arrives twice"
	tossSlow           situation = "toss: still working after the caller gave up"
	tossErred          situation = "toss: an error of unknown effect"
	tossRefused        situation = "toss: a refusal"
	tossThrottled      situation = "toss: 429"
	webhookLost        situation = "webhook: lost"
	webhookUndelivered situation = "webhook: fails, and Toss sends it again"
	webhookLate        situation = "webhook: late"
	webhookRepeated    situation = "webhook: arrives twice"
	lockFlushed        situation = "lock: forgotten by Redis"
)

// odds is the usual chance of each fault at a point where it can strike.
var odds = []struct {
	fault  situation
	chance float64
}{
	{stalled, 0.015}, {crashed, 0.005}, {crashedInCommit, 0.005}, {statementFailed, 0.01}, {commitAmbiguous, 0.05},
	{rpcLost, 0.05}, {rpcReplyLost, 0.08}, {rpcLate, 0.05}, {rpcRepeated, 0.08},
	{tossLost, 0.08}, {tossReplyLost, 0.15}, {tossLate, 0.08}, {tossRepeated, 0.05}, {tossSlow, 0.08},
	{tossErred, 0.12}, {tossRefused, 0.1}, {tossThrottled, 0.05},
	{webhookLost, 0.35}, {webhookUndelivered, 0.15}, {webhookLate, 0.25}, {webhookRepeated, 0.2}, {lockFlushed, 0.3},
}

// What the shop, the banks and Toss's staff do, and what the faults lead to.
const (
	tossOutage      situation = "toss: an outage"
	statementBroken situation = "database: a lasting error"
	noLock          situation = "lock: none at all"
	lockLapsed      situation = "lock: lapsed, and taken by another"
	staleWrite      situation = "lock: a stale write was refused by its version"

	doubleClick     situation = "buyer: double click"
	secondKey       situation = "buyer: a second paymentKey at once"
	forgedConfirm   situation = "buyer: another amount or another order's key"
	deposited       situation = "bank: deposit"
	depositReversed situation = "bank: deposit reversed"
	dashboardCancel situation = "staff: cancel in Toss's dashboard"
	refundRetried   situation = "staff: refund retried"
)

// outcomes are named after what the API shows: statuses, methods, error codes, failures and cases.
var outcomes = []situation{
	"ORDER_STATUS_PAID", "ORDER_STATUS_PARTIALLY_REFUNDED", "ORDER_STATUS_REFUNDED", "ORDER_STATUS_CANCELED",
	"ORDER_STATUS_EXPIRED", "ORDER_STATUS_FAILED", "order.payment_declined", "order.deposit_reversed", "refund.failed",
	"PAYMENT_METHOD_CARD", "PAYMENT_METHOD_EASY_PAY", "PAYMENT_METHOD_TRANSFER", "PAYMENT_METHOD_MOBILE_PHONE", "PAYMENT_METHOD_VIRTUAL_ACCOUNT",
	"confirm: OUT_OF_STOCK", "confirm: DATES_TAKEN", "confirm: COUPON_UNAVAILABLE", "confirm: INSUFFICIENT_POINTS",
	"confirm: PURCHASE_LIMIT_EXCEEDED", "confirm: ALREADY_OWNED", "confirm: REFERENCE_IN_USE", "confirm: ORDER_BUSY", "confirm: ORDER_CLOSED",
	"failure: DATABASE_ERROR", "failure: LATE_APPROVAL", "failure: SECOND_APPROVAL",
	"CASE_KIND_REFUND_FAILED", "CASE_KIND_REFUND_STALLED", "CASE_KIND_REFUND_BOUNCED", "CASE_KIND_CLOSE_FAILED", "CASE_KIND_DEPOSIT_REVERSED",
	"CASE_KIND_SECOND_APPROVAL", "CASE_KIND_GIVE_BACK_FAILED", "CASE_KIND_OVER_REFUNDED", "CASE_KIND_ORDER_STUCK", "CASE_KIND_PAYMENT_UNSETTLED",
}

func requiredSituations() []situation {
	var all []situation
	for _, o := range odds {
		all = append(all, o.fault)
	}
	all = append(all, tossOutage, statementBroken, noLock, lockLapsed, staleWrite,
		doubleClick, secondKey, forgedConfirm, deposited, depositReversed, dashboardCancel, refundRetried)
	return append(all, outcomes...)
}
