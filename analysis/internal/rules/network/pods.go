package network

import (
	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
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

// orAssumed returns a group's members. If git shows none, it makes one up.
func orAssumed(members []selector.Pod, namespace string, wanted selector.Requirements) []selector.Pod {
	if len(members) == 0 {
		return []selector.Pod{netpol.Assumed(namespace, wanted)}
	}
	return members
}

// labelsOf points at a pod's labels, for a problem that they have a part in.
func labelsOf(pod selector.Pod) []model.Subject {
	if pod.Workload == nil {
		return nil
	}
	return []model.Subject{model.Field(pod.Workload.PodTemplate().Get("metadata", "labels"))}
}
