package discover

import (
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// Rendered renders the unit, once. It returns nil for a nil node.
func (n *Node) Rendered() *unit.Rendered {
	if n == nil {
		return nil
	}
	return n.rendered()
}

// renderBare renders without telling charts of the cluster's CRDs, since those are read from these very renders.
func (n *Node) renderBare() *unit.Result {
	result := n.graph.render(n.Spec, n.cluster.config.APIVersions, false)
	before := n.graph.known.baseFiles
	if before == nil {
		return result
	}
	for _, file := range result.PassedOver {
		if before.BlobID(file) == n.graph.files.BlobID(file) {
			continue
		}
		// The objects of a damaged manifest are unknown, not removed.
		if err := manifests.Damage(before.Content(file), n.graph.files.Content(file)); err != nil {
			return &unit.Result{Stop: unit.StopInFile(unit.Source{}, file, err), Reads: result.Reads}
		}
	}
	return result
}

func (n *Node) renderWithCRDs() *unit.Result {
	return n.cluster.renderWithCRDs(n.Spec, n.bare(), false)
}

// renderWithCRDs renders a spec again, with the cluster's CRDs, if its bare render asked for them.
func (c *cluster) renderWithCRDs(spec unit.Spec, bare *unit.Result, scratch bool) *unit.Result {
	if c.standalone || !asksForAPIs(bare) {
		return bare
	}
	return c.workspace.render(spec, c.served().apis, scratch)
}

func asksForAPIs(result *unit.Result) bool {
	return slices.Contains(result.Reads, unit.Read{Op: unit.ReadAPIs})
}

// renderAndPlace puts the objects into the unit and its cluster, and says whose fault a stop is.
func (n *Node) renderAndPlace() *unit.Rendered {
	result := *n.withCRDs()
	if branch := n.strayBranch(); branch != "" {
		stop := unit.Skipped("it follows `%s`, and this clone has no branch or tag of that name", branch)
		result = unit.Result{Stop: stop.WithRemedy(unit.FetchRefs), Reads: result.Reads}
	}
	n.explainEmptySubmodules(&result)
	result.Objects, result.Stop = n.placed(result.Objects), n.classifyStop(&result)
	return &unit.Rendered{Unit: n.Unit, Result: &result}
}

func (n *Node) placed(objects []*object.Object) []*object.Object {
	placed := make([]*object.Object, len(objects))
	known := n.cluster.catalog()
	for i, o := range objects {
		placed[i] = o.PlacedWith(known, n.ID, n.Cluster, n.Namespace)
	}
	return placed
}

var aboutAPIs = regexp.MustCompile(`(?i)\bCRDs?\b|custom ?resource|\bAPI(s|Versions?)?\b|[a-z]\.[a-z]+/v\d`)

// classifyStop decides whose fault a stop is, which a render alone cannot know.
func (n *Node) classifyStop(result *unit.Result) *unit.Stop {
	if result.Stop == nil {
		return nil
	}
	stop := *result.Stop
	switch {
	case n.awaitsValues(result):
		stop.Status, stop.Reason = unit.StatusSkipped, "the chart needs values that nobody gave: "+stop.Reason
		stop.NeedsValues, stop.Remedy = true, unit.NameValues
	case n.Owner == nil && stop.Missing != "" && n.graph.files.Submodule(stop.Missing) == "" &&
		tree.IgnoredByGit(n.graph.files, stop.Missing):
		stop.Status, stop.Reason = unit.StatusSkipped, "it is built where a file exists that git ignores: "+stop.Reason
	case n.needsUnknownAPI(result):
		stop.Status, stop.Reason = unit.StatusSkipped, "the chart needs an API that git does not show: "+stop.Reason
		stop.Remedy = "Name it in the cluster's `apiVersions` in `.leadline.yaml`."
	case n.lostItsSource(result):
		stop.Status, stop.Reason = unit.StatusError, "it rendered at base and is now out of reach: "+stop.Reason
	}
	return &stop
}

// needsUnknownAPI reports whether a chart stopped for lack of an API that the cluster may well serve.
func (n *Node) needsUnknownAPI(result *unit.Result) bool {
	lacksAPI := result.Stop.NeedsValues && asksForAPIs(result) && aboutAPIs.MatchString(result.Stop.Reason)
	return lacksAPI && (n.cluster.standalone || n.cluster.served().incomplete)
}

// lostItsSource reports whether a source that base could fetch is out of reach at head.
func (n *Node) lostItsSource(result *unit.Result) bool {
	unfetched := result.Stop.Status == unit.StatusSkipped && result.Stop.Unfetched && !n.graph.options.Offline
	return unfetched && !result.Partial && n.renderedAtBase()
}

func (n *Node) renderedAtBase() bool {
	base := n.graph.known.base
	return base != nil && base.byID[n.ID] != nil && base.byID[n.ID].Rendered().Stop == nil
}
