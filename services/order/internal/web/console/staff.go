package console

import (
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

func (s *server) staffMembers(r *http.Request) (templ.Component, error) {
	list, err := s.staff.ListStaffMembers(r.Context(), &orderv1.ListStaffMembersRequest{})
	return staffPage(list.GetStaffMembers()), err
}

func (s *server) createMember(r *http.Request) (flash, error) {
	member, err := s.staff.CreateStaffMember(r.Context(), &orderv1.CreateStaffMemberRequest{Login: typed(r, "login"), Role: typedRole(r)})
	return done(r.Context(), "직원을 추가했어요. 아래는 첫 비밀번호예요.", "The member is added. This is their first password.").revealing(member.GetPassword()), err
}

func (s *server) updateMember(r *http.Request) (flash, error) {
	member, err := s.staff.UpdateStaffMember(r.Context(), &orderv1.UpdateStaffMemberRequest{
		Login: r.PathValue("login"), Role: typedRole(r), Disabled: new(checked(r, "disabled")), ResetPassword: checked(r, "resetPassword"),
	})
	return done(r.Context(), "직원 정보를 저장했어요.", "The member is saved.").revealing(member.GetPassword()), err
}

func typedRole(r *http.Request) orderv1.Role {
	return orderv1.Role(orderv1.Role_value[typed(r, "role")])
}

func (s *server) apiKeys(r *http.Request) (templ.Component, error) {
	list, err := s.staff.ListApiKeys(r.Context(), &orderv1.ListApiKeysRequest{})
	return keysPage(list.GetApiKeys()), err
}

func (s *server) createAPIKey(r *http.Request) (flash, error) {
	key, err := s.staff.CreateApiKey(r.Context(), &orderv1.CreateApiKeyRequest{Name: typed(r, "name"), Role: typedRole(r)})
	return done(r.Context(), "API 키를 만들었어요.", "The API key is created.").revealing(key.GetSecret()), err
}

func (s *server) revokeAPIKey(r *http.Request) (flash, error) {
	_, err := s.staff.RevokeApiKey(r.Context(), &orderv1.RevokeApiKeyRequest{KeyId: r.PathValue("keyId")})
	return done(r.Context(), "API 키를 폐기했어요.", "The API key is revoked."), err
}

func (s *server) auditTrail(r *http.Request) (templ.Component, error) {
	ctx := r.Context()
	list, err := s.staff.ListAuditEntries(ctx, &orderv1.ListAuditEntriesRequest{
		PageSize: pageSize, PageToken: param(ctx, "page"), Actor: param(ctx, "actor"), Subject: param(ctx, "subject"),
	})
	return auditPage(list), besideForm(ctx, err)
}

func (*server) account(*http.Request) (templ.Component, error) { return accountPage(), nil }

func (s *server) changePassword(r *http.Request) (flash, error) {
	if r.PostFormValue("new") != r.PostFormValue("again") {
		return flash{}, invalid(r.Context(), "새 비밀번호가 서로 달라요.", "The two new passwords differ.")
	}
	_, err := s.staff.ChangePassword(r.Context(), &orderv1.ChangePasswordRequest{CurrentPassword: r.PostFormValue("current"), NewPassword: r.PostFormValue("new")})
	return done(r.Context(), "비밀번호를 바꿨어요.", "Your password is changed."), err
}
