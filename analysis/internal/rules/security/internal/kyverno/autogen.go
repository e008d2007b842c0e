package kyverno

import (
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

var podControllers = []string{
	"DaemonSet", "Deployment", "Job", "StatefulSet", "ReplicaSet", "ReplicationController", "CronJob",
}

func namesPods(kinds []string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasSuffix("/"+kind, "/Pod") })
}

// autogenKinds lists the workloads for which Kyverno writes rules. One rule that picks single pods turns that off.
func (p *policy) autogenKinds() []string {
	patchesByPath := func(m mutation) bool { return m.JSONPatch != "" }
	for _, r := range p.Rules {
		if m := r.Mutate; r.Generate != nil || (m != nil && slices.ContainsFunc(append(m.ForEach, *m), patchesByPath)) {
			return nil
		}
		for _, f := range append(r.Match.filters(), r.Exclude.filters()...) {
			want := f.Resources
			picks := want.Name != "" || len(want.Names) > 0 || want.Selector != nil || want.Annotations != nil
			if picks || (len(want.Kinds) > 1 && namesPods(want.Kinds)) {
				return nil
			}
		}
	}
	switch listed := p.source.Annotation("pod-policies.kyverno.io/autogen-controllers"); listed {
	case "", "all":
		return podControllers
	default:
		return strings.Split(listed, ",")
	}
}

// generates reports whether Kyverno writes a form of the rule for a workload's kind.
func (p *policy) generates(r *rule, o *object.Object) bool {
	excluded := r.Exclude.kinds()
	return slices.Contains(p.controllers, o.Kind) && slices.Contains(podControllers, o.Kind) && isWorkload(o) &&
		namesPods(r.Match.kinds()) && (len(excluded) == 0 || namesPods(excluded))
}

// isWorkload tells Kubernetes' own kinds from others of the same name.
func isWorkload(o *object.Object) bool {
	return slices.Contains([]string{"", "apps", "batch"}, o.Group)
}

// generatedName is the name of that form, by which an exception names it.
func generatedName(name string, workload *object.Object) string {
	if workload.Kind == "CronJob" {
		name = "cronjob-" + name
	}
	name = "autogen-" + name
	return name[:min(len(name), 63)]
}

// onTemplate has a request show the metadata and the spec of a workload's pods in place of its own.
// A rule for pods then reads what the rule that Kyverno writes from it would.
func onTemplate(request *admission.Request) *admission.Request {
	view := func(o *object.Object) *object.Object {
		if o == nil {
			return nil
		}
		metadata := map[string]any{"name": o.Name, "namespace": o.Namespace}
		maps.Copy(metadata, o.PodTemplate().Get("metadata").Map())
		viewed := admission.Rewritten(o, map[string]any{
			"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": metadata, "spec": o.PodTemplate().Get("spec").Value,
		})
		viewed.Random = admission.RandomInTemplate(o)
		return viewed
	}
	return &admission.Request{Old: view(request.Old), Object: view(request.Object), Namespace: request.Namespace}
}
