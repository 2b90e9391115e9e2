package auth

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
)

func tokensUnder(t *testing.T, current byte, old ...[]byte) Tokens {
	t.Helper()
	keyring, err := seal.NewKeyring(key(current), old...)
	require.NoError(t, err)
	return NewTokens(keyring)
}

func key(fill byte) []byte { return bytes.Repeat([]byte{fill}, 32) }

func TestAnOrderTokenHoldsUntilItExpires(t *testing.T) {
	expiry := time.Date(2026, 3, 5, 9, 0, 0, 0, time.UTC)
	tokens, before := tokensUnder(t, 1), expiry.Add(-time.Microsecond)
	token := tokens.Issue("ord_a", PageScope, expiry)

	for name, verifier := range map[string]Tokens{"its key": tokens, "a key since rotated": tokensUnder(t, 2, key(1))} {
		caller, err := verifier.verify(token, before)
		require.NoError(t, err, name)
		require.Equal(t, Caller{Kind: Holder, Name: "order:ord_a", OrderID: "ord_a", Page: true}, caller, name)
	}
	_, err := tokens.verify(token, expiry)
	require.ErrorContains(t, err, "expired")

	claims, signature, _ := strings.CutLast(token, ".")
	laterClaims, _, _ := strings.CutLast(tokens.Issue("ord_a", PageScope, expiry.Add(time.Hour)), ".")
	for name, forged := range map[string]string{
		"another order":  strings.Replace(token, "ord_a", "ord_b", 1),
		"a wider scope":  strings.Replace(token, ".p.", ".o.", 1),
		"a later expiry": laterClaims + "." + signature,
		"no signature":   claims,
		"another key":    tokensUnder(t, 2).Issue("ord_a", PageScope, expiry),
	} {
		_, err := tokens.verify(forged, before)
		require.Equal(t, problem.Unauthenticated, problem.CodeOf(err), name)
	}
}
