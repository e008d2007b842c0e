package selector

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Requirement is one condition of a LabelSelector. An entry of matchLabels is an "In" with one value.
type Requirement struct {
	Key, Operator string
	Values        []string
	// Field is where it is written: the entry of matchLabels, or the item of matchExpressions.
	Field object.Node
}

// Requirements is a LabelSelector in a form that can be compared with another, and so without a pod to try it on.
type Requirements []Requirement

// RequirementsOf reads a LabelSelector.
func RequirementsOf(selector object.Node) Requirements {
	all := RequirementsOfMap(selector.Get("matchLabels"))
	for _, item := range selector.Get("matchExpressions").Items() {
		all = append(all, requirementOf(item))
	}
	return all.Sorted()
}

// RequirementsOfMap reads a plain map of labels, such as a Service's selector.
func RequirementsOfMap(labels object.Node) Requirements {
	var all Requirements
	for key, value := range labels.Fields() {
		all = append(all, Requirement{key, "In", []string{value.Scalar()}, value})
	}
	return all.Sorted()
}

// Sorted puts the requirements in order, so that like ones are written alike.
func (all Requirements) Sorted() Requirements {
	slices.SortFunc(all, func(a, b Requirement) int { return strings.Compare(a.String(), b.String()) })
	return all
}

// Demand reports whether the requirements ask for a label, and do not only rule some out.
func (all Requirements) Demand() bool { return all.Match(nil) != Yes }

func requirementOf(expression object.Node) Requirement {
	values := slices.Compact(slices.Sorted(slices.Values(expression.Get("values").Strings())))
	return Requirement{expression.Get("key").Str(), expression.Get("operator").Str(), values, expression}
}

// Match applies the requirements to labels.
func (all Requirements) Match(labels Labels) Answer {
	answer := Yes
	for _, r := range all {
		answer = min(answer, r.Match(labels))
	}
	return answer
}

// Match applies the requirement to labels.
func (r Requirement) Match(labels Labels) Answer {
	switch r.Operator {
	case "In":
		return labels.in(r.Key, r.Values...)
	case "NotIn":
		return labels.in(r.Key, r.Values...).Not()
	case "Exists":
		return labels.has(r.Key)
	case "DoesNotExist":
		return labels.has(r.Key).Not()
	}
	return Maybe
}

// Within reports whether all that these requirements pick, the wider ones pick too.
func (all Requirements) Within(wider Requirements) bool {
	return !slices.ContainsFunc(wider, func(wanted Requirement) bool {
		return !slices.ContainsFunc(all, func(r Requirement) bool { return r.Key == wanted.Key && r.implies(wanted) })
	})
}

func (r Requirement) implies(other Requirement) bool {
	switch r.Operator {
	case "In":
		return !slices.ContainsFunc(r.Values, func(value string) bool {
			same := other.Operator == "In" && slices.Contains(other.Values, value)
			return !same && other.Match(Labels{r.Key: value}) != Yes
		})
	case "DoesNotExist":
		return other.Match(nil) == Yes
	}
	return r.Operator == other.Operator &&
		!slices.ContainsFunc(other.Values, func(value string) bool { return !slices.Contains(r.Values, value) })
}

// Alternatives splits the first "In" that has several values. Together, the results pick what the whole does.
func (all Requirements) Alternatives() []Requirements {
	i := slices.IndexFunc(all, func(r Requirement) bool { return r.Operator == "In" && len(r.Values) > 1 })
	if i < 0 {
		return []Requirements{all}
	}
	var alternatives []Requirements
	for _, value := range all[i].Values {
		one := slices.Clone(all)
		one[i].Values = []string{value}
		alternatives = append(alternatives, one)
	}
	return alternatives
}

// Only returns the one value that the requirement allows, if it is of that kind.
func (r Requirement) Only() (string, bool) {
	if r.Operator != "In" || len(r.Values) != 1 {
		return "", false
	}
	return r.Values[0], true
}

// String writes the requirements as kubectl takes them.
func (all Requirements) String() string {
	var parts []string
	for _, r := range all {
		parts = append(parts, r.String())
	}
	return strings.Join(parts, ",")
}

func (r Requirement) String() string {
	if value, only := r.Only(); only {
		return r.Key + "=" + value
	}
	switch r.Operator {
	case "Exists":
		return r.Key
	case "DoesNotExist":
		return "!" + r.Key
	}
	return r.Key + " " + strings.ToLower(r.Operator) + " (" + strings.Join(r.Values, ",") + ")"
}
