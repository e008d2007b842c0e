package selector

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Pod stands for the pods of one workload.
type Pod struct {
	// Workload is nil for a pod that git does not show.
	Workload  *object.Object
	Namespace string
	Labels    Labels
}

var jobLabels = []string{
	"job-name", "controller-uid",
	"batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-completion-index",
}

// addedLabels lists, by kind, the labels that a controller gives its pods.
var addedLabels = map[string][]string{
	"Deployment": {"pod-template-hash"},
	"Rollout":    {"rollouts-pod-template-hash"},
	"StatefulSet": {
		"controller-revision-hash", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
	},
	"DaemonSet":        {"controller-revision-hash", "pod-template-generation"},
	"DeploymentConfig": {"deployment", "deploymentconfig"},
	"Job":              jobLabels,
	"CronJob":          jobLabels,
}

// Pods returns the pods of those objects that are workloads, as from Inventory.List(object.WorkloadKinds...).
func Pods(objects ...*object.Object) []Pod {
	var pods []Pod
	for _, o := range objects {
		template := o.PodTemplate()
		if !template.Exists() {
			continue
		}
		labels := Labels{}
		for _, key := range addedLabels[o.Kind] {
			labels[key] = Unknown
		}
		for key, value := range template.Get("metadata", "labels").Fields() {
			labels[key] = value.Scalar()
			if !value.Known() && !object.HasPlaceholder(value.Str()) {
				labels[key] = Unknown
			}
		}
		pods = append(pods, Pod{Workload: o, Namespace: o.Namespace, Labels: labels})
	}
	return pods
}

// SameNamespace compares two objects' namespaces. One that is empty or holds a placeholder could be any.
func SameNamespace(a, b string) Answer {
	switch {
	case a == b:
		return Yes
	case !KnownNamespace(a) || !KnownNamespace(b):
		return Maybe
	}
	return No
}

// KnownNamespace reports whether git shows which namespace a name stands for.
func KnownNamespace(name string) bool { return name != "" && !object.HasPlaceholder(name) }
