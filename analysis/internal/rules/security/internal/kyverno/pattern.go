package kyverno

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// The marks of the anchors, as in "=(key)".
const (
	plainKey  = "none"
	condition = ""
	global    = "<"
	ifPresent = "="
	someItem  = "^"
	forbidden = "X"
)

var anchored = regexp.MustCompile(`^([<=X^]?)\((.+)\)$`)

func parseKey(written string) (anchor, key string) {
	if parts := anchored.FindStringSubmatch(strings.TrimSpace(written)); parts != nil {
		return parts[1], parts[2]
	}
	return plainKey, written
}

// match tests a value against a pattern.
func match(pattern any, value object.Node) outcome {
	if !value.Known() && pattern != "*" && pattern != "?*" {
		return notRun(admission.DependsOnValue)
	}
	switch pattern := pattern.(type) {
	case map[string]any:
		if !value.IsMap() {
			return failure(value.Path())
		}
		return matchMap(pattern, value)
	case []any:
		if !value.IsList() || len(pattern) == 0 {
			return failure(value.Path())
		}
		if _, nested := pattern[0].([]any); nested {
			return notRun("it has a pattern for a list of lists")
		}
		return each(value.Items(), func(_ int, item object.Node) outcome { return match(pattern[0], item) })
	}
	if value.IsList() {
		return each(value.Items(), func(_ int, item object.Node) outcome {
			if item.IsList() {
				return failure(item.Path())
			}
			return match(pattern, item)
		})
	}
	if !matchScalar(pattern, value.Value) {
		return failure(value.Path())
	}
	return outcome{}
}

// matchMap tries the keys in Kyverno's order, since the first that does not pass decides between skipping and failing.
func matchMap(pattern map[string]any, value object.Node) outcome {
	var anchors, guarded, rest []string
	for _, written := range slices.Sorted(maps.Keys(pattern)) {
		switch anchor, _ := parseKey(written); {
		case anchor != plainKey && anchor != global:
			anchors = append(anchors, written)
		case anchor == global || hasAnchor(pattern[written]):
			guarded = slices.Insert(guarded, 0, written)
		default:
			rest = append(rest, written)
		}
	}
	var doubt outcome
	skips := 0
	for _, written := range anchors {
		switch result := matchKey(written, pattern[written], value); {
		case result.status == skipped && result.below:
			skips++
		case result.status == skipped:
			return outcome{status: skipped, below: true}
		case result.status != passed:
			return result
		}
	}
	if skips > 0 && skips == len(anchors) {
		return outcome{status: skipped, below: true}
	}
	for _, written := range append(guarded, rest...) {
		switch result := matchKey(written, pattern[written], value); {
		case result.status == unknown && !slices.Contains(guarded, written):
			doubt = result
		case result.status != passed:
			return result
		}
	}
	return doubt
}

func hasAnchor(pattern any) bool {
	return object.Wrap(pattern).Any(func(n object.Node) bool {
		anchor, _ := parseKey(n.Key())
		return anchor != plainKey
	})
}

func matchKey(written string, pattern any, parent object.Node) outcome {
	anchor, key := parseKey(written)
	if holder := parent.Key(); holder == "labels" || holder == "annotations" {
		if found, is := findPair(key, "*", parent.StringMap()); is {
			key = found
		}
	}
	value := parent.Get(key)
	switch {
	case anchor == plainKey && pattern == "*":
		if !value.Exists() {
			return failure(value.Path())
		}
		return outcome{}
	case anchor == plainKey:
		return match(pattern, value)
	case !value.Written() && anchor == condition:
		return outcome{status: skipped}
	case !value.Written():
		return outcome{}
	case anchor == forbidden:
		return failure(value.Path())
	case anchor == someItem:
		return matchSome(pattern, value)
	}
	result := match(pattern, value)
	if anchor != ifPresent && (result.status == failed || result.status == skipped) {
		return outcome{status: skipped}
	}
	return result
}

// matchSome wants an item of the list for each of the patterns.
func matchSome(patterns any, list object.Node) outcome {
	if !list.IsList() || !object.Wrap(patterns).IsList() {
		return failure(list.Path())
	}
	return each(patterns.([]any), func(_ int, pattern any) outcome {
		best := failure(list.Path())
		for _, item := range list.Items() {
			if result := match(pattern, item); result.status == passed {
				return result
			} else if result.status == unknown {
				best = result
			}
		}
		return best
	})
}
