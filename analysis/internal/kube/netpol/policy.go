// Package netpol says what the network policies of a cluster let through, as far as git can show. Kubernetes' and
// Cilium's policies are read into one form, and only the two readers know how each is written.
package netpol

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Direction is ingress or egress, with the words that a policy has for it.
type Direction struct{ Type, Rules, Peers string }

// The directions.
var (
	Ingress = Direction{"Ingress", "ingress", "from"}
	Egress  = Direction{"Egress", "egress", "to"}
)

// Directions lists both.
var Directions = []Direction{Ingress, Egress}

// Opposite is the direction that a connection has at its other end.
func (d Direction) Opposite() Direction {
	if d == Ingress {
		return Egress
	}
	return Ingress
}

// Concerns reports whether a field of a policy bears on the direction.
func (d Direction) Concerns(field object.Path) bool {
	keys := []string{"podSelector", "endpointSelector", "policyTypes", "enableDefaultDeny", d.Rules, d.Rules + "Deny"}
	return field.Overlaps(object.Keys("specs")) ||
		slices.ContainsFunc(keys, func(key string) bool { return field.Overlaps(object.Keys("spec", key)) })
}

// ModelledKinds lists the kinds that are read.
var ModelledKinds = []string{"NetworkPolicy", "CiliumNetworkPolicy", ClusterwideKind}

// Kinds lists all kinds that filter pods' traffic.
var Kinds = append([]string{
	"GlobalNetworkPolicy", "AdminNetworkPolicy", "BaselineAdminNetworkPolicy", "ClusterNetworkPolicy",
}, ModelledKinds...)

// IsPolicy reports whether an object is read. Other network plug-ins have kinds of the same names.
func IsPolicy(o *object.Object) bool {
	return o.Is("networking.k8s.io", "NetworkPolicy") || isCilium(o)
}

// Alters reports whether a change alters what a policy of any kind says.
func Alters(change model.Change) bool {
	return slices.Contains(Kinds, change.Either().Kind) &&
		(change.Touches(object.Keys("spec")) || change.Touches(object.Keys("specs")))
}

// Policy is a selector of pods, with rules for them. An object of Cilium's can hold several.
type Policy struct {
	*object.Object
	// Selector is the field that Subjects is read from.
	Selector object.Node
	Subjects Group

	ingress, egress Section
}

// Section is what a policy says of one direction.
type Section struct {
	// Isolates is set when all that no policy allows is dropped. Switch is the field that decides it.
	Isolates bool
	Switch   object.Node
	// Allow and Deny leave out the rules that match no traffic to a port. A denial wins over every allowance.
	Allow, Deny []Rule
	// Fields are where the rules are written.
	Fields []object.Node
}

// Read returns the policies in an object, which can be nil or of any kind. It looks up no Service.
func Read(o *object.Object) []*Policy { return read(o, nil) }

func read(o *object.Object, known *services) []*Policy {
	switch {
	case o == nil || !IsPolicy(o):
		return nil
	case isCilium(o):
		return readCilium(o, known)
	}
	return []*Policy{readKubernetes(o)}
}

// In returns what the policy says of a direction.
func (p *Policy) In(d Direction) *Section {
	if d == Ingress {
		return &p.ingress
	}
	return &p.egress
}

// Rules lists what the policy allows and denies in a direction.
func (p *Policy) Rules(d Direction) []Rule { return slices.Concat(p.In(d).Allow, p.In(d).Deny) }

// SelectedKeys lists the labels of pods and namespaces that the policy selects by.
func (p *Policy) SelectedKeys() []string {
	all := slices.Concat(p.Subjects.Pods, p.Subjects.Namespaces)
	for _, rule := range append(p.Rules(Ingress), p.Rules(Egress)...) {
		for _, peer := range rule.Peers {
			all = append(append(all, peer.Group.Pods...), peer.Group.Namespaces...)
		}
	}
	var keys []string
	for _, r := range all {
		keys = append(keys, r.Key)
	}
	return keys
}

// Rule is one item of a policy's ingress or egress. No peers means any peer, and no ports any port.
type Rule struct {
	object.Node
	Deny  bool
	Peers []Peer
	Ports []PortRange
	// InspectsDNS is set when Cilium reads the lookups that the rule allows.
	InspectsDNS bool
}

// IsForAll reports whether the rule is for every peer, on every port.
func (r Rule) IsForAll() bool { return len(r.Peers) == 0 && len(r.Ports) == 0 }

// Covers says whether the rule is for a port.
func (r Rule) Covers(port Port) selector.Answer {
	answer := selector.If(len(r.Ports) == 0)
	for _, ports := range r.Ports {
		answer = max(answer, ports.Covers(port))
	}
	return answer
}

// HasPortsOf reports whether the rule is for any of the ports that another names, or for all if that names none.
func (r Rule) HasPortsOf(other Rule) bool {
	return len(r.Ports) == 0 || slices.ContainsFunc(other.Ports, func(ports PortRange) bool {
		first, _ := ports.Single()
		return r.Covers(first) != selector.No
	})
}

// Picks says whether the rule is for a peer.
func (r Rule) Picks(pod selector.Pod, labels NamespaceLabels) selector.Answer {
	answer := selector.If(len(r.Peers) == 0)
	for i := 0; i < len(r.Peers) && answer != selector.Yes; i++ {
		answer = max(answer, r.Peers[i].Picks(pod, labels))
	}
	return answer
}
