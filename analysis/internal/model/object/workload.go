package object

import "strings"

// PodTemplate is the node that holds the metadata and spec of the object's pods. It exists only for workloads.
func (o *Object) PodTemplate() Node {
	if o == nil {
		return Node{}
	}
	switch pods := o.catalog.Outline(o.GroupKind()).Pods; {
	case pods == nil:
		return Node{}
	case pods.Template == "":
		return o.Root()
	default:
		return o.Get(strings.Split(pods.Template, ".")...)
	}
}

// IsWorkload reports whether the object's kind describes pods.
func (o *Object) IsWorkload() bool { return o.catalog.Outline(o.GroupKind()).Pods != nil }

// Containers lists a workload's init containers and containers.
func (o *Object) Containers() []Node {
	spec := o.PodTemplate().Get("spec")
	return append(spec.Get("initContainers").Items(), spec.Get("containers").Items()...)
}
