package scaling

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// WorkloadKinds lists the kinds whose pods are their template, with nothing that an operator adds.
var WorkloadKinds = slices.Concat(Kinds, []string{"DaemonSet", "Job", "CronJob", "Pod"})

// Workload is an object that makes pods. Least counts only those that keep running.
type Workload struct {
	*object.Object
	Count
	// Template holds the pods' metadata and spec. It can lie in another object.
	Template   object.Node
	Autoscaler *object.Object
}

// Workloads returns the workloads among the objects of one namespace, each with its autoscaler.
func Workloads(objects ...*object.Object) (workloads []Workload) {
	autoscalers, named, lent := map[object.ID]*object.Object{}, map[object.ID]*object.Object{}, map[object.ID]bool{}
	for _, o := range objects {
		named[o.ID] = o
		if target, scales := Target(o); scales {
			autoscalers[target] = o
		} else if WorkloadRef(o).Exists() {
			lent[Lender(o)] = true
		}
	}
	for _, o := range objects {
		w := Workload{Object: o, Template: o.PodTemplate(), Autoscaler: autoscalers[o.ID], Count: Count{Most: Unknown}}
		if WorkloadRef(o).Exists() {
			w.Template = named[Lender(o)].PodTemplate()
		}
		switch spec := w.Template.Get("spec"); {
		case !spec.Exists() || !slices.Contains(WorkloadKinds, o.Kind):
			continue
		case lent[o.ID] && o.Get("spec", "replicas").Scalar() != "0":
			// The Rollout may have scaled it down.
		case slices.Contains(Kinds, o.Kind):
			w.Count = CountOf(o, w.Autoscaler)
		case o.Kind == "Pod" && cmp.Or(spec.Get("restartPolicy").Str(), "Always") == "Always":
			w.Count = Count{Least: 1, Most: 1}
		case o.Get("spec", "suspend").Bool():
			w.Most = 0
		}
		workloads = append(workloads, w)
	}
	return workloads
}

// WorkloadRef is the field by which an Argo Rollout takes its pod template from a Deployment.
func WorkloadRef(o *object.Object) object.Node {
	if !o.Is("argoproj.io", "Rollout") {
		return object.Node{}
	}
	return o.Get("spec", "workloadRef")
}

// Lender is the workload that WorkloadRef names.
func Lender(rollout *object.Object) object.ID {
	ref := WorkloadRef(rollout)
	return object.ID{
		Group: "apps", Kind: ref.Get("kind").Str(), Namespace: rollout.Namespace, Name: ref.Get("name").Str(),
	}
}

// Whole reports whether git shows all of a container. One with no image is a patch, and Istio's injector
// completes one whose image is "auto".
func Whole(container object.Node) bool {
	image := container.Get("image").Str()
	return image != "" && image != "auto"
}
