package shop_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"crypto/ed25519"
	"crypto/rand"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

func sign(t *testing.T, method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	t.Helper()
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = "current"
	signed, err := token.SignedString(key)
	require.NoError(t, err)
	return signed
}

// claims are good ones with changes laid over them; nil removes a claim.
func claims(changes JSON) jwt.MapClaims {
	all := With(JSON{"sub": "student", "exp": time.Now().Add(time.Hour).Unix(), "iss": "https://id.example", "aud": "hanbeon"}, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

// requireOnlyGoodTokens tries what every verifier must refuse, and more, over REST and gRPC.
func requireOnlyGoodTokens(t *testing.T, s *Shop, method jwt.SigningMethod, key any, more map[string]string) {
	t.Helper()
	customers := orderv1.NewCustomerServiceClient(s.Orders[0].GRPC(t))
	try := func(token string) (string, problem.Code) {
		_, err := customers.GetPoints(harness.Bearer(t.Context(), token), &orderv1.GetPointsRequest{CustomerId: "student"})
		return Outcome(s.REST.As(token).Call(t, http.MethodGet, "/v1/customers/student/points", nil)), problem.CodeOf(err)
	}
	good := sign(t, method, key, claims(nil))
	overREST, overGRPC := try(good)
	require.Equal(t, "OK", overREST)
	require.Empty(t, overGRPC)

	parts, othersParts := strings.Split(good, "."), strings.Split(sign(t, method, key, claims(JSON{"sub": "other"})), ".")
	bad := map[string]string{
		"expired":           sign(t, method, key, claims(JSON{"exp": time.Now().Add(-time.Minute).Unix()})),
		"never expires":     sign(t, method, key, claims(JSON{"exp": nil})),
		"not valid yet":     sign(t, method, key, claims(JSON{"nbf": time.Now().Add(time.Hour).Unix()})),
		"names nobody":      sign(t, method, key, claims(JSON{"sub": nil})),
		"alg none":          sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, claims(nil)),
		"no signature":      parts[0] + "." + parts[1] + ".",
		"another signature": parts[0] + "." + parts[1] + "." + othersParts[2],
	}
	maps.Copy(bad, more)
	for name, token := range bad {
		overREST, overGRPC := try(token)
		assert.Equal(t, "401 UNAUTHENTICATED", overREST, name)
		assert.Equal(t, problem.Unauthenticated, overGRPC, name)
	}
}

func (suite) AJWTIsCheckedAgainstTheSecret(t *testing.T, s *Shop) {
	requireOnlyGoodTokens(t, s, jwt.SigningMethodHS256, []byte(harness.JWTSecret), map[string]string{
		"another secret": sign(t, jwt.SigningMethodHS256, []byte(rand.Text()), claims(nil)),
	})
}

func TestASecretWithAnAudienceRefusesOtherAudiences(t *testing.T) {
	t.Parallel()
	s := On(t, harness.Start(t, harness.Options{Settings: harness.Settings{"JWT_AUDIENCE": "hanbeon"}}))
	requireOnlyGoodTokens(t, s, jwt.SigningMethodHS256, []byte(harness.JWTSecret), map[string]string{
		"wrong audience": sign(t, jwt.SigningMethodHS256, []byte(harness.JWTSecret), claims(JSON{"aud": "password-reset"})),
	})
}

func TestAJWTIsCheckedAgainstTheKeySet(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	_, strangers, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "current", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	t.Cleanup(provider.Close)

	s := On(t, harness.Start(t, harness.Options{Settings: harness.Settings{
		"JWT_SECRET": "", "JWKS_URL": provider.URL, "JWT_ISSUER": "https://id.example", "JWT_AUDIENCE": "hanbeon",
	}}))
	eddsa := jwt.SigningMethodEdDSA
	requireOnlyGoodTokens(t, s, eddsa, private, map[string]string{
		"wrong audience":           sign(t, eddsa, private, claims(JSON{"aud": "another-app"})),
		"no audience":              sign(t, eddsa, private, claims(JSON{"aud": nil})),
		"wrong issuer":             sign(t, eddsa, private, claims(JSON{"iss": "https://other.example"})),
		"another key":              sign(t, eddsa, strangers, claims(nil)),
		"the public key as secret": sign(t, jwt.SigningMethodHS256, []byte(public), claims(nil)),
	})

	buyer := s.REST.As(sign(t, eddsa, private, claims(JSON{"aud": []string{"account", "hanbeon"}})))
	o := s.CreateAs(buyer, Of(Item(s.Product(JSON{"kind": "PRODUCT_KIND_ACCESS"}), 1)))
	Expect(t, "PAID", o.Confirmation(o.Authenticate(Card)).By(buyer).Send(t))
	require.Equal(t, []string{"ACTIVE"}, s.Purchases("student"))
}

func TestByDefaultNoJWTAndNoOriginIsTrusted(t *testing.T) {
	t.Parallel()
	s := On(t, harness.Start(t, harness.Options{Settings: harness.Settings{"JWT_SECRET": ""}}))
	for _, secret := range []string{"", harness.APIKey} {
		Expect(t, "401 UNAUTHENTICATED", s.REST.As(sign(t, jwt.SigningMethodHS256, []byte(secret), claims(nil))).Call(t, http.MethodGet, "/v1/status", nil))
	}
	require.Empty(t, preflight(t, s, frontEnd).Get("Access-Control-Allow-Origin"))
}
