package staff

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

func TestASignInLosesToAChangeMadeWhileItHashed(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for _, change := range []string{"password_hash = 'reset'", "disabled = TRUE"} {
			checked, err := s.queries.GetMember(t.Context(), login)
			require.NoError(t, err)
			_, err = s.db.ExecContext(t.Context(), "UPDATE staff SET "+change)
			require.NoError(t, err)
			_, err = s.grant(t.Context(), checked)
			require.Equal(t, problem.Unauthenticated, problem.CodeOf(err), change)
		}
	})
}

// Two sign-ins can be counted in one window and forgiven in the next, which has counted only one.
func TestForgivenAttemptsAreNotSavedUp(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		s.signIn(t)
		require.NoError(t, s.forgiveAttempt(t.Context(), limitsFor(login, office)))
		require.Equal(t, "0", s.dump(t, "SELECT count(*) FROM sign_in_attempts WHERE attempts < 0"))
	})
}

func TestANameRevokesItsLiveKey(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for range 2 {
			s.clock = s.clock.Add(time.Hour)
			key, err := s.CreateKey(t.Context(), s.db, "shop", support)
			require.NoError(t, err)
			revoked, err := s.RevokeKey(t.Context(), "shop")
			require.NoError(t, err)
			require.Equal(t, key.GetKeyId(), revoked.GetKeyId())
		}
		_, err := s.RevokeKey(t.Context(), "shop")
		require.Equal(t, problem.NotFound, problem.CodeOf(err))
	})
}
