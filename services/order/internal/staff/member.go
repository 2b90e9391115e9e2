package staff

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

// CreateMember adds a member of staff.
func (d *Directory) CreateMember(ctx context.Context, tx database.Querier, login string, role orderv1.Role, password Password) (*orderv1.StaffMember, error) {
	if login = CleanName(login); login == "" {
		return nil, problem.Invalid("login", "is blank")
	}
	row, err := sqlgen.New(tx).CreateMember(ctx, sqlgen.CreateMemberParams{
		Login: login, Role: int64(role), PasswordHash: password.hash, CreatedAt: d.now().UnixMicro(),
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, problem.New(problem.AlreadyExists, "a member of staff already has the login %q", login)
	}
	return member(row, password), memberError(login, err)
}

// Member returns one member of staff.
func (d *Directory) Member(ctx context.Context, login string) (*orderv1.StaffMember, error) {
	row, err := d.queries.GetMember(ctx, CleanName(login))
	return member(row, Password{}), memberError(login, err)
}

// Members returns everyone, in order of login.
func (d *Directory) Members(ctx context.Context) ([]*orderv1.StaffMember, error) {
	rows, err := d.queries.ListMembers(ctx)
	if err != nil {
		return nil, fmt.Errorf("list staff: %w", err)
	}
	members := make([]*orderv1.StaffMember, len(rows))
	for i, row := range rows {
		members[i] = member(row, Password{})
	}
	return members, nil
}

// Change is what UpdateMember alters. A zero field alters nothing.
type Change struct {
	Role     orderv1.Role
	Disabled *bool
	Password Password

	keep string // the one credential that outlives a new password
}

// UpdateMember applies a change. Disabling a member or giving them a new password signs them out,
// and a new password also lifts the throttle on their account.
func (d *Directory) UpdateMember(ctx context.Context, login string, change Change) (*orderv1.StaffMember, error) {
	update := sqlgen.UpdateMemberParams{
		Login:        CleanName(login),
		Role:         sql.NullInt64{Int64: int64(change.Role), Valid: change.Role != orderv1.Role_ROLE_UNSPECIFIED},
		PasswordHash: sql.NullString{String: change.Password.hash, Valid: change.Password.hash != ""},
	}
	if change.Disabled != nil {
		update.Disabled = sql.NullBool{Bool: *change.Disabled, Valid: true}
	}
	var row sqlgen.Staff
	err := d.db.Transact(ctx, func(tx database.Querier) (err error) {
		queries := sqlgen.New(tx)
		if row, err = queries.UpdateMember(ctx, update); err != nil {
			return err
		}
		if update.PasswordHash.Valid {
			if err := queries.ForgetAttempts(ctx, digest(row.Login)); err != nil {
				return err
			}
		}
		if update.PasswordHash.Valid || row.Disabled {
			return queries.DeleteOtherCredentials(ctx, sqlgen.DeleteOtherCredentialsParams{Login: row.Login, Hash: digest(change.keep)})
		}
		return nil
	})
	return member(row, change.Password), memberError(login, err)
}

func memberError(login string, err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return problem.New(problem.NotFound, "no member of staff has the login %q", login)
	}
	return err
}

func member(row sqlgen.Staff, password Password) *orderv1.StaffMember {
	return &orderv1.StaffMember{
		Login: row.Login, Role: orderv1.Role(row.Role), Disabled: row.Disabled, Password: password.generated,
		CreateTime: pbtime.Micros(row.CreatedAt), LastSignInTime: pbtime.Micros(row.LastSignInAt.Int64),
	}
}
