package object

import (
	"slices"
)

// WorkloadKinds lists the kinds for which PodTemplate can exist.
var WorkloadKinds = []string{
	"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController",
	"Job", "CronJob", "Rollout", "DeploymentConfig",
}

var workloadGroups = []string{"", "apps", "batch", "extensions", "argoproj.io", "apps.openshift.io", "apps.kruise.io"}

// PodTemplate is the node that holds the metadata and spec of the object's pods. It exists only for workloads.
func (o *Object) PodTemplate() Node {
	switch {
	case o == nil || !slices.Contains(WorkloadKinds, o.Kind) || !slices.Contains(workloadGroups, o.Group):
		return Node{}
	case o.Kind == "Pod":
		return o.Root()
	case o.Kind == "CronJob":
		return o.Get("spec", "jobTemplate", "spec", "template")
	}
	return o.Get("spec", "template")
}

// Containers lists a workload's init containers and containers.
func (o *Object) Containers() []Node {
	spec := o.PodTemplate().Get("spec")
	return append(spec.Get("initContainers").Items(), spec.Get("containers").Items()...)
}
