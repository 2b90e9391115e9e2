// Package seal encrypts stored secrets with AES-256-GCM under a key that can be rotated.
package seal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
)

// KeySize is the length of a key in bytes.
const KeySize = 32

// A sealed value is the key's id, a random nonce, the ciphertext and its tag.
const idSize = 4

var (
	// ErrUnknownKey means that the value was sealed under a key that is not in the ring.
	ErrUnknownKey = errors.New("sealed under a key that is in neither HANBEON_ENCRYPTION_KEY nor HANBEON_OLD_ENCRYPTION_KEYS")
	// ErrCorrupt means that the value was altered, or sealed for another context.
	ErrCorrupt = errors.New("sealed value is corrupt or belongs to another record")
)

// Keyring seals under its current key and opens under any of its keys.
type Keyring struct {
	keys []key // The current key comes first.
}

type key struct {
	secret []byte
	id     []byte
	aead   cipher.AEAD
}

// NewKeyring makes a ring from keys of KeySize bytes.
func NewKeyring(current []byte, old ...[]byte) (*Keyring, error) {
	ring := &Keyring{}
	for _, secret := range append([][]byte{current}, old...) {
		if len(secret) != KeySize {
			return nil, fmt.Errorf("an encryption key has %d bytes, not %d", len(secret), KeySize)
		}
		block, err := aes.NewCipher(derive(secret, "seal/cipher"))
		if err != nil {
			return nil, fmt.Errorf("make cipher: %w", err)
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, fmt.Errorf("make cipher: %w", err)
		}
		ring.keys = append(ring.keys, key{secret: bytes.Clone(secret), id: derive(secret, "seal/id")[:idSize], aead: aead})
	}
	return ring, nil
}

// Seal encrypts plain. The context names the record and field, so that a
// sealed value copied to another row does not open there.
func (k *Keyring) Seal(plain []byte, context string) []byte {
	current := k.keys[0]
	return current.aead.Seal(bytes.Clone(current.id), nil, plain, []byte(context)) //nolint:gosec // This AEAD draws its own random nonce.
}

// Open decrypts what Seal returned for the same context.
func (k *Keyring) Open(sealed []byte, context string) ([]byte, error) {
	if len(sealed) < idSize {
		return nil, ErrCorrupt
	}
	failure := ErrUnknownKey
	for _, key := range k.keys {
		if !bytes.HasPrefix(sealed, key.id) {
			continue
		}
		if plain, err := key.aead.Open(nil, nil, sealed[idSize:], []byte(context)); err == nil {
			return plain, nil
		}
		failure = ErrCorrupt
	}
	return nil, failure
}

// CurrentID names the current key without revealing it. Stored beside a sealed
// value, it finds those that are still to be sealed again after a rotation.
func (k *Keyring) CurrentID() string { return hex.EncodeToString(k.keys[0].id) }

// Derive returns one sub-key for purpose from each key, the current one first.
func (k *Keyring) Derive(purpose string) [][]byte {
	derived := make([][]byte, len(k.keys))
	for i, key := range k.keys {
		derived[i] = derive(key.secret, "purpose/"+purpose)
	}
	return derived
}

func derive(secret []byte, label string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(label))
	return mac.Sum(nil)
}
