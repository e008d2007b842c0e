package values

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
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

var otherShapes = []shape{asList, asMap, asWords, asText, asListText, asMapText}

// scenario is a release's values, changed so that they lead into a branch.
type scenario struct {
	values   object.Node
	root     usage.View
	shape    shape
	settings []whatif.Setting
	apis     []string
	// guessed is set when the chart gives no hint of some value's shape.
	guessed bool
	// sampleKeys holds the keys of the made-up maps.
	sampleKeys map[string]bool
}

// scenarioFor returns nil for needs that contradict each other, or that the values have no place for.
func scenarioFor(release *whatif.Release, needs []usage.Need, form shape) *scenario {
	s := &scenario{values: release.Values(), root: release.Describe().Root.View(), shape: form, sampleKeys: map[string]bool{}}
	for _, need := range needs {
		if need.Kind == usage.API {
			s.apis = append(s.apis, object.Wrap(need.Value).Str())
		} else if node, found := s.find(need.Key); found && !meets(node, need) {
			s.satisfy(node, need)
		}
	}
	for _, need := range needs {
		if node, found := s.find(need.Key); need.Kind != usage.API && (!found || !meets(node, need)) {
			return nil
		}
	}
	return s
}

// find follows a key, through the first of many where it stands for any.
func (s *scenario) find(key []string) (object.Node, bool) {
	node := s.values
	for _, name := range key {
		switch {
		case name != usage.Any && (node.IsMap() || !node.Exists()):
			node = node.Get(name)
		case name != usage.Any || isScalar(node) || isBlank(node):
			return node, false
		case node.IsList():
			node = node.Items()[0]
		default:
			node = node.Get(node.Keys()[0])
		}
	}
	return node, true
}

func meets(node object.Node, need usage.Need) bool {
	switch need.Kind {
	case usage.Present:
		return node.Exists()
	case usage.Equal:
		return node.Scalar() == object.Wrap(need.Value).Scalar()
	}
	return isTrue(node) == (need.Kind == usage.On)
}

func (s *scenario) satisfy(node object.Node, need usage.Need) {
	switch {
	case need.Kind == usage.Equal:
		s.set(node, need.Value)
	case need.Kind != usage.Off:
		s.set(node, s.sampleFor(node))
	case node.IsList():
		s.set(node, []any{})
	case node.Str() != "":
		s.set(node, "")
	case isScalar(node):
		s.set(node, false)
	}
}

func (s *scenario) set(node object.Node, value any) {
	s.settings = append(s.settings, whatif.Setting{Key: node.Path(), Value: value})
	s.values = object.Wrap(object.With(s.values.Value, node.Path(), value))
}

// sampleFor makes up a value for a key that is empty. One of many like it gets the value of its neighbour.
func (s *scenario) sampleFor(node object.Node) any {
	key := node.Path()
	view, parent := viewAt(s.root, key), s.values.At(parentOf(key))
	if _, isFlag := node.Value.(bool); isFlag || !node.Exists() && !view.Whole() && len(view.Names()) == 0 {
		return true
	}
	if node.Scalar() == "0" {
		return 1
	}
	if !node.Written() && len(parent.Map()) > 0 && slices.Contains(viewAt(s.root, parentOf(key)).Names(), usage.Any) {
		return parent.Get(parent.Keys()[0]).Value
	}
	form := s.shape
	s.guessed = s.guessed || !node.IsMap() && !node.IsList()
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
	ranged := slices.Contains(view.Names(), usage.Any)
	switch {
	case form == asText:
		return sampleText
	case form == asListText:
		return "- name: " + sampleText
	case form == asMapText:
		return key + ": " + sampleText
	case form == asWords:
		return []any{sampleText}
	case form == asList || form == likeDefault && ranged:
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
		if inner := view.Child(name); !slices.Contains(builtInObjects, name) && (!inner.Tested() || needsParent(inner)) {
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
