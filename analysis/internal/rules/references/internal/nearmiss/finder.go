package nearmiss

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Finder looks for what the selections of one cluster were meant to select.
type Finder struct {
	before, now Side
	sight       func(namespace string, wanted selector.Requirements) Sight
	// known holds the meanings of base's selections, and groups what each place selected there.
	known  map[string]bool
	groups map[string]netpol.Group
	// added lists the pods that only head has.
	added []selector.Pod
}

// NewFinder takes both sides, and a function that says how well head shows the pods that could have some labels.
func NewFinder(before, now Side, sight func(string, selector.Requirements) Sight) *Finder {
	f := &Finder{before: before, now: now, sight: sight, known: map[string]bool{}, groups: map[string]netpol.Group{}}
	for _, s := range Selections(before.Network) {
		f.known[s.meaning()], f.groups[s.place()] = true, s.Group
	}
	for _, pod := range now.Pods.Pods {
		if _, ran := before.Twin(pod); !ran {
			f.added = append(f.added, pod)
		}
	}
	return f
}

// Find returns nil unless the change leaves a selection with nothing, and something shows that to be a mistake.
func (f *Finder) Find(s Selection) *Miss {
	if len(f.now.Members(s.Group, selector.Maybe)) > 0 && (f.known[s.meaning()] || !f.asksForName(s.Group)) {
		return nil
	}
	served := f.before.Members(s.Group, selector.Yes)
	if lost := f.unserved(s, append(f.successors(served), f.relabelledNamespaces(s.Group)...)); len(lost) > 0 {
		return f.explain(s, lost, true)
	}
	isOld := f.known[s.meaning()]
	if len(served) > 0 || (isOld && (len(f.added) == 0 || len(f.resembling(f.before, s)) > 0)) {
		return nil
	}
	if meant := f.unserved(s, f.resembling(f.now, s)); len(meant) > 0 {
		return f.explain(s, meant, false)
	}
	if isOld || s.Group.Home() == "" || f.sight(s.Group.Home(), s.Group.Pods) != Fully {
		return nil
	}
	if edited, found := f.groups[s.place()]; found {
		meant := slices.DeleteFunc(f.successors(f.before.Members(edited, selector.Yes)), func(pod selector.Pod) bool {
			return len(f.now.faults(s.Group, pod)) != 1
		})
		if meant = f.unserved(s, meant); len(meant) > 0 {
			return f.explain(s, meant, true)
		}
	}
	if s.Rule == nil && len(f.now.Members(netpol.Group{Namespace: s.Group.Home()}, selector.Yes)) > 0 {
		return &Miss{At: s.Node}
	}
	return nil
}

// asksForName reports whether a group wants a label such as `name` to be the name of a namespace that lacks it.
// A namespace whose labels git does not show would not have another's name there.
func (f *Finder) asksForName(g netpol.Group) bool {
	isName := func(r selector.Requirement) bool {
		value, _ := r.Only()
		return r.Key == "name" && f.now.namespaces[value] != nil
	}
	return slices.ContainsFunc(g.Namespaces, isName) && len(f.now.inResemblingNamespaces(g)) > 0
}

// successors lists what runs at head in the place of some pods of base: they stay, move or get another name.
func (f *Finder) successors(pods []selector.Pod) (found []selector.Pod) {
	for _, was := range pods {
		if twin, stays := f.now.Twin(was); stays {
			found = append(found, twin)
			continue
		}
		heirs := slices.DeleteFunc(slices.Clone(f.added), func(pod selector.Pod) bool {
			return (pod.Workload.Name != was.Workload.Name && pod.Namespace != was.Namespace) ||
				!slices.Equal(programs(pod.Workload), programs(was.Workload))
		})
		if len(heirs) == 1 {
			found = append(found, heirs[0])
		}
	}
	return found
}

// programs lists a workload's images without their versions.
func programs(workload *object.Object) (names []string) {
	for _, container := range workload.Containers() {
		name, _, _ := strings.Cut(path.Base(container.Get("image").Str()), ":")
		names = append(names, strings.TrimSuffix(name, "@sha256"))
	}
	return names
}

// relabelledNamespaces makes up a pod in each namespace that a group has lost, if it has none left. That covers the
// namespaces whose pods git does not show.
func (f *Finder) relabelledNamespaces(g netpol.Group) (pods []selector.Pod) {
	if g.Home() != "" || !g.Namespaces.Demand() {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.now.namespaces)) {
		if g.Spans(name, f.now.Labels) != selector.No {
			return nil
		}
		if g.Spans(name, f.before.Labels) == selector.Yes {
			pods = append(pods, netpol.Assumed(name, g.Pods))
		}
	}
	return pods
}

// unserved leaves out the pods for which another peer does what this one would, as while a label is being replaced.
func (f *Finder) unserved(s Selection, pods []selector.Pod) []selector.Pod {
	if s.Rule == nil || len(pods) == 0 {
		return pods
	}
	rules := s.Policy.Rules(s.Direction)
	if subjects := f.now.Members(s.Policy.Subjects, selector.Yes); len(subjects) > 0 {
		filter := f.now.Filter(subjects[0], s.Direction)
		rules = slices.Concat(filter.Allow, filter.Deny)
	}
	return slices.DeleteFunc(pods, func(pod selector.Pod) bool {
		return slices.ContainsFunc(rules, func(r netpol.Rule) bool {
			return r.Deny == s.Rule.Deny && r.HasPortsOf(*s.Rule) && r.Picks(pod, f.now.Labels) == selector.Yes
		})
	})
}
