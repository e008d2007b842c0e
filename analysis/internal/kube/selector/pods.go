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

// Pods returns the pods of those objects that are workloads, as from Inventory.Workloads.
func Pods(objects ...*object.Object) []Pod {
	var pods []Pod
	for _, o := range objects {
		template := o.PodTemplate()
		if !template.Exists() {
			continue
		}
		labels := Labels{}
		for _, key := range o.Entry().Pods.Labels {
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
