package netpol

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func readKubernetes(o *object.Object) *Policy {
	spec := o.Get("spec")
	p := &Policy{Object: o, Selector: spec.Get("podSelector")}
	p.Subjects = Group{Namespace: o.Namespace, Pods: selector.RequirementsOf(p.Selector)}
	for _, d := range Directions {
		section, rules := p.In(d), spec.Get(d.Rules)
		section.Switch, section.Fields = spec.Get("policyTypes"), []object.Node{rules}
		// Without policyTypes, a policy applies to ingress always, and to egress if it has rules for that.
		section.Isolates = d == Ingress || len(rules.Items()) > 0
		if types := section.Switch.Strings(); len(types) > 0 {
			section.Isolates = slices.Contains(types, d.Type)
		}
		if section.Isolates {
			for _, item := range rules.Items() {
				section.Allow = append(section.Allow, kubernetesRule(item, d))
			}
		}
	}
	return p
}

func kubernetesRule(item object.Node, d Direction) Rule {
	rule := Rule{Node: item}
	for _, written := range item.Get(d.Peers).Items() {
		rule.Peers = append(rule.Peers, kubernetesPeer(written))
	}
	for _, written := range item.Get("ports").Items() {
		number, _ := written.Get("port").Int()
		rule.Ports = append(rule.Ports, portRange(item.Get("ports"), written, Protocol(written), number))
	}
	return rule
}

func kubernetesPeer(item object.Node) Peer {
	if written := item.Get("ipBlock"); written.Exists() {
		block := blockOf(written.Get("cidr"), written.Get("except"))
		return Peer{Node: item, Kind: Addresses, Block: block, mayBePods: block.couldHoldPods()}
	}
	namespaces := item.Get("namespaceSelector")
	group := Group{Namespace: item.Object.Namespace, Pods: selector.RequirementsOf(item.Get("podSelector"))}
	if namespaces.Exists() {
		group.Spread, group.Namespace, group.Namespaces = true, "", selector.RequirementsOf(namespaces)
	}
	return Peer{Node: item, Kind: SomePods, Group: group}
}
