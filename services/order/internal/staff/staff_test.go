package staff

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/migrations"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	login    = "support@example.com"
	password = "아주 길고 외우기 쉬운 비밀번호는 칠십이 바이트를 금방 넘습니다"
	support  = orderv1.Role_ROLE_SUPPORT
)

var office = netip.MustParseAddr("192.0.2.1")

// shop is two replicas on one database, with one member of staff.
type shop struct {
	*Directory
	replica *Directory
	clock   time.Time
}

func eachShop(t *testing.T, test func(t *testing.T, s *shop)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db *database.DB) {
		require.NoError(t, db.Migrate(t.Context(), migrations.Files))
		s := &shop{clock: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)}
		now := func() time.Time { return s.clock }
		s.Directory, s.replica = New(db, now, rand.Reader), New(db, now, rand.Reader)
		_, err := s.CreateMember(t.Context(), db, " Support@Example.com ", support, quickHash(t, password))
		require.NoError(t, err)
		test(t, s)
	})
}

// quickHash costs little enough for a test to fail a hundred sign-ins.
func quickHash(t *testing.T, text string) Password {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword(bcryptInput(text), bcrypt.MinCost)
	require.NoError(t, err)
	return Password{hash: string(hash)}
}

func (s *shop) signIn(t *testing.T) string {
	t.Helper()
	grant, err := s.SignIn(t.Context(), login, password, office)
	require.NoError(t, err)
	return grant.Credential
}

func (s *shop) try(t *testing.T, typed string, from netip.Addr) problem.Code {
	t.Helper()
	_, err := s.SignIn(t.Context(), login, typed, from)
	if err != nil {
		require.NotEmpty(t, problem.CodeOf(err), err)
	}
	return problem.CodeOf(err)
}

// roleOf asks the other replica.
func (s *shop) roleOf(t *testing.T, credential string) orderv1.Role {
	t.Helper()
	who, found, err := s.replica.Identify(t.Context(), credential)
	require.NoError(t, err)
	require.Equal(t, found, who.Name != "")
	return who.Role
}

func (s *shop) dump(t *testing.T, query string) (text string) {
	t.Helper()
	require.NoError(t, s.db.QueryRowContext(t.Context(), query).Scan(&text))
	return text
}

func TestSignIn(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		grant, err := s.SignIn(t.Context(), "SUPPORT@example.COM ", norm.NFD.String(password), office)
		require.NoError(t, err)
		assert.Equal(t, Identity{Name: login, Role: support, Person: true}, grant.Identity)
		assert.Equal(t, support, s.roleOf(t, grant.Credential))
		assert.NotContains(t, s.dump(t, "SELECT hash FROM staff_credentials"), grant.Credential[len(credentialPrefix):])

		_, wrong := s.SignIn(t.Context(), login, password+"!", office) // differs only after byte 72
		_, unknown := s.SignIn(t.Context(), "nobody", password, office)
		assert.Equal(t, problem.Unauthenticated, problem.CodeOf(wrong))
		assert.Equal(t, wrong, unknown)

		_, err = s.CreateMember(t.Context(), s.db, strings.ToUpper(login), support, Password{})
		assert.Equal(t, problem.AlreadyExists, problem.CodeOf(err))
	})
}

func TestAnUnknownLoginCostsAsMuchAsAKnownOne(t *testing.T) {
	generated, err := GeneratePassword()
	require.NoError(t, err)
	assert.True(t, passwordMatches(generated.hash, generated.generated))
	assert.Equal(t, generated.hash[:7], nobodysHash[:7])
	assert.ErrorIs(t, bcrypt.CompareHashAndPassword([]byte(nobodysHash), nil), bcrypt.ErrMismatchedHashAndPassword)

	_, err = ChoosePassword("password", "열한 글자짜리 비번임")
	assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err))
}

func TestACredentialEnds(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		update := func(change Change) {
			_, err := s.UpdateMember(t.Context(), login, change)
			require.NoError(t, err)
		}
		for name, end := range map[string]func(credential string){
			"signed out": func(credential string) { require.NoError(t, s.SignOut(t.Context(), credential)) },
			"expired":    func(string) { s.clock = s.clock.Add(credentialLifetime) },
			"reset":      func(string) { update(Change{Password: quickHash(t, password)}) },
			"disabled": func(string) {
				update(Change{Disabled: new(true)})
				assert.Equal(t, problem.Unauthenticated, s.try(t, password, office))
				update(Change{Disabled: new(false)})
			},
		} {
			credential := s.signIn(t)
			require.Equal(t, support, s.roleOf(t, credential))
			end(credential)
			assert.Zero(t, s.roleOf(t, credential), name)
		}

		credential := s.signIn(t)
		update(Change{Role: orderv1.Role_ROLE_VIEWER})
		assert.Equal(t, orderv1.Role_ROLE_VIEWER, s.roleOf(t, credential), "a new role applies at once")
	})
}

func TestChangePasswordKeepsOnlyItsOwnCredential(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		here, elsewhere, next := s.signIn(t), s.signIn(t), quickHash(t, "another password")

		assert.Equal(t, problem.InvalidArgument, problem.CodeOf(s.ChangePassword(t.Context(), login, "a guess", next, office, here)))
		require.NoError(t, s.ChangePassword(t.Context(), login, password, next, office, here))

		assert.Equal(t, support, s.roleOf(t, here))
		assert.Zero(t, s.roleOf(t, elsewhere))
		assert.Equal(t, problem.Unauthenticated, s.try(t, password, office))
		assert.Empty(t, s.try(t, "another password", office))
	})
}

func TestReplicasShareOneThrottle(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for range failuresPerPair + 1 {
			s.signIn(t) // successes are not counted
		}
		var group sync.WaitGroup
		codes := make(chan problem.Code, 2*failuresPerAccount)
		for i := range cap(codes) - failuresPerPair*2 {
			group.Go(func() {
				_, err := []*Directory{s.Directory, s.replica}[i%2].SignIn(t.Context(), login, "a guess", office)
				codes <- problem.CodeOf(err)
			})
		}
		group.Wait()
		close(codes)
		counts := map[problem.Code]int{}
		for code := range codes {
			counts[code]++
		}
		assert.Equal(t, map[problem.Code]int{problem.Unauthenticated: failuresPerPair, problem.RateLimited: 70}, counts)

		_, err := s.SignIn(t.Context(), login, password, office)
		assert.Equal(t, throttleWindow, problem.From(err).RetryAfter, "the right password waits too")
		assert.Empty(t, s.try(t, password, office.Next()), "one address cannot lock the member out")
		s.clock = s.clock.Add(throttleWindow)
		assert.Empty(t, s.try(t, password, office))
	})
}

func TestAnAccountIsThrottledFromAllAddressesUntilAReset(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		from := office
		for range failuresPerAccount {
			from = from.Next()
			require.Equal(t, problem.Unauthenticated, s.try(t, "a guess", from))
		}
		assert.Equal(t, problem.RateLimited, s.try(t, password, office))

		_, err := s.UpdateMember(t.Context(), login, Change{Password: quickHash(t, password)})
		require.NoError(t, err)
		assert.Empty(t, s.try(t, password, office))
	})
}

func TestAnAddressIsThrottledOverAllAccounts(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for i := range failuresPerAddress {
			require.NoError(t, s.countAttempt(t.Context(), limitsFor(fmt.Sprint("login", i), office)))
		}
		assert.Equal(t, problem.RateLimited, s.try(t, password, office))
		assert.Empty(t, s.try(t, password, office.Next()))
	})
}

func TestKeys(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		key, err := s.CreateKey(t.Context(), s.db, "Web Shop", support)
		require.NoError(t, err)
		assert.Equal(t, support, s.roleOf(t, key.GetSecret()))
		assert.Zero(t, s.roleOf(t, key.GetSecret()+"A"))
		assert.NotContains(t, s.dump(t, "SELECT id || name || hash || hint FROM api_keys"), key.GetSecret()[len(keyPrefix):])
		_, err = s.CreateKey(t.Context(), s.db, "web  shop", support)
		assert.Equal(t, problem.AlreadyExists, problem.CodeOf(err))

		_, found, err := s.Identify(t.Context(), key.GetSecret())
		require.True(t, found, err)
		revoked, err := s.RevokeKey(t.Context(), "WEB SHOP")
		require.NoError(t, err)
		_, found, err = s.Identify(t.Context(), key.GetSecret())
		assert.False(t, found, "refused at once where it was revoked", err)
		assert.Equal(t, support, s.roleOf(t, key.GetSecret()), "a key in use costs no query")
		s.clock = s.clock.Add(keyTrustTime)
		assert.Zero(t, s.roleOf(t, key.GetSecret()))

		again, err := s.RevokeKey(t.Context(), key.GetKeyId())
		require.NoError(t, err)
		assert.Equal(t, revoked.GetRevokeTime().AsTime(), again.GetRevokeTime().AsTime())
		_, err = s.CreateKey(t.Context(), s.db, "web shop", support)
		require.NoError(t, err, "the name is free again")
		keys, err := s.Keys(t.Context())
		require.NoError(t, err)
		require.Len(t, keys, 2)
		assert.Empty(t, keys[0].GetSecret())
	})
}

func TestSessionsAreSealedAndPurged(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		store, credential := NewSessionStore(s.db, s.now), s.signIn(t)
		find := func(token string) string {
			data, found, err := store.Find(token)
			require.NoError(t, err)
			require.Equal(t, found, data != nil)
			return string(data)
		}
		require.NoError(t, store.Commit("cookie", []byte("empty"), s.clock.Add(time.Minute)))
		require.NoError(t, store.Commit("cookie", []byte(credential), s.clock.Add(time.Hour)))
		assert.NotContains(t, s.dump(t, "SELECT sealed FROM console_sessions"), credential)
		require.NoError(t, store.Commit("ended", []byte("x"), s.clock.Add(time.Hour)))
		require.NoError(t, store.Delete("ended"))
		assert.Empty(t, find("ended"))

		s.clock = s.clock.Add(time.Minute)
		require.NoError(t, s.Purge(t.Context()))
		assert.Equal(t, credential, find("cookie"))
		assert.Equal(t, support, s.roleOf(t, credential))

		s.clock = s.clock.Add(credentialLifetime)
		assert.Empty(t, find("cookie"))
		require.NoError(t, s.Purge(t.Context()))
		for _, table := range []string{"console_sessions", "staff_credentials", "sign_in_attempts"} {
			assert.Equal(t, "0", s.dump(t, "SELECT count(*) FROM "+table), table)
		}
	})
}

func TestTrail(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		var last string
		for i, actor := range []string{"staff:" + login, "key:web", "staff:" + login, "api-key"} {
			s.clock = s.clock.Add(time.Millisecond)
			var err error
			last, err = s.Record(t.Context(), Entry{Actor: actor, Action: fmt.Sprint(i), Subject: fmt.Sprint("Order", i/2)})
			require.NoError(t, err)
		}
		require.NoError(t, s.Conclude(t.Context(), last, "OK"))
		actions := func(actor, subject, before string, size int) (all string) {
			entries, err := s.Trail(t.Context(), actor, subject, before, size)
			require.NoError(t, err)
			for _, entry := range entries {
				all += entry.GetAction() + entry.GetOutcome()
			}
			return all
		}
		assert.Equal(t, "3OK210", actions("", "", "", 10))
		assert.Equal(t, "21", actions("", "", last, 2))
		assert.Equal(t, "20", actions("Support@Example.com", "", "", 10))
		assert.Equal(t, "3OK", actions("api-key", "", "", 10))
		assert.Equal(t, "10", actions("", "ORDER0", "", 10))
		assert.Equal(t, "1", actions("key:web", "order0", "", 10))
	})
}
