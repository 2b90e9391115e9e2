// Package staff knows the shop's people and named API keys: who they are, what role they have, and
// whether a credential is theirs. It stores passwords and credentials only as hashes.
package staff

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

// The prefixes tell a credential's kind without a query, and let secret scanners find a leaked one.
const (
	keyPrefix        = "hbk_"
	credentialPrefix = "hbs_"
)

// Identity is whom a credential belongs to.
type Identity struct {
	Name   string // a login, or a key's name
	Role   orderv1.Role
	Person bool
}

// A caller's name says its kind, since a member and a key may be called the same.
const (
	personTag = "staff:"
	keyTag    = "key:"
)

func (i Identity) caller() auth.Caller {
	tag := keyTag
	if i.Person {
		tag = personTag
	}
	return auth.Caller{Kind: auth.Merchant, Role: i.Role, Name: tag + i.Name}
}

// IdentityOf returns who a merchant's caller is.
func IdentityOf(caller auth.Caller) Identity {
	name, person := strings.CutPrefix(caller.Name, personTag)
	if !person {
		name = strings.TrimPrefix(name, keyTag)
	}
	return Identity{Name: name, Role: caller.Role, Person: person}
}

// Directory holds the staff and the keys.
type Directory struct {
	db      *database.DB
	queries *sqlgen.Queries
	now     func() time.Time
	random  io.Reader

	hashing   chan struct{}                // a place for each password being checked
	knownKeys sync.Map                     // a key's hash to its knownKey
	views     *lru.Cache[Entry, time.Time] // when each was last recorded
}

// New returns the directory in db. Ids come from random; secrets never do.
func New(db *database.DB, now func() time.Time, random io.Reader) *Directory {
	views, _ := lru.New[Entry, time.Time](rememberedViews) // It refuses only a size below 1.
	return &Directory{db: db, queries: sqlgen.New(db), now: now, random: random, hashing: make(chan struct{}, concurrentHashes), views: views}
}

// Identify returns the owner of a live API key or staff credential.
func (d *Directory) Identify(ctx context.Context, credential string) (who Identity, found bool, err error) {
	switch {
	case strings.HasPrefix(credential, keyPrefix):
		who, err = d.identifyKey(ctx, digest(credential))
	case strings.HasPrefix(credential, credentialPrefix):
		who, err = d.identifyMember(ctx, digest(credential))
	default:
		return Identity{}, false, nil
	}
	if errors.Is(err, sql.ErrNoRows) {
		return Identity{}, false, nil
	}
	if err != nil {
		return Identity{}, false, fmt.Errorf("look up a credential: %w", err)
	}
	return who, true, nil
}

// Lookup implements auth.Directory: named keys and staff call as the merchant, each with their role.
func (d *Directory) Lookup(ctx context.Context, credential string) (auth.Caller, bool, error) {
	who, found, err := d.Identify(ctx, credential)
	return who.caller(), found, err
}

// Purge deletes the credentials, sessions and counts of failed sign-ins that have expired.
func (d *Directory) Purge(ctx context.Context) error {
	now := d.now().UnixMicro()
	return errors.Join(d.queries.PurgeCredentials(ctx, now), d.queries.PurgeSessions(ctx, now), d.queries.PurgeAttempts(ctx, now))
}

// CleanName returns the stored form of a login or of a key's name.
func CleanName(typed string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(typed)), " "))
}

func newSecret(prefix string) string { return prefix + rand.Text() + rand.Text() }

// digest is enough for a random secret, which cannot be guessed however fast the hash is.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
