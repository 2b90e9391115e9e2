package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/app"
	"github.com/hanbeon-pay/hanbeon/internal/config"
)

type simulatorCommand struct {
	SimulatorAddr string `default:"127.0.0.1:8090" help:"Where the simulator listens. Its control API asks for no credential."`
	WebhookURL    string `placeholder:"URL" help:"Where webhooks are posted, such as http://127.0.0.1:8080/webhooks/toss. Default: nowhere."`
	StateFile     string `placeholder:"FILE" help:"Keeps payments across restarts. Default: memory only."`
}

func (c *simulatorCommand) Run(ctx context.Context) (err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.SimulatorAddr)
	if err != nil {
		return fmt.Errorf("%sSIMULATOR_ADDR: %w", config.Prefix, err)
	}
	defer listener.Close()
	simulator, err := tosssim.New(tosssim.Config{StateFile: c.StateFile, Settings: tosssim.Settings{WebhookURL: c.WebhookURL}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, simulator.Close()) }()

	fmt.Printf("The Toss simulator is ready. Point Hanbeon at it with:\n\n  %[1]sTOSS_URL=http://%[2]s\n  %[1]sTOSS_SECRET_KEY=%[3]s\n  %[1]sTOSS_CLIENT_KEY=%[4]s\n\n",
		config.Prefix, listener.Addr(), tosssim.WidgetSecretKey, tosssim.WidgetClientKey)

	server := app.NewHTTPServer(simulator)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(listener) })
	group.Go(func() error { return errors.Join(simulator.Run(running), server.Close()) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}
