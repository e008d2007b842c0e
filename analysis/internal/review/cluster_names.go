package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// clusterName is what people call a cluster. One that the change removes is known only to base.
func (c *comparison) clusterName(key string) string {
	if name := c.head.ClusterName(key); name != key {
		return name
	}
	return c.base.ClusterName(key)
}

// missingClusterPaths tells of settings that reach no cluster, since their folder is mistyped or gone.
func (r *run) missingClusterPaths(c *comparison) (notes []string) {
	for _, cluster := range r.Policy.Config.Clusters {
		for _, dir := range cluster.Paths {
			if c.head.Tree().Stat(dir) != tree.Dir && r.Policy.Config.OwnersBranch == "" {
				notes = append(notes, fmt.Sprintf(
					"The configuration gives cluster `%s` the folder `%s`, which does not exist.", cluster.Name, dir))
			}
		}
	}
	return notes
}

// idleGates tells of gates that match no cluster, since a gate that is stricter than the rest would be lost unseen.
func (r *run) idleGates(c *comparison) (notes []string) {
	var names []string
	for _, n := range slices.Concat(c.base.Nodes(), c.head.Nodes()) {
		names = append(names, n.Cluster, n.ClusterName)
	}
	names = sortedSet(names)
	for _, gate := range r.Policy.Config.Gates {
		if len(gate.Clusters) > 0 && !slices.ContainsFunc(names, gate.MatchesCluster) {
			notes = append(notes, fmt.Sprintf("The gate for `%s` in `%s` matches no cluster. "+
				"`leadline render --format units` lists their names.",
				strings.Join(gate.Clusters, "`, `"), config.RepoFile))
		}
	}
	return notes
}
