package app

import (
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	readHeaderTimeout = 10 * time.Second
	readTimeout       = 30 * time.Second
	// Long enough for a call to Toss, and for a large export on a slow line.
	writeTimeout = 5 * time.Minute
	// Longer than load balancers keep a connection, so that they close it first
	// and never send a request down one that is closing.
	idleTimeout    = 620 * time.Second
	maxHeaderBytes = 64 << 10
)

// StartHTTP serves handler until Close, which waits for its requests.
func (p *Process) StartHTTP(listener net.Listener, handler http.Handler) {
	server := NewHTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.draining.Load() {
			// Busy clients leave in good order, before their connection can be closed under a request.
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	}))
	p.onStop(server.Shutdown)
	go func() { p.fail(server.Serve(listener)) }()
}

// NewHTTPServer returns a server that a slow or silent client cannot tie up.
func NewHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelError),
	}
}
