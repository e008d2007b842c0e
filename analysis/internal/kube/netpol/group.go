package netpol

import (
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
)

// NamespaceLabels gives the labels of a namespace, which the caller must not change.
type NamespaceLabels func(namespace string) selector.Labels

// LabelsFrom reads the namespaces when a selector first needs their labels.
func LabelsFrom(read func() selector.Namespaces) NamespaceLabels {
	known := sync.OnceValue(func() map[string]selector.Labels {
		namespaces, labels := read(), map[string]selector.Labels{}
		for name := range namespaces {
			labels[name] = namespaces.Labels(name)
		}
		return labels
	})
	return func(namespace string) selector.Labels {
		if labels, found := known()[namespace]; found {
			return labels
		}
		return selector.Namespaces(nil).Labels(namespace)
	}
}

// Group is the pods that a selector picks in one namespace or, if it is spread, in all that another selector picks.
type Group struct {
	Spread           bool
	Namespace        string
	Namespaces, Pods selector.Requirements
}

// IsAll reports whether the group is every pod of the cluster.
func (g Group) IsAll() bool { return g.Spread && len(g.Namespaces) == 0 && len(g.Pods) == 0 }

// String is the same for groups that ask for the same.
func (g Group) String() string {
	if g.Spread {
		return "*" + g.Namespaces.String() + "/" + g.Pods.String()
	}
	return g.Namespace + " " + g.Namespaces.String() + "/" + g.Pods.String()
}

// Home returns the one namespace that the group names, or "".
func (g Group) Home() string {
	for _, r := range g.Namespaces {
		if name, only := r.Only(); only && r.Key == selector.NameLabel {
			return name
		}
	}
	return g.Namespace
}

// Spans says whether the group has pods of a namespace.
func (g Group) Spans(namespace string, labels NamespaceLabels) selector.Answer {
	answer := selector.Yes
	if !g.Spread {
		answer = selector.SameNamespace(g.Namespace, namespace)
	}
	if answer == selector.No || len(g.Namespaces) == 0 {
		return answer
	}
	return min(answer, g.Namespaces.Match(labels(namespace)))
}

// Has says whether a pod is in the group.
func (g Group) Has(pod selector.Pod, labels NamespaceLabels) selector.Answer {
	answer := g.Pods.Match(pod.Labels)
	if answer == selector.No {
		return answer
	}
	return min(answer, g.Spans(pod.Namespace, labels))
}

// Among lists the positions of the pods that are in the group, with at least that certainty.
func (g Group) Among(pods *selector.Index, labels NamespaceLabels, least selector.Answer) []int {
	var members []int
	for _, i := range pods.Candidates(g.Home(), g.Pods) {
		if g.Has(pods.Pods[i], labels) >= least {
			members = append(members, i)
		}
	}
	return members
}
