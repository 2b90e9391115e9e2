package config

import (
	"math"
	"net/url"
	"strings"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
)

const (
	tossDomain = ".tosspayments.com"
	sdkPath    = "/v2/standard"

	// Toss publishes no limit for live keys. This is above the peak of a large
	// shop, and a 429 from Toss pauses every replica anyway.
	liveRate = 200
	// Test keys get 100 calls a minute: a burst of 10, and 90 more in 60 s.
	testRate, testBurst = 1.5, 10
)

// TossKey is what the prefix of a key says about it, as in test_gsk_.
type TossKey struct {
	Live   bool
	Widget bool // A widget key (gck, gsk) rather than an API key (ck, sk).
	Secret bool
}

// ParseTossKey reads a key's prefix.
func ParseTossKey(key string) (TossKey, bool) {
	mode, rest, _ := strings.Cut(key, "_")
	kind, body, _ := strings.Cut(rest, "_")
	kind, widget := strings.CutPrefix(kind, "g")
	ok := (mode == "live" || mode == "test") && (kind == "sk" || kind == "ck") && body != ""
	return TossKey{Live: mode == "live", Widget: widget, Secret: kind == "sk"}, ok
}

// Live reports whether either key moves real money.
func (t Toss) Live() bool {
	secret, _ := ParseTossKey(string(t.TossSecretKey))
	client, _ := ParseTossKey(t.TossClientKey)
	return secret.Live || client.Live
}

// AtToss reports whether TOSS_URL is Toss itself, and not a simulator or a proxy.
func (t Toss) AtToss() bool {
	parsed, err := url.Parse(t.TossURL)
	return err == nil && strings.HasSuffix(strings.ToLower(parsed.Hostname()), tossDomain)
}

// SDKURL returns the script that the checkout page loads. With live keys a
// TOSS_URL that is not Toss is a proxy, and the script is still Toss's.
func (t Toss) SDKURL() string {
	switch {
	case t.TossSDKURL != "":
		return t.TossSDKURL
	case t.AtToss() || t.Live():
		return "https://js" + tossDomain + sdkPath
	default:
		return t.TossURL + sdkPath
	}
}

// Outbound returns the limit on calls to Toss.
func (s *Settings) Outbound() ratelimit.Rate {
	rate := ratelimit.Rate{PerSecond: liveRate, Burst: liveRate}
	if s.AtToss() && !s.Live() {
		rate = ratelimit.Rate{PerSecond: testRate, Burst: testBurst}
	}
	if s.TossRate != nil {
		rate = ratelimit.Rate{PerSecond: *s.TossRate, Burst: int(math.Ceil(*s.TossRate))}
	}
	if s.TossBurst != nil {
		rate.Burst = *s.TossBurst
	}
	return rate
}

// CheckToss checks the keys that services need, and that they are a pair if both are set.
func (t Toss) CheckToss(needSecret, needClient bool) error {
	var f faults
	f.url("TOSS_URL", t.TossURL)
	f.require(!t.Live() || strings.HasPrefix(t.TossURL, "https://"), "TOSS_URL", "must be https with live keys")
	if t.TossSDKURL != "" {
		f.url("TOSS_SDK_URL", t.TossSDKURL)
		f.require(!t.Live() || strings.HasPrefix(t.TossSDKURL, "https://"), "TOSS_SDK_URL", "must be https with live keys")
	}

	secret, secretOK := ParseTossKey(string(t.TossSecretKey))
	if needSecret && f.set("TOSS_SECRET_KEY", string(t.TossSecretKey), "copy it from Toss's developer center") {
		f.require(secretOK && secret.Secret, "TOSS_SECRET_KEY", "must begin with test_sk_, test_gsk_, live_sk_ or live_gsk_")
	}
	client, clientOK := ParseTossKey(t.TossClientKey)
	if needClient && f.set("TOSS_CLIENT_KEY", t.TossClientKey, "copy it from Toss's developer center") {
		// This key is sent to browsers, so a secret key in its place would be published.
		f.require(clientOK && !client.Secret, "TOSS_CLIENT_KEY", "must begin with test_ck_, test_gck_, live_ck_ or live_gck_")
	}
	f.pair(string(t.TossSecretKey), t.TossClientKey)
	return f.err()
}

// CheckPair compares a client key with a secret key of which only the prefix is known.
func CheckPair(secretPrefix, clientKey string) error {
	var f faults
	f.pair(secretPrefix+"...", clientKey)
	return f.err()
}

// pair says nothing unless both keys can be read.
func (f *faults) pair(secretKey, clientKey string) {
	secret, secretOK := ParseTossKey(secretKey)
	client, clientOK := ParseTossKey(clientKey)
	if secretOK && clientOK {
		const notAPair = "and " + Prefix + "TOSS_CLIENT_KEY are not a pair: "
		f.require(secret.Live == client.Live, "TOSS_SECRET_KEY", notAPair+"one is a test key and the other a live key")
		f.require(secret.Widget == client.Widget, "TOSS_SECRET_KEY", notAPair+"one is a widget key (gsk, gck) and the other an API key (sk, ck)")
	}
}
