package nearmiss

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Miss says why a selection is taken for a mistake.
type Miss struct {
	// Meant names what it should select, and Lost is set when it did so at base.
	Meant string
	Lost  bool
	// Why is empty, or a sentence with a space before it.
	Why   string
	At    object.Node
	Also  []model.Subject
	Fixes []model.Fix
}

// fault is one thing that keeps a pod out of a group. A group's own namespace is a fault without a requirement.
type fault struct {
	selector.Requirement
	ofNamespace bool
}

func (side Side) faults(g netpol.Group, pod selector.Pod) (faults []fault) {
	if !g.Spread && selector.SameNamespace(g.Namespace, pod.Namespace) == selector.No {
		faults = append(faults, fault{ofNamespace: true})
	}
	for _, r := range g.Namespaces {
		if r.Match(side.Labels(pod.Namespace)) == selector.No {
			faults = append(faults, fault{r, true})
		}
	}
	for _, r := range g.Pods {
		if r.Match(pod.Labels) == selector.No {
			faults = append(faults, fault{r, false})
		}
	}
	return faults
}

// explain speaks of the first of the pods that could be meant. It keeps the fix if that is the same for all.
func (f *Finder) explain(s Selection, pods []selector.Pod, lost bool) *Miss {
	miss := f.missOf(s, pods[0])
	sameTitle := func(a, b model.Fix) bool { return a.Title == b.Title }
	for _, pod := range pods[1:] {
		if !slices.EqualFunc(miss.Fixes, f.missOf(s, pod).Fixes, sameTitle) {
			miss.Fixes = nil
		}
	}
	miss.Lost = lost
	return miss
}

func (f *Finder) missOf(s Selection, pod selector.Pod) *Miss {
	namespace := "namespace `" + pod.Namespace + "`"
	miss := &Miss{At: s.Node, Meant: "the pods of " + namespace}
	if pod.Workload != nil {
		miss.Meant = pod.Workload.Title()
	}
	faults := f.now.faults(s.Group, pod)
	for _, fault := range faults {
		miss.Also = append(miss.Also, f.now.fieldsOf(fault, pod)...)
	}
	switch {
	case len(faults) != 1:
	case faults[0].Key == "":
		miss.Why = fmt.Sprintf(" It looks only in `%s`, and %s is in `%s`.",
			s.Group.Namespace, miss.Meant, pod.Namespace)
		if s.Rule != nil {
			miss.Fixes = model.FixBy("Select in "+namespace,
				model.Edit{Op: model.Set, At: model.Field(s.NamespaceField()), Value: pod.Namespace})
		}
	case faults[0].ofNamespace:
		miss.compare(faults[0].Requirement, namespace, f.now.Labels(pod.Namespace))
	default:
		miss.compare(faults[0].Requirement, miss.Meant, pod.Labels)
	}
	return miss
}

// fieldsOf points at what gives a pod the label or the namespace that a fault is about.
func (side Side) fieldsOf(f fault, pod selector.Pod) (fields []model.Subject) {
	switch {
	case f.ofNamespace && f.Key != "" && f.Key != selector.NameLabel:
		for _, labels := range side.namespaces[pod.Namespace] {
			if !labels.Object.Origin.Snapshot {
				fields = append(fields, model.Field(labels.Get(f.Key)))
			}
		}
	case pod.Workload == nil:
	case f.ofNamespace:
		fields = append(fields, model.Field(pod.Workload.Get("metadata", "namespace")))
	default:
		fields = append(fields, model.Field(netpol.LabelField(pod.Workload, f.Key)))
	}
	return fields
}

// compare sets the label that a requirement wants beside the one that is there.
func (m *Miss) compare(r selector.Requirement, owner string, labels selector.Labels) {
	m.At = r.Field
	value, has := labels[r.Key]
	other := otherKey(r, labels)
	// An item of matchExpressions has no key, and no one value to set.
	written, at := r.Field.Key(), model.Field(r.Field)
	switch {
	case has && r.Key == selector.NameLabel:
		m.Why = fmt.Sprintf(" It looks in `%s`, and the namespace is `%s`.", strings.Join(r.Values, ", "), value)
	case has:
		m.Why = fmt.Sprintf(" It wants `%s`, and %s has `%s`.", r, owner, value)
	case other != "":
		m.Why = fmt.Sprintf(" It wants `%s`, and %s has that value under `%s`.", r, owner, other)
	default:
		m.Why = fmt.Sprintf(" It wants `%s`, and %s has no such label.", r, owner)
	}
	switch {
	case written == "":
	case r.Key == netpol.ServiceAccountLabel && value == "default":
		// That account would let in every pod that names none.
	case has:
		m.Fixes = model.FixBy("Select `"+value+"`", model.Edit{Op: model.Set, At: at, Value: value})
	case other != "":
		// Cilium's prefixes stay.
		to := at.Field[:len(at.Field)-1].Child(strings.TrimSuffix(written, r.Key) + other)
		m.Fixes = model.FixBy("Select by `"+other+"`", model.Edit{Op: model.Move, At: at, To: to})
	}
}
