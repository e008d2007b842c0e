package values

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
)

// sampleText marks every value that is made up.
const sampleText = "leadline-sample"

// shape is the form of a made-up value where the chart does not show one.
type shape int

const (
	// likeDefault is the form of the empty default, and a map where there is none.
	likeDefault shape = iota
	asList
	asMap
	asWords
	asText
	asListText
	asMapText
)

var allShapes = []shape{likeDefault, asList, asMap, asWords, asText, asListText, asMapText}

// sampleFor makes up a value for a key that is empty. A new entry of a map that the chart ranges over
// gets the value of the first entry.
func (s *scenario) sampleFor(node object.Node) any {
	key := node.Path()
	view, parent := viewAt(s.root, key), s.values.At(parentOf(key))
	if _, isFlag := node.Value.(bool); isFlag || (!node.Exists() && !view.Whole() && len(view.Names()) == 0) {
		return true
	}
	if node.Scalar() == "0" {
		return 1
	}
	if !node.Written() && len(parent.Map()) > 0 && slices.Contains(viewAt(s.root, parentOf(key)).Names(), usage.Any) {
		return parent.Get(parent.Keys()[0]).Value
	}
	form := s.shape
	s.guessed = s.guessed || (!node.IsMap() && !node.IsList())
	switch {
	case node.IsMap() && form != asList, node.IsList() && form == asMap:
		form = asMap
	case node.IsList() && form != asWords, node.IsMap():
		form = asList
	case form == likeDefault && node.Value == "":
		form = asText
	}
	return s.sample(view, node.Key(), form)
}

// builtInObjects are read from a value only by mistake, inside a with or range.
var builtInObjects = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template", usage.Any}

// sample makes a value with all the keys that the templates need under it.
func (s *scenario) sample(view usage.View, name string, form shape) any {
	key := sampleText + "-" + strings.ToLower(name)
	item := view.Child(usage.Any)
	switch {
	case form == asText:
		return sampleText
	case form == asListText:
		return "- name: " + sampleText
	case form == asMapText:
		return key + ": " + sampleText
	case form == asWords:
		return []any{sampleText}
	case form == asList, form == likeDefault && slices.Contains(view.Names(), usage.Any):
		if fields := s.fields(item); len(fields) > 0 {
			return []any{fields}
		}
		s.sampleKeys["name"] = true
		return []any{map[string]any{"name": sampleText}}
	}
	fields := s.fields(view)
	if len(fields) == 0 {
		s.sampleKeys[key], fields[key] = true, s.leaf(item, name)
	}
	return fields
}

func (s *scenario) fields(view usage.View) map[string]any {
	fields := map[string]any{}
	for _, name := range view.Names() {
		inner := view.Child(name)
		if !slices.Contains(builtInObjects, name) && (!inner.Tested() || needsParent(inner)) {
			s.sampleKeys[name], fields[name] = true, s.leaf(inner, name)
		}
	}
	return fields
}

// needsParent reports whether templates read keys under a value, which fails if that is missing.
func needsParent(view usage.View) bool {
	return slices.ContainsFunc(view.Names(), func(name string) bool { return !slices.Contains(builtInObjects, name) })
}

func (s *scenario) leaf(view usage.View, name string) any {
	if needsParent(view) {
		return s.fields(view)
	}
	if slices.Contains(view.Names(), usage.Any) {
		return s.sample(view, name, likeDefault)
	}
	return sampleText
}

// fillBlanks gives a value to the keys that the chart leaves empty and prints anyway: whoever
// switches a feature on is expected to set those.
func (s *scenario) fillBlanks(node object.Node, view usage.View) {
	for _, name := range view.Names() {
		field, inner := node.Get(name), view.Child(name)
		switch {
		case slices.Contains(builtInObjects, name):
		case field.IsMap():
			s.fillBlanks(field, inner)
		case field.IsList() || !isBlank(field) || name == "global":
		case field.Written() && needsParent(inner), !inner.Tested() && len(inner.Names()) == 0:
			s.set(field, s.leaf(inner, name))
		}
	}
}
