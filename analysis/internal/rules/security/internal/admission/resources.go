package admission

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Matches reports whether the request is one that a policy or a binding selects.
func (r *Request) Matches(match *admissionv1.MatchResources) Match {
	if match == nil {
		return Yes
	}
	covers := func(rule admissionv1.NamedRuleWithOperations) bool {
		return r.coveredBy(rule, match.MatchPolicy != nil && *match.MatchPolicy == admissionv1.Exact)
	}
	included := len(match.ResourceRules) == 0 || slices.ContainsFunc(match.ResourceRules, covers)
	if !included || slices.ContainsFunc(match.ExcludeResourceRules, covers) {
		return No
	}
	selected := Selects(match.ObjectSelector, r.Object.Labels())
	if r.Old != nil {
		selected = selected.Or(Selects(match.ObjectSelector, r.Old.Labels()))
	}
	if !r.Namespaced() && r.Object.Kind != "Namespace" {
		return selected
	}
	return selected.And(r.NamespaceMeets(match.NamespaceSelector))
}

// NamesKind reports whether one of the rules names the group and the resource of an object.
func NamesKind(match *admissionv1.MatchResources, o *object.Object) bool {
	names := func(rule admissionv1.NamedRuleWithOperations) bool { return namesKind(rule.Rule, o) }
	return match != nil && slices.ContainsFunc(match.ResourceRules, names)
}

func namesKind(rule admissionv1.Rule, o *object.Object) bool {
	resource := ResourceOf(o).Resource
	return admits(rule.APIGroups, o.Group) && (admits(rule.Resources, resource) ||
		slices.Contains(rule.Resources, "*/*") || slices.Contains(rule.Resources, resource+"/*"))
}

func (r *Request) coveredBy(rule admissionv1.NamedRuleWithOperations, exactVersion bool) bool {
	o := r.Object
	scope := admissionv1.ClusterScope
	if r.Namespaced() {
		scope = admissionv1.NamespacedScope
	}
	versionMatches := !exactVersion || admits(rule.APIVersions, o.Version())
	scopeMatches := rule.Scope == nil || admits([]admissionv1.ScopeType{*rule.Scope}, scope)
	nameMatches := len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, o.Name)
	return admits(rule.Operations, admissionv1.OperationType(r.Operation())) && namesKind(rule.Rule, o) &&
		versionMatches && scopeMatches && nameMatches
}

func admits[T ~string](listed []T, value T) bool {
	return slices.Contains(listed, "*") || slices.Contains(listed, value)
}

// Constraints returns what a policy's object has under spec.matchConstraints, or nil.
func Constraints(policy *object.Object) (match *admissionv1.MatchResources) {
	if policy.Get("spec", "matchConstraints").Decode(&match) != nil {
		return nil
	}
	return match
}

// FirstMatching returns the first of the policies whose spec.matchConstraints can select a request, or nil.
func FirstMatching(policies []*object.Object, r *Request) *object.Object {
	for _, policy := range policies {
		if match := Constraints(policy); NamesKind(match, r.Object) && r.Matches(match) != No {
			return policy
		}
	}
	return nil
}
