// Command hanbeon runs the whole product in one process, and holds the operator's commands.
package main

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/hanbeon-pay/hanbeon/internal/app"
	"github.com/hanbeon-pay/hanbeon/internal/config"
)

const name = "hanbeon"

// commands has one field for each command. Its type has a Run method, which may
// take a context that ends at SIGINT or SIGTERM. A command that talks to a
// running service embeds operator.
type commands struct {
	Dev       devCommand       `cmd:"" group:"Run" help:"Run everything on this machine, with the Toss simulator and a demo shop."`
	Serve     serveCommand     `cmd:"" group:"Run" help:"Run all three services in one process, on PostgreSQL and Redis."`
	Simulator simulatorCommand `cmd:"" group:"Run" help:"Run the Toss simulator alone."`

	Doctor       doctorCommand       `cmd:"" group:"Operate" help:"Check the settings, the storage, the Toss keys and webhooks."`
	Audit        auditCommand        `cmd:"" group:"Operate" help:"Check that every charge is an order or a refund, and that all totals add up."`
	Staff        staffCommand        `cmd:"" group:"Operate" help:"Manage the accounts that sign in to the console."`
	Key          keyCommand          `cmd:"" group:"Operate" help:"Manage named API keys."`
	WebhookToken webhookTokenCommand `cmd:"" group:"Operate" help:"Print the narrow INTERNAL_TOKEN to give the webhook service."`
	Version      versionCommand      `cmd:"" group:"Operate" help:"Print the version."`
}

func main() {
	parsed := kong.Parse(&commands{}, append(config.Options(),
		kong.Name(name),
		kong.Description("A checkout backend for Toss Payments that charges a buyer once."),
		kong.ShortUsageOnError(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(app.UntilSignal(), (*context.Context)(nil)))...)
	parsed.FatalIfErrorf(parsed.Run())
}
