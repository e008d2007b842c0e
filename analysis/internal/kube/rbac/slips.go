package rbac

import (
	"cmp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// Slip is an item of a role's rule that matches no request. The API server takes any words there.
type Slip struct {
	// At is an item of the Rule's resources or verbs.
	Rule, At object.Node
	// Meant holds the verb, or else the group and the resource.
	Meant Permission
}

// Vocabulary is the resources of a cluster.
type Vocabulary struct {
	BuiltIn Resources
	// Defined is asked only about a resource that looks wrong. It need not have all the resources of its groups.
	Defined func() Resources
}

// Slips lists the items of a role whose meaning is evident, and which the role does not grant in another way.
func (v Vocabulary) Slips(role *object.Object) (slips []Slip) {
	granted, whole := SetOf(role)
	for _, rule := range role.Get("rules").Items() {
		groups, resources := rule.Get("apiGroups").Strings(), rule.Get("resources").Strings()
		if !whole || !rule.AllKnown() || len(groups) == 0 || len(resources) == 0 {
			continue
		}
		verbs := rule.Get("verbs").Strings()
		for _, item := range rule.Get("resources").Items() {
			meant, isSlip := v.meantResource(groups, item.Str())
			if isSlip && !slices.Contains(resources, All) && !grantsAll(granted, rule, meant, verbs) {
				slips = append(slips, Slip{rule, item, meant})
			}
		}
		isCustom := slices.ContainsFunc(groups, func(group string) bool { return v.BuiltIn[group] == nil })
		for _, item := range rule.Get("verbs").Items() {
			verb, first := meantVerb(item.Str(), isCustom), Permission{Group: groups[0], Resource: resources[0]}
			if verb != "" && !grantsAll(granted, rule, first, []string{verb}) {
				slips = append(slips, Slip{rule, item, Permission{Verb: verb}})
			}
		}
	}
	return slips
}

func grantsAll(granted Set, rule object.Node, p Permission, verbs []string) bool {
	if names := rule.Get("resourceNames").Strings(); len(names) > 0 {
		p.Name, p.Named = names[0], true
	}
	if slices.Contains(verbs, All) {
		verbs = plainVerbs
	}
	return !slices.ContainsFunc(verbs, func(verb string) bool {
		p.Verb = verb
		return !granted.Allows(p)
	})
}

var podSubresources = []string{
	"log", "exec", "attach", "portforward", "proxy", "status", "eviction", "binding", "ephemeralcontainers", "resize",
}

func (v Vocabulary) meantResource(groups []string, written string) (meant Permission, isSlip bool) {
	name, subresource, hasSubresource := strings.Cut(written, "/")
	if name == All || slices.Contains(groups, All) {
		return meant, false
	}
	meant.Group, meant.Resource = v.resolve(groups, name)
	if meant.Resource == "" {
		return meant, false
	}
	if meant == (Permission{Resource: "pods"}) && !slices.Contains(podSubresources, subresource) {
		subresource = cmp.Or(spelling.Nearest(subresource, podSubresources), subresource)
	}
	if hasSubresource {
		meant.Resource += "/" + subresource
	}
	return meant, meant.Resource != written || !slices.Contains(groups, meant.Group)
}

// resolve returns the group and the resource that a rule means by a name, or no resource if that is not evident.
func (v Vocabulary) resolve(groups []string, name string) (group, resource string) {
	var custom []string
	for _, group := range groups {
		if v.BuiltIn.serves(group, name) {
			return group, name
		}
		if strings.Contains(group, ".") && !strings.Contains(group, "/") && !v.isBuiltIn(group) {
			custom = append(custom, group)
		}
	}
	if len(custom) > 0 {
		return v.resolveCustom(custom, name)
	}
	for _, group := range groups {
		if plural := v.BuiltIn.meantIn(group, name, false); plural != "" {
			return group, plural
		}
	}
	if group, plural := v.BuiltIn.homeOf(name); plural != "" {
		return group, plural
	}
	for _, written := range groups {
		group, _, hasVersion := strings.Cut(written, "/")
		if hasVersion && strings.Contains(group, ".") && v.BuiltIn[group] == nil {
			return group, name
		}
		if plural := v.BuiltIn.meantIn(group, name, true); plural != "" {
			return group, plural
		}
	}
	return v.Defined().homeOf(name)
}

// isBuiltIn also holds for a slip such as `batch.k8s.io`, since only Kubernetes may have groups in that domain.
func (v Vocabulary) isBuiltIn(group string) bool {
	first, inDomain := strings.CutSuffix(group, ".k8s.io")
	return v.BuiltIn[group] != nil ||
		inDomain && (v.BuiltIn[first] != nil || slices.Contains([]string{"core", "rbac", "network"}, first))
}

// resolveCustom trusts a name that could be a plural, since any group can have more resources than git shows.
func (v Vocabulary) resolveCustom(groups []string, name string) (group, resource string) {
	lower := strings.ToLower(name)
	if name == lower && strings.HasSuffix(name, "s") {
		return "", ""
	}
	for _, group := range groups {
		if v.Defined().serves(group, name) {
			return group, name
		}
	}
	for _, group := range groups {
		if plural := v.Defined().meantIn(group, name, false); plural != "" {
			return group, plural
		}
	}
	// No resource has a capital in its name.
	switch {
	case name == lower || len(groups) > 1:
		return "", ""
	case strings.HasSuffix(lower, "s") && !strings.HasSuffix(lower, "ss"):
		return groups[0], lower
	}
	return groups[0], strings.NewReplacer("aies", "ays", "eies", "eys").Replace(pluralOf(name))
}

var (
	plainVerbs   = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
	specialVerbs = []string{"use", "bind", "escalate", "impersonate", "approve", "sign", "attest", "proxy"}
	// otherVerbs gives the verb for words of kubectl and HTTP.
	otherVerbs = map[string]string{
		"read": "get", "view": "get", "describe": "get", "logs": "get", "post": "create", "exec": "create",
		"write": "update", "put": "update", "replace": "update", "edit": "patch", "apply": "patch", "remove": "delete",
	}
)

// meantVerb is "" for a verb that is right, or that is not evident. An operator can ask for verbs of its own.
func meantVerb(verb string, isCustom bool) string {
	known := slices.Concat(plainVerbs, specialVerbs)
	switch {
	case slices.Contains(known, verb):
		return ""
	case isCustom:
		return spelling.Nearest(verb, plainVerbs)
	}
	return cmp.Or(otherVerbs[strings.ToLower(verb)], spelling.Nearest(verb, known))
}
