package staff

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

const (
	// A key in use costs each replica one query in this time, which is also how long a revoked
	// key can go on working there.
	keyTrustTime = time.Second

	hintLength = 4
)

type knownKey struct {
	Identity
	checked time.Time
}

// CreateKey makes an API key. Its answer is the only place where the secret ever appears.
func (d *Directory) CreateKey(ctx context.Context, tx database.Querier, name string, role orderv1.Role) (*orderv1.ApiKey, error) {
	if name = CleanName(name); name == "" {
		return nil, problem.Invalid("name", "is blank")
	}
	now, secret := d.now(), newSecret(keyPrefix)
	row, err := sqlgen.New(tx).CreateKey(ctx, sqlgen.CreateKeyParams{
		ID: ids.New("key_", now, d.random), Name: name, Role: int64(role),
		Hash: digest(secret), Hint: secret[len(secret)-hintLength:], CreatedAt: now.UnixMicro(),
	})
	if database.IsUniqueViolation(err) {
		return nil, problem.New(problem.AlreadyExists, "a live key is already named %q; revoke it or choose another name", name)
	}
	if err != nil {
		return nil, fmt.Errorf("create a key: %w", err)
	}
	created := apiKey(row)
	created.Secret = secret
	return created, nil
}

// Key returns one key by its id.
func (d *Directory) Key(ctx context.Context, id string) (*orderv1.ApiKey, error) {
	row, err := d.queries.GetKey(ctx, id)
	return apiKey(row), err
}

// Keys returns every key, newest first.
func (d *Directory) Keys(ctx context.Context) ([]*orderv1.ApiKey, error) {
	rows, err := d.queries.ListKeys(ctx)
	if err != nil {
		return nil, fmt.Errorf("list keys: %w", err)
	}
	keys := make([]*orderv1.ApiKey, len(rows))
	for i, row := range rows {
		keys[i] = apiKey(row)
	}
	return keys, nil
}

// RevokeKey ends the key with this id, or the live key with this name.
func (d *Directory) RevokeKey(ctx context.Context, idOrName string) (*orderv1.ApiKey, error) {
	row, err := d.queries.RevokeKey(ctx, sqlgen.RevokeKeyParams{Key: CleanName(idOrName), Now: sql.NullInt64{Int64: d.now().UnixMicro(), Valid: true}})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, problem.New(problem.NotFound, "no key has that id, and no live key has that name")
	}
	if err != nil {
		return nil, fmt.Errorf("revoke a key: %w", err)
	}
	d.knownKeys.Delete(row.Hash)
	return apiKey(row), nil
}

func (d *Directory) identifyKey(ctx context.Context, hash string) (Identity, error) {
	now := d.now()
	if entry, ok := d.knownKeys.Load(hash); ok {
		if known := entry.(knownKey); now.Sub(known.checked).Abs() < keyTrustTime {
			return known.Identity, nil
		}
	}
	row, err := d.queries.FindKey(ctx, hash)
	if err != nil {
		return Identity{}, err
	}
	who := Identity{Name: row.Name, Role: orderv1.Role(row.Role)}
	d.knownKeys.Store(hash, knownKey{who, now})
	return who, nil
}

func apiKey(row sqlgen.ApiKey) *orderv1.ApiKey {
	return &orderv1.ApiKey{
		KeyId: row.ID, Name: row.Name, Role: orderv1.Role(row.Role), Hint: row.Hint,
		CreateTime: pbtime.Micros(row.CreatedAt), RevokeTime: pbtime.Micros(row.RevokedAt.Int64),
	}
}
