package config

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
)

// With an order's 30 days to pay, this makes the 90 for which Toss keeps an account open.
const maxDepositWait = 60 * 24 * time.Hour

// Check returns everything that is wrong with the settings that these services
// read, each fault by name. It asks for no secret that they do not need.
func (s *Settings) Check(services ...Service) error {
	order, payment, webhook := slices.Contains(services, Order), slices.Contains(services, Payment), slices.Contains(services, Webhook)
	var f faults
	s.checkProcess(&f)
	s.checkInternal(&f, order || payment, payment)
	if order || payment {
		_, err := s.Keyring()
		f.add(err)
		f.add(s.CheckToss(payment, order))
		f.positive("TOSS_TIMEOUT", s.TossTimeout)
	}
	if order || webhook {
		f.addr("HTTP_ADDR", s.HTTPAddr)
	}
	if order {
		s.checkOrder(&f)
		s.checkBuyerTokens(&f)
	}
	if payment {
		f.positive("TOSS_CONNECT_TIMEOUT", s.TossConnectTimeout)
		f.rate("TOSS", s.Outbound())
		f.require(s.TossMaxInFlight >= 1, "TOSS_MAX_IN_FLIGHT", "must be 1 or more")
		f.require(s.ReconcileEvery >= 0, "RECONCILE_EVERY", "must not be negative")
		f.require(s.PaymentReplicas >= 1, "PAYMENT_REPLICAS", "must be 1 or more")
	}
	if webhook {
		f.rate("WEBHOOK", s.Webhooks())
		f.rate("WEBHOOK_UNVOUCHED", s.UnvouchedWebhooks())
	}
	return f.err()
}

// CheckStorage requires PostgreSQL and Redis, which only dev does without.
func (s *Settings) CheckStorage() error {
	var f faults
	f.set("DATABASE_URL", string(s.DatabaseURL), "give a PostgreSQL URL, or run `hanbeon dev`, which needs none")
	f.set("REDIS_URL", string(s.RedisURL), "give a Redis URL, or run `hanbeon dev`, which needs none")
	return f.err()
}

func (s *Settings) checkProcess(f *faults) {
	f.addr("GRPC_ADDR", s.GRPCAddr)
	f.addr("OPS_ADDR", s.OpsAddr)
	f.require(slices.Contains([]string{"", "json", "text"}, s.LogFormat), "LOG_FORMAT", "must be json or text")
	f.require(s.DrainDelay >= 0, "DRAIN_DELAY", "must not be negative")
	f.positive("SHUTDOWN_TIMEOUT", s.ShutdownTimeout)
	f.positive("REDIS_PATIENCE", s.RedisPatience)
}

func (s *Settings) checkInternal(f *faults, needFullToken, hasPayment bool) {
	f.secret("INTERNAL_TOKEN", s.InternalToken)
	f.require(!needFullToken || !rpc.Webhook.Owns(string(s.InternalToken)), "INTERNAL_TOKEN",
		"is webhook's credential: order and payment need the token that it was made from")
	for _, token := range s.OldInternalTokens {
		f.secret("OLD_INTERNAL_TOKENS", token)
	}
	if !hasPayment {
		f.require(len(s.PaymentAddr) > 0, "PAYMENT_ADDR", "is not set: give the host:port of the payment service")
		for _, addr := range s.PaymentAddr {
			f.addr("PAYMENT_ADDR", addr)
		}
	}
	if files := s.InternalTLS(); files != (rpc.TLSFiles{}) {
		const advice = "mutual TLS needs a certificate, its key and the authority"
		f.set("INTERNAL_TLS_CERT", files.Cert, advice)
		f.set("INTERNAL_TLS_KEY", files.Key, advice)
		f.set("INTERNAL_TLS_CA", files.CA, advice)
	}
}

func (s *Settings) checkOrder(f *faults) {
	f.secret("API_KEY", s.APIKey)
	f.positive("CONFIRM_WAIT", s.ConfirmWait)
	f.require(s.ShippingFee >= 0, "SHIPPING_FEE", "must not be negative")
	f.require(s.FreeShippingFrom >= 0, "FREE_SHIPPING_FROM", "must not be negative")
	f.require(s.PointsDelay >= 0, "POINTS_DELAY", "must not be negative")
	f.require(s.DepositWait > 0 && s.DepositWait <= maxDepositWait, "DEPOSIT_WAIT", "must be above 0 and at most 1440h, which is 60 days")
	f.require(!strings.ContainsAny(strings.Join(s.CheckoutSources, ""), "; '"), "CHECKOUT_SOURCES", "must be origins separated by commas")
	f.rate("INBOUND", s.Inbound())
	f.rate("CALLER", s.PerCaller())
	for _, origin := range s.AllowedOrigins {
		f.origin("ALLOWED_ORIGINS", origin)
	}
	if s.PublicURL == "" {
		f.require(OnLoopback(s.HTTPAddr), "PUBLIC_URL", "is not set: give the address that buyers see, such as https://pay.example.com")
	} else {
		f.origin("PUBLIC_URL", s.PublicURL)
	}
	f.require(!s.Live() || strings.HasPrefix(s.PublicURL, "https://"), "PUBLIC_URL", "must be https with live keys")
}

func (s *Settings) checkBuyerTokens(f *faults) {
	if s.JWTSecret != "" {
		f.secret("JWT_SECRET", s.JWTSecret)
		f.require(s.JWKSURL == "", "JWT_SECRET", "and "+Prefix+"JWKS_URL are both set: choose one")
	}
	if s.JWKSURL == "" {
		return
	}
	if keys := f.url("JWKS_URL", s.JWKSURL); keys != nil {
		f.require(keys.Scheme == "https" || OnLoopback(keys.Host), "JWKS_URL", "must be https: whoever can alter the keys can sign in as any buyer")
	}
	const advice = "an identity provider signs other sites' tokens with the same keys"
	f.set("JWT_ISSUER", s.JWTIssuer, advice)
	f.set("JWT_AUDIENCE", s.JWTAudience, advice)
}

// Keyring returns the encryption keys.
func (s Secrets) Keyring() (*seal.Keyring, error) {
	var f faults
	decode := func(name string, encoded Secret) []byte {
		// Either alphabet will do, with or without padding.
		standard := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(string(encoded))
		key, err := base64.RawStdEncoding.DecodeString(standard)
		if f.set(name, string(encoded), makeSecret) {
			f.require(err == nil && len(key) == seal.KeySize, name, "must be 32 bytes in base64: "+makeSecret)
		}
		return key
	}
	current := decode("ENCRYPTION_KEY", s.EncryptionKey)
	var old [][]byte
	for _, key := range s.OldEncryptionKeys {
		old = append(old, decode("OLD_ENCRYPTION_KEYS", key))
	}
	if err := f.err(); err != nil {
		return nil, err
	}
	return seal.NewKeyring(current, old...)
}

// InternalTLS returns the files of mutual TLS.
func (i Internal) InternalTLS() rpc.TLSFiles {
	return rpc.TLSFiles{Cert: i.InternalTLSCert, Key: i.InternalTLSKey, CA: i.InternalTLSCA}
}

// Inbound returns the limit on public requests to one process.
func (l Limits) Inbound() ratelimit.Rate {
	return ratelimit.Rate{PerSecond: l.InboundRate, Burst: l.InboundBurst}
}

// PerCaller returns the limit on one buyer or address.
func (l Limits) PerCaller() ratelimit.Rate {
	return ratelimit.Rate{PerSecond: l.CallerRate, Burst: l.CallerBurst}
}

// Webhooks returns the limit on webhooks to one process.
func (l Limits) Webhooks() ratelimit.Rate {
	return ratelimit.Rate{PerSecond: l.WebhookRate, Burst: l.WebhookBurst}
}

// UnvouchedWebhooks returns the limit on lookups for webhooks that no secret vouches for.
func (l Limits) UnvouchedWebhooks() ratelimit.Rate {
	return ratelimit.Rate{PerSecond: l.WebhookUnvouchedRate, Burst: l.WebhookUnvouchedBurst}
}
