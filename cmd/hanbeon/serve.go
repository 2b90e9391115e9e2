package main

import (
	"context"

	"github.com/hanbeon-pay/hanbeon/internal/app"
	"github.com/hanbeon-pay/hanbeon/internal/config"
)

var allServices = []config.Service{config.Order, config.Payment, config.Webhook}

type serveCommand struct {
	config.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	return app.Serve(ctx, name, &c.Settings, allServices...)
}
