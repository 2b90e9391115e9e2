package api

import (
	"context"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff"
)

// SignIn implements StaffService.
func (s *Server) SignIn(ctx context.Context, r *orderv1.SignInRequest) (*orderv1.SignInResponse, error) {
	grant, err := s.deps.Staff.SignIn(ctx, r.GetLogin(), r.GetPassword(), auth.From(ctx).Address)
	return &orderv1.SignInResponse{Credential: grant.Credential, ExpireTime: pbtime.Stamp(grant.Expires), Caller: callerMessage(grant.Identity)}, err
}

// SignOut implements StaffService.
func (s *Server) SignOut(ctx context.Context, _ *orderv1.SignOutRequest) (*orderv1.SignOutResponse, error) {
	if !identityOf(ctx).Person {
		return nil, errNotStaff()
	}
	return &orderv1.SignOutResponse{}, s.deps.Staff.SignOut(ctx, credentialOf(ctx))
}

// GetCaller implements StaffService.
func (*Server) GetCaller(ctx context.Context, _ *orderv1.GetCallerRequest) (*orderv1.Caller, error) {
	return callerMessage(identityOf(ctx)), nil
}

// ChangePassword implements StaffService.
func (s *Server) ChangePassword(ctx context.Context, r *orderv1.ChangePasswordRequest) (*orderv1.ChangePasswordResponse, error) {
	who := identityOf(ctx)
	if !who.Person {
		return nil, errNotStaff()
	}
	if _, replayed := idempotency.Replayed(ctx); replayed {
		return &orderv1.ChangePasswordResponse{}, nil
	}
	next, err := staff.ChoosePassword("newPassword", r.GetNewPassword())
	if err == nil {
		err = s.deps.Staff.ChangePassword(ctx, who.Name, r.GetCurrentPassword(), next, auth.From(ctx).Address, credentialOf(ctx))
	}
	if err != nil {
		return nil, err
	}
	return &orderv1.ChangePasswordResponse{}, idempotency.Record(ctx, s.deps.DB, who.Name)
}

// CreateStaffMember implements StaffService.
func (s *Server) CreateStaffMember(ctx context.Context, r *orderv1.CreateStaffMemberRequest) (member *orderv1.StaffMember, err error) {
	if login, replayed := idempotency.Replayed(ctx); replayed {
		return s.deps.Staff.Member(ctx, login)
	}
	var password staff.Password
	if r.GetPassword() == "" {
		password, err = staff.GeneratePassword()
	} else {
		password, err = staff.ChoosePassword("password", r.GetPassword())
	}
	if err != nil {
		return nil, err
	}
	err = s.once(ctx, r.GetLogin(), func(tx database.Querier) (err error) {
		member, err = s.deps.Staff.CreateMember(ctx, tx, r.GetLogin(), r.GetRole(), password)
		return err
	})
	return member, err
}

// ListStaffMembers implements StaffService.
func (s *Server) ListStaffMembers(ctx context.Context, _ *orderv1.ListStaffMembersRequest) (*orderv1.ListStaffMembersResponse, error) {
	members, err := s.deps.Staff.Members(ctx)
	return &orderv1.ListStaffMembersResponse{StaffMembers: members}, err
}

// UpdateStaffMember implements StaffService.
func (s *Server) UpdateStaffMember(ctx context.Context, r *orderv1.UpdateStaffMemberRequest) (member *orderv1.StaffMember, err error) {
	change := staff.Change{Role: r.GetRole(), Disabled: r.Disabled}
	if r.GetResetPassword() {
		// It would sign them out before they had seen the new one.
		if who := staff.IdentityOf(auth.From(ctx)); who.Person && who.Name == staff.CleanName(r.GetLogin()) {
			return nil, problem.Invalid("resetPassword", "you cannot reset your own password; change it on your account page")
		}
		if change.Password, err = staff.GeneratePassword(); err != nil {
			return nil, err
		}
	}
	return s.deps.Staff.UpdateMember(ctx, r.GetLogin(), change)
}

// CreateApiKey implements StaffService.
func (s *Server) CreateApiKey(ctx context.Context, r *orderv1.CreateApiKeyRequest) (key *orderv1.ApiKey, err error) { //nolint:revive // The generated interface spells it so.
	if id, replayed := idempotency.Replayed(ctx); replayed {
		return s.deps.Staff.Key(ctx, id)
	}
	err = s.deps.DB.Transact(ctx, func(tx database.Querier) (err error) {
		if key, err = s.deps.Staff.CreateKey(ctx, tx, r.GetName(), r.GetRole()); err != nil {
			return err
		}
		return idempotency.Record(ctx, tx, key.GetKeyId())
	})
	return key, err
}

// ListApiKeys implements StaffService.
func (s *Server) ListApiKeys(ctx context.Context, _ *orderv1.ListApiKeysRequest) (*orderv1.ListApiKeysResponse, error) { //nolint:revive // As above.
	keys, err := s.deps.Staff.Keys(ctx)
	return &orderv1.ListApiKeysResponse{ApiKeys: keys}, err
}

// RevokeApiKey implements StaffService. A repeat must not reach a newer key that has taken the name.
func (s *Server) RevokeApiKey(ctx context.Context, r *orderv1.RevokeApiKeyRequest) (*orderv1.ApiKey, error) { //nolint:revive // As above.
	if id, replayed := idempotency.Replayed(ctx); replayed {
		return s.deps.Staff.Key(ctx, id)
	}
	key, err := s.deps.Staff.RevokeKey(ctx, r.GetKeyId())
	if err != nil {
		return nil, err
	}
	return key, idempotency.Record(ctx, s.deps.DB, key.GetKeyId())
}

// ListAuditEntries implements StaffService.
func (s *Server) ListAuditEntries(ctx context.Context, r *orderv1.ListAuditEntriesRequest) (*orderv1.ListAuditEntriesResponse, error) {
	page, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	entries, err := s.deps.Staff.Trail(ctx, r.GetActor(), r.GetSubject(), page.cursor, page.fetch())
	entries, next := page.cut(entries, (*orderv1.AuditEntry).GetEntryId, itself)
	return &orderv1.ListAuditEntriesResponse{AuditEntries: entries, NextPageToken: next}, err
}

func identityOf(ctx context.Context) staff.Identity { return staff.IdentityOf(auth.From(ctx)) }

// credentialOf returns what the caller sent, for the few methods that act on the credential itself.
func credentialOf(ctx context.Context) string {
	return auth.Bearer(rpc.Incoming(ctx, authorizationKey))
}

func callerMessage(who staff.Identity) *orderv1.Caller {
	return &orderv1.Caller{Name: who.Name, Role: who.Role, Staff: who.Person}
}

func errNotStaff() error {
	return problem.New(problem.PermissionDenied, "this is for a signed-in member of staff, not an API key")
}
