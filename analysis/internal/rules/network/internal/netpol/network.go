package netpol

import (
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Kinds lists the kinds that filter pods' traffic. Only Kubernetes' own is modelled.
var Kinds = []string{
	"NetworkPolicy", "CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy", "GlobalNetworkPolicy",
	"AdminNetworkPolicy", "BaselineAdminNetworkPolicy", "ClusterNetworkPolicy",
}

// Network is the policies of one cluster.
type Network struct {
	Policies []Policy
	// others are of the kinds that are not modelled.
	others []*object.Object
}

// Of reads a cluster's policies at one side of a change. A unit that renders only at the other side
// is taken to have the policies that it has there.
func Of(side, other model.Revision, cluster string) *Network {
	objects := side.Cluster(cluster).List(Kinds...)
	for _, stopped := range side.Cluster(cluster).Unseen(Kinds...) {
		if twin := other.Unit(stopped.ID); twin != nil && twin.Stop == nil && !stopped.Partial {
			objects = append(objects, twin.Objects...)
		}
	}
	n := &Network{}
	for _, o := range objects {
		// Network plug-ins have kinds named NetworkPolicy too.
		if o.Is("networking.k8s.io", "NetworkPolicy") {
			n.Policies = append(n.Policies, Policy{o})
		} else if slices.Contains(Kinds, o.Kind) {
			n.others = append(n.others, o)
		}
	}
	return n
}

// Isolating lists the policies that restrict a pod, with at least that certainty.
func (n *Network) Isolating(pod selector.Pod, d Direction, least selector.Answer) []Policy {
	var found []Policy
	for _, p := range n.Policies {
		if p.Isolates(pod, d) >= least {
			found = append(found, p)
		}
	}
	return found
}

// Allowing lists the rules that could apply to a pod. Policies add up, so any one of them lets traffic through.
func (n *Network) Allowing(pod selector.Pod, d Direction) []Rule {
	var found []Rule
	for _, p := range n.Isolating(pod, d, selector.Maybe) {
		found = append(found, p.Rules(d)...)
	}
	return found
}

// Unmodelled lists the policies of other kinds that could select a pod.
func (n *Network) Unmodelled(pod selector.Pod) []*object.Object {
	return slices.DeleteFunc(slices.Clone(n.others), func(o *object.Object) bool {
		namespaced := o.Kind == "NetworkPolicy" || o.Kind == "CiliumNetworkPolicy"
		elsewhere := namespaced && selector.SameNamespace(o.Namespace, pod.Namespace) == selector.No
		return elsewhere || (o.Group == "cilium.io" && !ciliumSelects(o, pod))
	})
}

func ciliumSelects(policy *object.Object, pod selector.Pod) bool {
	plain := selector.Labels{"io.kubernetes.pod.namespace": pod.Namespace}
	maps.Copy(plain, pod.Labels)
	labels := maps.Clone(plain)
	for key, value := range plain {
		labels["k8s:"+key], labels["any:"+key] = value, value
	}
	selectors := append(policy.Root().Find("spec.endpointSelector"), policy.Root().Find("specs[].endpointSelector")...)
	return slices.ContainsFunc(selectors, func(endpoints object.Node) bool {
		// Cilium derives labels of its own from the namespace and the service account.
		return selector.Match(endpoints, labels) != selector.No ||
			strings.Contains(string(endpoints.JSON()), "io.cilium.")
	})
}
