package network

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// podsNamed is how a message names a pod, which git need not show.
func podsNamed(pod selector.Pod) string {
	switch {
	case pod.Workload != nil:
		return pod.Workload.Title()
	case pod.Namespace == "":
		return "the selected pods"
	}
	return "pods in `" + pod.Namespace + "`"
}

// assumedPod makes up a pod that a selector would pick, for when git shows none.
func assumedPod(namespace string, picking object.Node) selector.Pod {
	labels := selector.Labels{}
	for _, expression := range picking.Get("matchExpressions").Items() {
		if operator := expression.Get("operator").Str(); operator == "In" || operator == "Exists" {
			labels[expression.Get("key").Str()] = append(expression.Get("values").Strings(), "any")[0]
		}
	}
	maps.Copy(labels, picking.Get("matchLabels").StringMap())
	return selector.Pod{Namespace: namespace, Labels: labels}
}

// selectedOrAssumed returns a new list of the pods that a policy's selector could pick, in one namespace
// or in all. If git shows none, it makes one up.
func selectedOrAssumed(pods []selector.Pod, namespace string, picking object.Node, everywhere bool) []selector.Pod {
	picked := slices.DeleteFunc(slices.Clone(pods), func(pod selector.Pod) bool {
		return (!everywhere && pod.Namespace != namespace) || selector.Match(picking, pod.Labels) == selector.No
	})
	if len(picked) == 0 {
		return []selector.Pod{assumedPod(namespace, picking)}
	}
	return picked
}

// labelsOf points at a pod's labels, for a problem that they have a part in.
func labelsOf(pod selector.Pod) []model.Subject {
	if pod.Workload == nil {
		return nil
	}
	return []model.Subject{model.Field(pod.Workload.PodTemplate().Get("metadata", "labels"))}
}
