package traffic

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// step is the part of a change that network policy can see, in one cluster. Making it renders nothing.
type step struct {
	model.Delta
	cluster             string
	policies, workloads map[object.ID]model.Change
	// namespaces holds, by name, the changes to what labels a namespace.
	namespaces map[string][]relabelling
	// reached lists the policies of the reached units.
	reached []*object.Object
}

// relabelling is a change to a map of labels.
type relabelling struct {
	changed       *object.Object
	before, after object.Node
}

// keys lists the labels that differ.
func (r relabelling) keys() []string {
	before, after := r.before.StringMap(), r.after.StringMap()
	keys := slices.Concat(r.before.Keys(), r.after.Keys())
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool {
		was, had := before[key]
		is, has := after[key]
		return had == has && was == is
	})
}

func podLabels(change model.Change) relabelling {
	labels := func(o *object.Object) object.Node { return o.PodTemplate().Get("metadata", "labels") }
	return relabelling{change.After, labels(change.Before), labels(change.After)}
}

func changesAccount(change model.Change) bool {
	return change.Touches(netpol.LabelField(change.After, netpol.ServiceAccountLabel).Path())
}

func stepsOf(delta model.Delta) map[string]*step {
	steps := map[string]*step{}
	in := func(cluster string) *step {
		if steps[cluster] == nil {
			steps[cluster] = &step{
				Delta: delta, cluster: cluster, namespaces: map[string][]relabelling{},
				policies: map[object.ID]model.Change{}, workloads: map[object.ID]model.Change{},
			}
		}
		return steps[cluster]
	}
	for _, change := range delta.Changes {
		switch o := change.Either(); {
		case netpol.IsPolicy(o) && netpol.Alters(change):
			in(o.Cluster).policies[o.ID] = change
		case o.PodTemplate().Exists():
			in(o.Cluster).workloads[o.ID] = change
		case change.After == nil:
		case o.Is("", "Namespace"):
			before, after := change.Before.Get("metadata", "labels"), o.Get("metadata", "labels")
			in(o.Cluster).relabel(o.Name, relabelling{o, before, after})
		case selector.ManagedLabels(change.Before).Exists() || selector.ManagedLabels(o).Exists():
			if u := delta.Head.OwnedBy(o); u != nil {
				before, after := selector.ManagedLabels(change.Before), selector.ManagedLabels(o)
				in(u.Cluster).relabel(u.Namespace, relabelling{o, before, after})
			}
		}
	}
	for _, sides := range delta.Units {
		if u := sides.After; u != nil && steps[u.Cluster] != nil {
			for _, o := range u.Objects {
				if netpol.IsPolicy(o) {
					in(u.Cluster).reached = append(in(u.Cluster).reached, o)
				}
			}
		}
	}
	return steps
}

func (s *step) relabel(namespace string, r relabelling) {
	if len(r.keys()) > 0 {
		s.namespaces[namespace] = append(s.namespaces[namespace], r)
	}
}

// couldAlterTraffic reports whether the cluster is worth rendering. Where no policy changes, it asks only the
// policies that need no remote chart to be found, and for a new version only those of the reached units.
func (s *step) couldAlterTraffic() bool {
	if len(s.policies) > 0 {
		return true
	}
	keys, rewired, beyondVersion := map[string]bool{}, false, len(s.namespaces) > 0
	add := func(r relabelling) {
		for _, key := range r.keys() {
			keys[key] = true
		}
	}
	for _, r := range slices.Concat(slices.Collect(maps.Values(s.namespaces))...) {
		add(r)
	}
	for _, change := range s.workloads {
		if change.Before != nil && change.After != nil {
			add(podLabels(change))
			keys[netpol.ServiceAccountLabel] = keys[netpol.ServiceAccountLabel] || changesAccount(change)
			rewired = rewired || len(rewiring(change)) > 0
			beyondVersion = beyondVersion || netpol.PodsDiffer(change)
		}
	}
	concerned := func(o *object.Object) bool {
		return slices.ContainsFunc(netpol.Read(o), func(policy *netpol.Policy) bool {
			return rewired || slices.ContainsFunc(policy.SelectedKeys(), func(key string) bool { return keys[key] })
		})
	}
	declared := func(kind string) bool {
		return slices.ContainsFunc(s.Head.Cluster(s.cluster).Declared(kind), concerned)
	}
	return slices.ContainsFunc(s.reached, concerned) ||
		(beyondVersion && slices.ContainsFunc(netpol.ModelledKinds, declared))
}

// rewiring lists the fields, other than labels, by which a policy comes to mean something else for a workload.
func rewiring(change model.Change) []object.Path {
	fields := []object.Path{change.After.PodTemplate().Get("spec", "hostNetwork").Path()}
	for _, container := range change.After.Containers() {
		fields = append(fields, container.Get("ports").Path())
	}
	return slices.DeleteFunc(fields, func(field object.Path) bool { return !change.Touches(field) })
}
