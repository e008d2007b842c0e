package netpol

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Network is the policies of one cluster.
type Network struct {
	Policies []*Policy
	Labels   NamespaceLabels
	// others are of the kinds that are not modelled.
	others   []*object.Object
	services *services
	index    index
}

// Of reads a cluster's policies at one side of a change. A unit that renders only at the other side
// is taken to have the policies that it has there.
func Of(side, other model.Revision, name string) *Network {
	cluster := side.Cluster(name)
	objects := cluster.List(Kinds...)
	for _, stopped := range cluster.Unseen(Kinds...) {
		if twin := other.Unit(stopped.ID); twin != nil && twin.Stop == nil && !stopped.Partial {
			objects = append(objects, twin.Objects...)
		}
	}
	n := &Network{
		Labels:   LabelsFrom(func() selector.Namespaces { return selector.NamespacesOf(cluster) }),
		services: servicesOf(cluster),
	}
	for _, o := range objects {
		if IsPolicy(o) {
			n.Policies = append(n.Policies, read(o, n.services)...)
		} else if slices.Contains(Kinds, o.Kind) {
			n.others = append(n.others, o)
		}
	}
	n.index = indexOf(n.Policies)
	return n
}

// With returns the network in which the policies of some identities are others, and the namespaces have other
// labels. A nil object takes one away. The policies that stay are the same pointers.
func (n *Network) With(replaced map[object.ID]*object.Object, labels NamespaceLabels) *Network {
	other := &Network{Labels: labels, others: n.others, services: n.services}
	stays := map[*object.Object]bool{}
	for _, p := range n.Policies {
		if o, found := replaced[p.ID]; !found || o == p.Object {
			other.Policies, stays[p.Object] = append(other.Policies, p), true
		}
	}
	for _, o := range replaced {
		if !stays[o] {
			other.Policies = append(other.Policies, read(o, n.services)...)
		}
	}
	slices.SortStableFunc(other.Policies, func(a, b *Policy) int { return strings.Compare(a.String(), b.String()) })
	other.index = indexOf(other.Policies)
	return other
}

// Selects says whether a policy applies to a pod.
func (n *Network) Selects(p *Policy, pod selector.Pod) selector.Answer {
	answer := p.Subjects.Has(pod, n.Labels)
	if answer != selector.No && OnHost(pod) {
		return selector.No
	}
	return answer
}

// Selecting lists the policies that have a say in a pod's traffic, with at least that certainty.
func (n *Network) Selecting(pod selector.Pod, d Direction, least selector.Answer) []*Policy {
	var found []*Policy
	for _, i := range n.index.candidates(pod) {
		p := n.Policies[i]
		if s := p.In(d); (s.Isolates || len(s.Allow)+len(s.Deny) > 0) && n.Selects(p, pod) >= least {
			found = append(found, p)
		}
	}
	return found
}

// Isolating lists those of them by which all is dropped that no policy allows.
func (n *Network) Isolating(pod selector.Pod, d Direction, least selector.Answer) []*Policy {
	return slices.DeleteFunc(n.Selecting(pod, d, least), func(p *Policy) bool { return !p.In(d).Isolates })
}

// Unmodelled lists the policies of other kinds that could select a pod.
func (n *Network) Unmodelled(pod selector.Pod) []*object.Object {
	return slices.DeleteFunc(slices.Clone(n.others), func(o *object.Object) bool {
		return o.Kind == "NetworkPolicy" && selector.SameNamespace(o.Namespace, pod.Namespace) == selector.No
	})
}
