// Package vault keeps named values encrypted at rest: buyers' details, refund accounts and signing secrets.
package vault

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault/sqlgen"
)

// Vault seals each value under its name, so that one cannot be moved to another's row.
type Vault struct{ keys *seal.Keyring }

// New returns a vault that seals with the keyring's current key.
func New(keys *seal.Keyring) Vault { return Vault{keys} }

// Put stores or replaces a value.
func (v Vault) Put(ctx context.Context, q database.Querier, name string, value []byte) error {
	return sqlgen.New(q).Put(ctx, sqlgen.PutParams{Name: name, KeyID: v.keys.CurrentID(), Sealed: v.keys.Seal(value, name)})
}

// Ensure stores a value unless the name has one, and returns the one that it then has.
func (v Vault) Ensure(ctx context.Context, q database.Querier, name string, value []byte) ([]byte, error) {
	params := sqlgen.PutIfAbsentParams{Name: name, KeyID: v.keys.CurrentID(), Sealed: v.keys.Seal(value, name)}
	if err := sqlgen.New(q).PutIfAbsent(ctx, params); err != nil {
		return nil, fmt.Errorf("store %s: %w", name, err)
	}
	return v.Get(ctx, q, name)
}

// Get returns a value, or nil if there is none.
func (v Vault) Get(ctx context.Context, q database.Querier, name string) ([]byte, error) {
	sealed, err := sqlgen.New(q).Get(ctx, name)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	value, err := v.keys.Open(sealed, name)
	if err != nil {
		return nil, fmt.Errorf("open %s, which needs the ENCRYPTION_KEY that it was stored under: %w", name, err)
	}
	return value, nil
}

// Delete erases a value.
func (Vault) Delete(ctx context.Context, q database.Querier, name string) error {
	return sqlgen.New(q).Delete(ctx, name)
}
