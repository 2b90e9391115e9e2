package ratelimit

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
)

const (
	forwardedFor = "X-Forwarded-For"

	// One subscriber is given a whole /64, and can pick any address in it.
	ipv6SubscriberBits = 64
)

// Proxies are the networks whose X-Forwarded-For is believed.
type Proxies []netip.Prefix

// FromRequest returns the address of the client behind an HTTP request.
func (p Proxies) FromRequest(r *http.Request) netip.Addr {
	return p.client(r.RemoteAddr, r.Header.Values(forwardedFor))
}

// FromPeer returns the address of the client behind a gRPC call, or the zero
// address if the call has no peer.
func (p Proxies) FromPeer(ctx context.Context) netip.Addr {
	remote, ok := peer.FromContext(ctx)
	if !ok || remote.Addr == nil {
		return netip.Addr{}
	}
	return p.client(remote.Addr.String(), metadata.ValueFromIncomingContext(ctx, forwardedFor))
}

// client walks back from the connection for as long as it meets trusted
// proxies. What stands further left was written by the client itself.
func (p Proxies) client(remote string, forwarded []string) netip.Addr {
	client := parseHop(remote)
	for rest := strings.Join(forwarded, ","); rest != "" && p.trust(client); {
		comma := strings.LastIndexByte(rest, ',')
		hop := parseHop(rest[comma+1:])
		if !hop.IsValid() {
			break
		}
		client, rest = hop, rest[:max(comma, 0)]
	}
	return client
}

func (p Proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// parseHop reads an address with or without a port.
func parseHop(hop string) netip.Addr {
	hop = strings.TrimSpace(hop)
	withPort, err := netip.ParseAddrPort(hop)
	addr := withPort.Addr()
	if err != nil {
		addr, _ = netip.ParseAddr(hop)
	}
	return addr.Unmap().WithZone("")
}

// AddressKey returns the key of an address's bucket: an IPv4 address itself, or an IPv6 address's /64.
func AddressKey(addr netip.Addr) string {
	if addr = addr.Unmap(); addr.Is6() {
		return netip.PrefixFrom(addr, ipv6SubscriberBits).Masked().String()
	}
	return addr.String()
}
