package rollout

import (
	"fmt"
	"iter"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/quota"
	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// resizes reports whether a change alters what a workload's pods ask for, or the scopes that they are in.
func resizes(change model.Change) bool {
	return altersPod(change, "spec.containers[].name", "spec.containers[].resources", "spec.initContainers[].name",
		"spec.initContainers[].resources", "spec.initContainers[].restartPolicy", "spec.resources",
		"spec.runtimeClassName", "spec.priorityClassName", "spec.activeDeadlineSeconds", "spec.affinity")
}

// altersLimits reports whether a change bears on quotas or LimitRanges, other than by a count of objects.
func altersLimits(change model.Change) bool {
	switch o := change.Either(); {
	case o.Is("", "ResourceQuota"), o.Is("", "LimitRange"), o.Is("", claimKind):
		return change.Touches(object.Keys("spec"))
	case o.Is("apps", "StatefulSet") && touchesSpec(change, "volumeClaimTemplates"):
		return true
	}
	return rescales(change) || resizes(change)
}

// governed yields the touched namespaces that have a ResourceQuota or a LimitRange, with their workloads and the
// objects of some more kinds.
func (s *survey) governed(by string, more func(place) []string) iter.Seq2[place, quota.Namespace] {
	return func(yield func(place, quota.Namespace) bool) {
		for _, at := range s.places {
			if len(s.inSight(at, by)) == 0 {
				continue
			}
			kinds := slices.Concat(workloadKinds, []string{"LimitRange"}, more(at))
			objects := slices.DeleteFunc(s.all(at, slices.Compact(slices.Sorted(slices.Values(kinds)))...), s.passes)
			namespace := quota.NewNamespace(objects, func(name string) *object.Object {
				id := object.ID{Group: "node.k8s.io", Kind: "RuntimeClass", Name: name}
				return s.pass.Head.Cluster(at.cluster).Get(id)
			})
			for _, w := range namespace.Unknown {
				if s.isRescaled(w) {
					s.pass.Note(fmt.Sprintf("`%s` was not held against its %s: "+
						"git does not show what its pods ask for.", w.ID, by))
				}
			}
			// A Job that has run makes no more pods.
			namespace.Pods = slices.DeleteFunc(namespace.Pods, func(pod quota.Pod) bool {
				return pod.Kind == "Job" && !s.isChanged(pod.Object) && !s.isHook(pod.Object)
			})
			if !yield(at, namespace) {
				return
			}
		}
	}
}

func (s *survey) isHook(o *object.Object) bool {
	_, handling := s.pass.Applier(o)
	return handling.Hook || o.Annotation("helm.sh/hook") != "" || o.Annotation("argocd.argoproj.io/hook") != ""
}

// passes reports whether an object is there only for a moment. A Job is kept, as it never counts among what stays.
func (s *survey) passes(o *object.Object) bool { return o.Kind != "Job" && s.isHook(o) }

// isRescaled reports whether the change touches any of the objects that make up a workload.
func (s *survey) isRescaled(w scaling.Workload) bool {
	return s.isChanged(w.Object) || s.isChanged(w.Template.Object) || (w.Autoscaler != nil && s.isChanged(w.Autoscaler))
}

// refused words one reason why a workload's pods are refused. It is an error only if the change makes such a pod.
func (s *survey) refused(pod quota.Pod, refusal quota.Refusal) model.Problem {
	problem := model.Problem{
		Severity: model.Warning, At: model.Field(refusal.At), Also: []model.Subject{model.Field(refusal.By)},
		Key: refusal.By.Object.Name + " " + refusal.By.Path().LastKey(),
		Message: fmt.Sprintf("%s refuses each new pod of %s: %s.",
			refusal.By.Object.Title(), pod.Title(), refusal.Text),
	}
	if !refusal.Curable && s.isRescaled(pod.Workload) {
		problem.Severity = model.Error
	}
	return problem
}
