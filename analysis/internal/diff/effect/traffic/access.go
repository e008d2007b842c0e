package traffic

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
)

// access is what the policies of both sides let one workload do in one direction.
type access struct {
	*cluster
	subject   *workload
	direction netpol.Direction
	// allowed and denied are what the rules of each side say. Where no policy isolates the workload, all is allowed.
	allowed, denied [2][]grant
}

// gather reads the policies that select the workload at a side.
func (a *access) gather(policies []*netpol.Policy, s side) {
	if !slices.ContainsFunc(policies, func(p *netpol.Policy) bool { return p.In(a.direction).Isolates }) {
		a.allowed[s] = []grant{{peers: []peer{{kind: anywhere}}}}
	}
	for _, policy := range policies {
		for _, g := range a.grantsOf(policy, a.direction, s) {
			if g.rule.Deny {
				a.denied[s] = append(a.denied[s], g)
			} else {
				a.allowed[s] = append(a.allowed[s], g)
			}
		}
	}
	if slices.ContainsFunc(a.denied[s], grant.isForAll) {
		a.allowed[s], a.denied[s] = nil, nil
	}
}

func (g grant) isForAll() bool { return g.to == nil && everyPort.within(portsOf(g.rule)) }

// isOpen reports whether a side lets through all that it does not deny by name.
func (a access) isOpen(s side) bool { return slices.ContainsFunc(a.allowed[s], grant.isForAll) }

// peers lists, once each, the peers that the rules of some sides name.
func (a access) peers(of ...side) []peer {
	var peers []peer
	var ranges []netip.Prefix
	for _, s := range of {
		for _, g := range slices.Concat(a.allowed[s], a.denied[s]) {
			peers = append(peers, g.peers...)
		}
	}
	slices.SortStableFunc(peers, func(p, q peer) int {
		return cmp.Or(cmp.Compare(p.kind, q.kind), cmp.Compare(p.name, q.name))
	})
	peers = slices.CompactFunc(peers, func(p, q peer) bool { return p.kind == q.kind && p.name == q.name })
	for _, p := range peers {
		if cidr := p.other.Block.CIDR; cidr.IsValid() {
			ranges = append(ranges, cidr)
		}
	}
	return slices.DeleteFunc(peers, func(p peer) bool {
		return p.other.Block.CIDR.IsValid() && usedUp(p.other.Block.CIDR, ranges)
	})
}

// ports returns the ports on which a side lets a peer through, with at least that certainty.
func (a access) ports(p peer, s side, least selector.Answer) ports {
	var servers []selector.Pod
	if server := a.server(p); server != nil {
		// A name that follows its port to another number lets the same traffic through.
		servers = []selector.Pod{server.pods[head], server.pods[s]}
	}
	named := func(grants []grant, least selector.Answer) (all ports) {
		for _, g := range grants {
			if a.isFor(g, p, s) >= least {
				all = append(all, portsOf(g.rule, servers...)...)
			}
		}
		return all.with()
	}
	return named(a.allowed[s], least).without(named(a.denied[s], selector.Yes))
}

// server returns the workload that listens, if git shows it.
func (a access) server(p peer) *workload {
	if a.direction == netpol.Ingress {
		return a.subject
	}
	return p.workload
}

// isFor says whether a grant is for all of a peer.
func (a access) isFor(g grant, p peer, s side) selector.Answer {
	switch {
	case g.to == nil:
		return selector.Yes
	case p.kind == anywhere:
		return selector.No
	case p.kind == notPods:
		return g.to.Holds(p.other)
	case g.to.Kind == netpol.SomePods:
		return a.includes(g.to.Group, p, s)
	case p.kind == oneWorkload:
		return g.to.Picks(p.workload.pods[s], a.networks[s].Labels)
	}
	return g.to.Picks(selector.Pod{Namespace: p.pods.Namespace}, a.networks[s].Labels)
}

// includes says whether a group has all the pods of a peer.
func (a access) includes(g netpol.Group, p peer, s side) selector.Answer {
	switch {
	case p.kind == oneWorkload:
		return g.Has(p.workload.pods[s], a.networks[s].Labels)
	case !p.pods.Pods.Within(g.Pods):
		return selector.No
	case p.pods.Spread:
		return selector.If(g.Spread && p.pods.Namespaces.Within(g.Namespaces))
	}
	return g.Spans(p.pods.Namespace, a.networks[s].Labels)
}

// covers reports whether to speak of one peer is to speak of another too.
func (a access) covers(wide, narrow peer, s side) bool {
	switch wide.kind {
	case anywhere:
		return narrow.kind != anywhere
	case notPods:
		// The world and the range of all addresses hold each other, and one of them must be spoken of.
		return narrow.kind == notPods && wide.other.Holds(narrow.other) == selector.Yes &&
			narrow.other.Holds(wide.other) != selector.Yes
	case somePods:
		return narrow.kind <= somePods && wide.name != narrow.name && a.includes(wide.pods, narrow, s) == selector.Yes
	}
	return false
}
