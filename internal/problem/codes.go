package problem

import (
	"net/http"

	"google.golang.org/grpc/codes"
)

// Code is the stable name of a problem.
type Code string

// The codes of the API; docs/errors.md says what a caller should do about each.
const (
	InvalidArgument       Code = "INVALID_ARGUMENT"
	AmountMismatch        Code = "AMOUNT_MISMATCH"
	IdempotencyKeyReused  Code = "IDEMPOTENCY_KEY_REUSED"
	RefundExceedsBalance  Code = "REFUND_EXCEEDS_BALANCE"
	RefundAccountRequired Code = "REFUND_ACCOUNT_REQUIRED"
	Unauthenticated       Code = "UNAUTHENTICATED"
	PaymentDeclined       Code = "PAYMENT_DECLINED"
	RefundRejected        Code = "REFUND_REJECTED"
	PermissionDenied      Code = "PERMISSION_DENIED"
	NotFound              Code = "NOT_FOUND"
	MethodNotAllowed      Code = "METHOD_NOT_ALLOWED"
	OutOfStock            Code = "OUT_OF_STOCK"
	DatesTaken            Code = "DATES_TAKEN"
	CouponUnavailable     Code = "COUPON_UNAVAILABLE"
	InsufficientPoints    Code = "INSUFFICIENT_POINTS"
	PurchaseLimitExceeded Code = "PURCHASE_LIMIT_EXCEEDED"
	AlreadyOwned          Code = "ALREADY_OWNED"
	ReferenceInUse        Code = "REFERENCE_IN_USE"
	OrderClosed           Code = "ORDER_CLOSED"
	AlreadyPaid           Code = "ALREADY_PAID"
	NotPaid               Code = "NOT_PAID"
	OrderFailed           Code = "ORDER_FAILED"
	AlreadyExists         Code = "ALREADY_EXISTS"
	OrderBusy             Code = "ORDER_BUSY"
	RefundInProgress      Code = "REFUND_IN_PROGRESS"
	RequestTooLarge       Code = "REQUEST_TOO_LARGE"
	RateLimited           Code = "RATE_LIMITED"
	Internal              Code = "INTERNAL"
	ProviderMisconfigured Code = "PROVIDER_MISCONFIGURED"
	PaymentsUnavailable   Code = "PAYMENTS_UNAVAILABLE"
	Unavailable           Code = "UNAVAILABLE"
)

var statuses = map[Code]struct {
	http int
	grpc codes.Code
}{
	InvalidArgument:       {http.StatusBadRequest, codes.InvalidArgument},
	AmountMismatch:        {http.StatusBadRequest, codes.InvalidArgument},
	IdempotencyKeyReused:  {http.StatusBadRequest, codes.InvalidArgument},
	RefundExceedsBalance:  {http.StatusBadRequest, codes.FailedPrecondition},
	RefundAccountRequired: {http.StatusBadRequest, codes.FailedPrecondition},
	Unauthenticated:       {http.StatusUnauthorized, codes.Unauthenticated},
	PaymentDeclined:       {http.StatusPaymentRequired, codes.FailedPrecondition},
	RefundRejected:        {http.StatusPaymentRequired, codes.FailedPrecondition},
	PermissionDenied:      {http.StatusForbidden, codes.PermissionDenied},
	NotFound:              {http.StatusNotFound, codes.NotFound},
	MethodNotAllowed:      {http.StatusMethodNotAllowed, codes.Unimplemented},
	OutOfStock:            {http.StatusConflict, codes.FailedPrecondition},
	DatesTaken:            {http.StatusConflict, codes.FailedPrecondition},
	CouponUnavailable:     {http.StatusConflict, codes.FailedPrecondition},
	InsufficientPoints:    {http.StatusConflict, codes.FailedPrecondition},
	PurchaseLimitExceeded: {http.StatusConflict, codes.FailedPrecondition},
	AlreadyOwned:          {http.StatusConflict, codes.FailedPrecondition},
	ReferenceInUse:        {http.StatusConflict, codes.FailedPrecondition},
	OrderClosed:           {http.StatusConflict, codes.FailedPrecondition},
	AlreadyPaid:           {http.StatusConflict, codes.FailedPrecondition},
	NotPaid:               {http.StatusConflict, codes.FailedPrecondition},
	OrderFailed:           {http.StatusConflict, codes.FailedPrecondition},
	AlreadyExists:         {http.StatusConflict, codes.AlreadyExists},
	OrderBusy:             {http.StatusConflict, codes.Aborted},
	RefundInProgress:      {http.StatusConflict, codes.Aborted},
	RequestTooLarge:       {http.StatusRequestEntityTooLarge, codes.ResourceExhausted},
	RateLimited:           {http.StatusTooManyRequests, codes.ResourceExhausted},
	Internal:              {http.StatusInternalServerError, codes.Internal},
	ProviderMisconfigured: {http.StatusBadGateway, codes.FailedPrecondition},
	PaymentsUnavailable:   {http.StatusServiceUnavailable, codes.Unavailable},
	Unavailable:           {http.StatusServiceUnavailable, codes.Unavailable},
}

// HTTPStatus returns the status that REST answers the code with.
func (c Code) HTTPStatus() int {
	if known, ok := statuses[c]; ok {
		return known.http
	}
	return http.StatusInternalServerError
}
