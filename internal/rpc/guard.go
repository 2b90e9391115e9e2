package rpc

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

const (
	authorizationKey = "authorization"
	bearer           = "Bearer "
)

// Caller is a service that calls another.
type Caller string

// The callers of the payment service.
const (
	Order   Caller = "order"
	Webhook Caller = "webhook"
)

// Credential returns what the caller presents, given its INTERNAL_TOKEN. The
// derivation is one-way, and a credential stands for itself. So a service that
// is given only its own credential cannot work out another's.
func (c Caller) Credential(token string) string {
	if c.Owns(token) {
		return token
	}
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(c))
	return string(c) + "_" + hex.EncodeToString(mac.Sum(nil))
}

// Owns reports whether token is this caller's credential, rather than the token that credentials come from.
func (c Caller) Owns(token string) bool {
	digest, found := strings.CutPrefix(token, string(c)+"_")
	return found && len(digest) == hex.EncodedLen(sha256.Size)
}

// Guard decides who may call an internal server.
type Guard struct {
	tokens []string
	grants []grant
}

type grant struct {
	caller  Caller
	header  []byte
	methods []string
}

// NewGuard returns a Guard for credentials derived from any of tokens. It lets
// in nothing but health checks until Allow is called.
func NewGuard(tokens ...string) *Guard { return &Guard{tokens: tokens} }

// Allow lets caller use the methods with these full names, or every method if none is named.
func (g *Guard) Allow(caller Caller, methods ...string) *Guard {
	for _, token := range g.tokens {
		g.grants = append(g.grants, grant{caller, []byte(bearer + caller.Credential(token)), methods})
	}
	return g
}

func (g *Guard) check(ctx context.Context, method string) error {
	if method == healthv1.Health_Check_FullMethodName {
		return nil
	}
	presented := []byte(Incoming(ctx, authorizationKey))
	for _, grant := range g.grants {
		if subtle.ConstantTimeCompare(presented, grant.header) != 1 {
			continue
		}
		if len(grant.methods) > 0 && !slices.Contains(grant.methods, method) {
			return status.Errorf(codes.PermissionDenied, "%s may not call %s", grant.caller, method)
		}
		return nil
	}
	return status.Error(codes.Unauthenticated, "unknown internal credential: the services must agree on HANBEON_INTERNAL_TOKEN")
}

func (g *Guard) unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := g.check(ctx, info.FullMethod); err != nil {
		return nil, err
	}
	return handler(ctx, request)
}

func (g *Guard) stream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if err := g.check(stream.Context(), info.FullMethod); err != nil {
		return err
	}
	return handler(service, stream)
}
