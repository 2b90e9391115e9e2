package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
)

const (
	minSecretBytes = 32
	makeSecret     = "make one with `openssl rand -base64 32`"
)

// faults collects everything that is wrong, so that one start-up names it all.
// No message quotes a value, which may be a secret in the wrong place.
type faults []error

func (f *faults) err() error { return errors.Join(*f...) }

func (f *faults) add(err error) { *f = append(*f, err) }

func (f *faults) require(ok bool, name, complaint string) bool {
	if !ok {
		f.add(errors.New(Prefix + name + " " + complaint))
	}
	return ok
}

func (f *faults) set(name, value, advice string) bool {
	return f.require(value != "", name, "is not set: "+advice)
}

func (f *faults) secret(name string, value Secret) {
	if f.set(name, string(value), makeSecret) {
		f.require(len(value) >= minSecretBytes, name, fmt.Sprintf("has %d bytes and needs %d or more: %s", len(value), minSecretBytes, makeSecret))
	}
}

func (f *faults) addr(name, value string) {
	_, port, _ := net.SplitHostPort(value)
	_, err := strconv.ParseUint(port, 10, 16)
	f.require(err == nil, name, "must be host:port, such as 127.0.0.1:8080")
}

// url returns nil if value is not an HTTP URL.
func (f *faults) url(name, value string) *url.URL {
	parsed, err := url.Parse(value)
	ok := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != ""
	if !f.require(ok, name, "must be a URL that begins with https:// or http://") {
		return nil
	}
	return parsed
}

func (f *faults) origin(name, value string) {
	if parsed := f.url(name, value); parsed != nil {
		f.require(value == parsed.Scheme+"://"+parsed.Host && !strings.Contains(value, "*"), name,
			"must be a scheme and a host with no path or wildcard, such as https://shop.example.com")
	}
}

func (f *faults) positive(name string, value time.Duration) {
	f.require(value > 0, name, "must be longer than 0s")
}

func (f *faults) rate(bucket string, rate ratelimit.Rate) {
	if f.require(rate.PerSecond > 0 && !math.IsInf(rate.PerSecond, 0), bucket+"_RATE", "must be a number above 0") {
		f.require(rate.Burst >= 1, bucket+"_BURST", "must be 1 or more")
	}
}

// OnLoopback reports whether only this machine can reach host, which may have a port.
func OnLoopback(host string) bool {
	host = (&url.URL{Host: host}).Hostname()
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}

// Check returns an error that names the setting if the secret is missing or short.
func (s Secret) Check(setting string) error {
	var f faults
	f.secret(setting, s)
	return f.err()
}
