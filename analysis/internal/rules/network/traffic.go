package network

import (
	"fmt"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// clusterTraffic is one cluster's pods and policies, at head and at base.
type clusterTraffic struct {
	pass        *rules.Pass
	name        string
	cluster     model.Inventory
	now, before *netpol.View
	// served gives the Services' ports that lead to each workload at head.
	served func() map[*object.Object][]servedPort
}

// servedPort is an item of a Service's ports, with the pods' port that it leads to.
type servedPort struct {
	item   object.Node
	target netpol.Port
}

// trafficOf returns nil for a cluster in which nothing can be shown to be dropped.
func trafficOf(pass *rules.Pass, name string) *clusterTraffic {
	network := clusterPolicies.Get(pass, atHead(pass, name))
	if len(network.Policies) == 0 {
		return nil
	}
	cluster := pass.Head.Cluster(name)
	if cluster.Standalone() && len(cluster.List(netpol.ClusterwideKind)) == 0 &&
		len(pass.Head.FilesNaming(netpol.ClusterwideKind)) > 0 {
		pass.Note("What network policies block was not checked where git does not show " +
			"whether the repository's clusterwide policies apply.")
		return nil
	}
	t := &clusterTraffic{
		pass: pass, name: name, cluster: cluster,
		now: atHead(pass, name).view(pass), before: atBase(pass, name).view(pass),
	}
	t.served = sync.OnceValue(func() map[*object.Object][]servedPort {
		served := map[*object.Object][]servedPort{}
		for _, service := range cluster.List("Service") {
			for _, pod := range backends(t.now, service) {
				for _, item := range service.Get("spec", "ports").Items() {
					named, _ := netpol.Target(item)
					if target, resolved := named.On(pod); resolved {
						served[pod.Workload] = append(served[pod.Workload], servedPort{item, target})
					}
				}
			}
		}
		return served
	})
	return t
}

// backends lists the pods that a Service could select.
func backends(side *netpol.View, service *object.Object) []selector.Pod {
	if g := netpol.Backends(service); service.Group == "" && len(g.Pods) > 0 {
		return side.Members(g, selector.Maybe)
	}
	return nil
}

// listens reports whether a pod declares a port of a range, or a Service sends it traffic there.
func (t *clusterTraffic) listens(pod selector.Pod, ports netpol.PortRange) bool {
	covered := func(port netpol.Port) bool { return ports.Covers(port) != selector.No }
	return slices.ContainsFunc(netpol.Ports(pod), covered) ||
		slices.ContainsFunc(t.served()[pod.Workload], func(s servedPort) bool { return covered(s.target) })
}

// causes points at the rules of the policies that restrict a pod, and at the policies that did so
// until the change removed them.
func (t *clusterTraffic) causes(pod selector.Pod, d netpol.Direction) []model.Subject {
	var subjects []model.Subject
	for _, policy := range t.now.Selecting(pod, d, selector.Yes) {
		for _, field := range policy.In(d).Fields {
			subjects = append(subjects, model.Field(field))
		}
		subjects = append(subjects, model.Field(policy.In(d).Switch))
	}
	for _, policy := range t.before.Selecting(pod, d, selector.Yes) {
		if t.cluster.Get(policy.ID) == nil {
			subjects = append(subjects, model.Object(policy.Object).AtBase())
		}
	}
	return subjects
}

// seesPoliciesOf reports whether every unit that installs into a pod's namespace rendered. If not, it says so.
func (t *clusterTraffic) seesPoliciesOf(pod selector.Pod) bool {
	for _, u := range t.cluster.Unseen(netpol.ModelledKinds...) {
		if u.Namespace == pod.Namespace {
			t.pass.Note(fmt.Sprintf("Some traffic of %s was not checked, since `%s` did not render "+
				"and could hold a policy.", podsNamed(selector.Pod{Namespace: pod.Namespace}), u.ID))
			return false
		}
	}
	return true
}

// tunnels reports whether a rule names the mesh's port, which then stands for all others.
func tunnels(f netpol.Filter) bool {
	return slices.ContainsFunc(f.Allow, func(r netpol.Rule) bool {
		return len(r.Ports) > 0 && r.Covers(hbone) != selector.No
	})
}
