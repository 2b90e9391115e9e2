package backoffice

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestRoles(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{})
	id := d.Pay(t, harness.OneLine(15000)).OrderID

	for rank, role := range []string{"ROLE_VIEWER", "ROLE_SUPPORT", "ROLE_ADMIN"} {
		key := d.REST.OK(t, "POST", "/v1/apiKeys", harness.JSON{"name": role, "role": role}).Text("secret")
		for kind, client := range map[string]*harness.Client{"key": d.REST.As(key), "staff": hire(t, d, role, role)} {
			me := client.OK(t, "GET", "/v1/me", nil)
			assert.Equal(t, []any{strings.ToLower(role), role, kind == "staff"}, []any{me.Text("name"), me.Text("role"), me.Get("staff").Bool()})

			for needed, replies := range [][]*harness.Reply{
				{client.Call(t, "GET", "/v1/orders/"+id, nil), client.Call(t, "GET", "/v1/export.csv", nil), client.Call(t, "GET", "/v1/events", nil)},
				{tryRefund(t, client, id, harness.JSON{"amount": 100})},
				{client.Call(t, "GET", "/v1/auditEntries", nil), client.Call(t, "POST", "/v1/apiKeys", harness.JSON{"name": "made by " + kind, "role": "ROLE_ADMIN"})},
			} {
				for _, reply := range replies {
					assert.Equal(t, map[bool]int{true: 200, false: 403}[rank >= needed], reply.Status, "%s %s: %s", role, kind, reply)
				}
			}
		}
	}
	books, err := d.Toss.Books(t.Context(), id)
	require.NoError(t, err)
	assert.EqualValues(t, 400, books.Refunded, "no viewer's refund reached Toss")

	for _, path := range []string{"/v1/export.csv", "/v1/export.xlsx", "/v1/events", "/v1/overview", "/v1/staff"} {
		assert.Equal(t, "UNAUTHENTICATED", d.REST.As("").Call(t, "GET", path, nil).Text("code"), path)
	}
}

func TestCommandsManageStaffAndKeysOnEveryReplica(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Split})
	run := func(pattern string, args ...string) string {
		output, code := d.Command(t, args...)
		require.Zero(t, code, output)
		found := regexp.MustCompile(pattern).FindStringSubmatch(output)
		require.NotNil(t, found, output)
		return found[len(found)-1]
	}

	password := run(`password: (\S+)`, "staff", "add", "Owner@Example.com", "--role", "Admin")
	owner := d.Orders[1].REST().As(signIn(t, d, "OWNER@example.com", password).Text("credential"))
	run(`role: +viewer`, "staff", "role", "owner@example.com", "viewer")
	assert.Equal(t, "ROLE_VIEWER", owner.OK(t, "GET", "/v1/me", nil).Text("role"))
	run(`disabled`, "staff", "disable", "owner@example.com")
	assert.Equal(t, 401, owner.Call(t, "GET", "/v1/me", nil).Status)
	run(`owner@example.com +viewer +true +20`, "staff", "list")
	run(`login`, "staff", "enable", "owner@example.com")

	for range 10 { // spread over both replicas
		assert.Equal(t, 401, signIn(t, d, "owner@example.com", "a guess").Status)
	}
	throttled := signIn(t, d, "owner@example.com", password)
	assert.Equal(t, 429, throttled.Status)
	assert.NotEmpty(t, throttled.Header.Get("Retry-After"))
	password = run(`password: (\S+)`, "staff", "reset-password", "owner@example.com")
	assert.Equal(t, 200, signIn(t, d, "owner@example.com", password).Status)

	key := run(`hbk_\w+`, "key", "create", "web-shop", "--role", "support")
	shop := d.Orders[1].REST().As(key)
	shop.OK(t, "POST", "/v1/orders", harness.OneLine(1000))
	run(`web-shop +support +`+key[len(key)-4:], "key", "list")
	run(`Revoked`, "key", "revoke", "web-shop")
	require.Eventually(t, func() bool { return shop.Call(t, "GET", "/v1/me", nil).Status == 401 }, harness.Patience, harness.Poll)

	output, code := d.Command(t, "staff", "disable", "nobody")
	assert.NotZero(t, code)
	assert.Contains(t, output, `no member of staff has the login "nobody"`)
	for _, process := range d.Processes() {
		assert.NotContains(t, process.Logs(), key)
		assert.NotContains(t, process.Logs(), password)
	}
}

func TestCreatingTwiceUnderOneIdempotencyKeyCreatesOnce(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{})
	for path, c := range map[string]struct {
		body       harness.JSON
		id, secret string
	}{
		"/v1/apiKeys": {harness.JSON{"name": "warehouse", "role": "ROLE_VIEWER"}, "keyId", "secret"},
		"/v1/staff":   {harness.JSON{"login": "accounting", "role": "ROLE_VIEWER"}, "login", "password"},
	} {
		once := d.REST.With("Idempotency-Key", path)
		first, second := once.OK(t, "POST", path, c.body), once.OK(t, "POST", path, c.body)
		assert.Equal(t, first.Text(c.id), second.Text(c.id))
		assert.NotEmpty(t, first.Text(c.secret))
		assert.Empty(t, second.Text(c.secret))
		assert.Equal(t, "ALREADY_EXISTS", d.REST.Call(t, "POST", path, c.body).Text("code"))
	}
}

func TestDevPrintsAnAdminLogin(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{})
	printed := regexp.MustCompile(`login admin, password (\w+)`).FindStringSubmatch(d.Orders[0].Logs())
	require.NotNil(t, printed, d.Orders[0].Logs())

	d.Orders[0].Restart(t)
	assert.Equal(t, "ROLE_ADMIN", signIn(t, d, "admin", printed[1]).Text("caller.role"))
}

func TestAnAdminCannotLockThemselvesOutByAReset(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{})
	password := d.REST.OK(t, "POST", "/v1/staff", harness.JSON{"login": "owner", "role": "ROLE_ADMIN"}).Text("password")
	owner := d.REST.As(signIn(t, d, "owner", password).Text("credential"))

	assert.Equal(t, "INVALID_ARGUMENT", owner.Call(t, "PATCH", "/v1/staff/Owner", harness.JSON{"resetPassword": true}).Text("code"))
	owner.OK(t, "GET", "/v1/me", nil)
}

func TestAuditTrail(t *testing.T) {
	t.Parallel()
	d := harness.Start(t, harness.Options{Layout: harness.Serve})
	const password, account = "a password of one's own", "110-123-456789"
	shop := d.REST.As(d.REST.OK(t, "POST", "/v1/apiKeys", harness.JSON{"name": "shop", "role": "ROLE_SUPPORT"}).Text("secret"))
	d.REST.OK(t, "POST", "/v1/staff", harness.JSON{"login": "desk", "role": "ROLE_SUPPORT", "password": password})

	signIn(t, d, password, "desk") // typed into the wrong fields
	signIn(t, d, "Desk", "a guess")
	desk := d.REST.As(signIn(t, d, "Desk", password).Text("credential"))

	anonymous := shop.OK(t, "POST", "/v1/orders", harness.OneLine(1000)).Text("orderId")
	shop.OK(t, "GET", "/v1/orders/"+anonymous, nil)
	purchase, err := d.Begin(t.Context(), withBuyer(harness.OneLine(15000)), tosssim.Checkout{})
	require.NoError(t, err)
	_, err = purchase.Confirm(t.Context(), shop)
	require.NoError(t, err)
	id := purchase.OrderID
	d.AwaitStatus(t, id, "PAID")

	shop.OK(t, "GET", "/v1/orders/"+id, nil)
	desk.OK(t, "GET", "/v1/orders/"+id, nil)
	desk.OK(t, "GET", "/v1/orders/"+id, nil)
	desk.OK(t, "GET", "/v1/export.csv", nil)
	tryRefund(t, desk, id, harness.JSON{"amount": 1000, "validateOnly": true})
	tryRefund(t, desk, id, harness.JSON{"amount": 99000, "refundAccount": harness.JSON{"bank": "88", "accountNumber": account, "holderName": "예금주"}})
	refund(t, desk, id, 5000)
	desk.OK(t, "POST", "/v1/me:changePassword", harness.JSON{"currentPassword": password, "newPassword": password + "!"})
	desk.OK(t, "POST", "/v1/staff:signOut", harness.JSON{})
	assert.Equal(t, 401, desk.Call(t, "GET", "/v1/me", nil).Status)

	var lines []string
	var everything string
	for token := ""; lines == nil || token != ""; {
		page := d.REST.OK(t, "GET", "/v1/auditEntries?pageSize=5&pageToken="+token, nil)
		for _, entry := range page.Get("auditEntries").Array() {
			lines = append(lines, fmt.Sprint(entry.Get("actor"), entry.Get("action"), entry.Get("subject"), entry.Get("outcome")))
			assert.Equal(t, "127.0.0.1", entry.Get("address").String())
			assert.NotEmpty(t, entry.Get("requestId").String())
		}
		token, everything = page.Text("nextPageToken"), everything+string(page.Body)
	}
	assert.ElementsMatch(t, []string{
		"api-key CreateApiKey shop OK",
		"api-key CreateStaffMember desk OK",
		"anonymous SignIn  UNAUTHENTICATED",
		"anonymous SignIn desk UNAUTHENTICATED",
		"staff:desk SignIn desk OK",
		"api-key GetOrder " + id + " OK",
		"key:shop GetOrder " + id + " OK",
		"staff:desk GetOrder " + id + " OK",
		"staff:desk ListExportRows  OK",
		"staff:desk CreateRefund " + id + " REFUND_EXCEEDS_BALANCE",
		"staff:desk CreateRefund " + id + " OK",
		"staff:desk ChangePassword  OK",
		"staff:desk SignOut  OK",
	}, lines)
	for _, secret := range []string{password, "a guess", account, "예금주", buyerEmail} {
		assert.NotContains(t, everything, secret)
	}
	refunded := d.REST.OK(t, "GET", "/v1/auditEntries?actor=desk&subject="+id, nil).Get(`auditEntries.#(action=="CreateRefund")#.detail`)
	assert.Contains(t, refunded.Raw, "5000")
}
