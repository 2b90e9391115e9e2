package tosssim

import (
	"cmp"
	"errors"
	"net/http"
	"net/http/httptest"
)

// ErrReplyLost is what RoundTrip returns where a socket would have been closed with no reply.
var ErrReplyLost = errors.New("tosssim: the connection closed without a reply")

// RoundTrip serves a request on the caller's goroutine, with no socket. The URL's host is ignored.
func (s *Simulator) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	served := request.WithContext(ctx) // The mux writes to the request that it is given.
	if served.Body == nil {
		served.Body = http.NoBody
	}
	defer func() { _ = served.Body.Close() }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	w := &inProcessWriter{ResponseRecorder: httptest.NewRecorder()}
	s.ServeHTTP(w, served)
	if w.hungUp {
		return nil, cmp.Or(ctx.Err(), ErrReplyLost)
	}
	response := w.Result()
	response.Request = request
	return response, nil
}

type inProcessWriter struct {
	*httptest.ResponseRecorder
	hungUp bool
}

// hangUp ends a request with no reply.
func hangUp(w http.ResponseWriter) {
	inProcess, ok := w.(*inProcessWriter)
	if !ok {
		panic(http.ErrAbortHandler)
	}
	inProcess.hungUp = true
}
