package netpol

import (
	"net/netip"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Block is a range of addresses. If it cannot be read, as with a variable, it is known only by its text.
type Block struct {
	Text   string
	CIDR   netip.Prefix
	Except []netip.Prefix
}

func blockOf(cidr, except object.Node) Block {
	b := Block{Text: cidr.Str()}
	if prefix, err := netip.ParsePrefix(b.Text); err == nil {
		b.CIDR, b.Text = prefix.Masked(), prefix.Masked().String()
	}
	for _, text := range except.Strings() {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			b.Except = append(b.Except, prefix.Masked())
		}
	}
	return b
}

// Ranges returns each range that the block names. Two ranges are apart, or one lies in the other.
// So a block has either all or none of those addresses of a range that no narrower one has.
func (b Block) Ranges() []Block {
	ranges := []Block{{Text: b.Text, CIDR: b.CIDR}}
	for _, except := range b.Except {
		ranges = append(ranges, Block{Text: except.String(), CIDR: except})
	}
	return ranges
}

func (b Block) holds(other Block) bool {
	if !b.CIDR.IsValid() {
		return b.Text == other.Text
	}
	return Contains(b.CIDR, other.CIDR) && !b.excepts(other.CIDR)
}

func (b Block) excepts(inner netip.Prefix) bool {
	return slices.ContainsFunc(b.Except, func(except netip.Prefix) bool { return Contains(except, inner) })
}

// Contains reports whether one range lies in another.
func Contains(outer, inner netip.Prefix) bool {
	return inner.IsValid() && outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

// podRanges are where clusters take their pods' addresses from.
var podRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"),
	netip.MustParsePrefix("192.168.0.0/16"), netip.MustParsePrefix("fc00::/7"),
}

// carrierGrade is a further range for pods, which counts only for a block that lies inside it.
var carrierGrade = netip.MustParsePrefix("100.64.0.0/10")

// couldHoldPods reports whether the block covers a private range of a cluster's size.
func (b Block) couldHoldPods() bool {
	if !b.CIDR.IsValid() || Contains(carrierGrade, b.CIDR) {
		return true
	}
	const smallest = 20
	return (b.CIDR.Addr().Is6() || b.CIDR.Bits() <= smallest) &&
		slices.ContainsFunc(podRanges, func(private netip.Prefix) bool {
			return b.CIDR.Overlaps(private) && !b.excepts(private)
		})
}
