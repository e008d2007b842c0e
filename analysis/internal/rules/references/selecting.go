package references

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// selectingKind says how the objects of one kind select others.
type selectingKind struct {
	group string
	field object.Path
	// among lists the kinds that it selects.
	among []string
	// consequence says what happens if it selects nothing.
	consequence string
}

var (
	selectorField    = object.Keys("spec", "selector")
	podSelectorField = object.Keys("spec", "podSelector")
)

var selectingKinds = map[string]selectingKind{
	"Service":             {"", selectorField, object.WorkloadKinds, "it has no endpoints"},
	"PodDisruptionBudget": {"policy", selectorField, object.WorkloadKinds, "it protects nothing"},
	"NetworkPolicy":       {"networking.k8s.io", podSelectorField, object.WorkloadKinds, "it applies to nothing"},
	"PodMonitor":          {"monitoring.coreos.com", selectorField, object.WorkloadKinds, "nothing is scraped"},
	"ServiceMonitor":      {"monitoring.coreos.com", selectorField, []string{"Service"}, "nothing is scraped"},
}

func selectorOf(o *object.Object) object.Node { return o.Root().At(selectingKinds[o.Kind].field) }

// isSelecting reports whether an object has a selector that is not empty and takes effect.
func isSelecting(o *object.Object) bool {
	kind, known := selectingKinds[o.Kind]
	return known && kind.group == o.Group && o.Get("spec", "type").Str() != "ExternalName" &&
		(len(wantedLabels(o).Map()) > 0 || len(selectorOf(o).Get("matchExpressions").Items()) > 0)
}

func wantedLabels(o *object.Object) object.Node {
	if o.Kind == "Service" {
		return selectorOf(o)
	}
	return selectorOf(o).Get("matchLabels")
}

// labelsOf returns the labels by which an object is selected: a Service's own, or those of a workload's pods.
func labelsOf(o *object.Object) object.Node {
	if o != nil && o.Kind == "Service" {
		return o.Get("metadata", "labels")
	}
	return o.PodTemplate().Get("metadata", "labels")
}

// inScope answers whether a candidate has a kind and a namespace that an object's selector looks at.
func inScope(o, candidate *object.Object) selector.Answer {
	scope := o.Get("spec", "namespaceSelector")
	names := scope.Get("matchNames").Strings()
	if len(names) == 0 {
		names = []string{o.Namespace}
	}
	answer := selector.If(scope.Get("any").Bool())
	for _, name := range names {
		answer = max(answer, selector.SameNamespace(name, candidate.Namespace))
	}
	return min(answer, selector.If(slices.Contains(selectingKinds[o.Kind].among, candidate.Kind)))
}

func selects(o, candidate *object.Object) selector.Answer {
	scope := inScope(o, candidate)
	if scope == selector.No {
		return scope
	}
	labels := selector.Labels(candidate.Labels())
	if pods := selector.Pods(candidate); len(pods) > 0 {
		labels = pods[0].Labels
	}
	if o.Kind == "Service" {
		return min(scope, selector.MatchMap(wantedLabels(o), labels))
	}
	return min(scope, selector.Match(selectorOf(o), labels))
}
