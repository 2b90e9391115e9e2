package staff

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

const (
	// One working day, however long.
	credentialLifetime = 12 * time.Hour

	// A flood of sign-ins takes one core at most from checkouts.
	concurrentHashes = 1
)

// Grant is what a member gets for their password.
type Grant struct {
	Identity
	Credential string
	Expires    time.Time
}

// SignIn checks a password, and records the attempt in the audit trail unless it is throttled. An
// unknown login, a wrong password and a disabled account get the same refusal.
func (d *Directory) SignIn(ctx context.Context, login, password string, from netip.Addr) (grant Grant, err error) {
	account, err := d.verify(ctx, CleanName(login), password, from)
	if err == nil {
		grant, err = d.grant(ctx, account)
	}
	// The subject is empty for an unknown login, which may be a password typed in the wrong field.
	entry := Entry{Actor: grant.caller().Name, Action: "SignIn", Subject: account.Login, Outcome: Succeeded, Address: from}
	if problem.CodeOf(err) == problem.Unauthenticated {
		entry.Actor, entry.Outcome = anonymous, string(problem.Unauthenticated)
	} else if err != nil {
		return Grant{}, err
	}
	if _, recordErr := d.Record(ctx, entry); err != nil || recordErr != nil {
		return Grant{}, cmp.Or(recordErr, err)
	}
	return grant, nil
}

func (d *Directory) grant(ctx context.Context, account sqlgen.Staff) (Grant, error) {
	now := d.now()
	grant := Grant{Identity{Name: account.Login, Person: true}, newSecret(credentialPrefix), now.Add(credentialLifetime)}
	err := d.db.Transact(ctx, func(tx database.Querier) error {
		// Conditional on the hash that was checked: a reset that ran meanwhile must win.
		role, err := sqlgen.New(tx).RecordSignIn(ctx, sqlgen.RecordSignInParams{
			Login: account.Login, PasswordHash: account.PasswordHash, LastSignInAt: sql.NullInt64{Int64: now.UnixMicro(), Valid: true},
		})
		if err != nil {
			return err
		}
		grant.Role = orderv1.Role(role)
		return sqlgen.New(tx).CreateCredential(ctx, sqlgen.CreateCredentialParams{
			Hash: digest(grant.Credential), Login: account.Login, ExpiresAt: grant.Expires.UnixMicro(),
		})
	})
	if errors.Is(err, sql.ErrNoRows) {
		return Grant{}, wrongPassword()
	}
	return grant, err
}

// SignOut revokes a staff credential.
func (d *Directory) SignOut(ctx context.Context, credential string) error {
	return d.queries.DeleteCredential(ctx, digest(credential))
}

// ChangePassword replaces a member's own password, and revokes every credential of theirs but one.
// It is throttled like SignIn, or an unattended browser could be used to guess the current password.
func (d *Directory) ChangePassword(ctx context.Context, login, current string, next Password, from netip.Addr, keep string) error {
	_, err := d.verify(ctx, login, current, from)
	if problem.CodeOf(err) == problem.Unauthenticated {
		return problem.Invalid("currentPassword", "is wrong")
	}
	if err == nil {
		_, err = d.UpdateMember(ctx, login, Change{Password: next, keep: keep})
	}
	return err
}

func (d *Directory) verify(ctx context.Context, login, password string, from netip.Addr) (sqlgen.Staff, error) {
	select {
	case d.hashing <- struct{}{}:
		defer func() { <-d.hashing }()
	case <-ctx.Done():
		return sqlgen.Staff{}, ctx.Err()
	}
	limits := limitsFor(login, from)
	if err := d.countAttempt(ctx, limits); err != nil {
		return sqlgen.Staff{}, err
	}
	account, err := d.queries.GetMember(ctx, login)
	if errors.Is(err, sql.ErrNoRows) {
		account = sqlgen.Staff{PasswordHash: nobodysHash, Disabled: true}
	} else if err != nil {
		return sqlgen.Staff{}, fmt.Errorf("read a member of staff: %w", err)
	}
	if !passwordMatches(account.PasswordHash, password) || account.Disabled {
		return account, wrongPassword()
	}
	return account, d.forgiveAttempt(ctx, limits)
}

func wrongPassword() error {
	return problem.New(problem.Unauthenticated, "the login or the password is wrong")
}

func (d *Directory) identifyMember(ctx context.Context, hash string) (Identity, error) {
	row, err := d.queries.FindCredential(ctx, sqlgen.FindCredentialParams{Hash: hash, ExpiresAt: d.now().UnixMicro()})
	return Identity{Name: row.Login, Role: orderv1.Role(row.Role), Person: true}, err
}
