package gatekeeper

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// match says which objects a constraint or a mutator is for.
type match struct {
	Kinds              []kinds               `json:"kinds"`
	Scope              string                `json:"scope"`
	Name               string                `json:"name"`
	Source             string                `json:"source"`
	Namespaces         []string              `json:"namespaces"`
	ExcludedNamespaces []string              `json:"excludedNamespaces"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector"`
}

type kinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

// matchOf takes what it can. compile says what is wrong with the rest.
func matchOf(o *object.Object) (m match) {
	_ = o.Get("spec", "match").Decode(&m)
	return m
}

func (m match) namesKind(o *object.Object) bool {
	admits := func(listed []string, value string) bool {
		return len(listed) == 0 || slices.Contains(listed, "*") || slices.Contains(listed, value)
	}
	return len(m.Kinds) == 0 || slices.ContainsFunc(m.Kinds, func(k kinds) bool {
		return admits(k.APIGroups, o.Group) && admits(k.Kinds, o.Kind)
	})
}

func (m match) takes(r *admission.Request) admission.Match {
	o := r.Object
	otherScope := (m.Scope == "Cluster" && r.Namespaced()) || (m.Scope == "Namespaced" && !r.Namespaced())
	otherName := m.Name != "" && !glob(m.Name, o.Name)
	if !m.namesKind(o) || otherScope || otherName || (m.Source == "Generated" && !r.Made) {
		return admission.No
	}
	takes := admission.Selects(m.LabelSelector, o.Labels())
	if r.Old != nil {
		takes = takes.Or(admission.Selects(m.LabelSelector, r.Old.Labels()))
	}
	if !r.Namespaced() && o.Kind != "Namespace" {
		return takes
	}
	if len(m.Namespaces) > 0 {
		takes = takes.And(inNamespaces(m.Namespaces, r))
	}
	return takes.And(inNamespaces(m.ExcludedNamespaces, r).Not()).And(r.NamespaceMeets(m.NamespaceSelector))
}

func inNamespaces(patterns []string, r *admission.Request) admission.Match {
	return admission.Any(patterns, func(pattern string) admission.Match {
		return r.InNamespace(func(name string) bool { return name != "" && glob(pattern, name) })
	})
}

// glob matches a pattern that can have a "*" at either end.
func glob(pattern, text string) bool {
	rest, anyStart := strings.CutPrefix(pattern, "*")
	rest, anyEnd := strings.CutSuffix(rest, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(text, rest)
	case anyStart:
		return strings.HasSuffix(text, rest)
	case anyEnd:
		return strings.HasPrefix(text, rest)
	}
	return text == rest
}
