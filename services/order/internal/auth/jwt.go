package auth

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const (
	// jwtLeeway allows for the merchant's clock being a little ahead of ours or behind it.
	jwtLeeway           = 5 * time.Second
	maxCustomerIDLength = 128
)

// JWTConfig says how the merchant signs buyers' tokens. With neither Secret nor JWKSURL, none is accepted.
type JWTConfig struct {
	Secret   string
	JWKSURL  string
	Issuer   string
	Audience string
}

type jwtVerifier struct {
	parser *jwt.Parser
	key    jwt.Keyfunc
}

// newJWTVerifier keeps the key set fresh until ctx ends.
func newJWTVerifier(ctx context.Context, config JWTConfig, now func() time.Time) (*jwtVerifier, error) {
	key := func(*jwt.Token) (any, error) { return []byte(config.Secret), nil }
	methods := []string{"HS256", "HS384", "HS512"}
	switch {
	case config.JWKSURL != "":
		// A token with an unknown key id may fetch the set again, but never queues behind other such tokens.
		keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{config.JWKSURL}, keyfunc.Override{
			HTTPTimeout: 5 * time.Second, RateLimitWaitMax: 5 * time.Second, RefreshUnknownKID: rate.NewLimiter(rate.Every(30*time.Second), 1),
		})
		if err != nil {
			return nil, fmt.Errorf("JWKS_URL: %w", err)
		}
		key, methods = keys.Keyfunc, strings.Fields("RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA")
	case config.Secret == "":
		return &jwtVerifier{}, nil
	}

	options := []jwt.ParserOption{
		jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(jwtLeeway), jwt.WithTimeFunc(now), jwt.WithIssuer(config.Issuer),
	}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	return &jwtVerifier{jwt.NewParser(options...), key}, nil
}

func (v *jwtVerifier) verify(token string) (Caller, error) {
	if v.parser == nil {
		return Caller{}, problem.New(problem.Unauthenticated, "buyers' JWTs are not accepted until JWT_SECRET or JWKS_URL is set")
	}
	var claims jwt.RegisteredClaims
	if _, err := v.parser.ParseWithClaims(token, &claims, v.key); err != nil {
		return Caller{}, problem.New(problem.Unauthenticated, "the JWT is not valid: %s", strings.ToValidUTF8(err.Error(), ""))
	}
	if sub := claims.Subject; sub == "" || utf8.RuneCountInString(sub) > maxCustomerIDLength || strings.ContainsRune(sub, 0) {
		return Caller{}, problem.New(problem.Unauthenticated, "the JWT's sub must be a customerId of 1 to %d characters", maxCustomerIDLength)
	}
	return Caller{Kind: Buyer, Name: "customer:" + claims.Subject, CustomerID: claims.Subject}, nil
}
