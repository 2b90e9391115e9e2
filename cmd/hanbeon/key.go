package main

import (
	"context"
	"fmt"
	"os"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

type keyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Create a key and print it, this once."`
	List   keyListCommand   `cmd:"" help:"List the keys."`
	Revoke keyRevokeCommand `cmd:"" help:"Refuse a key from now on."`
}

type keyCreateCommand struct {
	operator `embed:""`

	Name string `arg:"" help:"What the audit trail will call it."`
	Role role   `default:"viewer" env:"-" help:"viewer, support or admin."`
}

// Run prints only the secret on standard output, for a script to capture.
func (c *keyCreateCommand) Run(ctx context.Context) error {
	key, err := callStaff(ctx, &c.operator, orderv1.StaffServiceClient.CreateApiKey, &orderv1.CreateApiKeyRequest{Name: c.Name, Role: orderv1.Role(c.Role)})
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Created the %s key %q. It cannot be shown again.\n", c.Role, key.GetName())
	fmt.Println(key.GetSecret())
	return nil
}

type keyListCommand struct {
	operator `embed:""`
}

func (c *keyListCommand) Run(ctx context.Context) error {
	list, err := callStaff(ctx, &c.operator, orderv1.StaffServiceClient.ListApiKeys, &orderv1.ListApiKeysRequest{})
	if err != nil {
		return err
	}
	table := newTable("NAME\tROLE\tENDS IN\tCREATED\tREVOKED\tID")
	for _, key := range list.GetApiKeys() {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			key.GetName(), role(key.GetRole()), key.GetHint(), koreanTime(key.GetCreateTime()), koreanTime(key.GetRevokeTime()), key.GetKeyId())
	}
	return table.Flush()
}

type keyRevokeCommand struct {
	operator `embed:""`

	Key string `arg:"" help:"Its name or id."`
}

func (c *keyRevokeCommand) Run(ctx context.Context) error {
	key, err := callStaff(ctx, &c.operator, orderv1.StaffServiceClient.RevokeApiKey, &orderv1.RevokeApiKeyRequest{KeyId: c.Key})
	if err == nil {
		fmt.Printf("Revoked the key %q.\n", key.GetName())
	}
	return err
}
