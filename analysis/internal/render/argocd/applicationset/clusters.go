package applicationset

import (
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// The name and address of the cluster that Argo CD runs in.
const (
	LocalName   = "in-cluster"
	LocalServer = "https://kubernetes.default.svc"
)

// Cluster is a cluster that is registered with Argo CD.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

const howToRegister = "list them under `clusters` in " + config.RepoFile + ", with their `server` and `labels`"

func (r *run) clusters(g *clusterGenerator) ([]params, error) {
	if err := g.Selector.check(); err != nil {
		return nil, err
	}
	if len(r.Clusters) == 0 {
		if !g.Selector.empty() {
			const why = "the clusters generator selects clusters that are registered outside the repository"
			return nil, unit.Skipped(why).Until(unit.ListClusters)
		}
		r.note("The clusters generator sees only Argo CD's own cluster. If there are others, " + howToRegister + ".")
	}
	var sets []params
	for _, cluster := range r.Clusters {
		if g.Selector.matches(cluster.Labels) {
			sets = append(sets, r.clusterParams(cluster))
		}
	}
	if g.Selector.empty() && !slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return c.Server == LocalServer }) {
		sets = append(sets, params{"name": LocalName, "nameNormalized": LocalName, "server": LocalServer, "project": ""})
	}
	for _, set := range sets {
		if err := r.addValues(set, g.Values); err != nil {
			return nil, r.unlessUnregistered(err)
		}
	}
	if g.FlatList {
		return []params{{"clusters": sets}}, nil
	}
	return sets, nil
}

func (r *run) clusterParams(cluster Cluster) params {
	set := params{"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
	metadata, prefix := set, "metadata."
	if r.Set.GoTemplate {
		metadata, prefix = params{}, ""
		set["metadata"] = metadata
	}
	r.addMap(metadata, prefix+"labels", maps.Clone(cluster.Labels))
	r.addMap(metadata, prefix+"annotations", maps.Clone(cluster.Annotations))
	return set
}

// unlessUnregistered excuses a template that fails on a cluster whose Secret, with its labels, git does not hold.
func (r *run) unlessUnregistered(err error) error {
	if r.guessesClusters(r.Set.Generators...) {
		return unit.Skipped("the template needs more of its clusters than the repository tells (%v)", err).
			Until(unit.ListClusters)
	}
	return err
}

// guessesClusters reports whether one of the generators asks for clusters, and git registers none.
func (r *run) guessesClusters(generators ...generator) (asks bool) {
	visit(generators, func(g generator) { asks = asks || g.Clusters != nil })
	return asks && len(r.Clusters) == 0
}
