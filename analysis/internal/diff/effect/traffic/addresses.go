package traffic

import (
	"net/netip"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
)

// usedUp reports whether narrower ranges leave a range no address of its own.
func usedUp(cidr netip.Prefix, ranges []netip.Prefix) bool {
	inside := slices.DeleteFunc(slices.Clone(ranges), func(r netip.Prefix) bool {
		return r == cidr || !netpol.Contains(cidr, r)
	})
	if len(inside) == 0 {
		return false
	}
	bits, upper := cidr.Bits(), cidr.Addr().AsSlice()
	upper[bits/8] |= 0x80 >> (bits % 8)
	middle, _ := netip.AddrFromSlice(upper)
	filled := func(half netip.Prefix) bool { return slices.Contains(inside, half) || usedUp(half, inside) }
	return filled(netip.PrefixFrom(cidr.Addr(), bits+1)) && filled(netip.PrefixFrom(middle, bits+1))
}
