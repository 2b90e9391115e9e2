package delivery

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

var errPrivateAddress = errors.New("a private address, which is refused unless HANBEON_ALLOW_PRIVATE_ENDPOINTS is set")

// Every public IPv6 address is in globalIPv6; the rest includes the ranges that stand for IPv4 addresses.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// reserved are the ranges that netip takes for global unicast and that are not on the internet.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"), // carrier-grade NAT, and many clusters' pods
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"), // Teredo and 6to4 carry an IPv4 address
	netip.MustParsePrefix("2002::/16"),
}

func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap()
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!slices.ContainsFunc(reserved, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// checkURL refuses at once what could never be delivered to. The guard itself is in newClient.
func checkURL(typed string, allowPrivate bool) (string, error) {
	target, err := url.Parse(strings.TrimSpace(typed))
	if err != nil || target.Hostname() == "" || (target.Scheme != "https" && target.Scheme != "http") {
		return "", problem.Invalid("url", "is not a URL such as https://shop.example.com/hanbeon")
	}
	if target.User != nil {
		return "", problem.Invalid("url", "must not hold a password, because every member of staff can read it; verify the signature instead")
	}
	if allowPrivate {
		return target.String(), nil
	}
	host := target.Hostname()
	if addr, err := netip.ParseAddr(host); (err == nil && !isPublic(addr)) || strings.EqualFold(host, "localhost") {
		return "", problem.Invalid("url", "is %v", errPrivateAddress)
	}
	if target.Scheme != "https" {
		return "", problem.Invalid("url", "must use https unless HANBEON_ALLOW_PRIVATE_ENDPOINTS is set")
	}
	return target.String(), nil
}

// newClient checks the address that is really dialed, since a name can resolve to anything and
// differently each time. For the same reason it uses no proxy and follows no redirect.
func newClient(allowPrivate bool) *http.Client {
	dialer := &net.Dialer{Timeout: connectTimeout}
	if !allowPrivate {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
				return errPrivateAddress
			}
			return nil
		}
	}
	return &http.Client{
		Timeout:       attemptTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: dialer.DialContext, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxResponseBytes,
			MaxIdleConnsPerHost: sendersPerEndpoint, IdleConnTimeout: time.Minute,
		},
	}
}
