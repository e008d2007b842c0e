package references

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/references/internal/nearmiss"
)

// checkPolicySelectors is the part of selector-unmatched for the peers of network policies, and for the pods that
// Cilium's policies apply to.
func checkPolicySelectors(pass *rules.Pass) {
	for _, name := range clustersWithNewSelections(pass) {
		network := netpol.Of(pass.Head, pass.Base, name)
		if len(network.Policies) == 0 {
			continue
		}
		view := func(network *netpol.Network, side model.Revision) nearmiss.Side {
			return nearmiss.SideOf(network, side.Cluster(name))
		}
		s := policySelectors{
			pass: pass, cluster: pass.Head.Cluster(name), sights: map[string]nearmiss.Sight{},
			now: view(network, pass.Head), before: view(netpol.Of(pass.Base, pass.Head, name), pass.Base),
		}
		finder := nearmiss.NewFinder(s.before, s.now, s.sight)
		for _, selection := range nearmiss.Selections(network) {
			if miss := finder.Find(selection); miss != nil {
				s.report(selection, miss)
			}
		}
	}
}

// clustersWithNewSelections lists the clusters in which a policy changes, or what one could select. Where only pods
// and namespaces change, it renders no remote chart to look for a policy.
func clustersWithNewSelections(pass *rules.Pass) (clusters []string) {
	edited, relabelled := map[string]bool{}, map[string]bool{}
	for _, change := range pass.Changes {
		switch o := change.Either(); {
		case netpol.Alters(change):
			edited[o.Cluster], relabelled[o.Cluster] = true, true
		case netpol.PodsDiffer(change) || netpol.RelabelsNamespace(change):
			relabelled[o.Cluster] = true
		}
	}
	for _, u := range pass.Units {
		if u.After != nil && relabelled[u.After.Cluster] && slices.ContainsFunc(u.After.Objects, netpol.IsPolicy) {
			edited[u.After.Cluster] = true
		}
	}
	for name := range relabelled {
		declared := func(kind string) bool { return len(pass.Head.Cluster(name).Declared(kind)) > 0 }
		if edited[name] || slices.ContainsFunc(netpol.ModelledKinds, declared) {
			clusters = append(clusters, name)
		}
	}
	slices.Sort(clusters)
	return clusters
}

// policySelectors is one cluster's policies and pods, at head and at base.
type policySelectors struct {
	pass        *rules.Pass
	cluster     model.Inventory
	now, before nearmiss.Side
	sights      map[string]nearmiss.Sight
}

// sight says how well git shows the pods of a namespace that could have some labels.
func (s policySelectors) sight(namespace string, wanted selector.Requirements) nearmiss.Sight {
	sight, found := s.sights[namespace]
	if !found {
		sight = s.sightOf(namespace)
		s.sights[namespace] = sight
	}
	if slices.ContainsFunc(wanted, func(r selector.Requirement) bool { return isOperatorLabel(r.Key) }) {
		return min(sight, nearmiss.Partly)
	}
	return sight
}

func (s policySelectors) sightOf(namespace string) nearmiss.Sight {
	for _, u := range s.cluster.Unseen(s.pass.Head.Catalog().Workloads()...) {
		if selector.SameNamespace(u.Namespace, namespace) != selector.No {
			return nearmiss.Hidden
		}
	}
	// Other folders can install into a namespace that a lone one does not make.
	isShared := s.cluster.Standalone() && s.cluster.Get(object.ID{Kind: "Namespace", Name: namespace}) == nil
	if isShared || namespace == "kube-system" {
		return nearmiss.Partly
	}
	operated := func(o *object.Object) bool { return o.Namespace == namespace && mayBeOperated(o) }
	for _, u := range s.cluster.Units() {
		if slices.ContainsFunc(s.pass.Head.Unit(u.ID).Objects, operated) {
			return nearmiss.Partly
		}
	}
	return nearmiss.Fully
}

func (s policySelectors) report(selection nearmiss.Selection, miss *nearmiss.Miss) {
	what, consequence := selection.Policy.Title(), "it applies to nothing"
	if rule := selection.Rule; rule != nil {
		what = fmt.Sprintf("An %s peer of %s", selection.Direction.Rules, what)
		consequence = "the traffic that it is for is not allowed"
		if rule.Deny {
			consequence = "it denies nothing"
		}
	}
	state := "selects nothing"
	if miss.Lost {
		state = "no longer selects " + miss.Meant
	}
	s.pass.Report(model.Problem{
		Message: fmt.Sprintf("%s %s, so %s.%s", what, state, consequence, miss.Why),
		At:      model.Field(miss.At), Also: miss.Also, Fixes: miss.Fixes,
	})
}
