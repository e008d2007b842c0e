// Package selector says which pods and namespaces a label selector picks, as far as git can show.
package selector

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Answer is yes, no or unknown. The order makes min an "and" and max an "or".
type Answer int

// The answers.
const (
	No Answer = iota
	Maybe
	Yes
)

// If is Yes or No.
func If(condition bool) Answer {
	if condition {
		return Yes
	}
	return No
}

// Not swaps Yes and No.
func (a Answer) Not() Answer { return Yes - a }

// Labels is what is known of an object's labels. A value that holds a placeholder is unknown.
type Labels map[string]string

// Unknown is the value of a label that is there, with a value that git cannot show.
const Unknown = object.RandomText

// Match applies a LabelSelector, with matchLabels and matchExpressions. An empty or absent one picks everything.
func Match(selector object.Node, labels Labels) Answer {
	answer := MatchMap(selector.Get("matchLabels"), labels)
	for _, expression := range selector.Get("matchExpressions").Items() {
		answer = min(answer, requirementOf(expression).Match(labels))
	}
	return answer
}

// MatchMap applies a plain map of labels, such as a Service's selector. An empty one picks everything.
func MatchMap(selector object.Node, labels Labels) Answer {
	answer := Yes
	for key, value := range selector.StringMap() {
		answer = min(answer, labels.in(key, value))
	}
	return answer
}

func (l Labels) has(key string) Answer {
	if _, found := l[key]; found {
		return Yes
	}
	// A key that holds a placeholder could turn out to be any key.
	if object.HasPlaceholder(key) || l.HasUnknownKey() {
		return Maybe
	}
	return No
}

// HasUnknownKey reports whether there can be further labels.
func (l Labels) HasUnknownKey() bool {
	for key := range l {
		if object.HasPlaceholder(key) {
			return true
		}
	}
	return false
}

func (l Labels) in(key string, values ...string) Answer {
	value, found := l[key]
	switch {
	case !found:
		return l.has(key)
	case value != Unknown && slices.Contains(values, value):
		return Yes
	case object.HasPlaceholder(value) || slices.ContainsFunc(values, object.HasPlaceholder):
		return Maybe
	}
	return No
}

// SameLabels compares labels, except those that change with every image or chart, which nothing should select by.
func SameLabels(a, b Labels) bool {
	a, b = maps.Clone(a), maps.Clone(b)
	for _, key := range []string{"app.kubernetes.io/version", "helm.sh/chart", "chart", "version"} {
		delete(a, key)
		delete(b, key)
	}
	return maps.Equal(a, b)
}
