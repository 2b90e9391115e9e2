package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
)

// Scope is what an order's token is for.
type Scope string

// The scopes.
const (
	OrderScope Scope = "o"
	PageScope  Scope = "p"
)

// Tokens signs and checks the tokens of orders. A token is `orderId.scope.expiry.signature`, and is stored nowhere.
type Tokens struct{ keys [][]byte }

// NewTokens signs with the keyring's current key, and accepts its older ones.
func NewTokens(keys *seal.Keyring) Tokens { return Tokens{keys.Derive("order token")} }

// Issue returns a token for one order.
func (t Tokens) Issue(orderID string, scope Scope, expiresAt time.Time) string {
	claims := orderID + "." + string(scope) + "." + strconv.FormatInt(expiresAt.UnixMicro(), 36)
	return claims + "." + sign(t.keys[0], claims)
}

func (t Tokens) verify(token string, now time.Time) (Caller, error) {
	parts := strings.Split(token, ".")
	signedBy := func(key []byte) bool {
		return hmac.Equal([]byte(parts[3]), []byte(sign(key, strings.Join(parts[:3], "."))))
	}
	if len(parts) != 4 || !slices.ContainsFunc(t.keys, signedBy) {
		return Caller{}, problem.New(problem.Unauthenticated, "the orderToken is not valid")
	}
	if expiry, _ := strconv.ParseInt(parts[2], 36, 64); now.UnixMicro() >= expiry {
		return Caller{}, problem.New(problem.Unauthenticated, "the orderToken has expired; the merchant can issue another")
	}
	return Caller{Kind: Holder, Name: "order:" + parts[0], OrderID: parts[0], Page: Scope(parts[1]) == PageScope}, nil
}

// sign keeps 144 bits, which is plenty and keeps the checkout address short.
func sign(key []byte, claims string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(claims))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}
