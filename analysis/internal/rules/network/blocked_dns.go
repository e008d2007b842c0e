package network

import (
	"fmt"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// dnsServers are where distributions run DNS, and the ports of those pods.
var dnsServers = []struct {
	namespace string
	labels    selector.Labels
	port      netpol.Port
}{
	{
		"kube-system", selector.Labels{"k8s-app": "kube-dns"},
		netpol.Port{Protocol: "UDP", Name: "dns", Number: 53},
	},
	{
		"openshift-dns", selector.Labels{"dns.operator.openshift.io/daemonset-dns": "default"},
		netpol.Port{Protocol: "UDP", Name: "dns", Number: 5353},
	},
}

// checkDNS is the part of network-policy-blocks that reports pods which cannot resolve names, or use those they did.
func (t *clusterTraffic) checkDNS() {
	own := slices.DeleteFunc(slices.Clone(t.now.Pods.Pods), func(pod selector.Pod) bool {
		return !slices.ContainsFunc(netpol.Ports(pod), func(p netpol.Port) bool { return p.Number == 53 })
	})
	usual := dnsServers[0]
	for _, pod := range t.now.Pods.Pods {
		f := t.now.Filter(pod, netpol.Egress)
		policy := f.Denies(selector.Pod{Namespace: usual.namespace, Labels: usual.labels}, usual.port)
		reason := "denies it"
		if policy == nil && f.Isolating != nil &&
			!slices.ContainsFunc(f.Allow, func(rule netpol.Rule) bool { return reachesDNS(rule, own) }) {
			policy, reason = f.Isolating.Object, "no policy lets it reach"
		}
		if policy == nil {
			t.checkDomains(pod, f)
			continue
		}
		// A new pod that may call no other pod is either isolated on purpose, or calls others by address.
		if _, ran := t.before.Twin(pod); !ran && !slices.ContainsFunc(f.Allow, callsByName) {
			continue
		}
		t.pass.Report(model.Problem{
			Message: fmt.Sprintf("%s restricts the egress of %s, and %s the cluster's DNS on UDP port 53. "+
				"Its pods will not resolve any name.", policy.Title(), pod.Workload.Title(), reason),
			At: labelsOf(pod)[0], Also: t.causes(pod, netpol.Egress), Key: "dns", Group: "DNS in " + pod.Namespace,
		})
	}
}

func callsByName(rule netpol.Rule) bool {
	return len(rule.Peers) == 0 || slices.ContainsFunc(rule.Peers, func(peer netpol.Peer) bool {
		return peer.Kind == netpol.SomePods || peer.Kind == netpol.Domain || peer.Is(netpol.World)
	})
}

// reachesDNS reports whether an egress rule could let a pod reach DNS, which the cluster's own pods can serve too.
// If the rule names the port of DNS, any labels or addresses that git cannot check are taken to match.
func reachesDNS(rule netpol.Rule, own []selector.Pod) bool {
	for _, server := range dnsServers {
		if rule.Covers(server.port) == selector.No {
			continue
		}
		pod := netpol.Assumed(server.namespace, nil)
		maps.Copy(pod.Labels, server.labels)
		namespace := selector.Labels{selector.NameLabel: server.namespace, "name": server.namespace}
		if len(rule.Ports) > 0 {
			pod.Labels[selector.Unknown], namespace[selector.Unknown] = selector.Unknown, selector.Unknown
			if slices.ContainsFunc(rule.Peers, func(peer netpol.Peer) bool { return peer.Kind != netpol.SomePods }) {
				return true
			}
		}
		picks := func(pod selector.Pod) bool { return rule.Picks(pod, selector.Namespaces(nil).Labels) != selector.No }
		if rule.Picks(pod, func(string) selector.Labels { return namespace }) != selector.No ||
			slices.ContainsFunc(own, picks) {
			return true
		}
	}
	return false
}

// checkDomains reports a rule for a domain that can never match. Cilium learns a domain's addresses only from the
// lookups that a rule has it inspect.
func (t *clusterTraffic) checkDomains(pod selector.Pod, f netpol.Filter) {
	if f.Isolating == nil || slices.ContainsFunc(f.Allow, func(r netpol.Rule) bool { return r.InspectsDNS }) {
		return
	}
	for _, rule := range f.Allow {
		for _, peer := range rule.Peers {
			if peer.Kind != netpol.Domain || slices.ContainsFunc(f.Allow, couldHold(peer)) || !t.seesPoliciesOf(pod) {
				continue
			}
			t.pass.Report(model.Problem{
				Message: fmt.Sprintf("%s lets %s reach domains by name, but no rule for its DNS traffic has "+
					"`rules.dns`. Cilium will not learn their addresses, and will drop those connections.",
					rule.Object.Title(), pod.Workload.Title()),
				At: model.Field(rule.Get("toFQDNs")), Also: t.causes(pod, netpol.Egress), Key: "domains",
				Group: rule.Object.String(),
			})
			return
		}
	}
}

// couldHold returns a test for a rule that lets a domain through by its addresses.
func couldHold(domain netpol.Peer) func(netpol.Rule) bool {
	return func(rule netpol.Rule) bool {
		return rule.IsForAll() || slices.ContainsFunc(rule.Peers, func(peer netpol.Peer) bool {
			return peer.Kind != netpol.Domain && peer.Holds(domain) == selector.Yes
		})
	}
}
