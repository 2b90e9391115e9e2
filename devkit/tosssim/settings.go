package tosssim

import (
	"cmp"
	"net/url"

	"golang.org/x/time/rate"
)

// Settings can change while the simulator runs. Most choose between two readings
// of a behaviour that Toss does not document. All are off by default.
type Settings struct {
	// WebhookURL receives webhooks. Without one, none are made.
	WebhookURL string `json:"webhookUrl"`
	// FastWebhookRetries counts the waits between deliveries in seconds instead of minutes.
	FastWebhookRetries bool `json:"fastWebhookRetries"`
	// SignWebhooks adds a signature made with SecurityKey.
	SignWebhooks bool `json:"signWebhooks"`

	// HideUnapproved answers 404 to a lookup of a payment that is unconfirmed or expired.
	HideUnapproved bool `json:"hideUnapproved"`
	// SecretInLookups returns a payment's secret from lookups, and not only from confirm.
	SecretInLookups bool `json:"secretInLookups"`
	// IgnoreRefundableAmount lets a cancel through whatever balance it expects.
	IgnoreRefundableAmount bool `json:"ignoreRefundableAmount"`
	// AllowSecondApproval approves a payment whose orderId was approved before.
	AllowSecondApproval bool `json:"allowSecondApproval"`
	// SettleAtOnce lists a settlement on the day of the sale instead of the next.
	SettleAtOnce bool `json:"settleAtOnce"`

	// RateLimit is the API calls allowed per second; the excess gets 429. Zero is no limit.
	RateLimit float64 `json:"rateLimit"`
	// RateBurst is the capacity of that bucket. Zero is one second's worth.
	RateBurst int `json:"rateBurst"`

	// SkipRequestLog counts requests without keeping them, for benchmarks.
	SkipRequestLog bool `json:"skipRequestLog"`
}

// Settings returns the current settings.
func (s *Simulator) Settings() Settings {
	s.lock()
	defer s.unlock()
	return s.settings
}

// Configure changes the settings that edit sets. edit must not call the Simulator.
func (s *Simulator) Configure(edit func(*Settings)) error {
	s.lock()
	defer s.unlock()
	settings := s.settings
	edit(&settings)
	return s.applySettings(settings)
}

func (s *Simulator) applySettings(settings Settings) error {
	if settings.WebhookURL != "" && !isWebURL(settings.WebhookURL) {
		return invalid("webhookUrl must be an absolute http or https URL")
	}
	if settings.RateLimit < 0 || settings.RateBurst < 0 {
		return invalid("rateLimit and rateBurst must not be negative")
	}
	if settings.RateLimit != s.settings.RateLimit || settings.RateBurst != s.settings.RateBurst {
		s.limiter = settings.newLimiter()
	}
	s.settings = settings
	return nil
}

func (s Settings) newLimiter() *rate.Limiter {
	if s.RateLimit == 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(s.RateLimit), cmp.Or(s.RateBurst, max(1, int(s.RateLimit))))
}

func isWebURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
