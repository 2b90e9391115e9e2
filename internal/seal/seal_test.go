package seal_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/seal"
)

func key(fill byte) []byte { return bytes.Repeat([]byte{fill}, seal.KeySize) }

func ring(t *testing.T, current []byte, old ...[]byte) *seal.Keyring {
	t.Helper()
	ring, err := seal.NewKeyring(current, old...)
	require.NoError(t, err)
	return ring
}

func TestSealedValueOpensOnlyUnchangedAndInItsContext(t *testing.T) {
	keys, plain := ring(t, key(1)), []byte("110123456789")
	sealed := keys.Seal(plain, "refund/1")
	require.NotContains(t, string(sealed), string(plain))
	require.NotEqual(t, sealed, keys.Seal(plain, "refund/1"))

	opened, err := keys.Open(sealed, "refund/1")
	require.NoError(t, err)
	require.Equal(t, plain, opened)

	_, err = keys.Open(sealed, "refund/2")
	require.ErrorIs(t, err, seal.ErrCorrupt)
	for i := range sealed {
		_, err = keys.Open(sealed[:i], "refund/1")
		require.Error(t, err, "cut to %d bytes", i)
		altered := bytes.Clone(sealed)
		altered[i] ^= 1
		_, err = keys.Open(altered, "refund/1")
		require.Error(t, err, "byte %d altered", i)
	}
}

func TestRotation(t *testing.T) {
	before, during, after := ring(t, key(1)), ring(t, key(2), key(1)), ring(t, key(2))
	sealed := before.Seal([]byte("secret"), "")

	opened, err := during.Open(sealed, "")
	require.NoError(t, err)
	_, err = after.Open(sealed, "")
	require.ErrorIs(t, err, seal.ErrUnknownKey)
	opened, err = after.Open(during.Seal(opened, ""), "")
	require.NoError(t, err)
	require.Equal(t, "secret", string(opened))

	require.NotEqual(t, before.CurrentID(), during.CurrentID())
	require.Equal(t, after.CurrentID(), during.CurrentID())
	require.Equal(t, [][]byte{after.Derive("token")[0], before.Derive("token")[0]}, during.Derive("token"))
	require.NotEqual(t, after.Derive("token"), after.Derive("session"))
}

func TestKeyOfTheWrongSizeIsRefused(t *testing.T) {
	_, err := seal.NewKeyring(key(1), key(2)[:16])
	require.ErrorContains(t, err, "16 bytes")
}
