package kyverno

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// selection is a rule's match or exclude. Without any and all, it is one filter.
type selection struct {
	Any []filter `json:"any"`
	All []filter `json:"all"`
	filter
}

type filter struct {
	Resources    resources  `json:"resources"`
	Roles        []string   `json:"roles"`
	ClusterRoles []string   `json:"clusterRoles"`
	Subjects     []struct{} `json:"subjects"`
}

type resources struct {
	Kinds             []string              `json:"kinds"`
	Name              string                `json:"name"`
	Names             []string              `json:"names"`
	Namespaces        []string              `json:"namespaces"`
	Annotations       map[string]string     `json:"annotations"`
	Selector          *metav1.LabelSelector `json:"selector"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	Operations        []string              `json:"operations"`
}

func (s selection) filters() []filter { return slices.Concat(s.Any, s.All, []filter{s.filter}) }

func (s selection) kinds() (kinds []string) {
	for _, f := range s.filters() {
		kinds = append(kinds, f.Resources.Kinds...)
	}
	return kinds
}

// selects reports whether a rule is for a request.
func (p *policy) selects(r *rule, request *admission.Request) admission.Match {
	asPod := p.generates(r, request.Object)
	match := r.Match.takes(request, asPod).And(r.Exclude.takes(request, asPod).Not())
	if p.source.Kind == "Policy" {
		return match.And(inNamespaceOf(p.source, request))
	}
	return match
}

func inNamespaceOf(policy *object.Object, request *admission.Request) admission.Match {
	if !request.Namespaced() {
		return admission.No
	}
	if policy.Namespace == "" {
		return admission.Unknown(admission.DependsOnNamespace)
	}
	return request.InNamespace(func(name string) bool { return name == policy.Namespace })
}

// takes tests a request. With asPod, a filter for pods also takes the request's kind.
func (s selection) takes(request *admission.Request, asPod bool) admission.Match {
	takes := func(f filter) admission.Match { return f.takes(request, asPod) }
	switch {
	case len(s.Any) > 0:
		return admission.Any(s.Any, takes)
	case len(s.All) > 0:
		return admission.All(s.All, takes)
	}
	return takes(s.filter)
}

func (f filter) takes(request *admission.Request, asPod bool) admission.Match {
	want, o := f.Resources, request.Object
	match := admission.Yes
	if len(f.Roles)+len(f.ClusterRoles)+len(f.Subjects) > 0 {
		match = admission.Unknown(admission.DependsOnUser)
	} else if reflect.ValueOf(want).IsZero() {
		return admission.No
	}
	otherKind := len(want.Kinds) > 0 && !namesKind(want.Kinds, o) && (!asPod || !namesPods(want.Kinds))
	if otherKind || (len(want.Operations) > 0 && !slices.Contains(want.Operations, request.Operation())) {
		return admission.No
	}
	if want.Name != "" {
		match = match.And(named(want.Name, request))
	}
	if len(want.Names) > 0 {
		match = match.And(admission.Any(want.Names, func(name string) admission.Match { return named(name, request) }))
	}
	if len(want.Namespaces) > 0 {
		match = match.And(request.InNamespace(func(name string) bool { return anyWildcard(want.Namespaces, name) }))
	}
	if want.NamespaceSelector != nil {
		selector := withoutWildcards(want.NamespaceSelector, request.Namespace.Labels())
		switch {
		case o.Kind == "Namespace":
			return admission.No
		case request.Namespaced():
			match = match.And(request.NamespaceMeets(selector))
		default:
			match = match.And(admission.Selects(selector, nil))
		}
	}
	annotations := o.Get("metadata", "annotations").StringMap()
	for key, value := range want.Annotations {
		_, found := findPair(key, value, annotations)
		if !found && object.HasPlaceholder(annotations[key]) {
			match = match.And(admission.Unknown(admission.DependsOnValue))
		} else if !found {
			return admission.No
		}
	}
	return match.And(admission.Selects(withoutWildcards(want.Selector, o.Labels()), o.Labels()))
}

func named(pattern string, request *admission.Request) admission.Match {
	name := request.Object.Name
	switch {
	case wildcard(pattern, name):
		return admission.Yes
	case object.HasPlaceholder(name), request.Made && strings.HasPrefix(pattern, strings.TrimSuffix(name, "0")):
		// The end of a pod's name is random.
		return admission.Unknown(admission.DependsOnValue)
	}
	return admission.No
}

// findPair returns the first key of a map that matches, and whose value does too.
func findPair(key, value string, in map[string]string) (string, bool) {
	for _, candidate := range slices.Sorted(maps.Keys(in)) {
		if wildcard(key, candidate) && wildcard(value, in[candidate]) {
			return candidate, true
		}
	}
	return "", false
}

// withoutWildcards puts in place of each label with a wildcard one that it matches, if there is one.
func withoutWildcards(selector *metav1.LabelSelector, labels map[string]string) *metav1.LabelSelector {
	if selector == nil {
		return nil
	}
	plain := &metav1.LabelSelector{MatchLabels: map[string]string{}, MatchExpressions: selector.MatchExpressions}
	unmatched := strings.NewReplacer("*", "0", "?", "0")
	for key, value := range selector.MatchLabels {
		if found, is := findPair(key, value, labels); is && !object.HasPlaceholder(labels[found]) {
			plain.MatchLabels[found] = labels[found]
		} else {
			plain.MatchLabels[unmatched.Replace(key)] = unmatched.Replace(value)
		}
	}
	return plain
}

var apiVersion = regexp.MustCompile(`^(v\d+((alpha|beta)\d+)?|\*)$`)

// namesKind reports whether one of the selectors, each [[GROUP/]VERSION/]KIND[/SUBRESOURCE], takes the object itself.
func namesKind(selectors []string, o *object.Object) bool {
	return slices.ContainsFunc(selectors, func(selector string) bool {
		parts := strings.Split(selector, "/")
		switch {
		case len(parts) > 4:
			return false
		case len(parts) == 1, len(parts) == 2 && !apiVersion.MatchString(parts[0]):
			parts = append([]string{"*", "*"}, parts...)
		case len(parts) < 4 && apiVersion.MatchString(parts[0]) && (len(parts) == 2 || parts[0] != "*"):
			parts = append([]string{"*"}, parts...)
		}
		return wildcard(parts[0], o.Group) && wildcard(parts[1], o.Version()) && wildcard(parts[2], o.Kind) &&
			(len(parts) == 3 || parts[3] == "*")
	})
}

// wildcard matches text against a pattern in which "*" is any run of characters, and "?" any one.
func wildcard(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == text
	}
	want, have := []rune(pattern), []rune(text)
	// After a mismatch, the last star takes one more character.
	star, resume, w := -1, 0, 0
	for h := 0; h < len(have); {
		switch {
		case w < len(want) && want[w] == '*':
			star, resume, w = w, h, w+1
		case w < len(want) && (want[w] == '?' || want[w] == have[h]):
			w, h = w+1, h+1
		case star >= 0:
			resume++
			w, h = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(want[w:]), "*") == ""
}

func anyWildcard(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return wildcard(pattern, text) })
}
