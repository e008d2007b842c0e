package discover

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// StandIn returns what a unit rests on that git does not show, or nil. With an object, it asks only about that one.
func (g *Graph) StandIn(id string, o *object.Object) *unit.StandIn { return g.byID[id].standIn(o) }

// standIn joins the stand-ins of the unit's own render with those of the units above it.
func (n *Node) standIn(o *object.Object) *unit.StandIn {
	if n == nil {
		return nil
	}
	return n.bare().StandInFor(o).Join(n.parent.standIn(n.Owner)).Join(n.origin.fleetStandIn())
}

// LostStandIn reports whether head lacks a unit of base only because the stand-in cluster that it was made for is
// gone, or no longer finds its paths. What happens in a real cluster is then unknown.
func (n *Node) LostStandIn(head *Graph) bool {
	for ; n != nil && n.parent != nil && head.byID[n.ID] == nil; n = n.parent {
		if set := head.byID[n.parent.ID]; set != nil {
			return lostBetween(n.parent.bare(), set.bare(), n.Owner)
		}
	}
	return false
}

func lostBetween(before, after *unit.Result, application *object.Object) bool {
	gone := func(cluster string) bool { return !slices.Contains(after.Clusters, cluster) }
	if slices.ContainsFunc(after.LeftOut, func(one unit.LeftOut) bool { return one.Application == application.Name }) {
		return true
	}
	if was := before.StandInFor(application); was != nil {
		return was.Cluster != "" && gone(was.Cluster)
	}
	// Argo CD's own cluster needed no stand-in, and now stand-ins take its place.
	return len(before.StandIns) == 0 && len(after.StandIns) > 0 && slices.ContainsFunc(before.Clusters, gone)
}

func (p *pendingOwner) OneSided() []string { return p.builder.options.oneSided }

// maxOneSided bounds the paths that go into the spec of every ApplicationSet with stand-in clusters.
const maxOneSided = 2000

// oneSided lists the files that a change adds or removes, unless they are too many.
func oneSided(base, head *tree.Tree) []string {
	files := slices.DeleteFunc(tree.Changed(base, head), func(file string) bool {
		return base.Stat(file) == head.Stat(file)
	})
	if len(files) > maxOneSided {
		return nil
	}
	return files
}
