package network

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/netpol"
)

// podsDiffer reports whether a change alters what policies and the mesh see of a workload.
func podsDiffer(change model.Change) bool {
	before, after := selector.Pods(change.Before), selector.Pods(change.After)
	if len(before) == 0 || len(after) == 0 {
		return len(before) != len(after)
	}
	template := change.After.PodTemplate().Path()
	return !selector.SameLabels(before[0].Labels, after[0].Labels) ||
		!slices.Equal(netpol.Ports(before[0]), netpol.Ports(after[0])) ||
		slices.ContainsFunc(change.Fields, template.Child("spec", "hostNetwork").Overlaps)
}

// clustersOf lists the clusters that have a change which passes a test.
func clustersOf(pass *rules.Pass, wanted func(model.Change) bool) []string {
	var clusters []string
	for _, change := range pass.Changes {
		if wanted(change) {
			clusters = append(clusters, change.Either().Cluster)
		}
	}
	return distinct(clusters)
}

// alters returns a test for a change to the spec of an object of those kinds.
func alters(kinds ...string) func(model.Change) bool {
	return func(change model.Change) bool {
		return slices.Contains(kinds, change.Either().Kind) && change.Touches(object.Keys("spec"))
	}
}

// clustersWithKind keeps the clusters that have a kind in the repository's own files or in a reached unit.
// Without it, a routine change such as a new workload would have every remote chart rendered.
func clustersWithKind(pass *rules.Pass, kind string, clusters []string) []string {
	return slices.DeleteFunc(distinct(clusters), func(cluster string) bool {
		for _, sides := range pass.Units {
			if unitHolds(sides.Before, cluster, kind) || unitHolds(sides.After, cluster, kind) {
				return false
			}
		}
		return len(pass.Head.Cluster(cluster).Declared(kind)) == 0 &&
			len(pass.Base.Cluster(cluster).Declared(kind)) == 0
	})
}

func unitHolds(u *unit.Rendered, cluster, kind string) bool {
	return u != nil && u.Cluster == cluster &&
		slices.ContainsFunc(u.Objects, func(o *object.Object) bool { return o.Kind == kind })
}

// distinct merges lists into a new one that is sorted and has no repeats.
func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
