package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/netip"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
)

// Directory knows the named API keys and the credentials of signed-in staff.
type Directory interface {
	Lookup(ctx context.Context, credential string) (Caller, bool, error)
}

// Config is what a Gate checks against.
type Config struct {
	APIKey    string
	JWT       JWTConfig
	Tokens    Tokens
	Directory Directory
	// Inbound is the process's bucket; PerCaller is that of each buyer, order or address.
	Inbound, PerCaller ratelimit.Rate
	Now                func() time.Time
}

type digest = [sha256.Size]byte

// Gate is where every public request shows its credential and pays its token.
type Gate struct {
	config    Config
	apiKey    digest
	jwt       *jwtVerifier
	inbound   *ratelimit.Bucket
	perCaller *ratelimit.Keyed
	// Credentials that the directory has vouched for before. Any other is limited by its address before
	// it may cost a query.
	familiar *lru.Cache[digest, struct{}]
}

// NewGate returns a Gate that works until ctx ends.
func NewGate(ctx context.Context, config Config) (*Gate, error) {
	verifier, err := newJWTVerifier(ctx, config.JWT, config.Now)
	if err != nil {
		return nil, err
	}
	familiar, err := lru.New[digest, struct{}](4096)
	return &Gate{
		config: config, apiKey: sha256.Sum256([]byte(config.APIKey)), jwt: verifier,
		inbound: ratelimit.NewBucket(config.Inbound), perCaller: ratelimit.NewKeyed(config.PerCaller), familiar: familiar,
	}, err
}

// Admit identifies the caller behind an Authorization header, and takes the request's tokens. The
// caller's own bucket comes first, so that one flood cannot empty the bucket that everybody shares.
func (g *Gate) Admit(ctx context.Context, authorization string, address netip.Addr) (Caller, error) {
	credential, now := Bearer(authorization), g.config.Now()
	hash := sha256.Sum256([]byte(credential))
	caller, askDirectory, refusal := g.identify(credential, hash, now)

	if caller.Kind != Merchant && (!askDirectory || !g.familiar.Contains(hash)) {
		bucket := caller.Name
		if caller.Kind == Anonymous {
			bucket = ratelimit.AddressKey(address)
		}
		if wait := g.perCaller.Take(bucket, now); wait > 0 {
			return Caller{}, problem.Throttled(wait)
		}
	}
	if wait := g.inbound.Take(now); wait > 0 {
		return Caller{}, problem.Throttled(wait)
	}
	if askDirectory {
		caller, refusal = g.lookUp(ctx, credential, hash)
	}
	caller.Address = address
	return caller, refusal
}

// identify checks the credentials that need no query.
func (g *Gate) identify(credential string, hash digest, now time.Time) (caller Caller, askDirectory bool, err error) {
	switch {
	case credential == "":
	case subtle.ConstantTimeCompare(hash[:], g.apiKey[:]) == 1:
		caller = Caller{Kind: Merchant, Role: orderv1.Role_ROLE_ADMIN, Name: RootName}
	case strings.HasPrefix(credential, ids.OrderPrefix):
		caller, err = g.config.Tokens.verify(credential, now)
	case strings.Count(credential, ".") == 2:
		caller, err = g.jwt.verify(credential)
	default:
		askDirectory = true
	}
	return caller, askDirectory, err
}

func (g *Gate) lookUp(ctx context.Context, credential string, hash digest) (Caller, error) {
	caller, known, err := g.config.Directory.Lookup(ctx, credential)
	switch {
	case err != nil:
		return Caller{}, err
	case !known:
		g.familiar.Remove(hash)
		return Caller{}, problem.New(problem.Unauthenticated, "the credential is unknown, revoked or expired")
	}
	g.familiar.Add(hash, struct{}{})
	return caller, nil
}

// Bearer returns the credential in an Authorization header, or "".
func Bearer(authorization string) string {
	scheme, credential, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}
