package toss

import (
	"cmp"
	"net/http"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// meaning is what a code says about a confirm, a cancel and a read.
// Where it is not documented for one of them, it is empty, and the outcome is unknown.
type meaning struct {
	confirm, cancel, read provider.Outcome
	badKey                bool
}

var (
	unknown        = meaning{}
	misconfigured  = meaning{confirm: provider.Misconfigured, cancel: provider.Misconfigured, read: provider.Misconfigured}
	badKey         = meaning{confirm: provider.Misconfigured, cancel: provider.Misconfigured, read: provider.Misconfigured, badKey: true}
	declined       = meaning{confirm: provider.Refused}
	notRefunded    = meaning{cancel: provider.Refused}
	accountNeeded  = meaning{cancel: provider.AccountNeeded}
	beyondContract = meaning{cancel: provider.Misconfigured}
	outdated       = meaning{cancel: provider.Outdated}
)

// codes classifies every error that Toss documents. The HTTP status cannot: a 400 may mean paid,
// and a 403 may be an ordinary decline.
var codes = map[string]meaning{
	// Keys.
	"UNAUTHORIZED_KEY":            badKey,
	"INVALID_API_KEY":             badKey,
	"INCORRECT_BASIC_AUTH_FORMAT": badKey,
	"NOT_FOUND_MERCHANT":          badKey,
	"API_KEY_ACCESS_DENIED":       badKey,

	// Our request, or the shop's contract. A forged redirect can cause FORBIDDEN_REQUEST too.
	"INVALID_REQUEST":              misconfigured,
	"FORBIDDEN_REQUEST":            misconfigured,
	"INVALID_IDEMPOTENCY_KEY":      misconfigured,
	"API_VERSION_UPDATE_NEEDED":    misconfigured,
	"NOT_SUPPORTED_METHOD":         misconfigured,
	"NOT_FOUND_TERMINAL_ID":        misconfigured,
	"INVALID_UNREGISTERED_SUBMALL": misconfigured,
	"NOT_REGISTERED_BUSINESS":      misconfigured,
	"INVALID_TEST_CODE":            misconfigured,
	"INVALID_DATE":                 misconfigured,
	"INVALID_ISO_DATE_FORMAT":      misconfigured,
	"EXCEED_MAX_QUERY_LIMIT":       misconfigured,

	// Declines.
	"INVALID_REJECT_CARD":                             declined,
	"INVALID_STOPPED_CARD":                            declined,
	"INVALID_CARD_LOST_OR_STOLEN":                     declined,
	"INVALID_CARD_NUMBER":                             declined,
	"INVALID_CARD_EXPIRATION":                         declined,
	"INVALID_AUTHORIZE_AUTH":                          declined,
	"EXCEED_MAX_CARD_INSTALLMENT_PLAN":                declined,
	"INVALID_CARD_INSTALLMENT_PLAN":                   declined,
	"NOT_SUPPORTED_INSTALLMENT_PLAN_CARD_OR_MERCHANT": declined,
	"NOT_SUPPORTED_MONTHLY_INSTALLMENT_PLAN":          declined,
	"NOT_ALLOWED_POINT_USE":                           declined,
	"BELOW_MINIMUM_AMOUNT":                            declined,
	"EXCEED_MAX_AMOUNT":                               declined,
	"EXCEED_MAX_DAILY_PAYMENT_COUNT":                  declined,
	"EXCEED_MAX_PAYMENT_AMOUNT":                       declined,
	"EXCEED_MAX_MONTHLY_PAYMENT_AMOUNT":               declined,
	"EXCEED_MAX_ONE_DAY_WITHDRAW_AMOUNT":              declined,
	"EXCEED_MAX_ONE_TIME_WITHDRAW_AMOUNT":             declined,
	"RESTRICTED_TRANSFER_ACCOUNT":                     declined,
	"INVALID_ACCOUNT_INFO_RE_REGISTER":                declined,
	"NOT_AVAILABLE_PAYMENT":                           declined,
	"REJECT_CARD_PAYMENT":                             declined,
	"REJECT_ACCOUNT_PAYMENT":                          declined,
	"REJECT_CARD_COMPANY":                             declined,
	"REJECT_TOSSPAY_INVALID_ACCOUNT":                  declined,
	"INVALID_PASSWORD":                                declined,
	"EXCEED_MAX_AUTH_COUNT":                           declined,
	"EXCEED_MAX_ONE_DAY_AMOUNT":                       declined,
	"FDS_ERROR":                                       declined,
	"NOT_FOUND_PAYMENT_SESSION":                       declined,
	"INVALID_ORDER_ID":                                declined,
	"INVALID_PAYMENT_KEY":                             declined,
	"INVALID_REQUIRED_PARAM":                          declined,
	"BELOW_ZERO_AMOUNT":                               declined,
	"PAY_PROCESS_ABORTED":                             declined,
	"PAY_PROCESS_CANCELED":                            declined,
	"MAINTAINED_METHOD":                               declined,
	"EXCEEDS_TRANSFER_AMOUNT_MAXIMUM":                 declined,

	// Refunds that cannot be made.
	"EXCEED_CANCEL_AMOUNT_DISCOUNT_AMOUNT":       notRefunded,
	"REFUND_REJECTED":                            notRefunded,
	"NOT_CANCELABLE_PAYMENT":                     notRefunded,
	"NOT_CANCELABLE_PAYMENT_FOR_DORMANT_USER":    notRefunded,
	"EXCEED_MAX_REFUND_DUE":                      notRefunded,
	"NOT_ALLOWED_PARTIAL_REFUND":                 notRefunded,
	"NOT_ALLOWED_PARTIAL_REFUND_WAITING_DEPOSIT": notRefunded,
	"INVALID_REFUND_AMOUNT":                      notRefunded,

	// Refunds that need another account.
	"INVALID_REFUND_ACCOUNT_INFO":   accountNeeded,
	"INVALID_REFUND_ACCOUNT_NUMBER": accountNeeded,
	"INVALID_BANK":                  accountNeeded,
	"FORBIDDEN_BANK_REFUND_REQUEST": accountNeeded,
	"NOT_ALLOWED_REFUND_BANK":       accountNeeded,

	// Refunds beyond the shop's contract.
	"EXCEED_CANCEL_LIMIT":      beyondContract,
	"EXCEED_MAX_REFUND_AMOUNT": beyondContract,
	"NOT_SUPPORTED_REFUND":     beyondContract,

	// The balance has changed, perhaps by an earlier request of ours.
	"ALREADY_CANCELED_PAYMENT":      outdated,
	"ALREADY_REFUND_PAYMENT":        outdated,
	"NOT_MATCHES_REFUNDABLE_AMOUNT": outdated,
	"NOT_CANCELABLE_AMOUNT":         outdated,

	// These prove nothing, whatever their status or wording. The first two usually mean paid.
	"ALREADY_PROCESSED_PAYMENT":                           unknown,
	"ALREADY_COMPLETED_PAYMENT":                           unknown,
	"ALREADY_PROCESSING_REQUEST":                          unknown,
	"ALREADY_REFUNDING_PAYMENT":                           unknown,
	"DUPLICATED_REQUEST":                                  unknown,
	"PROVIDER_ERROR":                                      unknown,
	"CARD_PROCESSING_ERROR":                               unknown,
	"UNAPPROVED_ORDER_ID":                                 unknown,
	"NOT_SUPPORTED_MONTHLY_INSTALLMENT_PLAN_BELOW_AMOUNT": unknown,
	"FAILED_PAYMENT_INTERNAL_SYSTEM_PROCESSING":           unknown,
	"FAILED_INTERNAL_SYSTEM_PROCESSING":                   unknown,
	"FAILED_REFUND_PROCESS":                               unknown,
	"FAILED_PARTIAL_REFUND":                               unknown,
	"FAILED_METHOD_HANDLING_CANCEL":                       unknown,
	"UNKNOWN_PAYMENT_ERROR":                               unknown,
	"UNKNOWN_ERROR":                                       unknown,
	"COMMON_ERROR":                                        unknown,

	"DUPLICATED_ORDER_ID":           {confirm: provider.OrderTaken},
	"NOT_AVAILABLE_BANK":            {confirm: provider.Refused, cancel: provider.Later},
	"NOT_FOUND_PAYMENT":             {confirm: provider.Refused, cancel: provider.Misconfigured, read: provider.NotFound},
	"NOT_FOUND":                     {read: provider.NotFound},
	"INVALID_PAGING_KEY":            {read: provider.BadCursor},
	"INVALID_TRANSACTION_KEY":       {read: provider.BadCursor},
	"IDEMPOTENT_REQUEST_PROCESSING": {confirm: provider.InProgress, cancel: provider.InProgress},
	"FORBIDDEN_CONSECUTIVE_REQUEST": {confirm: provider.Throttled, cancel: provider.Throttled, read: provider.Throttled},
}

// classify returns the outcome of a reply whose status is not 200.
func classify(op operation, status int, code string) provider.Outcome {
	if status == http.StatusTooManyRequests {
		return provider.Throttled
	}
	// Only a 4xx can promise that nothing happened.
	if status < http.StatusBadRequest || status >= http.StatusInternalServerError {
		return provider.Unknown
	}
	switch known := codes[code]; op {
	case opConfirm:
		return cmp.Or(known.confirm, provider.Unknown)
	case opCancel:
		return cmp.Or(known.cancel, provider.Unknown)
	default:
		return cmp.Or(known.read, provider.Unknown)
	}
}
