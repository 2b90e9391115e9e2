package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"time"
)

const readyTimeout = 2 * time.Second

func (p *Process) opsHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", p.telemetry.Metrics)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := p.ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	if p.Settings.Profiling {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	return mux
}

// ready depends on the database alone. Without Toss, Redis or another service
// there is still work to do, and taking every replica out would stop it.
func (p *Process) ready(ctx context.Context) error {
	switch {
	case p.draining.Load():
		return errors.New("stopping")
	case !p.serving.Load():
		return errors.New("starting")
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for _, db := range p.databases {
		if db.Pool == nil {
			continue
		}
		// A replica that is using every connection is busy. Taking it out would overload the next.
		if stat := db.Pool.Stat(); stat.AcquiredConns() == stat.MaxConns() {
			continue
		}
		if err := db.Pool.Ping(ctx); err != nil {
			slog.WarnContext(ctx, "not ready: the database does not answer", "error", err)
			return errors.New("the database does not answer")
		}
	}
	return nil
}
