package discover

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// awaitsValues reports whether a chart that nothing installs fails only because its users are to fill in some values.
func (n *Node) awaitsValues(result *unit.Result) bool {
	switch {
	case n.origin == nil || n.origin.configured != nil || n.origin.found != nil:
		return false
	case result.Stop.NeedsValues:
		return !n.renderedAtBase() || n.valuesFileWasAdapted()
	case result.Stop.Status != unit.StatusFailed:
		return false
	}
	chart, release := n.chartOf(result)
	if chart == nil {
		return false
	}
	undefined, empty := chart.Blanks(release)
	blanks := slices.Concat(undefined, empty)
	if n.renderedAtBase() {
		// A chart that rendered on its defaults must go on doing so, and must not lose a default that it had.
		before := n.graph.known.base.byID[n.ID]
		old, oldRelease := before.chartOf(before.withCRDs())
		if old == nil || !old.FedFromOutside(oldRelease) {
			return false
		}
		blanks = slices.DeleteFunc(undefined, func(key object.Path) bool {
			return object.Wrap(old.Defaults).At(key).Written()
		})
	}
	if len(blanks) == 0 {
		return false
	}
	filled := n.graph.render(helm.FilledIn(release, blanks), n.cluster.config.APIVersions, false).Stop
	return filled == nil || filled.File != result.Stop.File || filled.Line != result.Stop.Line
}

// valuesFileWasAdapted reports whether the unit is a chart on its bare defaults, and the change gives the values
// that the chart now asks for to one of its values files.
func (n *Node) valuesFileWasAdapted() bool {
	g := n.graph
	return n.origin.values == "" && slices.ContainsFunc(g.nodes, func(variant *Node) bool {
		r := variant.origin
		return r != nil && r.Dir == n.origin.Dir && r.values != "" &&
			g.files.BlobID(r.values) != g.known.base.files.BlobID(r.values) && variant.withCRDs().Stop == nil
	})
}

// chartOf describes the chart of a unit that is one.
func (n *Node) chartOf(result *unit.Result) (*helm.Description, unit.Release) {
	if n.Kind != unit.KindHelm || len(result.Releases) != 1 {
		return nil, unit.Release{}
	}
	release := result.Releases[0]
	return helm.Described(n.graph.render(helm.DescribeChartOf(release), nil, false)), release
}
