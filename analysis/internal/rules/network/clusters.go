package network

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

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

// clustersWithPolicies is clustersWithKind for the network policies that are modelled.
func clustersWithPolicies(pass *rules.Pass, clusters []string) (kept []string) {
	for _, kind := range netpol.ModelledKinds {
		kept = distinct(kept, clustersWithKind(pass, kind, clusters))
	}
	return kept
}

// clustersWithNewTraffic lists the clusters in which a policy changes, or in which one could come to mean something
// else: by a change to pods or namespaces, or to an object of some further kinds.
func clustersWithNewTraffic(pass *rules.Pass, kinds ...string) []string {
	routine := clustersOf(pass, func(change model.Change) bool {
		return netpol.PodsDiffer(change) || netpol.RelabelsNamespace(change) || alters(kinds...)(change)
	})
	return distinct(clustersOf(pass, netpol.Alters), clustersWithPolicies(pass, routine))
}

func unitHolds(u *unit.Rendered, cluster, kind string) bool {
	return u != nil && u.Cluster == cluster &&
		slices.ContainsFunc(u.Objects, func(o *object.Object) bool { return o.Kind == kind })
}

// distinct merges lists into a new one that is sorted and has no repeats.
func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
