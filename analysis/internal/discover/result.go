package discover

import (
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// Rendered renders the unit, once.
func (n *Node) Rendered() *unit.Rendered { return n.rendered() }

func (g *Graph) render(spec unit.Spec, apis []string, scratch bool) *unit.Result {
	return g.options.Renderer.Render(g.ctx, render.Job{Spec: spec, Tree: g.files, APIs: apis, Scratch: scratch || g.options.Scratch})
}

// renderBare renders without the cluster's CRDs, which are themselves read from bare renders.
func (n *Node) renderBare() *unit.Result {
	result := n.graph.render(n.Spec, n.cluster.config.APIVersions, false)
	before := n.graph.options.Before
	if before == nil {
		return result
	}
	for _, file := range result.PassedOver {
		if before.BlobID(file) == n.graph.files.BlobID(file) {
			continue
		}
		// The objects of a spoilt manifest are unknown, not removed.
		if err := manifests.Damage(before.Content(file), n.graph.files.Content(file)); err != nil {
			return &unit.Result{Stop: unit.StopInFile(unit.Source{}, file, err), Reads: result.Reads}
		}
	}
	return result
}

func (n *Node) renderInCluster() *unit.Result { return n.cluster.complete(n.Spec, n.bare(), false) }

// complete renders a spec again, with the cluster's CRDs, if its bare render asked for them.
func (c *Cluster) complete(spec unit.Spec, bare *unit.Result, scratch bool) *unit.Result {
	if c.standalone || !asksForAPIs(bare) {
		return bare
	}
	return c.graph.render(spec, c.served().apis, scratch)
}

func asksForAPIs(result *unit.Result) bool {
	return slices.Contains(result.Reads, unit.Read{Op: unit.ReadAPIs})
}

func (n *Node) place() *unit.Rendered {
	result := *n.raw()
	if branch := n.strayBranch(); branch != "" {
		stop := unit.Skipped("it follows `%s`, and this clone has no branch or tag of that name", branch)
		result = unit.Result{Stop: stop.Until(unit.FetchRefs), Reads: result.Reads}
	}
	result.Objects, result.Stop = n.placed(result.Objects), n.settle(&result)
	return &unit.Rendered{Unit: n.Unit, Result: &result}
}

func (n *Node) placed(objects []*object.Object) []*object.Object {
	placed := make([]*object.Object, len(objects))
	for i, o := range objects {
		placed[i] = o.Placed(n.ID, n.Cluster, n.Namespace)
	}
	return placed
}

var aboutAPIs = regexp.MustCompile(`(?i)\bCRDs?\b|custom ?resource|\bAPI(s|Versions?)?\b|[a-z]\.[a-z]+/v\d`)

// settle decides whose fault a stop is, which a render alone cannot know.
func (n *Node) settle(result *unit.Result) *unit.Stop {
	if result.Stop == nil {
		return nil
	}
	stop := *result.Stop
	switch {
	case n.awaitsValues(result):
		stop.Status, stop.Reason = unit.StatusSkipped, "the chart needs values that nobody gave: "+stop.Reason
		stop.NeedsValues, stop.Remedy = true, unit.NameValues
	case stop.Status == unit.StatusFailed && n.graph.files.Submodule(stop.Missing) != "":
		stop.Status, stop.Reason = unit.StatusSkipped,
			stop.Missing+" lies in a git submodule, and those are not read"
	case n.Owner == nil && stop.Missing != "" && tree.IgnoredByGit(n.graph.files, stop.Missing):
		stop.Status, stop.Reason = unit.StatusSkipped, "it is built where a file exists that git ignores: "+stop.Reason
	case stop.NeedsValues && asksForAPIs(result) && aboutAPIs.MatchString(stop.Reason) && (n.cluster.standalone || n.cluster.served().incomplete):
		stop.Status, stop.Reason = unit.StatusSkipped, "the chart needs an API that git does not show: "+stop.Reason
		stop.Remedy = "Name it in the cluster's `apiVersions` in `.leadline.yaml`."
	case stop.Status == unit.StatusSkipped && stop.Unfetched &&
		!n.graph.options.Offline && !result.Partial && n.renderedAtBase():
		stop.Status, stop.Reason = unit.StatusError, "it rendered at base and is now out of reach: "+stop.Reason
	}
	return &stop
}

func (n *Node) renderedAtBase() bool {
	base := n.graph.options.Base
	return base != nil && base.byID[n.ID] != nil && base.byID[n.ID].Rendered().Stop == nil
}
