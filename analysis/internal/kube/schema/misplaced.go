package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/spelling"
)

// farthestMove is how many levels, up and down together, a misplaced field is looked for.
const farthestMove = 3

func (c *checker) unknownField(parent *shapedNode, node object.Node) {
	key := node.Key()
	isSOPSMetadata := parent.parent == nil && key == "sops"
	if parent.shape.open || object.HasPlaceholder(key) || isSOPSMetadata || (parent.opaque && !node.Exists()) {
		return
	}
	fault := Fault{At: node, Code: "unknown", Text: "is an unknown field", Defect: unit.UnknownNull}
	near := spelling.Nearest(key, slices.Collect(maps.Keys(parent.shape.fields)))
	fault.Misspelt = near != ""
	if node.Exists() {
		fault.Defect, fault.Dropped, fault.misshapen = unit.UnknownField, true, true
	}
	if parent.opaque {
		fault.Defect = unit.OpaqueField
	}
	// New fields often take the name of one at another level, so only a typo is evident then.
	if c.release.BeyondSchemas() && !fault.Misspelt {
		fault.Doubt = NewerRelease
	} else if !c.fitting && node.Exists() {
		fault.MeantPaths = meantPaths(parent, node, near)
	}
	c.faults = append(c.faults, fault)
}

// meantPaths lists the nearest free paths at which an unknown field would be right:
// under a name that differs by a typo, or under its own name at another level.
func meantPaths(parent *shapedNode, node object.Node, near string) []object.Path {
	if near != "" && !parent.node.Get(near).Exists() {
		return []object.Path{parent.node.Path().Child(near)}
	}
	for distance := 1; distance <= farthestMove; distance++ {
		var written, unwritten []object.Path
		up := 0
		for from := parent; from != nil && up <= distance; from = from.parent {
			if from.shape.form != structForm {
				continue
			}
			for _, holder := range holders(from.node, from.shape, distance-up, node) {
				if holder.Exists() {
					written = append(written, holder.Path().Child(node.Key()))
				} else if distance == 1 {
					unwritten = append(unwritten, holder.Path().Child(node.Key()))
				}
			}
			up++
		}
		if len(written) == 0 {
			written = unwritten
		}
		if len(written) > 0 {
			slices.SortFunc(written, func(a, b object.Path) int { return strings.Compare(a.String(), b.String()) })
			return written
		}
	}
	return nil
}

// holders lists the structs, exactly depth levels under n, in which the stray field would be valid and is not yet set.
func holders(n object.Node, s *shape, depth int, stray object.Node) []object.Node {
	var found []object.Node
	switch {
	case s.form == listForm:
		for _, item := range n.Items() {
			found = append(found, holders(item, s.elem, depth, stray)...)
		}
	case s.form != structForm:
	case depth == 0:
		if field, has := s.fields[stray.Key()]; has && !n.Get(stray.Key()).Exists() && fits(stray, field.shape) {
			found = append(found, n)
		}
	case n.Exists():
		for key, field := range s.fields {
			if key != "status" {
				found = append(found, holders(n.Get(key), field.shape, depth-1, stray)...)
			}
		}
	}
	return found
}

func fits(n object.Node, s *shape) bool {
	trial := checker{release: newestRelease, fitting: true}
	trial.walk(&shapedNode{node: n, shape: s, shapeOnly: true})
	return !slices.ContainsFunc(trial.faults, Fault.Misshapen)
}
