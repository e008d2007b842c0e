package traffic

import (
	"fmt"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
)

// mostNamed is how many workloads or namespaces a selector may pick and still be taken for a list of them.
// Beyond that it is one peer, which keeps the work for each workload small.
const mostNamed = 20

// peerKind is ordered as a reader wants to hear of peers.
type peerKind int

const (
	oneWorkload peerKind = iota
	somePods
	// notPods is a range of addresses, a domain, an entity or the like.
	notPods
	anywhere
)

// peer is something that traffic comes from or goes to. Each is tried against the rules of both sides.
type peer struct {
	kind peerKind
	// name tells it from all others of its kind.
	name     string
	workload *workload
	pods     netpol.Group
	// members are the workloads that git shows among the pods.
	members []*workload
	// other is set for the kind notPods.
	other netpol.Peer
}

// grant is one peer of a rule, which can also be a rule that denies.
type grant struct {
	rule netpol.Rule
	// to is nil in a rule for any peer.
	to *netpol.Peer
	// peers is what it names, at the side for which it was read.
	peers []peer
}

type grantsKey struct {
	policy    *netpol.Policy
	direction netpol.Direction
	side      side
}

func (c *cluster) grantsOf(policy *netpol.Policy, d netpol.Direction, s side) []grant {
	key := grantsKey{policy, d, s}
	if grants, found := c.grants[key]; found {
		return grants
	}
	var grants []grant
	for _, rule := range policy.Rules(d) {
		if len(rule.Peers) == 0 {
			grants = append(grants, grant{rule: rule, peers: []peer{{kind: anywhere}}})
		}
		for i, to := range rule.Peers {
			grants = append(grants, grant{rule, &rule.Peers[i], c.peersOf(to, s)})
		}
	}
	c.grants[key] = grants
	return grants
}

func (c *cluster) peersOf(to netpol.Peer, s side) (peers []peer) {
	switch to.Kind {
	case netpol.SomePods:
		for _, scope := range c.scopes(to.Group, s) {
			for _, scope.Pods = range to.Group.Pods.Alternatives() {
				peers = append(peers, c.peersIn(scope, s)...)
			}
		}
	case netpol.Addresses:
		for _, to.Block = range to.Block.Ranges() {
			peers = append(peers, peer{kind: notPods, name: fmt.Sprint(to.Kind, to.Block.Text), other: to})
		}
	default:
		peers = append(peers, peer{kind: notPods, name: fmt.Sprint(to.Kind, to.Name), other: to})
	}
	return peers
}

// scopes splits a group by namespace, as far as git can name those.
func (c *cluster) scopes(g netpol.Group, s side) []netpol.Group {
	if !g.Spread || len(g.Namespaces) == 0 {
		return []netpol.Group{g}
	}
	var scopes []netpol.Group
	for _, wanted := range g.Namespaces.Alternatives() {
		names := c.namespacesWith(wanted, s)
		if len(names) == 0 || len(names) > mostNamed {
			scopes = append(scopes, netpol.Group{Spread: true, Namespaces: wanted})
			names = slices.DeleteFunc(names, func(name string) bool { return c.namespaces[name] == nil })
		}
		for _, name := range names {
			scopes = append(scopes, netpol.Group{Namespace: name})
		}
	}
	return scopes
}

func (c *cluster) namespacesWith(wanted selector.Requirements, s side) []string {
	g := netpol.Group{Spread: true, Namespaces: wanted}
	names := []string{g.Home()}
	if g.Home() == "" {
		names = slices.Sorted(maps.Keys(c.labelled()[s]))
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return g.Spans(name, c.networks[s].Labels) != selector.Yes
	})
}

// peersIn returns the workloads that a group names. Where it names none, many, or whole namespaces,
// the group itself is the peer.
func (c *cluster) peersIn(g netpol.Group, s side) []peer {
	var peers []peer
	members := c.membersOf(g, s)
	isList := len(g.Pods) > 0 && len(members) > 0 && len(members) <= mostNamed
	if !isList {
		peers = append(peers, peer{kind: somePods, name: g.String(), pods: g, members: members})
	}
	for i := 0; i < len(members) && len(g.Pods) > 0; i++ {
		if w := members[i]; !w.isGone && (isList || len(w.relabelled) > 0) {
			peers = append(peers, w.asPeer())
		}
	}
	return peers
}

func (w *workload) asPeer() peer {
	o := w.pods[head].Workload
	return peer{kind: oneWorkload, name: o.Name + " " + o.Namespace + " " + o.Kind, workload: w}
}

// membersOf lists the workloads that are surely in a group.
func (c *cluster) membersOf(g netpol.Group, s side) []*workload {
	key := g.String()
	members, found := c.members[s][key]
	if !found {
		for _, i := range g.Among(c.pods[s], c.networks[s].Labels, selector.Yes) {
			members = append(members, c.workloads[i])
		}
		c.members[s][key] = members
	}
	return members
}
