package quota

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func isScoped(quota *object.Object) bool {
	return len(quota.Root().Find("spec.scopes[]"))+len(quota.Root().Find("spec.scopeSelector.matchExpressions[]")) > 0
}

// countsFor reports whether the pod is known to be in all the scopes of a quota.
func (p Pod) countsFor(quota *object.Object) bool {
	for _, scope := range quota.Get("spec", "scopes").Strings() {
		if !p.inScope(scope, "Exists", nil) {
			return false
		}
	}
	for _, term := range quota.Root().Find("spec.scopeSelector.matchExpressions[]") {
		if !term.AllKnown() ||
			!p.inScope(term.Get("scopeName").Str(), term.Get("operator").Str(), term.Get("values").Strings()) {
			return false
		}
	}
	return true
}

func (p Pod) inScope(scope, operator string, values []string) bool {
	spec := p.Template.Get("spec")
	switch scope {
	case "Terminating", "NotTerminating":
		return spec.Get("activeDeadlineSeconds").Exists() == (scope == "Terminating")
	case "BestEffort", "NotBestEffort":
		return slices.ContainsFunc(p.containers, container.reserves) == (scope == "NotBestEffort")
	case "PriorityClass":
		// A pod that names no class gets the cluster's default, which is unknown.
		class := spec.Get("priorityClassName")
		listed := slices.Contains(values, class.Str())
		return class.Str() != "" && class.Known() &&
			(operator == "Exists" || (operator == "In" && listed) || (operator == "NotIn" && !listed))
	case "CrossNamespacePodAffinity":
		return spec.Get("affinity").Any(func(n object.Node) bool {
			return (n.Key() == "namespaceSelector" && n.Exists()) || (n.Key() == "namespaces" && len(n.Items()) > 0)
		})
	}
	return false
}

// reserves reports whether a container takes its pod out of the class BestEffort.
func (c container) reserves() bool {
	for _, list := range c.amounts {
		if !list.Cpu().IsZero() || !list.Memory().IsZero() {
			return true
		}
	}
	return false
}
