package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/hanbeon-pay/hanbeon/devkit/demoshop"
	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/app"
	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

const adminLogin = "admin"

type devCommand struct {
	DataDir         dataDir `default:".hanbeon" help:"Where the databases and generated secrets are kept."`
	SimulatorAddr   string  `default:"127.0.0.1:8090" help:"Where the Toss simulator listens."`
	config.Settings `embed:""`

	simulated     bool
	adminPassword config.Secret
}

func (c *devCommand) Run(ctx context.Context) (err error) {
	if err := c.refuseUnsafeSettings(); err != nil {
		return err
	}
	release, err := c.DataDir.claim()
	if err != nil {
		return err
	}
	defer release()
	if err := c.completeSettings(); err != nil {
		return err
	}
	p, err := app.Open(ctx, name, &c.Settings, allServices...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()

	if err := c.start(ctx, p); err != nil {
		return err
	}
	c.printWelcome()
	return p.Wait(ctx)
}

// refuseUnsafeSettings keeps dev away from real money and from the network: its
// demo shop holds the API key and asks nobody to sign in.
func (c *devCommand) refuseUnsafeSettings() error {
	if c.Live() {
		return errors.New(config.Prefix + "TOSS_SECRET_KEY or " + config.Prefix + "TOSS_CLIENT_KEY is a live key: dev takes only test keys; use `hanbeon serve`")
	}
	for _, s := range []struct{ setting, addr string }{
		{"HTTP_ADDR", c.HTTPAddr}, {"GRPC_ADDR", c.GRPCAddr}, {"OPS_ADDR", c.OpsAddr}, {"SIMULATOR_ADDR", c.SimulatorAddr},
	} {
		if !config.OnLoopback(s.addr) {
			return fmt.Errorf("%s%s is %q: dev listens only on loopback, such as 127.0.0.1:8080; use `hanbeon serve`", config.Prefix, s.setting, s.addr)
		}
	}
	return nil
}

func (c *devCommand) completeSettings() error {
	c.DrainDelay, c.AllowPrivateEndpoints = 0, true
	c.LogFormat = cmp.Or(c.LogFormat, "text")
	c.ShopName = cmp.Or(c.ShopName, "한번 상점")
	c.PaymentReplicas = 1
	if c.TossSecretKey == "" {
		// The client key may choose the simulator's other kind of key.
		c.TossClientKey = cmp.Or(c.TossClientKey, tosssim.WidgetClientKey)
		c.TossSecretKey = map[string]config.Secret{tosssim.WidgetClientKey: tosssim.WidgetSecretKey, tosssim.APIClientKey: tosssim.APISecretKey}[c.TossClientKey]
		c.simulated = true
	}
	return errors.Join(
		c.DataDir.fill(&c.APIKey, apiKeyFile, newToken),
		c.DataDir.fill(&c.EncryptionKey, encryptionKeyFile, newEncryptionKey),
		c.DataDir.fill(&c.InternalToken, internalTokenFile, newToken),
		c.DataDir.fill(&c.adminPassword, adminPasswordFile, rand.Text))
}

func (c *devCommand) start(ctx context.Context, p *app.Process) error {
	if c.DatabaseURL == "" {
		p.OpenDatabase = c.DataDir.openDatabase
	}
	if c.RedisURL == "" {
		redis, err := embedded.StartRedis()
		if err != nil {
			return err
		}
		p.Defer(redis.Close)
		c.RedisURL = config.Secret(redis.URL)
	}
	shop := demoshop.New("http://"+c.HTTPAddr, string(c.APIKey))
	if c.simulated {
		simulator, err := c.startSimulator(ctx, p)
		if err != nil {
			return err
		}
		shop.SimulatorURL = c.TossURL
		// Registered last and so run first: a call that the demo is holding must not hold up Ctrl-C.
		defer p.Defer(simulator.ClearFaults)
	}

	err := p.Start(ctx, func(product http.Handler) http.Handler {
		mux := http.NewServeMux()
		mux.Handle("/", product)
		for _, pattern := range []string{"/{$}", "/shop/", "/assets/"} {
			mux.Handle(pattern, shop)
		}
		return mux
	})
	if err != nil {
		return err
	}
	if err := p.Order.EnsureAdmin(ctx, adminLogin, string(c.adminPassword)); err != nil {
		return fmt.Errorf("create the admin account: %w", err)
	}
	if err := shop.Seed(ctx); err != nil {
		return fmt.Errorf("stock the demo shop: %w", err)
	}
	return nil
}

func (c *devCommand) startSimulator(ctx context.Context, p *app.Process) (*tosssim.Simulator, error) {
	listener, err := p.Listen(ctx, "SIMULATOR_ADDR", &c.SimulatorAddr)
	if err != nil {
		return nil, err
	}
	simulator, err := tosssim.New(tosssim.Config{
		StateFile: c.DataDir.path("simulator.jsonl"),
		Settings:  tosssim.Settings{WebhookURL: "http://" + c.HTTPAddr + webhook.Path},
	})
	if err != nil {
		return nil, err
	}
	p.Defer(func() { _ = simulator.Close() })
	p.StartHTTP(listener, simulator)
	p.Go("simulator", simulator.Run)
	c.TossURL = "http://" + c.SimulatorAddr
	return simulator, nil
}

func (c *devCommand) printWelcome() {
	toss := "test keys, at " + c.TossURL
	if c.simulated {
		toss = c.TossURL + " (the simulator)"
	}
	fmt.Printf(`
Hanbeon is ready. No real money moves here.

  Shop      %[1]s
  Console   %[1]s/console (login %[2]s, password %[3]s)
  Toss      %[4]s

  API key   %[5]s
  REST      http://%[6]s/v1
  gRPC      %[7]s
  Metrics   http://%[8]s/metrics
  Data      %[9]s

`, c.PublicURL, adminLogin, string(c.adminPassword), toss, string(c.APIKey), c.HTTPAddr, c.GRPCAddr, c.OpsAddr, c.DataDir)
}
