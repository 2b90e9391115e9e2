package main

import (
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
)

type webhookTokenCommand struct {
	InternalToken config.Secret `placeholder:"TOKEN" help:"The token that order and payment have."`
}

func (c *webhookTokenCommand) Run() error {
	if err := c.InternalToken.Check("INTERNAL_TOKEN"); err != nil {
		return err
	}
	fmt.Println(rpc.Webhook.Credential(string(c.InternalToken)))
	return nil
}
