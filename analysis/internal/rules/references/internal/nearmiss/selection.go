// Package nearmiss finds the selectors of network policies that select nothing by mistake. To select nothing is no
// fault by itself: a policy can name pods that come later, or that git does not show. So each finding needs a pod
// that was evidently meant.
package nearmiss

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// Selection is a selector in a policy: a peer of a rule or, without a rule, the pods that the policy applies to.
type Selection struct {
	netpol.Peer
	Policy    *netpol.Policy
	Rule      *netpol.Rule
	Direction netpol.Direction
}

// Selections lists the selectors that ask for a label. A NetworkPolicy's own is checked with those of other kinds.
func Selections(network *netpol.Network) (all []Selection) {
	add := func(s Selection) {
		// A peer with a name stands for a Service or the like, and has no selector of its own.
		if g := s.Group; s.Name == "" && (g.Pods.Demand() || g.Namespaces.Demand()) && g.Reserved() == "" {
			all = append(all, s)
		}
	}
	for _, policy := range network.Policies {
		if policy.Kind != "NetworkPolicy" {
			add(Selection{Peer: netpol.Peer{Node: policy.Selector, Group: policy.Subjects}, Policy: policy})
		}
		for _, d := range netpol.Directions {
			for _, rule := range policy.Rules(d) {
				for _, peer := range rule.Peers {
					add(Selection{peer, policy, &rule, d})
				}
			}
		}
	}
	return all
}

// meaning is the same for a selection that only moved within its namespace.
func (s Selection) meaning() string {
	return s.Policy.Namespace + " " + s.Direction.Rules + " " + s.Group.String()
}

// place is the same for a selection that was edited where it stands.
func (s Selection) place() string { return s.Policy.String() + " " + s.Path().String() }

// Side is a cluster at base or at head.
type Side struct {
	*netpol.View
	// namespaces holds those whose labels git shows.
	namespaces selector.Namespaces
}

// SideOf reads a cluster's pods and namespaces.
func SideOf(network *netpol.Network, cluster model.Inventory) Side {
	pods := selector.IndexOf(netpol.Pods(cluster.Workloads()...))
	return Side{network.View(pods), selector.NamespacesOf(cluster)}
}

// Sight is how well git shows the pods of a namespace.
type Sight int

// The degrees of sight.
const (
	// Hidden means that a unit did not render.
	Hidden Sight = iota
	// Partly means that an operator, or something outside git, can add pods.
	Partly
	Fully
)
