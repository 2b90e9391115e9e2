// Package problem defines the errors that callers of the API can act on, and is the one place
// where they become gRPC and HTTP statuses.
package problem

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Domain is the ErrorInfo domain of every problem.
const Domain = "hanbeon"

// Error is a refusal with a stable code and a message for the caller.
type Error struct {
	Code       Code
	Message    string
	Facts      map[string]string // becomes ErrorInfo.metadata
	RetryAfter time.Duration
}

// New returns a problem with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns an INVALID_ARGUMENT that names the field at fault.
func Invalid(field, format string, args ...any) *Error {
	return New(InvalidArgument, "%s: %s", field, fmt.Sprintf(format, args...)).With("field", field)
}

// Throttled returns a RATE_LIMITED that tells the caller how long to wait.
func Throttled(wait time.Duration) *Error {
	return &Error{Code: RateLimited, Message: "too many requests; wait and send the same request again", RetryAfter: wait}
}

// With adds a fact for programs to read.
func (e *Error) With(key, value string) *Error {
	if e.Facts == nil {
		e.Facts = map[string]string{}
	}
	e.Facts[key] = value
	return e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// GRPCStatus carries the code as ErrorInfo.reason.
func (e *Error) GRPCStatus() *status.Status {
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{Reason: string(e.Code), Domain: Domain, Metadata: e.Facts}}
	if e.RetryAfter > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter)})
	}
	plain := status.New(statuses[e.Code].grpc, e.Message)
	detailed, err := plain.WithDetails(details...)
	if err != nil { // a fact that is not UTF-8
		return plain
	}
	return detailed
}

// From returns the problem in err, whether it was raised here or came over gRPC, or else nil.
func From(err error) *Error {
	if local, ok := errors.AsType[*Error](err); ok {
		return local
	}
	remote, ok := status.FromError(err)
	if !ok {
		return nil
	}
	found := &Error{Message: remote.Message()}
	for _, detail := range remote.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			found.Code, found.Facts = Code(detail.GetReason()), detail.GetMetadata()
		case *errdetails.RetryInfo:
			found.RetryAfter = detail.GetRetryDelay().AsDuration()
		}
	}
	if found.Code == "" {
		return nil
	}
	return found
}

// CodeOf returns the code of the problem in err, or "" if there is none.
func CodeOf(err error) Code {
	if found := From(err); found != nil {
		return found.Code
	}
	return ""
}
