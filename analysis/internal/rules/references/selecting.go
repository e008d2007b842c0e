package references

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/expression"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// selectionOf is what the catalog says of an object's selector. It is empty for a kind that has none.
func selectionOf(o *object.Object) catalog.Selection {
	return *cmp.Or(o.Entry().Selects, &catalog.Selection{})
}

// among lists the kinds that an object selects.
func among(o *object.Object) []string {
	if kind := selectionOf(o).Among; kind != "" {
		return []string{kind}
	}
	return o.Catalog().Workloads()
}

func selectorOf(o *object.Object) object.Node { return o.Get(strings.Split(selectionOf(o).At, ".")...) }

// isSelecting reports whether an object has a selector that is not empty and takes effect.
func isSelecting(o *object.Object) bool {
	return o.Entry().Selects != nil && o.Get("spec", "type").Str() != "ExternalName" &&
		(len(wantedLabels(o).Map()) > 0 || len(selectorOf(o).Get("matchExpressions").Items()) > 0) &&
		expression.Of(o).Holds(selectionOf(o).If)
}

func wantedLabels(o *object.Object) object.Node {
	if selectionOf(o).Plain {
		return selectorOf(o)
	}
	return selectorOf(o).Get("matchLabels")
}

// namespacesOf is the map that says where an object's selector looks. Without one, that is its own namespace.
func namespacesOf(o *object.Object) object.Node {
	switch at := selectionOf(o).Namespaces; at {
	case "":
		return object.Node{}
	case catalog.AnyNamespace:
		return object.Wrap(map[string]any{"any": true})
	default:
		return o.Get(strings.Split(at, ".")...)
	}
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
	scope := namespacesOf(o)
	names := scope.Get("matchNames").Strings()
	if len(names) == 0 {
		names = []string{o.Namespace}
	}
	answer := selector.If(scope.Get("any").Bool())
	for _, name := range names {
		answer = max(answer, selector.SameNamespace(name, candidate.Namespace))
	}
	return min(answer, selector.If(slices.Contains(among(o), candidate.Kind)))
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
	if selectionOf(o).Plain {
		return min(scope, selector.MatchMap(wantedLabels(o), labels))
	}
	return min(scope, selector.Match(selectorOf(o), labels))
}
