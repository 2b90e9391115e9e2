// Package app wires the services into a process, and starts and stops it.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order"
)

const (
	// The live heap is a few MiB and a checkout's garbage dies young, so Go's
	// default of 100 collects far more often than the memory it saves is worth.
	gcPercent = 200

	flushTimeout = 5 * time.Second
)

// Process is a running program. Its parts are started in order of dependence
// and stopped in reverse, so each can finish its work in flight.
type Process struct {
	// Settings has the addresses that were really bound, also where the port was 0.
	Settings *config.Settings
	// OpenDatabase opens a service's storage. The default is its schema in PostgreSQL.
	OpenDatabase func(context.Context, config.Service) (*database.DB, error)
	// Order is set by Start, if the process runs that service.
	Order *order.Service

	services  []config.Service
	telemetry *telemetry.Telemetry
	web, grpc net.Listener
	servers   []*rpc.Server
	databases []*database.DB
	stops     []func(context.Context) error
	failed    chan error
	serving   atomic.Bool
	draining  atomic.Bool
}

// Open checks the settings, sets up telemetry and takes the ports. Health and
// metrics are served from here on. The caller must call Close.
func Open(ctx context.Context, name string, settings *config.Settings, services ...config.Service) (*Process, error) {
	if err := settings.Check(services...); err != nil {
		return nil, err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	slog.SetDefault(telemetry.NewLogger(os.Stderr, settings.LogLevel, settings.LogFormat != "text"))
	logging.Disable() // go-redis would print every failed dial. redisconn logs an outage once.
	signals, err := telemetry.Start(ctx, name, Version())
	if err != nil {
		return nil, err
	}
	p := &Process{Settings: settings, services: services, telemetry: signals, failed: make(chan error, 1)}
	p.OpenDatabase = p.openPostgres
	if err := p.listen(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Process) has(service config.Service) bool { return slices.Contains(p.services, service) }

func (p *Process) listen(ctx context.Context) error {
	s := p.Settings
	ops, err := p.Listen(ctx, "OPS_ADDR", &s.OpsAddr)
	if err != nil {
		return err
	}
	p.StartHTTP(ops, p.opsHandler())
	if p.grpc, err = p.Listen(ctx, "GRPC_ADDR", &s.GRPCAddr); err != nil {
		return err
	}
	if p.has(config.Order) || p.has(config.Webhook) {
		p.web, err = p.Listen(ctx, "HTTP_ADDR", &s.HTTPAddr)
	}
	if s.PublicURL == "" {
		s.PublicURL = "http://" + s.HTTPAddr
	}
	return err
}

// Listen takes the port of the named setting, and writes the real address back.
func (p *Process) Listen(ctx context.Context, setting string, addr *string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *addr)
	if err != nil {
		return nil, fmt.Errorf("%s%s: %w", config.Prefix, setting, err)
	}
	*addr = listener.Addr().String()
	p.Defer(func() { _ = listener.Close() }) // Its server has closed it already, unless start-up failed.
	return listener, nil
}

// Defer has Close call release, after it has stopped whatever is started later.
func (p *Process) Defer(release func()) {
	p.onStop(func(context.Context) error {
		release()
		return nil
	})
}

func (p *Process) onStop(stop func(context.Context) error) { p.stops = append(p.stops, stop) }

// Go runs a background loop until Close, which waits for it to return.
func (p *Process) Go(name string, loop func(context.Context) error) {
	running, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := loop(running); err != nil && running.Err() == nil {
			p.fail(fmt.Errorf("%s: %w", name, err))
		}
	}()
	p.onStop(func(ctx context.Context) error {
		cancel()
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (p *Process) startGRPC(listener net.Listener, server *rpc.Server) {
	p.servers = append(p.servers, server)
	p.onStop(server.Shutdown)
	go func() {
		if err := server.Serve(listener); err != nil {
			p.fail(fmt.Errorf("serve gRPC on %s: %w", listener.Addr(), err))
		}
	}()
}

// fail ends Wait. Only the first failure is kept.
func (p *Process) fail(err error) {
	if errors.Is(err, http.ErrServerClosed) {
		return
	}
	select {
	case p.failed <- err:
	default:
	}
}

// Wait reports ready and serves until ctx ends or a part fails. After ctx ends
// it goes on serving for DRAIN_DELAY, while load balancers notice that it is not ready.
func (p *Process) Wait(ctx context.Context) error {
	p.serving.Store(true)
	select {
	case err := <-p.failed:
		return err
	case <-ctx.Done():
	}
	p.draining.Store(true)
	for _, server := range p.servers {
		server.Drain()
	}
	slog.Info("stopping", "drainDelay", p.Settings.DrainDelay.String())
	time.Sleep(p.Settings.DrainDelay)
	return nil
}

// Close stops every part, and gives work in flight SHUTDOWN_TIMEOUT to finish.
// What is cut off was committed as due, and the next process takes it up.
func (p *Process) Close() error {
	p.draining.Store(true)
	ctx, cancel := context.WithTimeout(context.Background(), p.Settings.ShutdownTimeout)
	defer cancel()
	var err error
	for _, stop := range slices.Backward(p.stops) {
		if err = stop(ctx); err != nil {
			// Closing the storage would wait for that work too. Exiting releases the rest.
			err = fmt.Errorf("work was still in flight after %sSHUTDOWN_TIMEOUT: %w", config.Prefix, err)
			break
		}
	}
	flush, cancelFlush := context.WithTimeout(context.Background(), flushTimeout)
	defer cancelFlush()
	if err := p.telemetry.Flush(flush); err != nil {
		slog.Warn("the last spans were not exported", "error", err)
	}
	return err
}
