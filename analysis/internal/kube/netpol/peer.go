package netpol

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// PeerKind says how a rule names a peer.
type PeerKind int

// The kinds of peer. Only the first two are Kubernetes' own.
const (
	SomePods PeerKind = iota
	Addresses
	// Service is one whose pods are unknown, or that has none.
	Service
	Domain
	// AddressGroup is a list of addresses that is kept elsewhere.
	AddressGroup
	Nodes
	// Entity is one of Cilium's names for what is no pod, such as "host".
	Entity
)

// The entities that hold others. The pods of the cluster are a peer of their own.
const World, Cluster = "world", "cluster"

// Peer is what a rule lets traffic come from or go to.
type Peer struct {
	// Node is the item as it is written. Several peers can come from one.
	object.Node
	Kind  PeerKind
	Group Group
	Block Block
	// Name is what tells apart peers that are neither pods nor addresses.
	Name string

	mayBePods bool
}

// Is reports whether the peer is that entity.
func (p Peer) Is(entity string) bool { return p.Kind == Entity && p.Name == entity }

// Picks says whether the peer stands for a pod.
func (p Peer) Picks(pod selector.Pod, labels NamespaceLabels) selector.Answer {
	switch {
	case p.Kind == SomePods:
		return p.Group.Has(pod, labels)
	case p.mayBePods:
		return min(selector.Maybe, selector.SameNamespace(p.Group.Namespace, pod.Namespace))
	case p.isInside() && OnHost(pod):
		return selector.Maybe
	}
	return selector.No
}

// Holds says whether the peer stands for all of another, which is not pods. Of a block it means the addresses that
// no narrower range has: see Block.Ranges.
func (p Peer) Holds(other Peer) selector.Answer {
	switch {
	case p.Kind == Addresses && other.Kind == Addresses:
		return selector.If(p.Block.holds(other.Block))
	case p.Kind == other.Kind && p.Name == other.Name:
		return selector.Yes
	case p.Is(World):
		return selector.If(other.isOutside())
	case p.Is(Cluster):
		return selector.If(other.isInside())
	case p.Kind == Addresses && p.Block.CIDR.Bits() == 0 && len(p.Block.Except) == 0 && other.isOutside():
		return selector.Yes
	case p.Kind == Domain && other.Kind == Domain:
		return matchesDomain(p.Name, other.Name)
	case p.isOutside() && other.isOutside() && other.Kind != Entity:
		// Git does not show which addresses a name has.
		return selector.Maybe
	}
	return selector.No
}

func (p Peer) isOutside() bool {
	return p.Kind == Addresses || p.Kind == Domain || p.Kind == AddressGroup ||
		(p.Kind == Entity && strings.HasPrefix(p.Name, World))
}

func (p Peer) isInside() bool { return p.Kind == Nodes || (p.Kind == Entity && !p.isOutside()) }

// matchesDomain applies a pattern. A star is for one part of a name, and for all of it if it stands alone.
func matchesDomain(pattern, name string) selector.Answer {
	_, parent, _ := strings.Cut(name, ".")
	switch star := strings.LastIndex(pattern, "*"); {
	case pattern == "*" || (pattern == "*."+parent && !strings.HasPrefix(name, "**")):
		return selector.Yes
	case star < 0 || !strings.HasSuffix(name, pattern[star+1:]):
		return selector.No
	}
	return selector.Maybe
}

// NamespaceField is where the peer would name its namespace.
func (p Peer) NamespaceField() object.Node {
	if isCilium(p.Object) {
		return p.Get("matchLabels", "k8s:"+namespaceLabel)
	}
	return p.Get("namespaceSelector", "matchLabels", selector.NameLabel)
}
