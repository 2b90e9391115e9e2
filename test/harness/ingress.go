package harness

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	probeEvery   = 100 * time.Millisecond
	probeTimeout = 2 * time.Second
)

// startIngress stands in for a load balancer, and returns its URL.
func startIngress(t testing.TB, orders, webhooks []*Process) string {
	t.Helper()
	mux := http.NewServeMux()
	for pattern, replicas := range map[string][]*Process{"/": orders, "/webhooks/": webhooks} {
		mux.Handle(pattern, &httputil.ReverseProxy{
			Rewrite:   func(r *httputil.ProxyRequest) { r.SetXForwarded() },
			Transport: newBalancer(t.Context(), replicas),
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
				http.Error(w, err.Error(), http.StatusBadGateway)
			},
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// balancer takes the ready replicas in turn. It moves on to another only when
// the connection is refused: a request that may have arrived is never sent again.
type balancer struct {
	replicas []*Process
	unready  []atomic.Bool
	turn     atomic.Int64
}

func newBalancer(ctx context.Context, replicas []*Process) *balancer {
	b := &balancer{replicas: replicas, unready: make([]atomic.Bool, len(replicas))}
	for i, replica := range replicas {
		go func() {
			for ; ctx.Err() == nil; time.Sleep(probeEvery) {
				probe, cancel := context.WithTimeout(ctx, probeTimeout)
				b.unready[i].Store(replica.Ready(probe) != nil)
				cancel()
			}
		}()
	}
	return b
}

// candidates lists the ready replicas, and then the others, which may have become ready since their last probe.
func (b *balancer) candidates() []*Process {
	var ready, others []*Process
	first := int(b.turn.Add(1))
	for offset := range b.replicas {
		if i := (first + offset) % len(b.replicas); b.unready[i].Load() {
			others = append(others, b.replicas[i])
		} else {
			ready = append(ready, b.replicas[i])
		}
	}
	return append(ready, others...)
}

func (b *balancer) RoundTrip(request *http.Request) (response *http.Response, err error) {
	var body []byte
	if request.Body != nil {
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	for _, replica := range b.candidates() {
		attempt := request.Clone(request.Context())
		attempt.URL.Scheme, attempt.URL.Host = "http", replica.HTTPAddr
		if len(body) > 0 {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		if response, err = transport.RoundTrip(attempt); !errors.Is(err, syscall.ECONNREFUSED) {
			break
		}
	}
	return response, err
}
