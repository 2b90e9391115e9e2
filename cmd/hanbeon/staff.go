package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

const staffCallTimeout = 30 * time.Second

type staffCommand struct {
	Add           staffAddCommand           `cmd:"" help:"Create an account and print its password."`
	List          staffListCommand          `cmd:"" help:"List the accounts."`
	Role          staffRoleCommand          `cmd:"" help:"Change an account's role."`
	ResetPassword staffResetPasswordCommand `cmd:"" help:"Sign an account out and print its new password."`
	Disable       staffDisableCommand       `cmd:"" help:"Sign an account out and refuse it from now on."`
	Enable        staffEnableCommand        `cmd:"" help:"Let a disabled account sign in again."`
}

// oneMember holds what the commands about one account share.
type oneMember struct {
	operator `embed:""`

	Login string `arg:"" help:"A name or an e-mail address."`
}

type staffAddCommand struct {
	oneMember `embed:""`

	Role          role `default:"viewer" env:"-" help:"viewer, support or admin."`
	PasswordStdin bool `env:"-" help:"Read the password from standard input instead of generating one."`
}

func (c *staffAddCommand) Run(ctx context.Context) error {
	request := &orderv1.CreateStaffMemberRequest{Login: c.Login, Role: orderv1.Role(c.Role)}
	if c.PasswordStdin {
		typed, err := io.ReadAll(io.LimitReader(os.Stdin, 1<<16))
		if err != nil {
			return fmt.Errorf("read the password: %w", err)
		}
		if request.Password = strings.TrimRight(string(typed), "\r\n"); request.GetPassword() == "" {
			return errors.New("standard input holds no password")
		}
	}
	return printMember(callStaff(ctx, &c.operator, orderv1.StaffServiceClient.CreateStaffMember, request))
}

type staffListCommand struct {
	operator `embed:""`
}

func (c *staffListCommand) Run(ctx context.Context) error {
	list, err := callStaff(ctx, &c.operator, orderv1.StaffServiceClient.ListStaffMembers, &orderv1.ListStaffMembersRequest{})
	if err != nil {
		return err
	}
	table := newTable("LOGIN\tROLE\tDISABLED\tLAST SIGN-IN")
	for _, member := range list.GetStaffMembers() {
		fmt.Fprintf(table, "%s\t%s\t%t\t%s\n", member.GetLogin(), role(member.GetRole()), member.GetDisabled(), koreanTime(member.GetLastSignInTime()))
	}
	return table.Flush()
}

type staffRoleCommand struct {
	oneMember `embed:""`

	Role role `arg:"" help:"viewer, support or admin."`
}

func (c *staffRoleCommand) Run(ctx context.Context) error {
	return c.update(ctx, &orderv1.UpdateStaffMemberRequest{Role: orderv1.Role(c.Role)})
}

type staffResetPasswordCommand struct {
	oneMember `embed:""`
}

func (c *staffResetPasswordCommand) Run(ctx context.Context) error {
	return c.update(ctx, &orderv1.UpdateStaffMemberRequest{ResetPassword: true})
}

type staffDisableCommand struct {
	oneMember `embed:""`
}

func (c *staffDisableCommand) Run(ctx context.Context) error {
	return c.update(ctx, &orderv1.UpdateStaffMemberRequest{Disabled: new(true)})
}

type staffEnableCommand struct {
	oneMember `embed:""`
}

func (c *staffEnableCommand) Run(ctx context.Context) error {
	return c.update(ctx, &orderv1.UpdateStaffMemberRequest{Disabled: new(false)})
}

func (m *oneMember) update(ctx context.Context, request *orderv1.UpdateStaffMemberRequest) error {
	request.Login = m.Login
	return printMember(callStaff(ctx, &m.operator, orderv1.StaffServiceClient.UpdateStaffMember, request))
}

func printMember(member *orderv1.StaffMember, err error) error {
	if err != nil {
		return err
	}
	fmt.Printf("login:    %s\nrole:     %s\n", member.GetLogin(), role(member.GetRole()))
	if member.GetDisabled() {
		fmt.Println("disabled: true")
	}
	if member.GetPassword() != "" {
		fmt.Printf("password: %s\n", member.GetPassword())
	}
	return nil
}

// callStaff makes one call to the running order service.
func callStaff[Request, Reply any](
	ctx context.Context, o *operator,
	method func(orderv1.StaffServiceClient, context.Context, Request, ...grpc.CallOption) (Reply, error), request Request,
) (reply Reply, err error) {
	conn, err := o.dial()
	if err != nil {
		return reply, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, staffCallTimeout)
	defer cancel()
	if reply, err = method(orderv1.NewStaffServiceClient(conn), ctx, request); err != nil {
		return reply, fmt.Errorf("the order service at %s: %s", o.GRPCAddr, status.Convert(err).Message())
	}
	return reply, nil
}

// role is an orderv1.Role as people type it.
type role orderv1.Role

const rolePrefix = "ROLE_"

func (r *role) UnmarshalText(text []byte) error {
	*r = role(orderv1.Role_value[rolePrefix+strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(string(text))), rolePrefix)])
	if *r == 0 {
		return fmt.Errorf("%q is not viewer, support or admin", text)
	}
	return nil
}

func (r role) String() string {
	return strings.ToLower(strings.TrimPrefix(orderv1.Role(r).String(), rolePrefix))
}

func newTable(headings string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, headings)
	return table
}

func koreanTime(t *timestamppb.Timestamp) string {
	if t == nil {
		return "-"
	}
	return t.AsTime().In(kst.Zone).Format("2006-01-02 15:04 MST")
}
