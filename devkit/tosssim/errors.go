package tosssim

import (
	"fmt"
	"net/http"
)

// Error is a refusal, by Toss's API or by the control API.
type Error struct {
	Status  int    `json:"status"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func (e *Error) onWire() *wireError { return &wireError{Code: e.Code, Message: e.Message} }

func knownCode(code string) bool { return errorCodes[code].status != 0 }

// refusal is the error with one of Toss's codes. A code that Toss has never used gets a 400.
func refusal(code string) *Error {
	if known, ok := errorCodes[code]; ok {
		return &Error{Status: known.status, Code: code, Message: known.message}
	}
	return &Error{Status: http.StatusBadRequest, Code: code, Message: "요청을 처리하지 못했습니다."}
}

func invalid(format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Code: "INVALID_REQUEST", Message: fmt.Sprintf(format, args...)}
}

func conflict(format string, args ...any) *Error {
	return &Error{Status: http.StatusConflict, Code: "WRONG_STATE", Message: fmt.Sprintf(format, args...)}
}
