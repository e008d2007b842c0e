package references

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// poolKinds can hold the addresses that a load balancer gives out.
var poolKinds = []string{"IPAddressPool", "AddressPool", "CiliumLoadBalancerIPPool", "ConfigMap"}

// addressRange is a run of IP addresses, with both ends included. The ends are invalid if git does not show them.
type addressRange struct {
	first, last netip.Addr
	text        string
	at          object.Node
}

func parseRange(text string, at object.Node) addressRange {
	r := addressRange{text: strings.TrimSpace(text), at: at}
	if prefix, err := netip.ParsePrefix(r.text); err == nil {
		last := prefix.Masked().Addr().AsSlice()
		for bit := prefix.Bits(); bit < 8*len(last); bit++ {
			last[bit/8] |= 0x80 >> (bit % 8)
		}
		r.first = prefix.Masked().Addr()
		r.last, _ = netip.AddrFromSlice(last)
		return r
	}
	// What does not parse stays unknown.
	ends := strings.Split(r.text, "-")
	r.first, _ = netip.ParseAddr(strings.TrimSpace(ends[0]))
	r.last, _ = netip.ParseAddr(strings.TrimSpace(ends[len(ends)-1]))
	return r
}

func (r addressRange) known() bool { return r.first.IsValid() && r.last.IsValid() }

func (r addressRange) holds(address netip.Addr) bool {
	return r.known() && r.first.Compare(address) <= 0 && address.Compare(r.last) <= 0
}

// coveredBy reports whether the others, together, hold all of the range.
func (r addressRange) coveredBy(others []addressRange) bool {
	for next := r.first; ; {
		i := slices.IndexFunc(others, func(other addressRange) bool { return other.holds(next) })
		if i < 0 || others[i].holds(r.last) {
			return i >= 0
		}
		next = others[i].last.Next()
	}
}

func rangesOf(objects ...*object.Object) []addressRange {
	var ranges []addressRange
	for _, o := range objects {
		switch {
		case o == nil:
		case o.Group == "metallb.io":
			for _, address := range o.Root().Find("spec.addresses[]") {
				ranges = append(ranges, parseRange(address.Str(), address))
			}
		case o.Is("cilium.io", "CiliumLoadBalancerIPPool") && !o.Get("spec", "disabled").Bool():
			for _, block := range append(o.Root().Find("spec.blocks[]"), o.Root().Find("spec.cidrs[]")...) {
				ends := strings.TrimSuffix(block.Get("start").Str()+"-"+block.Get("stop").Str(), "-")
				ranges = append(ranges, parseRange(block.Get("cidr").Str()+ends, block))
			}
		case o.Is("", "ConfigMap"):
			ranges = append(ranges, configuredRanges(o)...)
		}
	}
	return ranges
}

// configuredRanges reads kube-vip's ConfigMap, and that of the MetalLB versions without custom resources.
func configuredRanges(o *object.Object) []addressRange {
	var ranges []addressRange
	for key, field := range o.Get("data").Fields() {
		if strings.HasPrefix(key, "cidr-") || strings.HasPrefix(key, "range-") {
			for text := range strings.SplitSeq(field.Str(), ",") {
				if r := parseRange(text, field); r.known() || object.HasPlaceholder(text) {
					ranges = append(ranges, r)
				}
			}
		} else if key == "config" && strings.Contains(field.Str(), "address-pools:") {
			// Text that does not parse gives no document.
			documents, _ := object.Documents([]byte(field.Str()))
			for _, document := range documents {
				for _, address := range object.WrapJSON(document.JSON).Find("address-pools[].addresses[]") {
					ranges = append(ranges, parseRange(address.Str(), field))
				}
			}
		}
	}
	return ranges
}
