package discover

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// awaitsValues reports whether a chart that nothing installs fails only because its users are to fill in some values.
func (n *Node) awaitsValues(result *unit.Result) bool {
	if n.origin == nil || n.origin.configured != nil || result.Stop.Status != unit.StatusFailed && !result.Stop.NeedsValues {
		return false
	}
	if result.Stop.NeedsValues {
		return !n.renderedAtBase() || n.samplesWereAdapted()
	}
	chart, release := n.chartOf(result)
	if chart == nil {
		return false
	}
	undefined, empty := chart.Blanks(release)
	blanks := slices.Concat(undefined, empty)
	if n.renderedAtBase() {
		// A chart that was whole on its defaults must stay so, and so must a default that it had.
		before := n.graph.options.Base.byID[n.ID]
		old, oldRelease := before.chartOf(before.raw())
		if old == nil || !old.FedFromOutside(oldRelease) {
			return false
		}
		blanks = slices.DeleteFunc(undefined, func(key object.Path) bool { return object.Wrap(old.Defaults).At(key).Written() })
	}
	if len(blanks) == 0 {
		return false
	}
	filled := n.graph.render(helm.FilledIn(release, blanks), n.cluster.config.APIVersions, false).Stop
	return filled == nil || filled.File != result.Stop.File || filled.Line != result.Stop.Line
}

// samplesWereAdapted reports whether the unit is a chart on its bare defaults, and the change gives what that now asks for to one of its values files.
func (n *Node) samplesWereAdapted() bool {
	g := n.graph
	return n.origin.values == "" && slices.ContainsFunc(g.nodes, func(sample *Node) bool {
		r := sample.origin
		return r != nil && r.Dir == n.origin.Dir && r.values != "" &&
			g.files.BlobID(r.values) != g.options.Base.files.BlobID(r.values) && sample.raw().Stop == nil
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
