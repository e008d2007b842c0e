// Package catalog holds what is known of each kind, as data: one YAML file for each API group.
// docs/catalog.md describes the format. A pattern is one for object.Node.Find, and an expression is CEL.
package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Scope says whether a kind's objects have a namespace. It is empty if that is not known.
type Scope string

// The scopes, in a definition's words.
const (
	Namespaced Scope = "Namespaced"
	Cluster    Scope = "Cluster"
)

// GroupKind names a kind.
type GroupKind struct{ Group, Kind string }

// UnmarshalYAML reads `Kind` or `Kind.group`. The parser gives a bare kind its group.
func (k *GroupKind) UnmarshalYAML(node *yaml.Node) error {
	var text string
	err := node.Decode(&text)
	*k = parseKind(text)
	return err
}

// Texts is one text or a list of them.
type Texts []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Texts) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = Texts{node.Value}
		return nil
	}
	return node.Decode((*[]string)(t))
}

// Entry is what is known of one kind. The entry of a kind that is not listed is empty.
type Entry struct {
	Scope Scope `yaml:"scope"`
	// Passive is set when no pods, Services or Secrets are made of it beyond those that Makes lists.
	Passive *bool `yaml:"passive"`
	// HoldsData is an expression that holds when deleting the object deletes data.
	HoldsData string `yaml:"holdsData"`
	Pods      *Pods  `yaml:"pods"`
	// KeptInGit is set for a kind that is seldom made by hand or by an operator.
	KeptInGit bool `yaml:"keptInGit"`
	// BuiltIn lists globs of the names that exist without being in git.
	BuiltIn    []string    `yaml:"builtIn"`
	References []Reference `yaml:"references"`
	Makes      []Made      `yaml:"makes"`
	Selects    *Selection  `yaml:"selects"`
	Checks     []Check     `yaml:"checks"`
	// Formats gives, by pattern, the language of the text in a field.
	Formats map[string]string `yaml:"formats"`
	// Unordered lists the patterns of the lists whose order does not matter.
	Unordered []string `yaml:"unordered"`
	// Fields outlines the schema, by version, for when no definition is at hand.
	Fields map[string]string `yaml:"fields"`
}

// IsPassive reports whether the kind is known to make nothing beyond what Makes lists.
func (e *Entry) IsPassive() bool { return e.Passive != nil && *e.Passive }

// FieldsOf returns the outline of a version's schema, or "".
func (e *Entry) FieldsOf(version string) string {
	for versions, outline := range e.Fields {
		if slices.Contains(splitList(versions), version) {
			return outline
		}
	}
	return ""
}

// Pods says where a workload describes its pods.
type Pods struct {
	// Template is the keys, joined by dots, that lead to their metadata and spec. It is empty for a Pod.
	Template string `yaml:"template"`
	// Labels lists those that the controller adds.
	Labels []string `yaml:"labels"`
}

// AnyNamespace stands for a namespace that the object does not show.
const AnyNamespace = "*"

// Form is the way in which a text names its target. Without one, the text is the name.
type Form string

// The forms.
const (
	// Host is `name` or `name.namespace.svc…`. Any other host is no reference.
	Host Form = "host"
	// Qualified is `namespace/name`, or a Host.
	Qualified Form = "qualified"
)

// Reference is one way in which a kind names another object.
type Reference struct {
	// At leads to the name, or to the map that holds it. The other patterns start at that map.
	At Texts `yaml:"at"`
	// Name is "name" unless set.
	Name string    `yaml:"name"`
	Form Form      `yaml:"form"`
	To   GroupKind `yaml:"to"`
	// Or lists the other kinds that it usually names. If it is set, the map's own kind and group override To.
	Or []string `yaml:"or"`
	// Namespace leads to the target's, which is otherwise the referrer's. It can be AnyNamespace.
	Namespace string `yaml:"namespace"`
	Keys      string `yaml:"keys"`
	Port      string `yaml:"port"`
	// Except lists globs of the texts that name no object.
	Except []string `yaml:"except"`
	If     string   `yaml:"if"`
	// Blocking is set when the referrer, or its pods, cannot become healthy without the target.
	Blocking bool `yaml:"blocking"`
	// Minor is set when a missing target neither stops pods nor cuts traffic, so that it never blocks a merge.
	Minor bool `yaml:"minor"`
	// Mounted means that the map lies in a pod's volume, whose files are the target's keys.
	Mounted bool `yaml:"mounted"`
	// Otherwise says what happens without the target.
	Otherwise string `yaml:"otherwise"`
	// Checks say when a target that exists will not have the referrer. One with no pattern is about the reference.
	Checks []Check `yaml:"checks"`
}

// Made is an object that a controller makes of another.
type Made struct {
	Kind GroupKind `yaml:"kind"`
	// Name and Namespace are templates. `{a ?? b}` is what the first of those patterns finds, and `*` any text.
	Name      Texts  `yaml:"name"`
	Namespace string `yaml:"namespace"`
	If        string `yaml:"if"`
	// Keys is an expression for a Secret's or ConfigMap's keys. They are all, unless MoreKeysIf holds.
	Keys       string `yaml:"keys"`
	MoreKeysIf string `yaml:"moreKeysIf"`
	// Outlives is set when it stays in the cluster after its maker has gone.
	Outlives bool `yaml:"outlives"`
}

// Selection says how a kind selects others by their labels.
type Selection struct {
	// At is the keys, joined by dots, that lead to a LabelSelector or, if Plain is set, to a map of labels.
	At    string `yaml:"at"`
	Plain bool   `yaml:"plain"`
	// Among is a kind, or is empty for pods.
	Among string `yaml:"among"`
	// Namespaces leads to a map with `any` or `matchNames`. It can be AnyNamespace.
	Namespaces string `yaml:"namespaces"`
	// Ports leads to the names of the ports that what is selected must have.
	Ports string `yaml:"ports"`
	If    string `yaml:"if"`
	// Otherwise says what happens if it selects nothing.
	Otherwise string `yaml:"otherwise"`
}

// Judge is what refuses an object that fails a check.
type Judge string

// The judges.
const (
	// Definition is the kind's CRD. Where that is at hand, it is asked in place of the check.
	Definition Judge = "definition"
	Webhook    Judge = "webhook"
	// Controller takes the object, and does not act on it.
	Controller Judge = "controller"
)

// Check is a condition on each field that a pattern finds.
type Check struct {
	At Texts `yaml:"at"`
	By Judge `yaml:"by"`
	// Rule is an expression that is false for a fault.
	Rule string `yaml:"rule"`
	// Says finishes a sentence that starts with the field's name. `{{ }}` holds an expression.
	Says string `yaml:"says"`
	// With lists the kinds whose objects the rule reads as `others`.
	With []GroupKind `yaml:"with"`
	// Varies is set when some versions or settings of the operator take the object.
	Varies bool `yaml:"varies"`
}

// OfUpdate reports whether the check compares the object with the one that is running.
func (c Check) OfUpdate() bool { return c.ReadsOldSelf() || strings.Contains(c.Rule, "oldObject") }

// ReadsOldSelf reports whether the check needs the running object to have the field.
func (c Check) ReadsOldSelf() bool { return strings.Contains(c.Rule, "oldSelf") }

// AllChecks lists the entry's checks with those of its references.
func (e *Entry) AllChecks() []Check {
	all := slices.Clip(e.Checks)
	for _, reference := range e.References {
		all = append(all, reference.Checks...)
	}
	return all
}

// with returns an entry that has all of both. Where only one answer is possible, e's stands.
func (e *Entry) with(more *Entry) *Entry {
	if more == nil {
		return e
	}
	return &Entry{
		Scope: cmp.Or(e.Scope, more.Scope), Passive: cmp.Or(e.Passive, more.Passive),
		HoldsData: cmp.Or(e.HoldsData, more.HoldsData), Pods: cmp.Or(e.Pods, more.Pods),
		Selects: cmp.Or(e.Selects, more.Selects), BuiltIn: slices.Concat(e.BuiltIn, more.BuiltIn),
		References: slices.Concat(e.References, more.References), Makes: slices.Concat(e.Makes, more.Makes),
		Checks: slices.Concat(e.Checks, more.Checks), Unordered: slices.Concat(e.Unordered, more.Unordered),
		Formats: union(e.Formats, more.Formats), Fields: union(e.Fields, more.Fields),
		KeptInGit: e.KeptInGit || more.KeptInGit,
	}
}

func union(first, second map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, second)
	maps.Copy(both, first)
	return both
}

func splitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
