package outbound

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/config"
)

// ErrRefused is wrapped by the error for a destination that the guard does not allow.
var ErrRefused = errors.New("the operator can allow it with LEADLINE_ALLOW_HOSTS")

// reserved lists what is not public although netip calls it global and not private.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

// nat64 addresses end in the IPv4 address that they stand for.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func public(ip netip.Addr) bool {
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func allowedHosts(sources config.Sources) []string {
	var allowed []string
	for _, host := range sources.AllowHosts {
		allowed = append(allowed, strings.ToLower(strings.TrimSpace(host)))
	}
	for _, mirror := range sources.Mirrors {
		if place, err := url.Parse(mirror.Place); err == nil && place.Host != "" {
			allowed = append(allowed, net.JoinHostPort(strings.ToLower(place.Hostname()), portOf(place)))
		}
	}
	return allowed
}

// check returns the addresses that may be dialled for a host, or nil if any may.
func (n *Network) check(ctx context.Context, host, port string) ([]netip.Addr, error) {
	if !n.guard || n.allows(strings.ToLower(host), port) {
		return nil, nil
	}
	resolved, err := n.addressesOf(ctx, host)
	if err != nil {
		return nil, err
	}
	var checked []netip.Addr
	for _, ip := range resolved {
		ip = ip.Unmap().WithZone("")
		if !public(ip) && !n.allows(ip.String(), port) {
			return nil, fmt.Errorf("%s is a loopback, private or link-local address: %w", host, ErrRefused)
		}
		checked = append(checked, ip)
	}
	if checked == nil {
		return nil, fmt.Errorf("%s has no address", host)
	}
	return checked, nil
}

func (n *Network) addressesOf(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	return n.Resolve(ctx, host)
}

func (n *Network) allows(host, port string) bool {
	ip, parseErr := netip.ParseAddr(host)
	return slices.ContainsFunc(n.allowed, func(entry string) bool {
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			return parseErr == nil && prefix.Contains(ip)
		}
		matches, _ := path.Match(entry, host)
		return matches || entry == net.JoinHostPort(host, port)
	})
}
