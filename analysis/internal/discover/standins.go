package discover

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// StandIn returns what a unit rests on that git does not show, or nil. With an object, it asks only about that one.
func (g *Graph) StandIn(id string, o *object.Object) *unit.StandIn { return g.byID[id].standIn(o) }

// standIn joins the stand-ins of the unit's own render with those of the units above it.
func (n *Node) standIn(o *object.Object) *unit.StandIn {
	if n == nil {
		return nil
	}
	return n.bare().StandInFor(o).Join(n.parent.standIn(n.Owner))
}
