package netpol

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// This file follows docs.cilium.io/en/stable/security/policy, and where that is silent Cilium's own source:
// pkg/k8s/apis/cilium.io/utils for selectors, and pkg/policy/utils for empty rules.

// ClusterwideKind is the kind whose policies select pods in every namespace.
const ClusterwideKind = "CiliumClusterwideNetworkPolicy"

// The labels that Cilium gives each pod.
const (
	ServiceAccountLabel  = "io.cilium.k8s.policy.serviceaccount"
	clusterLabel         = "io.cilium.k8s.policy.cluster"
	namespaceLabel       = "io.kubernetes.pod.namespace"
	namespaceLabelPrefix = "io.cilium.k8s.namespace.labels."
)

func isCilium(o *object.Object) bool {
	return o.Is("cilium.io", "CiliumNetworkPolicy") || o.Is("cilium.io", ClusterwideKind)
}

func readCilium(o *object.Object, known *services) []*Policy {
	var policies []*Policy
	for _, spec := range append([]object.Node{o.Get("spec")}, o.Get("specs").Items()...) {
		p := &Policy{Object: o, Selector: spec.Get("endpointSelector")}
		if !p.Selector.Exists() {
			// It is for nodes.
			continue
		}
		p.Subjects = ciliumGroup(p.Selector)
		if o.Kind != ClusterwideKind {
			// Whatever namespace it names, a policy applies in its own.
			p.Subjects.Spread, p.Subjects.Namespace = false, o.Namespace
			p.Subjects.Namespaces = slices.DeleteFunc(p.Subjects.Namespaces, func(r selector.Requirement) bool {
				return r.Key == selector.NameLabel
			})
		}
		for _, d := range Directions {
			*p.In(d) = ciliumSection(spec, d, known)
		}
		policies = append(policies, p)
	}
	return policies
}

func ciliumSection(spec object.Node, d Direction, known *services) Section {
	allow, deny := spec.Get(d.Rules), spec.Get(d.Rules+"Deny")
	section := Section{
		Isolates: len(allow.Items())+len(deny.Items()) > 0, Switch: allow, Fields: []object.Node{allow, deny},
		Allow: ciliumRules(allow, d, false, known), Deny: ciliumRules(deny, d, true, known),
	}
	if byDefault := spec.Get("enableDefaultDeny", d.Rules); byDefault.Exists() {
		section.Isolates, section.Switch = section.Isolates && byDefault.Bool(), byDefault
	}
	return section
}

// ciliumGroup reads a selector of endpoints, in which some labels stand for the namespace.
func ciliumGroup(written object.Node) Group {
	g := Group{Spread: written.Object.Kind == ClusterwideKind}
	for _, r := range selector.RequirementsOf(written) {
		r.Key = strings.TrimPrefix(strings.TrimPrefix(r.Key, "k8s:"), "any:")
		key, ofNamespace := strings.CutPrefix(r.Key, namespaceLabelPrefix)
		if r.Key == namespaceLabel {
			key, ofNamespace = selector.NameLabel, true
		}
		r.Key, g.Spread = key, g.Spread || ofNamespace
		if !ofNamespace {
			g.Pods = append(g.Pods, r)
		} else if key != selector.NameLabel || r.Operator != "Exists" {
			g.Namespaces = append(g.Namespaces, r)
		}
	}
	if !g.Spread {
		g.Namespace = written.Object.Namespace
	}
	g.Pods, g.Namespaces = g.Pods.Sorted(), g.Namespaces.Sorted()
	return g
}

// peerFields are the lists of peers in a rule, after "from" or "to".
var peerFields = []string{"Endpoints", "Entities", "CIDR", "CIDRSet", "FQDNs", "Services", "Nodes", "Groups"}

func ciliumRules(list object.Node, d Direction, deny bool, known *services) []Rule {
	var rules []Rule
	for _, item := range list.Items() {
		rule, namesPeers := Rule{Node: item, Deny: deny, Ports: ciliumPorts(item)}, false
		for _, field := range peerFields {
			written := item.Get(d.Peers + field)
			namesPeers = namesPeers || written.Exists()
			for _, peer := range written.Items() {
				rule.Peers = append(rule.Peers, ciliumPeers(field, peer, known)...)
			}
		}
		// Unlike in a NetworkPolicy, an empty rule or an empty list of peers matches nothing.
		namesPorts := len(item.Get("toPorts").Items()) > 0
		onlyICMP := !namesPorts && len(item.Get("icmps").Items()) > 0
		if onlyICMP || (len(rule.Peers) == 0 && (namesPeers || !namesPorts)) {
			continue
		}
		names := func(entity string) bool {
			return slices.ContainsFunc(rule.Peers, func(p Peer) bool { return p.Is(entity) })
		}
		if names("all") || (names(World) && names(Cluster)) {
			rule.Peers = nil
		}
		rule.InspectsDNS = len(item.Find("toPorts[].rules.dns[]")) > 0
		rules = append(rules, rule)
	}
	return rules
}

// ciliumPeers reads one item of a field such as fromEndpoints or toCIDR.
func ciliumPeers(field string, item object.Node, known *services) []Peer {
	peer := Peer{Node: item}
	switch field {
	case "Endpoints":
		peer.Kind, peer.Group = SomePods, ciliumGroup(item)
		if entity := peer.Group.Reserved(); entity != "" {
			return entityPeers(item, entity)
		}
	case "Entities":
		return entityPeers(item, item.Str())
	case "Nodes":
		peer.Kind, peer.Name = Nodes, selector.RequirementsOf(item).String()
	case "Services":
		return known.peers(item)
	case "FQDNs":
		peer.Kind, peer.Name = Domain, cmp.Or(item.Get("matchName").Str(), item.Get("matchPattern").Str())
	case "CIDR":
		peer.Kind, peer.Block = Addresses, blockOf(item, object.Node{})
	default:
		if item.Get("cidr").Exists() {
			peer.Kind, peer.Block = Addresses, blockOf(item.Get("cidr"), item.Get("except"))
		} else {
			peer.Kind, peer.Name = AddressGroup, cmp.Or(item.Get("cidrGroupRef").Str(), string(item.JSON()))
		}
	}
	return []Peer{peer}
}

func entityPeers(item object.Node, name string) []Peer {
	entity := Peer{Node: item, Kind: Entity, Name: name, mayBePods: object.HasPlaceholder(name)}
	switch name {
	case "none":
		return nil
	case Cluster, "cluster-mesh":
		entity.Name = Cluster
		return []Peer{{Node: item, Kind: SomePods, Group: Group{Spread: true}}, entity}
	}
	return []Peer{entity}
}

// Reserved returns the entity that a selector of Cilium's asks for in place of pods, or "".
func (g Group) Reserved() string {
	for _, r := range g.Pods {
		if name, found := strings.CutPrefix(r.Key, "reserved:"); found && r.Match(nil) == selector.No {
			return name
		}
	}
	return ""
}

func ciliumPorts(rule object.Node) []PortRange {
	var ranges []PortRange
	for _, entry := range rule.Get("toPorts").Items() {
		list := entry.Get("ports")
		if len(list.Items()) == 0 {
			return nil
		}
		for _, item := range list.Items() {
			protocols := []string{strings.ToUpper(item.Get("protocol").Str())}
			if protocols[0] == "" || protocols[0] == "ANY" {
				protocols = Protocols
			}
			// What is no number is a name.
			number, _ := strconv.ParseInt(item.Get("port").Scalar(), 10, 32)
			for _, protocol := range protocols {
				ranges = append(ranges, portRange(list, item, protocol, number))
			}
		}
	}
	return ranges
}
