package traffic

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// side is base or head, as an index.
type side int

const (
	base side = iota
	head
)

var sides = [...]side{base, head}

func (s side) other() side { return head - s }

// workload is the pods of a workload at each side. One that only one side has is the same at both.
type workload struct {
	pods          [2]selector.Pod
	isNew, isGone bool
	// relabelled lists those of its changed labels that a policy selects by.
	relabelled []object.Path
}

// cluster is what policies see of one cluster, at both sides.
type cluster struct {
	*step
	networks  [2]*netpol.Network
	workloads []*workload
	// pods has the workloads' pods at each side, in the same order.
	pods [2]*selector.Index
	// labelled gives the namespaces' labels, which only a selector of namespaces needs.
	labelled func() [2]selector.Namespaces
	// selected holds the labels that any policy selects by.
	selected map[string]bool
	// unseen holds the namespaces of the units that did not render, and could hold a policy.
	unseen map[string]bool
	// deletions says how sure it is that a removed object is deleted. One that it lacks stays in the cluster.
	deletions map[object.ID]model.Certainty
	// podsChange is set when a rule that stays as it is can come to mean something else.
	podsChange bool

	members [2]map[string][]*workload
	grants  map[grantsKey][]grant
	known   map[string][]outcome
}

// clusterOf lists only head, and takes base to be that with the changes undone. So what one side does not show
// makes no difference between them.
func clusterOf(s *step, deletions map[object.ID]model.Certainty) *cluster {
	c := &cluster{
		step: s, selected: map[string]bool{}, unseen: map[string]bool{}, deletions: deletions,
		members: [2]map[string][]*workload{{}, {}},
		grants:  map[grantsKey][]grant{}, known: map[string][]outcome{}, podsChange: len(s.namespaces) > 0,
	}
	inventory := s.Head.Cluster(s.cluster)
	c.labelled = sync.OnceValue(func() [2]selector.Namespaces {
		now := selector.NamespacesOf(inventory)
		before := maps.Clone(now)
		if len(s.namespaces) > 0 {
			atBase := selector.NamespacesOf(s.Base.Cluster(s.cluster))
			for name := range s.namespaces {
				before[name] = atBase[name]
			}
		}
		return [2]selector.Namespaces{before, now}
	})
	c.readPolicies()
	for _, u := range inventory.Unseen(netpol.ModelledKinds...) {
		c.unseen[u.Namespace] = true
	}
	c.readWorkloads(inventory)
	return c
}

func (c *cluster) readPolicies() {
	replaced := [2]map[object.ID]*object.Object{{}, {}}
	for id, change := range c.policies {
		replaced[base][id], replaced[head][id] = c.running(change)
	}
	listed := netpol.Of(c.Head, c.Base, c.cluster)
	for _, s := range sides {
		c.networks[s] = listed.With(replaced[s], netpol.LabelsFrom(func() selector.Namespaces {
			return c.labelled()[s]
		}))
		for _, policy := range c.networks[s].Policies {
			for _, key := range policy.SelectedKeys() {
				c.selected[key] = true
			}
		}
	}
}

// running returns what the cluster holds of a changed object, before and after the change is applied.
func (c *cluster) running(change model.Change) (before, after *object.Object) {
	before, after = change.Before, change.After
	if before != nil {
		if _, handling := c.ApplierAtBase(before); handling.Ignored != "" {
			before = nil
		}
	}
	if after == nil {
		if _, deleted := c.deletions[change.Before.ID]; !deleted {
			return before, before
		}
		return before, nil
	}
	if _, handling := c.Applier(after); handling.Ignored != "" || (handling.CreateOnly && before != nil) {
		return before, before
	}
	return before, after
}

func (c *cluster) readWorkloads(inventory model.Inventory) {
	changes := maps.Clone(c.step.workloads)
	for _, o := range inventory.Workloads() {
		if _, changed := changes[o.ID]; !changed && o.PodTemplate().Exists() {
			changes[o.ID] = model.Change{Before: o, After: o}
		}
	}
	var all [2][]selector.Pod
	for _, id := range slices.SortedFunc(maps.Keys(changes), func(a, b object.ID) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind))
	}) {
		before, after := c.running(changes[id])
		pods := netpol.Pods(cmp.Or(before, after), cmp.Or(after, before))
		if len(pods) < len(sides) {
			continue
		}
		w := &workload{pods: [2]selector.Pod(pods), isNew: before == nil, isGone: after == nil}
		if before != nil && after != nil && before != after {
			w.relabelled = c.selectedFields(podLabels(changes[id]))
			if c.selected[netpol.ServiceAccountLabel] && changesAccount(changes[id]) {
				w.relabelled = append(w.relabelled, netpol.LabelField(after, netpol.ServiceAccountLabel).Path())
			}
			c.podsChange = c.podsChange || len(w.relabelled) > 0 || len(rewiring(changes[id])) > 0
		}
		c.workloads = append(c.workloads, w)
		all[base], all[head] = append(all[base], pods[base]), append(all[head], pods[head])
	}
	c.pods = [2]*selector.Index{selector.IndexOf(all[base]), selector.IndexOf(all[head])}
}

// selectedFields lists the changed labels that a policy selects by.
func (c *cluster) selectedFields(r relabelling) []object.Path {
	var fields []object.Path
	for _, key := range r.keys() {
		if c.selected[key] && r.after.Object != nil {
			fields = append(fields, r.after.Path().Child(key))
		} else if c.selected[key] {
			fields = append(fields, r.before.Path().Child(key))
		}
	}
	return fields
}

// selecting lists the policies that surely have a say in a workload's traffic, at each side.
func (c *cluster) selecting(w *workload, d netpol.Direction) (policies [2][]*netpol.Policy) {
	for _, s := range sides {
		policies[s] = c.networks[s].Selecting(w.pods[s], d, selector.Yes)
	}
	return policies
}
