package staff

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"time"

	"github.com/alexedwards/scs/v2"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

const sessionContext = "console session"

// SessionStore keeps the console's sessions where every replica finds them. A session holds a
// staff credential, so it is sealed under its own cookie: a copy of the database signs nobody in.
type SessionStore struct {
	queries *sqlgen.Queries
	now     func() time.Time
}

var _ scs.CtxStore = (*SessionStore)(nil)

// NewSessionStore returns the store in db. Directory.Purge deletes its expired sessions.
func NewSessionStore(db *database.DB, now func() time.Time) *SessionStore {
	return &SessionStore{queries: sqlgen.New(db), now: now}
}

// FindCtx implements scs.CtxStore.
func (s *SessionStore) FindCtx(ctx context.Context, token string) (data []byte, found bool, err error) {
	sealed, err := s.queries.FindSession(ctx, sqlgen.FindSessionParams{Hash: digest(token), ExpiresAt: s.now().UnixMicro()})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	key, err := sessionKey(token)
	if err == nil {
		data, err = key.Open(sealed, sessionContext)
	}
	return data, err == nil, err
}

// CommitCtx implements scs.CtxStore.
func (s *SessionStore) CommitCtx(ctx context.Context, token string, data []byte, expiry time.Time) error {
	key, err := sessionKey(token)
	if err != nil {
		return err
	}
	return s.queries.PutSession(ctx, sqlgen.PutSessionParams{Hash: digest(token), Sealed: key.Seal(data, sessionContext), ExpiresAt: expiry.UnixMicro()})
}

// DeleteCtx implements scs.CtxStore.
func (s *SessionStore) DeleteCtx(ctx context.Context, token string) error {
	return s.queries.DeleteSession(ctx, digest(token))
}

// Find implements scs.Store.
func (s *SessionStore) Find(token string) (data []byte, found bool, err error) {
	return s.FindCtx(context.Background(), token)
}

// Commit implements scs.Store.
func (s *SessionStore) Commit(token string, data []byte, expiry time.Time) error {
	return s.CommitCtx(context.Background(), token, data, expiry)
}

// Delete implements scs.Store.
func (s *SessionStore) Delete(token string) error { return s.DeleteCtx(context.Background(), token) }

func sessionKey(token string) (*seal.Keyring, error) {
	key := sha256.Sum256([]byte(sessionContext + token))
	return seal.NewKeyring(key[:])
}
