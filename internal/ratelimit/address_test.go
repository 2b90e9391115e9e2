package ratelimit

import (
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
)

func TestForwardedAddressesCountOnlyFromTrustedProxies(t *testing.T) {
	proxies := Proxies{netip.MustParsePrefix("10.0.0.0/8")}
	for name, c := range map[string]struct {
		remote    string
		forwarded []string
		want      string
	}{
		"direct":                {"203.0.113.7:1", nil, "203.0.113.7"},
		"claimed by a stranger": {"203.0.113.7:1", []string{"192.0.2.1"}, "203.0.113.7"},
		"through a proxy":       {"10.0.0.1:1", []string{"203.0.113.7"}, "203.0.113.7"},
		"claim before a proxy":  {"10.0.0.1:1", []string{"192.0.2.1, 203.0.113.7"}, "203.0.113.7"},
		"two proxies":           {"10.0.0.1:1", []string{"192.0.2.1", "203.0.113.7:443 , 10.0.0.2"}, "203.0.113.7"},
		"garbage":               {"10.0.0.1:1", []string{"192.0.2.1, unknown"}, "10.0.0.1"},
		"IPv4 inside IPv6":      {"[::ffff:10.0.0.1]:1", []string{"2001:db8::1"}, "2001:db8::1"},
	} {
		request := &http.Request{RemoteAddr: c.remote, Header: http.Header{forwardedFor: c.forwarded}}
		require.Equal(t, c.want, proxies.FromRequest(request).String(), name)

		ctx := peer.NewContext(t.Context(), &peer.Peer{Addr: net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.remote))})
		ctx = metadata.NewIncomingContext(ctx, metadata.MD{"x-forwarded-for": c.forwarded})
		require.Equal(t, c.want, proxies.FromPeer(ctx).String(), name)
	}
}

func TestOneIPv6SubscriberHasOneBucket(t *testing.T) {
	key := func(addr string) string { return AddressKey(netip.MustParseAddr(addr)) }
	require.Equal(t, key("2001:db8:0:1::1"), key("2001:db8:0:1:ffff::2"))
	require.NotEqual(t, key("2001:db8:0:1::1"), key("2001:db8:0:2::1"))
	require.NotEqual(t, key("::ffff:192.0.2.1"), key("::ffff:192.0.2.2"))
}
