package config

import (
	"fmt"
	"net/netip"
	"strings"
)

const masked = "[secret]"

// Secret is a setting that prints as a mask. Convert it to a string to use it.
type Secret string

// UnmarshalText drops the newline that a secret made with echo ends in. It
// never fails, because kong would quote the value in the error.
func (s *Secret) UnmarshalText(text []byte) error {
	*s = Secret(strings.TrimSpace(string(text)))
	return nil
}

// MarshalText masks the secret in logs and JSON.
func (Secret) MarshalText() ([]byte, error) { return []byte(masked), nil }

// Format masks the secret under every verb of fmt.
func (Secret) Format(out fmt.State, _ rune) { fmt.Fprint(out, masked) }

// Networks is a list of CIDR blocks and single addresses, separated by commas or spaces.
type Networks []netip.Prefix

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Networks) UnmarshalText(text []byte) error {
	for item := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		network, err := netip.ParsePrefix(item)
		if err != nil {
			addr, err := netip.ParseAddr(item)
			if err != nil {
				return fmt.Errorf("%q is neither an IP address nor a CIDR block", item)
			}
			network = netip.PrefixFrom(addr, addr.BitLen())
		}
		*n = append(*n, network.Masked())
	}
	return nil
}

// tidy trims each item of a list and drops the empty ones.
func tidy[T ~string](items []T) []T {
	var kept []T
	for _, item := range items {
		if trimmed := strings.TrimSpace(string(item)); trimmed != "" {
			kept = append(kept, T(trimmed))
		}
	}
	return kept
}
