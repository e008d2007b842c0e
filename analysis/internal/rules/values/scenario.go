package values

import (
	"fmt"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/usage"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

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

// scenarioFor changes a release's values to meet the needs of a branch. It returns nil for needs that
// contradict each other, or that the values have no place for.
func scenarioFor(release *whatif.Release, needs []usage.Need, form shape) *scenario {
	s := &scenario{
		values: release.Values(), root: release.Describe().Root.View(),
		shape: form, sampleKeys: map[string]bool{},
	}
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

// find looks up a key in the values. Where the key has usage.Any, it takes the first item or entry.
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

// size counts the changes that the scenario makes.
func (s *scenario) size() int { return len(s.settings) + len(s.apis) }

// String says what to set.
func (s *scenario) String() string {
	var parts []string
	for _, setting := range s.settings {
		if value := object.Wrap(setting.Value); isScalar(value) && !strings.Contains(value.Str(), sampleText) {
			parts = append(parts, fmt.Sprintf("`%s: %s`", setting.Key, value.JSON()))
		} else if isBlank(value) {
			parts = append(parts, quoted(setting.Key)+" empty")
		} else {
			parts = append(parts, quoted(setting.Key)+" set")
		}
	}
	for _, api := range s.apis {
		parts = append(parts, "the API `"+api+"` served")
	}
	return strings.Join(parts, " and ")
}
