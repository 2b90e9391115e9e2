package config

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Prefix comes before the name of every variable.
const Prefix = "HANBEON_"

// Options makes kong read each flag from its variable too. Given the one
// service that a binary runs, its help shows only that service's settings.
func Options(only ...Service) []kong.Option {
	return []kong.Option{
		kong.DefaultEnvars(strings.TrimSuffix(Prefix, "_")),
		kong.PostBuild(func(parser *kong.Kong) error {
			for _, flag := range parser.Model.Flags {
				readers := flag.Tag.Get("for")
				flag.Hidden = readers != "" && slices.ContainsFunc(only, func(s Service) bool { return !strings.Contains(readers, string(s)) })
			}
			return nil
		}),
	}
}

// AfterApply is kong's hook. It gives what people really type its clean form.
func (s *Settings) AfterApply() error {
	s.PublicURL = cleanOrigin(s.PublicURL)
	s.TossURL = strings.TrimRight(strings.TrimSpace(s.TossURL), "/")
	s.TossClientKey = strings.TrimSpace(s.TossClientKey)
	s.LogFormat = strings.ToLower(strings.TrimSpace(s.LogFormat))
	s.PaymentAddr = tidy(s.PaymentAddr)
	s.OldEncryptionKeys = tidy(s.OldEncryptionKeys)
	s.OldInternalTokens = tidy(s.OldInternalTokens)
	s.CheckoutSources = tidy(s.CheckoutSources)
	s.AllowedOrigins = tidy(s.AllowedOrigins)
	for i, origin := range s.AllowedOrigins {
		s.AllowedOrigins[i] = cleanOrigin(origin)
	}
	return nil
}

// cleanOrigin writes an origin as a browser does.
func cleanOrigin(origin string) string {
	return strings.ToLower(strings.TrimRight(strings.TrimSpace(origin), "/"))
}
