package references

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// poolKinds can hold the addresses that a load balancer gives out.
var poolKinds = []string{"IPAddressPool", "AddressPool", "CiliumLoadBalancerIPPool", "ConfigMap"}

// span is a run of addresses in a pool. One that git cannot show has no valid ends.
type span struct {
	first, last netip.Addr
	text        string
	at          object.Node
}

func parseSpan(text string, at object.Node) span {
	s := span{text: strings.TrimSpace(text), at: at}
	if prefix, err := netip.ParsePrefix(s.text); err == nil {
		last := prefix.Masked().Addr().AsSlice()
		for bit := prefix.Bits(); bit < 8*len(last); bit++ {
			last[bit/8] |= 0x80 >> (bit % 8)
		}
		s.first = prefix.Masked().Addr()
		s.last, _ = netip.AddrFromSlice(last)
		return s
	}
	// What does not parse stays unknown.
	ends := strings.Split(s.text, "-")
	s.first, _ = netip.ParseAddr(strings.TrimSpace(ends[0]))
	s.last, _ = netip.ParseAddr(strings.TrimSpace(ends[len(ends)-1]))
	return s
}

func (s span) known() bool { return s.first.IsValid() && s.last.IsValid() }

func (s span) holds(address netip.Addr) bool {
	return s.known() && s.first.Compare(address) <= 0 && address.Compare(s.last) <= 0
}

// coveredBy reports whether the others, together, hold all of it.
func (s span) coveredBy(others []span) bool {
	for next := s.first; ; {
		i := slices.IndexFunc(others, func(other span) bool { return other.holds(next) })
		if i < 0 || others[i].holds(s.last) {
			return i >= 0
		}
		next = others[i].last.Next()
	}
}

func spansOf(objects ...*object.Object) []span {
	var spans []span
	for _, o := range objects {
		switch {
		case o == nil:
		case o.Group == "metallb.io":
			for _, address := range o.Root().Find("spec.addresses[]") {
				spans = append(spans, parseSpan(address.Str(), address))
			}
		case o.Is("cilium.io", "CiliumLoadBalancerIPPool") && !o.Get("spec", "disabled").Bool():
			for _, block := range append(o.Root().Find("spec.blocks[]"), o.Root().Find("spec.cidrs[]")...) {
				text := block.Get("cidr").Str() + strings.TrimSuffix(block.Get("start").Str()+"-"+block.Get("stop").Str(), "-")
				spans = append(spans, parseSpan(text, block))
			}
		case o.Is("", "ConfigMap"):
			spans = append(spans, configuredSpans(o)...)
		}
	}
	return spans
}

// configuredSpans reads kube-vip's ConfigMap, and that of MetalLB before it had custom resources.
func configuredSpans(o *object.Object) []span {
	var spans []span
	for key, field := range o.Get("data").Fields() {
		if strings.HasPrefix(key, "cidr-") || strings.HasPrefix(key, "range-") {
			for text := range strings.SplitSeq(field.Str(), ",") {
				if s := parseSpan(text, field); s.known() || object.HasPlaceholder(text) {
					spans = append(spans, s)
				}
			}
		} else if key == "config" && strings.Contains(field.Str(), "address-pools:") {
			// Text that does not parse gives no document.
			documents, _ := object.Documents([]byte(field.Str()))
			for _, document := range documents {
				for _, address := range object.WrapJSON(document.JSON).Find("address-pools[].addresses[]") {
					spans = append(spans, parseSpan(address.Str(), field))
				}
			}
		}
	}
	return spans
}

// announcement says whether an object makes the cluster announce its addresses by "ARP" or "BGP", and where.
func announcement(o *object.Object) (string, object.Node) {
	switch {
	case o == nil:
	case o.Kind == "L2Advertisement" || o.Kind == "CiliumL2AnnouncementPolicy":
		return "ARP", o.Get("kind")
	case o.Kind == "BGPAdvertisement" || o.Kind == "CiliumBGPAdvertisement" || o.Kind == "CiliumBGPPeeringPolicy":
		return "BGP", o.Get("kind")
	}
	for _, container := range o.Containers() {
		for _, variable := range container.Get("env").Items() {
			if way := map[string]string{"vip_arp": "ARP", "bgp_enable": "BGP"}[variable.Get("name").Str()]; way != "" && variable.Get("value").Scalar() == "true" {
				return way, variable.Get("value")
			}
		}
	}
	return "", object.Node{}
}
