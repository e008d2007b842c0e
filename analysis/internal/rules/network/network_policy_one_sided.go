package network

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "network-policy-one-sided",
	Severity: model.Warning,
	Summary:  "A network policy opens a way between two workloads, and the policies at its other end keep it shut.",
	Why: "A connection needs the caller's egress and the server's ingress. Where policies restrict both, a rule at " +
		"one end does nothing by itself. A way that is closed on purpose, by taking away one of its two rules, " +
		"is not reported.",
	Remedy: "Allow the same peer and port at the other end.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: api, namespace: shop, labels: {app: api}}
 spec:
   containers: [{name: api, image: "api:1.4"}]
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: cache, namespace: shop, labels: {app: cache}}
 spec:
   containers: [{name: cache, image: "redis:7.4"}]
 ---
 apiVersion: networking.k8s.io/v1
 kind: NetworkPolicy
 metadata: {name: only-dns, namespace: shop}
 spec:
   podSelector: {}
   policyTypes: [Ingress, Egress]
   egress:
     - ports: [{port: 53, protocol: UDP}]
+    - to: [{podSelector: {matchLabels: {app: cache}}}]
`,
	Transition: true,
	Standing:   true,
	YieldsTo:   []string{"network-policy-blocks"},
	Requires:   []rules.Requirement{clusterPolicies, clusterPods},
	Check:      checkOneSided,
})

func checkOneSided(pass *rules.Pass) {
	for _, name := range clustersWithNewTraffic(pass) {
		t := trafficOf(pass, name)
		if t == nil {
			continue
		}
		for _, policy := range t.now.Policies {
			for _, d := range netpol.Directions {
				for _, rule := range policy.In(d).Allow {
					opening{t, rule, d, t.now.Members(policy.Subjects, selector.Yes)}.check()
				}
			}
		}
	}
}

// opening is a rule that allows traffic, with the pods that it is for.
type opening struct {
	*clusterTraffic
	rule      netpol.Rule
	direction netpol.Direction
	subjects  []selector.Pod
}

// refusal is a connection that a rule allows, and that a policy at the other end drops.
type refusal struct {
	subject, peer selector.Pod
	ports         netpol.PortRange
	port          netpol.Port
	policy        *object.Object
	// old is set when base had the rule, and the other end was restricted already.
	old bool
}

// check reports a peer that no port of the rule reaches, and a port on which no peer is reached. A rule with several
// of both need not mean each port for each peer.
func (o opening) check() {
	items := portItems(o.rule)
	refused, serves := make([][]*refusal, len(o.rule.Peers)), make([]bool, len(items))
	for i, peer := range o.rule.Peers {
		pods := o.named(peer)
		for j, item := range items {
			r, inUse := o.try(pods, item)
			refused[i], serves[j] = append(refused[i], r), serves[j] || inUse
		}
	}
	for i, peer := range o.rule.Peers {
		shut := !slices.Contains(refused[i], nil)
		var told *refusal
		for j, r := range refused[i] {
			if r == nil || r.old {
				continue
			}
			server := o.server(r.subject, r.peer)
			if _, isFront := o.frontOf(server, r.ports); isFront {
				continue
			}
			listens := o.listens(server, r.ports)
			if (shut && told == nil) || (listens && (shut || !serves[j])) {
				if told = r; listens {
					break
				}
			}
		}
		if told != nil && o.seesPoliciesOf(told.peer) {
			o.report(peer, told, shut)
		}
	}
}

// portItems groups a rule's ports by the item that names them, which in Cilium can be for several protocols.
// A rule for every port has one item, with the zero range.
func portItems(rule netpol.Rule) (items [][]netpol.PortRange) {
	for i, ports := range rule.Ports {
		if i > 0 && ports.Field.Path().Overlaps(rule.Ports[i-1].Field.Path()) {
			items[len(items)-1] = append(items[len(items)-1], ports)
		} else {
			items = append(items, []netpol.PortRange{ports})
		}
	}
	if len(items) == 0 {
		return [][]netpol.PortRange{{{Unknown: true}}}
	}
	return items
}

// named lists the pods that a peer singles out. A whole namespace can also have pods that git does not show.
func (o opening) named(peer netpol.Peer) []selector.Pod {
	g := peer.Group
	isElsewhere := g.Spread && g.Home() != "" && g.Home() != o.rule.Object.Namespace
	if peer.Kind != netpol.SomePods || (!g.Pods.Demand() && !isElsewhere) || len(o.now.Members(g, selector.Yes)) == 0 {
		return nil
	}
	pods := o.now.Members(g, selector.Maybe)
	if g.Pods.Demand() {
		return pods
	}
	unknown := selector.Pod{Namespace: g.Home(), Labels: selector.Labels{selector.Unknown: selector.Unknown}}
	return append(slices.Clone(pods), unknown)
}

func (o opening) server(subject, peer selector.Pod) selector.Pod {
	if o.direction == netpol.Ingress {
		return subject
	}
	return peer
}

// try returns the first refusal if every connection with some peers on one item's ports is refused. Otherwise it
// reports whether the item could be meant for them.
func (o opening) try(peers []selector.Pod, item []netpol.PortRange) (first *refusal, inUse bool) {
	far := o.direction.Opposite()
	for _, peer := range peers {
		f := o.now.Filter(peer, far)
		for _, subject := range o.subjects {
			for _, ports := range item {
				var port netpol.Port
				server := o.server(subject, peer)
				if named, single := ports.Single(); single {
					port, _ = named.On(server)
				}
				policy := f.Drops(subject, port)
				if policy == nil || tunnels(f) || netpol.OnHost(subject) {
					return nil, len(netpol.Ports(server)) == 0 || o.listens(server, ports)
				}
				if first == nil {
					first = &refusal{subject: subject, peer: peer, ports: ports, port: port, policy: policy}
				}
				first.old = first.old || o.wasKnown(subject, peer, ports)
			}
		}
	}
	return first, first == nil
}

// wasKnown reports whether at base this end allowed a connection, and the other end was restricted. Then it was
// one-sided already, or the change closes it on purpose.
func (o opening) wasKnown(subject, peer selector.Pod, ports netpol.PortRange) bool {
	subject, _ = o.before.Twin(subject)
	peer, _ = o.before.Twin(peer)
	var port netpol.Port
	if named, single := ports.Single(); single {
		port, _ = named.On(o.server(subject, peer))
	}
	far := o.before.Filter(peer, o.direction.Opposite())
	if far.Isolating == nil && far.Denies(subject, port) == nil {
		return false
	}
	// A rule for any peer, such as the one for DNS, says nothing of this one unless it has the port.
	return slices.ContainsFunc(o.before.Filter(subject, o.direction).Allow, func(r netpol.Rule) bool {
		hasPort := r.Covers(port) != selector.No || (port == netpol.Port{} && len(r.Peers) > 0)
		return hasPort && r.Picks(peer, o.before.Labels) != selector.No
	})
}

func (o opening) report(peer netpol.Peer, r *refusal, shut bool) {
	caller, server, verb := r.subject, r.peer, "let it in"
	if o.direction == netpol.Ingress {
		caller, server, verb = server, caller, "let it out"
	}
	way := podsNamed(caller) + " reach " + podsNamed(server)
	if r.port != (netpol.Port{}) {
		way += " on port " + r.port.String()
	}
	far := o.direction.Opposite()
	at, also := model.Field(peer.Node), []model.Subject{}
	if r.ports.Field.Exists() {
		also = append(also, model.Field(r.ports.Field))
		if !shut {
			at, also[0] = also[0], at
		}
	}
	o.pass.Report(model.Problem{
		Message: fmt.Sprintf("%s lets %s, but %s restricts the %s of %s and does not %s. "+
			"Those connections will be dropped.",
			o.rule.Object.Title(), way, r.policy.Title(), far.Rules, podsNamed(r.peer), verb),
		At: at, Also: slices.Concat(also, o.causes(r.peer, far), labelsOf(r.subject), labelsOf(r.peer)),
		Key: peer.Group.String(),
	})
}
