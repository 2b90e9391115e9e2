package app

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/hanbeon-pay/hanbeon/internal/config"
)

// Main is the whole program of one service.
func Main(service config.Service) {
	name := "hanbeon-" + string(service)
	var cli struct {
		config.Settings `embed:""`
		Version         kong.VersionFlag `env:"-" help:"Print the version."`
	}
	parsed := kong.Parse(&cli, append(config.Options(service),
		kong.Name(name), kong.Description("The "+string(service)+" service of Hanbeon."), kong.Vars{"version": name + " " + Version()})...)
	parsed.FatalIfErrorf(Serve(UntilSignal(), name, &cli.Settings, service))
}

// UntilSignal returns a context that ends at SIGINT or SIGTERM. A second signal ends the process at once.
func UntilSignal() context.Context {
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restore)
	return ctx
}

// Serve runs services on PostgreSQL and Redis until ctx ends.
func Serve(ctx context.Context, name string, settings *config.Settings, services ...config.Service) (err error) {
	if err := settings.CheckStorage(); err != nil {
		return errors.Join(err, settings.Check(services...))
	}
	p, err := Open(ctx, name, settings, services...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()

	if err := p.Start(ctx, nil); err != nil {
		return err
	}
	addrs := []any{"version", Version(), "grpcAddr", settings.GRPCAddr, "opsAddr", settings.OpsAddr}
	if p.web != nil {
		addrs = append(addrs, "httpAddr", settings.HTTPAddr)
	}
	slog.InfoContext(ctx, "ready", addrs...)
	return p.Wait(ctx)
}
