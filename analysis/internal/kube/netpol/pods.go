package netpol

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Pods returns the pods of those objects that are workloads, with the labels that Cilium adds.
func Pods(objects ...*object.Object) []selector.Pod {
	pods := selector.Pods(objects...)
	for _, pod := range pods {
		spec := pod.Workload.PodTemplate().Get("spec")
		account := cmp.Or(spec.Get("serviceAccountName").Str(), spec.Get("serviceAccount").Str(), "default")
		pod.Labels[ServiceAccountLabel], pod.Labels[clusterLabel] = account, selector.Unknown
	}
	return pods
}

// Assumed makes up a pod that meets some requirements, for when git shows none.
func Assumed(namespace string, wanted selector.Requirements) selector.Pod {
	labels := selector.Labels{ServiceAccountLabel: selector.Unknown, clusterLabel: selector.Unknown}
	for _, r := range wanted {
		if r.Operator == "In" && len(r.Values) > 0 {
			labels[r.Key] = r.Values[0]
		} else if r.Operator == "Exists" && labels[r.Key] == "" {
			labels[r.Key] = "any"
		}
	}
	return selector.Pod{Namespace: namespace, Labels: labels}
}

// LabelField returns the field that gives a workload's pods a label.
func LabelField(workload *object.Object, key string) object.Node {
	if key == ServiceAccountLabel {
		return workload.PodTemplate().Get("spec", "serviceAccountName")
	}
	return workload.PodTemplate().Get("metadata", "labels", key)
}

// OnHost reports whether a pod has its node's address, so that no policy applies to it.
func OnHost(pod selector.Pod) bool {
	return pod.Workload.PodTemplate().Get("spec", "hostNetwork").Bool()
}

// RelabelsNamespace reports whether a change can alter which namespaces a selector picks.
func RelabelsNamespace(change model.Change) bool {
	return change.Either().Is("", "Namespace") && change.Touches(object.Keys("metadata", "labels"))
}

// PodsDiffer reports whether a change alters what policies and the mesh see of a workload.
func PodsDiffer(change model.Change) bool {
	before, after := Pods(change.Before), Pods(change.After)
	if len(before) == 0 || len(after) == 0 {
		return len(before) != len(after)
	}
	return !selector.SameLabels(before[0].Labels, after[0].Labels) ||
		!slices.Equal(Ports(before[0]), Ports(after[0])) || OnHost(before[0]) != OnHost(after[0])
}
